#include "platform/banks/fixes/arrays.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>
#include <utility>

#include "models/core/rounding.hpp"

namespace slicebank::banks {
namespace {

/// Looks in each file of which the kernel has code. `texts` keeps those that were read.
SharedArray declared(const SharedArray::Use& use, const std::filesystem::path& folder,
                     std::map<std::string, SourceText>& texts) {
    std::map<std::pair<std::string, std::string>, std::set<unsigned>> lines;
    for (const gpu::ptx::SourceLine& line : use.kernel->outline.source_lines)
        lines[{line.file, line.path}].insert(line.line);
    for (const auto& [names, numbers] : lines) {
        const auto& [file, path] = names;
        const auto [text, is_new] = texts.try_emplace(path);
        if (is_new)
            text->second = read_with_headers(folder.empty() ? std::filesystem::path(path) : folder / file);
        if (std::optional<Declaration> declaration = find_declaration(text->second, *use.variable, numbers))
            return {{}, file, std::move(declaration)};
    }
    return {};
}

/// Equal for the uses that one fix serves.
auto identity_of(const SharedArray& array, const SharedArray::Use& use) {
    const Declaration declaration = array.declaration.value_or(Declaration{});
    // Every kernel's dynamic memory may have the same symbol.
    const std::string& owner = use.variable->is_dynamic() ? use.kernel->outline.name : use.variable->symbol;
    return std::tuple(array.declaration ? array.file : owner, use.variable->name, declaration.line,
                      use.variable->bytes, declaration.element_bytes, declaration.extents);
}

bool reaches(const gpu::SharedRequest& request, const SharedArray::Use& use) {
    for (gpu::LaneMask left = request.lanes; left != 0; left &= left - 1) {
        if (request.addresses[gpu::lowest_lane(left)] - use.variable->offset < use.bytes()) return true;
    }
    return false;
}

/// ldmatrix has a lane for each row. Other accesses have four, or go down two rows with each lane.
std::uint32_t stride_of_fragment(const gpu::SharedRequest& request) {
    const std::uint32_t next = request.addresses[1] - request.addresses[0];
    const std::uint32_t fourth = request.addresses[4] - request.addresses[0];
    return request.route == gpu::Route::matrix ? next : std::max(fourth, next / 2);
}

/// The requests that each kept one stands for, so that the line's excessive wavefronts come out right.
double scale_of(const Recording::Kernel& kernel, std::uint32_t source,
                const std::vector<gpu::RequestLog::Entry>& entries, const gpu::BankLayout& banks) {
    if (kernel.requests.thinning(source) == 1) return 1;
    Passes sample;
    for (const auto& [request, form, times] : entries)
        sample.add(passes_of(request, form, banks), static_cast<double>(times));
    return sample.excessive > 0 ? static_cast<double>(kernel.excessive[source]) / sample.excessive
                                : static_cast<double>(kernel.requests.thinning(source));
}

void add_probes(Evidence& evidence, const SharedArray::Use& use, std::uint32_t source) {
    const Recording::Kernel& kernel = *use.kernel;
    Problem& problem = evidence.problem;
    const std::vector<gpu::RequestLog::Entry> entries = kernel.requests.entries(source);
    if (std::ranges::none_of(entries, [&](const auto& entry) { return reaches(entry.request, use); })) return;

    const FileLine place{kernel.outline.source_lines[source].file, kernel.outline.source_lines[source].line};
    const auto line =
        static_cast<std::size_t>(std::ranges::find(evidence.lines, place) - evidence.lines.begin());
    if (line == evidence.lines.size()) evidence.lines.push_back(place);
    if (kernel.requests.thinning(source) > 1) evidence.sampled_lines.insert(place);
    const double scale = scale_of(kernel, source, entries, problem.banks);
    for (const auto& [request, form, times] : entries) {
        if (!reaches(request, use)) continue;
        const auto own = kernel.own_bytes.find({source, request.access, request.bytes});
        const bool may_be_fused = request.route == gpu::Route::lanes && own != kernel.own_bytes.end();
        problem.probes.push_back(
            {request, form, use.variable->offset, may_be_fused ? own->second : request.bytes,
             scale * static_cast<double>(times), passes_of(request, form, problem.banks), line});
        if (kernel.fragment_lines.contains(source))
            problem.fragment_strides.insert(stride_of_fragment(request));
    }
}

/// The commonest stride that can be the length of its rows, in elements; else 0.
std::uint32_t guessed_columns(const Problem& problem, std::uint32_t element_bytes, std::uint32_t bytes) {
    for (const std::uint32_t stride : common_strides(problem.probes)) {
        if (stride % element_bytes == 0 && bytes % stride == 0) return stride / element_bytes;
    }
    return 0;
}

/// As declared, if the source tells enough. Otherwise it is one row of the narrowest access.
void find_shape(Evidence& evidence, const SharedArray& array) {
    std::uint32_t bytes = 0;
    for (const SharedArray::Use& use : array.uses) bytes = std::max(bytes, use.bytes());
    std::uint32_t narrowest = 16;
    for (const Probe& probe : evidence.problem.probes) narrowest = std::gcd(narrowest, probe.own_bytes);
    Shape& shape = evidence.problem.shape = {narrowest, divide_up(bytes, narrowest)};
    if (!array.declaration || array.declaration->element_bytes == 0) return;

    const std::uint32_t element = array.declaration->element_bytes;
    const std::vector<std::uint32_t>& extents = array.declaration->extents;
    if (extents.size() == 1) {
        // Raw bytes, which the kernel indexes as something else.
        if (element == 1 && narrowest > 1) return;
        shape = {element, divide_up(bytes, element)};
    } else {
        const std::uint32_t columns =
            extents.back() != 0 ? extents.back() : guessed_columns(evidence.problem, element, bytes);
        if (columns == 0 || columns >= bytes / element) return;
        const std::uint32_t rows = divide_up(bytes, columns * element);
        const std::uint32_t plane_rows = extents[extents.size() - 2];
        shape = {element, columns, rows, plane_rows != 0 ? plane_rows : rows};
        if (extents.size() == 3) shape.planes = divide_up(rows, shape.plane_rows);
        if (extents.size() > 3 && plane_rows != 0) shape.planes = std::max(extents[extents.size() - 3], 1U);
        evidence.subject.has_guessed_rows = extents.back() == 0;
    }
    evidence.subject.declaration = array.declaration;
}

}  // namespace

std::vector<SharedArray> suspect_arrays(const std::vector<Recording::Kernel>& kernels,
                                        const std::filesystem::path& folder) {
    std::set<std::string> names;
    for (const Recording::Kernel& kernel : kernels) {
        if (!kernel.conflicts()) continue;
        for (const gpu::ptx::SharedVariable& variable : kernel.outline.shared_variables)
            names.insert(variable.name);
    }
    std::map<std::string, SourceText> texts;
    std::vector<SharedArray> arrays;
    std::map<decltype(identity_of({}, {})), std::size_t> places;
    for (const Recording::Kernel& kernel : kernels) {
        for (const gpu::ptx::SharedVariable& variable : kernel.outline.shared_variables) {
            if (!names.contains(variable.name)) continue;
            const SharedArray::Use use{&kernel, &variable};
            SharedArray array = declared(use, folder, texts);
            const auto [place, is_new] = places.try_emplace(identity_of(array, use), arrays.size());
            if (is_new) arrays.push_back(std::move(array));
            arrays[place->second].uses.push_back(use);
        }
    }
    std::erase_if(arrays, [](const SharedArray& array) {
        return std::ranges::all_of(array.uses,
                                   [](const SharedArray::Use& use) { return !use.kernel->conflicts(); });
    });
    return arrays;
}

Evidence evidence_on(const SharedArray& array, const gpu::BankLayout& banks) {
    const gpu::ptx::SharedVariable& variable = *array.uses.front().variable;
    Evidence evidence{{variable.name, variable.is_dynamic()}, {banks}};
    for (const SharedArray::Use& use : array.uses) {
        for (std::uint32_t source = 0; source < use.kernel->requests.lines(); ++source)
            add_probes(evidence, use, source);
    }
    evidence.problem.lines = evidence.lines.size();
    find_shape(evidence, array);
    return evidence;
}

}  // namespace slicebank::banks
