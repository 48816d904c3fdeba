#include "models/gpu/memory/coalescer.hpp"

#include <map>
#include <random>

#include <gtest/gtest.h>

namespace slicebank::gpu::test {
namespace {

TEST(Coalescer, ListsEachLineOnceWithTheSectorsThatLanesTouch) {
    using Masks = std::map<std::uint64_t, unsigned>;
    std::mt19937 random(1);
    for (int trial = 0; trial < 200; ++trial) {
        GlobalRequest request{.lanes = static_cast<LaneMask>(random()) | 1U, .bytes = 4};
        for (std::uint64_t& address : request.addresses) address = 4 * (random() % (64U << trial % 16));
        Masks expected;
        for_each_lane(request.lanes, [&](unsigned lane) {
            expected[request.addresses[lane] / 128] |= 1U << request.addresses[lane] / 32 % 4;
        });
        Lanes<memory::Sectors> room;
        Masks listed;
        for (const memory::Sectors sectors : coalesce(request, room))
            ASSERT_TRUE(listed.emplace(sectors.line, sectors.mask).second);
        ASSERT_EQ(listed, expected);
    }
}

}  // namespace
}  // namespace slicebank::gpu::test
