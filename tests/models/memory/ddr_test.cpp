#include "models/memory/ddr.hpp"

#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "models/memory/sparse_memory.hpp"
#include "tests/support/failure.hpp"

namespace slicebank::memory {
namespace {

using testing::ElementsAre;
using testing::Pair;

constexpr std::uint64_t next_bank = 1024;
constexpr std::uint64_t next_row = 4 * next_bank;

class Controller : public testing::Test {
protected:
    static constexpr Ddr::Config config{.row_bytes = next_bank,
                                        .banks = 4,
                                        .queue_bursts = 4,
                                        .run_bursts = {2, 1},
                                        .burst_ns = 10,
                                        .activate_ns = 15,
                                        .precharge_ns = 12,
                                        .row_cycle_ns = 50,
                                        .write_recovery_ns = 30,
                                        .turnaround_ns = {3, 7},
                                        .refresh_ns = 200,
                                        .refresh_interval_ns = 1000};

    Controller() { ddr.declare(design.scope("ddr")); }

    bool offer(Direction direction, std::uint64_t address, double ns = 0) {
        return ddr.offer(direction, address, {0, offered++}, from_ns(ns));
    }

    /// Which offer was served, and when it ended in ns.
    std::vector<std::pair<unsigned, Picoseconds>> drain() {
        std::vector<std::pair<unsigned, Picoseconds>> ends;
        while (ddr.next_step() != no_time) {
            if (const auto served = ddr.step()) ends.emplace_back(served->tag.burst_id, served->end / 1000);
        }
        return ends;
    }

    Ddr ddr{config};
    Design design;
    unsigned offered = 0;
};

TEST_F(Controller, OpensOneBankBehindAnothersTransfers) {
    for (const std::uint64_t address : {0UL, 64UL, next_bank}) offer(Direction::read, address);
    EXPECT_THAT(drain(), ElementsAre(Pair(0, 25), Pair(1, 35), Pair(2, 45)));
    EXPECT_EQ(design.counts().at(ddr_activates), 2);
    EXPECT_EQ(design.counts().at(ddr_bursts), 3);
    EXPECT_EQ(design.counts().at(ddr_data_time), 30'000);
    EXPECT_EQ(design.counts().at(ddr_busy_time), 45'000);
}

TEST_F(Controller, ServesTheOpenRowFirstAndKeepsTheRowCycle) {
    for (const std::uint64_t address : {0UL, next_row, 64UL}) offer(Direction::read, address);
    EXPECT_THAT(drain(), ElementsAre(Pair(0, 25), Pair(2, 35), Pair(1, 50 + 15 + 10)));
}

TEST_F(Controller, CannotTakeBackTheClosingOfARow) {
    for (const std::uint64_t address : {0UL, next_row}) offer(Direction::read, address);
    while (ddr.next_step() < from_ns(45)) ddr.step();
    offer(Direction::read, 64, 45);
    EXPECT_THAT(drain(), ElementsAre(Pair(1, 50 + 15 + 10), Pair(2, 100 + 15 + 10)));
}

TEST_F(Controller, IsSlowerWithinABankGroupAndWithAFullReadQueue) {
    Ddr::Config grouped = config;
    grouped.bank_groups = 2;
    grouped.group_burst_ns = 14;
    grouped.full_burst_ns = 22;
    ddr = Ddr(grouped);
    for (const std::uint64_t address : {0UL, 64UL, 128UL, next_bank}) offer(Direction::read, address);
    // The other group's burst overtakes the third.
    EXPECT_THAT(drain(), ElementsAre(Pair(0, 25), Pair(1, 25 + 22), Pair(3, 57), Pair(2, 67)));
    for (const std::uint64_t address : {0UL, 64UL}) offer(Direction::read, address, 100);
    EXPECT_THAT(drain(), ElementsAre(Pair(4, 110), Pair(5, 124)));
}

TEST_F(Controller, LetsAWriteRecoverBeforeItsRowCloses) {
    for (const std::uint64_t address : {0UL, next_row}) offer(Direction::write, address);
    EXPECT_THAT(drain(), ElementsAre(Pair(0, 25), Pair(1, 25 + 30 + 12 + 15 + 10)));
}

TEST_F(Controller, TurnsAroundAfterEachRun) {
    for (const std::uint64_t address : {0UL, 64UL, 128UL}) offer(Direction::read, address);
    for (const std::uint64_t address : {192UL, 256UL}) offer(Direction::write, address);
    EXPECT_THAT(drain(), ElementsAre(Pair(0, 25), Pair(1, 35), Pair(3, 48), Pair(2, 65), Pair(4, 78)));
    EXPECT_EQ(design.counts().at(ddr_turnarounds), 3);
}

TEST_F(Controller, CountsARunOnlyWhileTheOtherDirectionWaits) {
    for (const std::uint64_t address : {0UL, 64UL}) offer(Direction::read, address);
    drain();
    offer(Direction::write, 128, 100);
    for (const std::uint64_t address : {192UL, 256UL}) offer(Direction::read, address, 100);
    EXPECT_THAT(drain(), ElementsAre(Pair(3, 110), Pair(4, 120), Pair(2, 133)));
}

TEST_F(Controller, ClosesItsRowsForEachRefresh) {
    offer(Direction::read, 0, 950);
    EXPECT_THAT(drain(), ElementsAre(Pair(0, 975)));
    offer(Direction::read, 0, 5010);
    EXPECT_THAT(drain(), ElementsAre(Pair(1, 5000 + 12 + 200 + 15 + 10)));
    EXPECT_EQ(design.counts().at(ddr_refreshes), 5);
}

TEST_F(Controller, LetsAWriteRecoverBeforeARefresh) {
    offer(Direction::write, 0, 970);
    EXPECT_THAT(drain(), ElementsAre(Pair(0, 995)));
    offer(Direction::write, next_bank, 1001);
    EXPECT_THAT(drain(), ElementsAre(Pair(1, 995 + 30 + 12 + 200 + 15 + 10)));
}

TEST_F(Controller, MergesWritesAndRefusesWhatItHasNoRoomFor) {
    for (std::uint64_t burst = 0; burst < 4; ++burst) EXPECT_TRUE(offer(Direction::write, 64 * burst));
    EXPECT_TRUE(offer(Direction::write, 16));
    EXPECT_FALSE(offer(Direction::write, 256));
    EXPECT_EQ(drain().size(), 4);
    EXPECT_EQ(design.counts().at(ddr_merged_writes), 1);
}

TEST_F(Controller, RefusesToDoNothingButRefresh) {
    Ddr::Config starved = config;
    starved.refresh_ns = 990;
    EXPECT_THAT(test::failure_of([&] { return Ddr(starved); }), testing::HasSubstr("leaves no time"));
}

TEST(SparseMemory, TakesRoomOnlyWhereItIsWritten) {
    constexpr std::uint64_t border = std::uint64_t{1} << 39U;
    SparseMemory memory;
    std::vector<std::uint8_t> bytes(5, 9);
    memory.read(border - 3, bytes);
    EXPECT_THAT(bytes, testing::Each(0));
    EXPECT_EQ(memory.allocated_bytes(), 0);
    memory.write(border - 2, std::vector<std::uint8_t>{1, 2, 3});
    memory.read(border - 3, bytes);
    EXPECT_THAT(bytes, ElementsAre(0, 1, 2, 3, 0));
    EXPECT_LE(memory.allocated_bytes(), 65'536);
}

}  // namespace
}  // namespace slicebank::memory
