// What a report says of the shared arrays that have conflicts. See docs/fixes.md.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

namespace slicebank {

struct FileLine {
    std::string file;
    unsigned line = 0;

    bool operator==(const FileLine& other) const = default;
    bool operator<(const FileLine& other) const {
        return std::tie(file, line) < std::tie(other.file, other.line);
    }
};

/// Another layout of an array, and the counts that its accesses would then have.
struct Fix {
    /// "pad" or "swizzle".
    std::string kind;
    /// In sentences.
    std::string summary;
    /// As code, with comments that say where it goes.
    std::string text;
    /// The parts of that code, of which it may lack one: the new declaration, and the function for the index.
    std::string declaration;
    std::string function;
    std::uint32_t extra_bytes = 0;
    double occupancy = 0;
    std::uint64_t wavefronts = 0;
    std::uint64_t excessive = 0;
    /// The excessive wavefronts of each line that reaches the array.
    std::map<FileLine, std::uint64_t> lines;
};

struct ConflictedArray {
    std::string name;
    std::vector<std::string> kernels;
    /// If the source shows it.
    std::optional<FileLine> place;
    std::string declaration;
    bool is_dynamic = false;
    std::uint32_t bytes = 0;
    /// With a grid that fills the device.
    double occupancy = 0;
    /// Not all its requests could be kept.
    bool is_estimate = false;
    std::uint64_t wavefronts = 0;
    std::uint64_t excessive = 0;
    std::map<FileLine, std::uint64_t> lines;
    /// The best of each kind that helps.
    std::vector<Fix> fixes;
    /// Sentences on the kinds that do not.
    std::string verdict;

    /// Its name, kernels and conflicts.
    std::string heading() const;
    /// What remains with a fix, and what it costs.
    std::string effect_of(const Fix& fix) const;
};

/// The first few arrays with their code, or else a line on the first.
std::string fixes_text(std::span<const ConflictedArray> arrays, bool in_full);

}  // namespace slicebank
