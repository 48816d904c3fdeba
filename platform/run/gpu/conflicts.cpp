#include "platform/run/gpu/conflicts.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "models/core/logic.hpp"
#include "platform/banks/addresses.hpp"
#include "platform/banks/query.hpp"
#include "platform/banks/stride.hpp"
#include "platform/report/layout.hpp"

namespace slicebank {
namespace {

/// A warp that spans several rows of a block has its stride within each row, or from row to row.
void name_stride_of_rows(Report::Conflict& conflict, const gpu::SharedRequest& request,
                         const gpu::BankLayout& layout) {
    for (unsigned width = gpu::warp_size / 2; width >= 2; width /= 2) {
        const auto distance = [&](unsigned lane, unsigned lanes) {
            return std::int64_t{request.addresses[lane + lanes]} - request.addresses[lane];
        };
        const std::int64_t along = distance(0, 1);
        const std::int64_t down = distance(0, width);
        bool is_regular = (request.lanes & 3U) == 3 && bit(request.lanes, width);
        gpu::for_each_lane(request.lanes, [&](unsigned lane) {
            is_regular &= distance(0, lane) == lane % width * along + lane / width * down;
        });
        if (!is_regular) continue;
        conflict.stride_bytes = along;
        const std::string sentence = fmt::format(
            "The lanes form rows of {}. The stride is {} bytes along a row and {} from row to row, and the "
            "banks repeat every {}.",
            width, along, down, layout.banks * layout.bank_bytes);
        conflict.explanation += join(wrap(sentence, screen_columns));
        return;
    }
    conflict.explanation += "The addresses have no regular stride.\n";
}

std::vector<Report::Conflict::Visit> visits_of(const banks::Analysis& analysis) {
    std::vector<Report::Conflict::Visit> visits;
    for (const unsigned lane : banks::lanes_in(analysis.request.lanes)) {
        for (const unsigned bank : analysis.banks_of(lane)) {
            const bool collides =
                std::ranges::any_of(analysis.collisions, [&](const banks::Collision& collision) {
                    return bit(collision.lanes, lane) && std::ranges::binary_search(collision.banks, bank);
                });
            visits.push_back({lane, bank, analysis.passes_of(lane).back(), collides});
        }
    }
    return visits;
}

}  // namespace

Report::Conflict conflict_of(const gpu::SharedRequest& request, const gpu::BankLayout& layout,
                             const std::string& device) {
    const banks::Answer answer{.device = device, .analysis = {request, layout}, .suggests_padding = false};
    Report::Conflict conflict{.op = std::string(banks::op_of(request)),
                              .bytes = request.bytes,
                              .explanation = banks::to_text(answer),
                              .visits = visits_of(answer.analysis)};
    for (unsigned lane = 0; lane < gpu::warp_size; ++lane)
        conflict.addresses.push_back(bit(request.lanes, lane) ? std::optional(request.addresses[lane])
                                                              : std::nullopt);
    if (const std::optional<banks::Stride> stride = banks::stride_of(request, layout)) {
        conflict.stride_bytes = stride->bytes;
    } else {
        name_stride_of_rows(conflict, request, layout);
    }
    return conflict;
}

}  // namespace slicebank
