// Names the stride of a request, and finds the padding that ends its conflict.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "models/gpu/banks/rules.hpp"

namespace slicebank::banks {

struct Stride {
    /// From each lane's address to the next lane's.
    std::int64_t bytes;
    /// Of a stride that conflicts: the next longer one that does not, if there is one.
    std::optional<std::int64_t> padded;
};

/// Empty unless three or more lanes are active, and evenly spaced.
std::optional<Stride> stride_of(const gpu::SharedRequest& whole, const gpu::BankLayout& layout);

/// In sentences; empty if there is no stride.
std::string describe_stride(const gpu::SharedRequest& request, const gpu::BankLayout& layout,
                            bool with_padding);

}  // namespace slicebank::banks
