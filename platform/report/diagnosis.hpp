// Where a kernel's time goes, and what limits it. See docs/profile.md.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "models/core/declare/design.hpp"

namespace slicebank {

/// Of all launches of one kernel. Without timing, it has only the costs and a verdict that says so.
struct Diagnosis {
    static constexpr Counter issuing{"issuing", "warp cycles", "issuing an instruction"};

    struct Place {
        std::string file;
        unsigned line = 0;
        /// Tells files of one name apart.
        std::string path = {};

        /// "tiles.cu:12".
        std::string text() const;
        bool operator==(const Place& other) const = default;
        bool operator<(const Place& other) const {
            return std::tie(file, path, line) < std::tie(other.file, other.path, other.line);
        }
    };

    struct Costs {
        std::uint64_t warp_instructions = 0;
        std::uint64_t thread_instructions = 0;
        /// Of shared memory.
        std::uint64_t requests = 0;
        std::uint64_t wavefronts = 0;
        std::uint64_t ideal = 0;
        /// Of global and local memory.
        std::uint64_t global_requests = 0;
        std::uint64_t sectors = 0;
        std::uint64_t ideal_sectors = 0;
        /// Warp cycles of `issuing` and of each kind of stall that there was.
        Counts cycles = {};

        std::uint64_t excessive() const { return wavefronts - ideal; }
        std::uint64_t wasted_sectors() const { return sectors - ideal_sectors; }
        std::uint64_t warp_cycles() const;
        /// Its part of the warp cycles of `whole`, or of the instructions if that has none.
        double share_of(const Costs& whole) const;
        /// The largest first.
        std::vector<std::pair<Counter, std::uint64_t>> ranked_cycles() const;

        Costs& operator+=(const Costs& other);
    };

    /// The part of a line's costs that came through one chain of inlined calls.
    struct Call {
        /// The innermost first.
        std::vector<Place> from;
        Costs costs;
    };

    struct Line {
        Place place;
        /// Without those of the functions that it calls.
        Costs costs = {};
        /// The costliest first.
        std::vector<Call> calls = {};
    };

    struct Verdict {
        /// One word, such as "dram".
        std::string limit;
        /// One sentence.
        std::string text;
        /// The first line that it names.
        std::optional<Place> place = std::nullopt;
    };

    /// For how much of the kernel's run a part of the GPU was busy.
    struct Load {
        std::string_view name;
        std::string_view title;
        double fraction;
    };

    struct Level {
        std::string_view name;
        std::string_view title;
        std::uint64_t read_bytes;
        std::uint64_t write_bytes;
        /// Of the reads of a cache, if there were any.
        std::optional<double> hit_rate;
    };

    struct Roofline {
        struct Slope {
            std::string_view name;
            std::string_view title;
            std::uint64_t bytes;
            double peak_bytes_per_second;
        };

        /// The kind of arithmetic that keeps its unit longest, such as "float32".
        std::string_view name;
        std::string_view title;
        /// "FLOP" or "OP".
        std::string_view unit;
        std::uint64_t operations;
        double per_second;
        double peak_per_second;
        /// The nearest memory first.
        std::vector<Slope> slopes;
    };

    Verdict verdict;
    Costs total;
    /// Those that ran, by file and number.
    std::vector<Line> lines;
    /// The busiest first.
    std::vector<Load> loads;
    std::vector<Level> levels;
    std::optional<Roofline> roofline;
};

/// 0 for a whole of 0.
template <class Part, class Whole>
double fraction_of(Part part, Whole whole) {
    return whole > 0 ? static_cast<double>(part) / static_cast<double>(whole) : 0;
}

}  // namespace slicebank
