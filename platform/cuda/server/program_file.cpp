#include "platform/cuda/server/program_file.hpp"

#include <boost/interprocess/file_mapping.hpp>
#include <boost/interprocess/mapped_region.hpp>
#include <fmt/core.h>

#include "models/core/error.hpp"
#include "platform/cuda/server/images/elf_sections.hpp"

namespace slicebank::cudart {
namespace {

struct Linking {
    bool has_device_code = false;
    /// Of the libraries and symbols that it links with.
    std::string names;
};

/// Empty for a file that cannot be read, is damaged or is no 64-bit ELF.
Linking linking_of(const std::filesystem::path& program) try {
    namespace mapping = boost::interprocess;
    const mapping::mapped_region region(mapping::file_mapping(program.c_str(), mapping::read_only),
                                        mapping::read_only);
    const std::string_view file(static_cast<const char*>(region.get_address()), region.get_size());
    Linking linking;
    if (!file.starts_with(ELFMAG) || file.at(EI_CLASS) != ELFCLASS64) return linking;
    for (const Section& section : sections_of(file)) {
        linking.has_device_code |= section.name == ".nv_fatbin";
        if (section.name == ".dynstr" && linking.names.empty()) linking.names = section.contents;
    }
    return linking;
} catch (const boost::interprocess::interprocess_exception&) {
    return {};
} catch (const std::out_of_range&) {
    return {};
}

}  // namespace

std::vector<std::string> inspect_linking(const std::filesystem::path& program) {
    const Linking linking = linking_of(program);
    const auto links = [&](std::string_view library) {
        return linking.names.find(library) != std::string::npos;
    };
    // nvcc links its runtime into a program of the driver API too, which may never call it.
    if (linking.has_device_code && !links("libcudart.so") && !links("libcuda.so")) {
        throw Error(
            fmt::format("{} has the CUDA runtime linked statically, as nvcc does by default; build it with "
                        "'slicebank build -- COMMAND', or with '-cudart shared'.",
                        program.string()));
    }
    if (links("libcudart.so") && !links("libcudart.so.12") && !links("libcudart.so.13"))
        throw Error(
            fmt::format("{} was built with another CUDA than 12 or 13; build it with one of those, through "
                        "'slicebank build -- COMMAND'.",
                        program.string()));
    std::vector<std::string> notes;
    for (const char* library : {"libcudnn", "libcufft", "libcurand", "libcusolver", "libcusparse"}) {
        if (links(library))
            notes.push_back(fmt::format(
                "The program is linked with {}, whose calls are not simulated and need a real GPU.",
                library));
    }
    return notes;
}

}  // namespace slicebank::cudart
