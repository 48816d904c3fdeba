// The way from the ports to the DDR, a transfer at a time.
#include "models/axi/memory/interconnect.hpp"

#include <cstdint>
#include <vector>

#include <gmock/gmock.h>

namespace slicebank::axi {
namespace {

/// Transfers that all arrive at time 0, and what became of them.
struct Trips {
    struct Transfer {
        Port port;
        std::uint64_t address;
        std::uint64_t bytes = 16;
    };

    Trips(const Config& config, Direction direction, const std::vector<Transfer>& transfers) {
        Picoseconds now = 0;
        Interconnect interconnect(config, [&](Interconnect::BurstId id) {
            order.push_back(id);
            times.push_back(now);
        });
        for (const auto& [port, address, bytes] : transfers)
            interconnect.submit(port, direction, address, bytes, 0);
        while ((now = interconnect.next_step()) != memory::no_time) interconnect.advance(now);
        Design design(false);
        interconnect.declare(design.scope("memory"), std::vector{Port::hp0});
        counts = design.counts();
    }

    /// Of the answers. Transfers count from 0.
    std::vector<Interconnect::BurstId> order;
    std::vector<Picoseconds> times;
    Counts counts;
};

/// Of 16 bytes through a port of the controller.
constexpr Picoseconds word_time = 2000;

TEST(Interconnect, LetsPortsTakeTurnsAtTheControllersPortThatTheyShare) {
    const Trips trips(
        {.controller_issued = 1}, Direction::read,
        {{Port::hp1, 0}, {Port::hp1, 64}, {Port::hp1, 128}, {Port::hp2, 192}, {Port::hp2, 256}});
    EXPECT_THAT(trips.order, testing::ElementsAre(0, 3, 1, 4, 2));
}

TEST(Interconnect, ReadsEachBurstOfTheDdrThatATransferTouches) {
    EXPECT_EQ(Trips({}, Direction::read, {{Port::hp0, 48}}).counts.at(memory::ddr_bursts), 1);
    EXPECT_EQ(Trips({}, Direction::read, {{Port::hp0, 49}}).counts.at(memory::ddr_bursts), 2);
}

TEST(Interconnect, TakesOneWriteAtATimeFromAllPorts) {
    const Trips trips({.controller_write_ns = 50, .trip_ns = {0, 0}}, Direction::write,
                      {{Port::hp0, 0}, {Port::hp1, 64}, {Port::hp3, 128}});
    EXPECT_THAT(trips.times, testing::ElementsAre(word_time, word_time + 50'000, word_time + 100'000));
}

TEST(Interconnect, MayHoldAReadInTheControllerUntilThoseBeforeItAreAnswered) {
    Config config{.trip_ns = {0, 0}};
    const std::uint64_t other_row = std::uint64_t{config.ddr.row_bytes} * config.ddr.banks;
    const std::vector<Trips::Transfer> reads{{Port::hp0, 0}, {Port::hp0, other_row}, {Port::hp0, 64}};
    EXPECT_THAT(Trips(config, Direction::read, reads).order, testing::ElementsAre(0, 2, 1));

    config.controller_keeps_order = true;
    const Trips kept(config, Direction::read, reads);
    ASSERT_THAT(kept.order, testing::ElementsAre(0, 1, 2));
    EXPECT_EQ(kept.times[2], kept.times[1] + word_time);
    EXPECT_EQ(kept.counts.at(ddr_waits), kept.times[0] - word_time + 2 * (kept.times[1] - word_time));
}

}  // namespace
}  // namespace slicebank::axi
