// Loading and linking device code. A library is a module that belongs to no context.
#include <algorithm>

#include "platform/cuda/driver/driver.hpp"

namespace slicebank::cudart {
namespace {

enum class LinkHandle : std::uintptr_t {};

struct Link {
    std::vector<std::string> parts;
    std::string image;
};

Handles<LinkHandle, Link>& links() {
    static auto* const all = new Handles<LinkHandle, Link>;
    return *all;
}

/// Options for compiling have no effect. Programs print the logs that they ask for, so those are made empty.
void answer_options(unsigned count, const int* options, void** values) {
    // By CUjit_option. The size of a log follows it there.
    constexpr int wall_time = 2;
    constexpr std::array logs{3, 5};
    require(count == 0 || (options != nullptr && values != nullptr));
    const std::span<const int> names(options, count);
    const auto value_of = [&](int option) {
        const auto found = std::ranges::find(names, option);
        return found != names.end() ? values + (found - names.begin()) : nullptr;
    };
    if (void** const time = value_of(wall_time)) *time = nullptr;
    for (const int log : logs) {
        void** const text = value_of(log);
        void** const size = value_of(log + 1);
        if (text == nullptr || size == nullptr || *text == nullptr || *size == nullptr) continue;
        *static_cast<char*>(*text) = 0;
        *size = nullptr;
    }
}

template <class Read>
Status add_to_link(LinkHandle link, unsigned kind, Read read) {
    constexpr unsigned object_file = 3;
    return in_context([&](Client& /*client*/) {
        if (kind >= object_file) refuse_call("cuLinkAddData or cuLinkAddFile with host code or LTO code");
        for (std::string& part : read()) links()[link].parts.push_back(std::move(part));
    });
}

void load_into(ModuleHandle* handle, Client& client, std::vector<std::string> images, ContextHandle owner) {
    require(handle != nullptr);
    *handle = driver().load(client, std::move(images), owner);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are CUDA's
extern "C" {

Status cuModuleLoad(ModuleHandle* module, const char* path) {
    return in_context(
        [&](Client& client) { load_into(module, client, images_in_file(path), Driver::current()); });
}

Status cuModuleLoadDataEx(ModuleHandle* module, const void* image, unsigned count, const int* options,
                          void** values) {
    return in_context([&](Client& client) {
        answer_options(count, options, values);
        load_into(module, client, images_at(image), Driver::current());
    });
}

Status cuModuleLoadData(ModuleHandle* module, const void* image) {
    return cuModuleLoadDataEx(module, image, 0, nullptr, nullptr);
}
Status cuModuleLoadFatBinary(ModuleHandle* module, const void* image) {
    return cuModuleLoadData(module, image);
}

Status cuLibraryLoadData(ModuleHandle* library, const void* image, const int* options, void** values,
                         unsigned count) {
    return once_started([&](Client& client) {
        answer_options(count, options, values);
        load_into(library, client, images_at(image), ContextHandle::none);
    });
}

Status cuLibraryLoadFromFile(ModuleHandle* library, const char* path, const int* options, void** values,
                             unsigned count) {
    return once_started([&](Client& client) {
        answer_options(count, options, values);
        load_into(library, client, images_in_file(path), ContextHandle::none);
    });
}

Status cuModuleUnload(ModuleHandle module) {
    return once_started([&](Client& client) {
        require(driver().modules[module].owner != ContextHandle::none, Status::not_permitted);
        driver().unload(client, module);
    });
}

Status cuLibraryUnload(ModuleHandle library) {
    return once_started([&](Client& client) { driver().unload(client, library); });
}

Status cuLibraryGetModule(ModuleHandle* module, ModuleHandle library) {
    return in_context([&](Client& /*client*/) {
        driver().modules[library];
        give(module, library);
    });
}

/// A kernel is decoded when it is first used.
Status cuModuleGetLoadingMode(int* mode) {
    constexpr int lazy = 2;
    return once_started([&](Client& /*client*/) { give(mode, lazy); });
}

Status cuModuleGetFunction(FunctionHandle* function, ModuleHandle module, const char* name) {
    return once_started([&](Client& /*client*/) {
        require(name != nullptr);
        const auto& kernels = driver().modules[module].kernels;
        const auto found = kernels.find(name);
        require(found != kernels.end(), Status::not_found);
        give(function, &*found);
    });
}

Status cuModuleGetFunctionCount(unsigned* count, ModuleHandle module) {
    return once_started([&](Client& /*client*/) { give(count, driver().modules[module].kernels.size()); });
}

Status cuModuleEnumerateFunctions(FunctionHandle* functions, unsigned count, ModuleHandle module) {
    return once_started([&](Client& /*client*/) {
        for (const std::string& name : driver().modules[module].kernels) {
            if (count-- == 0) return;
            give(functions++, &name);
        }
    });
}

Status cuModuleGetGlobal(void** pointer, std::size_t* bytes, ModuleHandle module, const char* name) {
    return once_started([&](Client& client) {
        require(name != nullptr && (pointer != nullptr || bytes != nullptr));
        const Allocations::Allocation variable =
            client.variable(Symbol{driver().modules[module].registered, name});
        give_if_asked(pointer, pointer_to(variable.address));
        give_if_asked(bytes, variable.bytes);
    });
}

Status cuFuncGetModule(ModuleHandle* module, FunctionHandle function) {
    return once_started([&](Client& client) {
        const Module* const own = client.kernel(function).module;
        const auto found = std::ranges::find(driver().modules, own,
                                             [](const auto& entry) { return entry.second.registered; });
        if (found == driver().modules.end()) refuse_call("cuFuncGetModule for a kernel of the runtime's");
        give(module, found->first);
    });
}

Status cuLibraryGetKernel(FunctionHandle* kernel, ModuleHandle library, const char* name) {
    return cuModuleGetFunction(kernel, library, name);
}
Status cuLibraryGetKernelCount(unsigned* count, ModuleHandle library) {
    return cuModuleGetFunctionCount(count, library);
}
Status cuLibraryEnumerateKernels(FunctionHandle* kernels, unsigned count, ModuleHandle library) {
    return cuModuleEnumerateFunctions(kernels, count, library);
}
Status cuLibraryGetGlobal(void** pointer, std::size_t* bytes, ModuleHandle library, const char* name) {
    return cuModuleGetGlobal(pointer, bytes, library, name);
}
Status cuLibraryGetManaged(void** pointer, std::size_t* bytes, ModuleHandle library, const char* name) {
    return cuModuleGetGlobal(pointer, bytes, library, name);
}
Status cuKernelGetLibrary(ModuleHandle* library, FunctionHandle kernel) {
    return cuFuncGetModule(library, kernel);
}

Status cuLinkCreate(unsigned count, const int* options, void** values, LinkHandle* link) {
    return in_context([&](Client& /*client*/) {
        answer_options(count, options, values);
        give(link, links().add({}));
    });
}

Status cuLinkAddData(LinkHandle link, unsigned kind, const char* data, std::size_t bytes) {
    return add_to_link(link, kind, [&] {
        require(data != nullptr && bytes != 0);
        return images_in({data, bytes});
    });
}

Status cuLinkAddFile(LinkHandle link, unsigned kind, const char* path) {
    return add_to_link(link, kind, [&] { return images_in_file(path); });
}

Status cuLinkComplete(LinkHandle handle, void** image, std::size_t* bytes) {
    return in_context([&](Client& /*client*/) {
        Link& link = links()[handle];
        link.image = linked_image(link.parts);
        give(image, link.image.data());
        give_if_asked(bytes, link.image.size());
    });
}

Status cuLinkDestroy(LinkHandle link) {
    return once_started([&](Client& /*client*/) { links().remove(link); });
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace slicebank::cudart
