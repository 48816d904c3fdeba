#include "platform/banks/fixes/advice.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/core.h>

#include "models/gpu/sm/occupancy.hpp"
#include "platform/banks/fixes/arrays.hpp"

namespace slicebank::banks {
namespace {

std::uint64_t whole(double count) {
    return static_cast<std::uint64_t>(std::llround(count));
}

/// By how much the array can grow, with all its kernels still compiling and launching.
std::uint32_t room_for(const SharedArray& array, const gpu::Config::Limits& limits) {
    const auto left = [](std::uint32_t most, std::uint32_t taken) { return most - std::min(most, taken); };
    const std::uint32_t of_block =
        std::min(limits.shared_bytes_per_block,
                 left(limits.shared_bytes / limits.shared_unit * limits.shared_unit, limits.shared_reserved));
    std::uint32_t room = std::numeric_limits<std::uint32_t>::max();
    for (const auto& [kernel, variable] : array.uses) {
        const std::uint32_t fixed = kernel->outline.static_shared_bytes;
        room = std::min(room, left(of_block, fixed + kernel->dynamic_bytes));
        if (!variable->is_dynamic()) room = std::min(room, left(limits.usual_shared_bytes(), fixed));
    }
    return room;
}

/// Of the kernel that has the least, were its grid large enough to fill the device.
double occupancy_with(const SharedArray& array, std::uint32_t extra_bytes, const gpu::Config& config) {
    constexpr unsigned long_side = 65'535;
    double least = 1;
    for (const auto& [kernel, variable] : array.uses) {
        const gpu::ptx::Launch launch{
            &kernel->outline, {1, long_side, long_side}, kernel->block, kernel->dynamic_bytes + extra_bytes};
        const gpu::Occupancy occupancy = gpu::occupancy_of(launch, config);
        least = std::min(least, 1.0 * occupancy.blocks * occupancy.warps_per_block / config.limits.warps);
    }
    return least;
}

/// What else a user must change once the array has grown.
std::string consequences(const SharedArray& array, std::uint32_t extra_bytes,
                         const gpu::Config::Limits& limits) {
    constexpr unsigned widest = 16;
    bool passes_usual_limit = false;
    bool shifts_others = false;
    for (const auto& [kernel, variable] : array.uses) {
        const std::uint32_t bytes = kernel->outline.static_shared_bytes + kernel->dynamic_bytes;
        passes_usual_limit |=
            bytes <= limits.usual_shared_bytes() && bytes + extra_bytes > limits.usual_shared_bytes();
        const bool has_wide_access = std::ranges::any_of(kernel->own_bytes, [](const auto& access) {
            return std::get<2>(access.first) > gpu::word_bytes;
        });
        shifts_others |= extra_bytes % widest != 0 && has_wide_access &&
                         variable != &kernel->outline.shared_variables.back();
    }
    std::string text;
    if (passes_usual_limit)
        text += " The launch then needs cudaFuncAttributeMaxDynamicSharedMemorySize to be raised.";
    if (shifts_others) text += " The arrays behind it move, so declare them with __align__(16).";
    return text;
}

/// Nothing if the kernel's author can move its elements.
std::string why_it_is_fixed(const Evidence& evidence) {
    const auto streams = [](const Probe& probe) { return probe.request.route == gpu::Route::stream; };
    if (std::ranges::any_of(evidence.problem.probes, streams))
        return "No fix is tried, as bulk copies or wgmma reach it, whose descriptors set its layout.";
    if (evidence.subject.name == "global_smem" && evidence.lines.front().file.ends_with(".py"))
        return "No fix is tried, as Triton's compiler lays it out.";
    return "";
}

std::string why_nothing_helps(const Problem& problem) {
    double all = 0;
    double at_one_word = 0;
    for (const Probe& probe : problem.probes) {
        const gpu::SharedRequest& request = probe.request;
        all += probe.weight * probe.today.excessive;
        if (gpu::takes_turns(request) &&
            gpu::first_of_each(request.addresses, request.lanes) != request.lanes)
            at_one_word += probe.weight * probe.today.excessive;
    }
    if (2 * at_one_word > all)
        return " Lanes that update one word take turns wherever it lies: give them copies of their own.";
    if (!problem.fragment_strides.empty())
        return " wmma cannot follow a swizzle, nor a padding unless its stride is one row.";
    if (problem.shape.element_bytes > 16)
        return fmt::format(" Its elements of {} bytes move whole: try an array for each member.",
                           problem.shape.element_bytes);
    if (problem.most_extra_bytes < problem.shape.bytes() / 8)
        return " A block has little or no room for more shared memory.";
    return "";
}

/// Of the kinds that have no fix.
std::string verdict_on(const ConflictedArray& array, const Problem& problem) {
    if (array.fixes.size() == 2) return "";
    const char* kinds = array.fixes.empty()            ? "padding or swizzle"
                        : array.fixes[0].kind == "pad" ? "swizzle"
                                                       : "padding";
    return fmt::format("No {} helps: none saves a tenth of the excessive wavefronts.{}", kinds,
                       why_nothing_helps(problem));
}

ConflictedArray described(const SharedArray& array, const Evidence& evidence, const gpu::Config& config) {
    ConflictedArray result{.name = evidence.subject.name,
                           .is_dynamic = evidence.subject.is_dynamic,
                           .occupancy = occupancy_with(array, 0, config),
                           .is_estimate = !evidence.sampled_lines.empty()};
    for (const SharedArray::Use& use : array.uses) {
        result.kernels.push_back(use.kernel->outline.name);
        result.bytes = std::max(result.bytes, use.bytes());
    }
    if (array.declaration) {
        result.place = {array.file, array.declaration->line};
        result.declaration = array.declaration->text();
    }
    std::vector<Passes> by_line(evidence.lines.size());
    for (const Probe& probe : evidence.problem.probes) by_line[probe.line].add(probe.today, probe.weight);
    for (std::size_t line = 0; line < by_line.size(); ++line) {
        result.excessive += result.lines[evidence.lines[line]] = whole(by_line[line].excessive);
        result.wavefronts += whole(by_line[line].all);
    }
    return result;
}

void search(ConflictedArray& result, const SharedArray& array, const Evidence& evidence,
            const gpu::Config& config) {
    result.verdict = why_it_is_fixed(evidence);
    if (!result.verdict.empty()) return;
    const Problem& problem = evidence.problem;
    const auto add = [&](Fix worded, const Solution& solution) {
        Fix& fix = result.fixes.emplace_back(std::move(worded));
        fix.summary += consequences(array, fix.extra_bytes, config.limits);
        fix.occupancy = occupancy_with(array, fix.extra_bytes, config);
        fix.wavefronts = whole(solution.total.all);
        for (std::size_t line = 0; line < evidence.lines.size(); ++line)
            fix.excessive += fix.lines[evidence.lines[line]] = whole(solution.by_line[line].excessive);
    };
    if (const std::optional<Solution> padded = best_layout(problem, FixKind::pad)) {
        add(put_in_words(evidence.subject, problem, FixKind::pad, *padded), *padded);
    } else if (const std::optional<LongerElements> grown = longer_elements(problem)) {
        add(put_in_words(evidence.subject, problem.shape, *grown), grown->solution);
    }
    if (const std::optional<Solution> swizzled = best_layout(problem, FixKind::swizzle))
        add(put_in_words(evidence.subject, problem, FixKind::swizzle, *swizzled), *swizzled);
    result.verdict = verdict_on(result, evidence.problem);
}

}  // namespace

void add_fixes(Report& report, Recording& recording, const gpu::Config& config,
               const std::filesystem::path& folder) {
    std::set<FileLine> sampled;
    for (const SharedArray& array : suspect_arrays(recording.kernels(), folder)) {
        Evidence evidence = evidence_on(array, config.banks);
        evidence.problem.most_extra_bytes = room_for(array, config.limits);
        ConflictedArray result = described(array, evidence, config);
        sampled.insert(evidence.sampled_lines.begin(), evidence.sampled_lines.end());
        if (result.excessive == 0) continue;
        search(result, array, evidence, config);
        report.conflicted_arrays.push_back(std::move(result));
    }
    std::ranges::stable_sort(report.conflicted_arrays, std::greater{}, &ConflictedArray::excessive);
    if (sampled.empty()) return;
    report.notes.push_back(fmt::format(
        "The memory for recorded addresses met its bound at {}:{}{}, so fixes there are judged on a sample.",
        sampled.begin()->file, sampled.begin()->line,
        sampled.size() > 1 ? fmt::format(" and {} more", sampled.size() - 1) : ""));
}

}  // namespace slicebank::banks
