#include "platform/banks/stride.hpp"

#include <algorithm>
#include <cstdlib>

#include <fmt/core.h>

#include "models/gpu/banks/tally.hpp"
#include "platform/banks/analysis.hpp"

namespace slicebank::banks {
namespace {

bool conflicts(const gpu::SharedRequest& request, const gpu::BankLayout& layout) {
    return gpu::cost_of(request, layout).excessive() > 0;
}

/// Lengthens the stride an element at a time, and asks the rules again.
std::optional<std::int64_t> padded(std::int64_t stride, const gpu::SharedRequest& request,
                                   const gpu::BankLayout& layout) {
    gpu::SharedRequest trial = request;
    const Numbers lanes = lanes_in(trial.lanes);
    const std::int64_t element = trial.bytes;
    // An array of elements has no other stride; sparse lanes can.
    if (stride == 0 || stride % element != 0) return std::nullopt;
    const std::int64_t lowest = trial.addresses[stride > 0 ? lanes.front() : lanes.back()];
    for (std::int64_t padding = element; padding <= element * gpu::warp_size; padding += element) {
        const std::int64_t length = std::abs(stride) + padding;
        for (const unsigned lane : lanes) {
            const unsigned steps = stride > 0 ? lane - lanes.front() : lanes.back() - lane;
            trial.addresses[lane] = static_cast<std::uint32_t>(lowest + length * steps);
        }
        if (!conflicts(trial, layout)) return stride > 0 ? length : -length;
    }
    return std::nullopt;
}

/// Matrices conflict only within themselves, so if all have the same shape the first stands for them.
gpu::SharedRequest first_of_equal_matrices(const gpu::SharedRequest& whole) {
    gpu::SharedRequest request = whole;
    constexpr unsigned rows = 8;
    const gpu::Lanes<std::uint32_t>& at = request.addresses;
    const auto is_as_in_first = [&](unsigned lane) {
        return at[lane] - at[lane - lane % rows] == at[lane % rows] - at[0];
    };
    if (request.route == gpu::Route::matrix && std::ranges::all_of(lanes_in(request.lanes), is_as_in_first))
        request.lanes &= gpu::lane_range(0, rows);
    return request;
}

}  // namespace

std::optional<Stride> stride_of(const gpu::SharedRequest& whole, const gpu::BankLayout& layout) {
    const gpu::SharedRequest request = first_of_equal_matrices(whole);
    const Numbers lanes = lanes_in(request.lanes);
    if (lanes.size() < 3) return std::nullopt;
    const auto offset = [&](unsigned lane) {
        return std::int64_t{request.addresses[lane]} - request.addresses[lanes[0]];
    };
    const std::int64_t bytes = offset(lanes[1]) / (lanes[1] - lanes[0]);
    if (!std::ranges::all_of(lanes, [&](unsigned lane) { return offset(lane) == bytes * (lane - lanes[0]); }))
        return std::nullopt;
    return Stride{bytes, conflicts(request, layout) ? padded(bytes, request, layout) : std::nullopt};
}

std::string describe_stride(const gpu::SharedRequest& request, const gpu::BankLayout& layout,
                            bool with_padding) {
    const auto stride = stride_of(request, layout);
    if (!stride) return "";
    if (stride->bytes == 0) return "All lanes have the same address.";
    std::string text =
        fmt::format("The stride is {} byte{}", stride->bytes, std::abs(stride->bytes) == 1 ? "" : "s");
    if (conflicts(request, layout))
        text += fmt::format(", and the banks repeat every {}", layout.banks * layout.bank_bytes);
    if (with_padding && stride->padded)
        text += fmt::format(". Padded to {} bytes, it has no conflict", *stride->padded);
    return text + ".";
}

}  // namespace slicebank::banks
