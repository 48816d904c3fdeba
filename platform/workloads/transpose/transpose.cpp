#include "platform/workloads/transpose/transpose.hpp"

#include <algorithm>
#include <numeric>
#include <span>

#include <fmt/core.h>

#include "platform/run/gpu/on_gpu.hpp"

namespace slicebank::transpose {
namespace {

constexpr const char* name = "transpose";
constexpr unsigned tile_side = 32;

const Parameter tiles{"tiles", "", "of 32 x 32 words, along each side of the matrix",
                      Parameter::Integer{1, 512}, std::int64_t{16}};
const Parameter padded{"padded", "", "a tile's rows are 33 words apart in shared memory", Parameter::Flag{},
                       true};

/// Each word holds its own index. The matrix passes in pieces, so that the host needs no copy of it, which
/// are so long that starting each adds little to the copies' time.
std::optional<std::string> transpose_on(sw::Gpu& gpu, unsigned side, bool pads) {
    constexpr std::uint32_t piece_words = 1U << 22U;
    constexpr std::size_t word_bytes = sizeof(std::uint32_t);
    const std::uint32_t all = side * side;
    const sw::DeviceAddress from = gpu.allocate(all * word_bytes);
    const sw::DeviceAddress to = gpu.allocate(all * word_bytes);
    std::vector<std::uint32_t> words;
    for (std::uint32_t first = 0; first < all; first += piece_words) {
        words.resize(std::min(piece_words, all - first));
        std::iota(words.begin(), words.end(), first);
        gpu.copy_in(from + first * word_bytes, std::as_bytes(std::span(words)));
    }
    gpu.launch({.kernel = pads ? "transpose_padded" : "transpose_plain",
                .grid = {side / tile_side, side / tile_side},
                .block = {tile_side, 8},
                .arguments = sw::arguments(from, to, side)});
    for (std::uint32_t first = 0; first < all; first += piece_words) {
        words.resize(std::min(piece_words, all - first));
        gpu.copy_out(std::as_writable_bytes(std::span(words)), to + first * word_bytes);
        for (std::uint32_t at = 0; at < words.size(); ++at) {
            const std::uint32_t row = (first + at) / side;
            const std::uint32_t column = (first + at) % side;
            if (words[at] != column * side + row)
                return fmt::format("the word in row {}, column {} is wrong.", row, column);
        }
    }
    return std::nullopt;
}

Outcome run(Job& job) {
    if (job.input) throw Error("transpose makes its own matrix; leave out --input, and use --set tiles=N.");
    const unsigned side = tile_side * static_cast<unsigned>(job.settings.get<std::int64_t>(tiles));
    Outcome outcome;
    Report& report = outcome.report;
    report.input = fmt::format("{0} x {0} words", side);
    run_on_gpu(job, name, report, [&](sw::Gpu& gpu) {
        report.mismatch = transpose_on(gpu, side, job.settings.get<bool>(padded));
    });
    if (report.is_untimed) return outcome;
    report.results.push_back(
        {"throughput", 2.0 * sizeof(std::uint32_t) * side * side / report.seconds, "B/s"});
    return outcome;
}

}  // namespace

Workload workload() {
    return {.name = name,
            .description = "transposes a matrix through shared memory, with or without bank conflicts",
            .default_device = "a4500",
            .mappings = {DeviceKind::gpu},
            .settings = {{&tiles}, {&padded}},
            .run = run,
            .show_design = [](const auto& inspect) { show_gpu_design(name, inspect); },
            .results = {{.names = {"throughput"}}}};
}

}  // namespace slicebank::transpose
