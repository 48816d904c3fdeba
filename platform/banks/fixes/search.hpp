// Tries layouts of an array on the requests that were made of it.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <vector>

#include "models/gpu/request_log.hpp"
#include "platform/banks/fixes/layout.hpp"

namespace slicebank::banks {

/// Wavefronts, which are fractions only where requests were sampled.
struct Passes {
    double all = 0;
    double excessive = 0;

    void add(const Passes& other, double times) {
        all += times * other.all;
        excessive += times * other.excessive;
    }
};

Passes passes_of(const gpu::SharedRequest& request, gpu::ptx::AtomicForm form, const gpu::BankLayout& banks);

/// A recorded request, of which some lanes are in the array.
struct Probe {
    gpu::SharedRequest request;
    gpu::ptx::AtomicForm form;
    /// Where the array starts in the kernel that made it.
    std::uint32_t base;
    /// What the program asks for at once. The request is wider if the compiler has fused neighbours.
    unsigned own_bytes;
    /// The requests that it stands for.
    double weight;
    Passes today;
    /// Numbers its source line.
    std::size_t line;
};

/// All that is known of one array.
struct Problem {
    gpu::BankLayout banks;
    Shape shape;
    /// Those of a line in random order.
    std::vector<Probe> probes;
    std::size_t lines = 0;
    /// The strides, in bytes, with which wmma reaches it. Only those can change, and by 16 bytes at a time.
    std::set<std::uint32_t> fragment_strides;
    std::uint32_t most_extra_bytes = 0;
};

enum class FixKind : std::uint8_t { pad, swizzle };

/// What the compiler is taken to do with fused accesses where it may lose sight of their being neighbours.
enum class Fusion : std::uint8_t { lost, kept };

struct Solution {
    Layout layout;
    Fusion fusion;
    /// Some accesses that are fused today count as separate ones.
    bool splits;
    std::vector<Passes> by_line;
    Passes total;
};

/// The distances in bytes from lane to lane of the requests that conflict: a few, the costliest first.
std::vector<std::uint32_t> common_strides(const std::vector<Probe>& probes);

Solution try_layout(const Problem& problem, const Layout& layout, Fusion fusion);

/// The layout of that kind with the fewest wavefronts, if one saves a tenth of the excessive ones.
std::optional<Solution> best_layout(const Problem& problem, FixKind kind);

/// Elements that are reached a member at a time, each with one unused member more.
struct LongerElements {
    std::uint32_t member_bytes;
    Solution solution;
};

/// Nothing unless that too saves a tenth.
std::optional<LongerElements> longer_elements(const Problem& problem);

}  // namespace slicebank::banks
