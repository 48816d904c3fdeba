#include "models/gpu/request_log.hpp"

#include <algorithm>
#include <random>
#include <tuple>

#include <gtest/gtest.h>

namespace slicebank::gpu {
namespace {

/// A source line, and a number that stands for a request.
using Numbered = std::pair<std::uint32_t, std::uint32_t>;

void add_numbered(RequestLog& log, const Numbered& numbered) {
    SharedRequest request{.lanes = all_lanes};
    for (unsigned lane = 0; lane < warp_size; ++lane) request.addresses[lane] = 4 * (numbered.second + lane);
    log.add(numbered.first, request, ptx::AtomicForm::native);
}

std::vector<std::tuple<std::uint32_t, std::uint32_t, std::uint64_t>> held_by(const RequestLog& log) {
    std::vector<std::tuple<std::uint32_t, std::uint32_t, std::uint64_t>> all;
    for (std::uint32_t line = 0; line < log.lines(); ++line) {
        for (const RequestLog::Entry& entry : log.entries(line))
            all.emplace_back(line, entry.request.addresses[0], entry.times);
    }
    return all;
}

TEST(RequestLog, IsBoundedAndKeepsTheSameInAnyOrder) {
    std::vector<Numbered> requests;
    for (std::uint32_t line = 0; line < 14; ++line) {
        for (std::uint32_t i = 0; i < 2 * (10 + 1000 * line); ++i) requests.emplace_back(line, i / 2);
    }
    RequestLog whole;
    for (const Numbered& request : requests) add_numbered(whole, request);
    std::shuffle(requests.begin(), requests.end(), std::mt19937(1));
    std::array<RequestLog, 3> parts;
    for (std::size_t i = 0; i < requests.size(); ++i) add_numbered(parts[i % 3], requests[i]);
    RequestLog joined;
    for (RequestLog& part : parts) joined.take(part);

    const auto held = held_by(whole);
    EXPECT_TRUE(held_by(joined) == held);
    EXPECT_LE(held.size(), RequestLog::most_in_all);
    EXPECT_TRUE(std::ranges::all_of(held, [](const auto& each) { return std::get<2>(each) == 2; }));
    EXPECT_EQ(whole.entries(1).size(), 1010);
    EXPECT_EQ(whole.thinning(1), 1);
    EXPECT_NEAR(static_cast<double>(whole.entries(13).size() * whole.thinning(13)), 13'010, 600);

    const std::size_t bytes = whole.bytes();
    whole.halve();
    EXPECT_LT(whole.bytes(), bytes * 6 / 10);
    EXPECT_EQ(whole.entries(0).size(), 10);
}

}  // namespace
}  // namespace slicebank::gpu
