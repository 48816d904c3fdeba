#include "models/fpga/block_ram/block_ram.hpp"

#include <gtest/gtest.h>

#include "models/fpga/block_ram/ram_traffic.hpp"
#include "tests/support/failure.hpp"

namespace slicebank::fpga {
namespace {

using Pins = RamInputs::Port;
using enum WriteMode;

constexpr Pins idle{};

constexpr Pins reading(int word) {
    return {.en = true, .addr = static_cast<std::uint16_t>(16 * word)};
}

constexpr Pins writing(int word, std::uint32_t data, std::uint8_t bytes = 0b11) {
    return {.en = true, .we = bytes, .addr = reading(word).addr, .di = data};
}

/// Two ports of 18 bits, with 0x11 in word 5. They are called first and second: the parameter says
/// whether the first is B, so each test runs with the ports in both orders.
class TwoPorts : public testing::TestWithParam<bool> {
protected:
    void build(WriteMode first, WriteMode second, RamAttributes attributes = {}) {
        attributes.a = {.read_width = 18, .write_width = 18, .write_mode = first};
        attributes.b = {.read_width = 18, .write_width = 18, .write_mode = second};
        if (GetParam()) std::swap(attributes.a, attributes.b);
        attributes.init_data.resize(11);
        attributes.init_data[10] = 0x11;
        ram_ = BlockRam(attributes);
    }

    std::pair<Logic, Logic> edge(Pins first, Pins second) {
        ram_.inputs = GetParam() ? RamInputs{second, first} : RamInputs{first, second};
        ram_.tick();
        const auto [a, b] = ram_.outputs();
        return GetParam() ? std::pair(b.data, a.data) : std::pair(a.data, b.data);
    }

    Logic stored(int word) { return edge(reading(word), idle).first; }
    std::uint64_t collisions() const { return ram_.collisions().count(); }

private:
    BlockRam ram_{{}};
};

INSTANTIATE_TEST_SUITE_P(InBothOrders, TwoPorts, testing::Bool());

TEST_P(TwoPorts, ReadTheOldWordPastAReadFirstWriter) {
    for (const WriteMode reader : {write_first, read_first, no_change}) {
        build(read_first, reader);
        EXPECT_EQ(edge(writing(5, 0x22), reading(5)), std::pair(Logic{0x11}, Logic{0x11}));
        EXPECT_EQ(edge(idle, reading(5)).second, Logic{0x22});
        EXPECT_EQ(collisions(), 0);
    }
}

TEST_P(TwoPorts, CannotReadTheBytesOfAnyOtherWriter) {
    for (const WriteMode writer : {write_first, no_change}) {
        build(writer, read_first);
        EXPECT_EQ(edge(writing(5, 0x2222, 0b10), reading(5)).second, (Logic{0x11, 0xff00}));
        EXPECT_EQ(stored(5), Logic{0x2211});
        EXPECT_EQ(collisions(), 1);
    }
}

// github.com/clash-lang/clash-compiler/pull/2101: a model ignored collisions and enables.
TEST_P(TwoPorts, SpoilAWordThatBothWriteUntilItIsRewritten) {
    build(read_first, no_change);
    edge(idle, reading(5));
    EXPECT_EQ(edge(writing(5, 0x22), writing(5, 0x33)), std::pair(Logic::unknown(16), Logic{0x11}));
    EXPECT_EQ(stored(5), Logic::unknown(16));
    edge(writing(5, 0x44, 0b01), idle);
    EXPECT_EQ(stored(5), (Logic{0x44, 0xff00}));
    EXPECT_EQ(collisions(), 1);
}

TEST_P(TwoPorts, DoNotCollideWhenOneIsDisabled) {
    build(write_first, write_first);
    Pins disabled = writing(5, 0x33);
    disabled.en = false;
    EXPECT_EQ(edge(writing(5, 0x22), disabled), std::pair(Logic{0x22}, Logic{0}));
    EXPECT_EQ(stored(5), Logic{0x22});
    EXPECT_EQ(collisions(), 0);
}

TEST_P(TwoPorts, BothLandInDifferentBytesOfAWord) {
    build(read_first, read_first);
    EXPECT_EQ(edge(writing(5, 0x2222, 0b01), writing(5, 0x3333, 0b10)), std::pair(Logic{0x11}, Logic{0x11}));
    EXPECT_EQ(stored(5), Logic{0x3322});
    EXPECT_EQ(collisions(), 0);
}

TEST_P(TwoPorts, ConflictWithinAPageWhenSetForPerformance) {
    for (const auto& [primitive, page_words] :
         {std::pair(RamPrimitive::ramb18e1, 8), std::pair(RamPrimitive::ramb36e1, 16)}) {
        build(read_first, read_first,
              {.primitive = primitive, .rdaddr_collision_hwconfig = RamAttributes::Collision::performance});
        EXPECT_EQ(edge(writing(0, 0x22), reading(page_words)).second, Logic{0});
        EXPECT_EQ(collisions(), 0);
        EXPECT_EQ(edge(writing(0, 0x22), reading(page_words - 1)).second, Logic::unknown(16));
        EXPECT_EQ(collisions(), 1);
        EXPECT_EQ(stored(0), Logic::unknown(16));
        EXPECT_EQ(stored(5), Logic{0x11});
    }
}

TEST_P(TwoPorts, MayShareAnAddressWhenSetForPerformanceOnlyIn7Series) {
    RamAttributes attributes{.rdaddr_collision_hwconfig = RamAttributes::Collision::performance};
    build(read_first, read_first, attributes);
    EXPECT_EQ(edge(writing(5, 0x22), reading(5)).second, Logic::unknown(16));

    attributes.sim_device = RamAttributes::Device::series7;
    build(read_first, read_first, attributes);
    EXPECT_EQ(edge(writing(5, 0x22), reading(5)).second, Logic{0x11});
    EXPECT_EQ(edge(writing(5, 0x22), reading(6)).second, Logic::unknown(16));
}

TEST(BlockRam, CountsAccessesAndNamesTheFirstCollision) {
    constexpr RamAttributes::Port port{.read_width = 18, .write_width = 18};
    BlockRam ram({.primitive = RamPrimitive::ramb36e1, .a = port, .b = port});
    Design design;
    ram.declare(design.scope("ram"));
    for (const RamInputs& inputs : std::vector<RamInputs>{{idle, idle},
                                                          {reading(5), reading(5)},
                                                          {writing(4, 1), reading(5)},
                                                          {writing(5, 1), writing(5, 2)},
                                                          {reading(6), writing(6, 2)},
                                                          {idle, reading(5)}}) {
        ram.inputs = inputs;
        ram.tick();
    }
    ram.tick({.b = false});
    EXPECT_EQ(design.counts(), (Counts{{bram_reads, 5},
                                       {bram_writes, 4},
                                       {bram_collisions, 2},
                                       {bram_bytes, 18},
                                       {ramb36_accesses, 9}}));
    EXPECT_EQ(design.resources().at(ram_blocks), 2);
    EXPECT_EQ(design.finding_messages(),
              (std::vector<std::string>{
                  "ram: collision at cycle 3: port A writes address 0x50 while port B writes address 0x50",
                  "ram: collision on 2 cycles in total"}));
}

TEST(BlockRam, CountsNoReadOfAPortThatOnlyWrites) {
    BlockRam ram({.ram_mode = RamAttributes::Mode::sdp, .a = {.read_width = 36}, .b = {.write_width = 36}});
    Design design;
    ram.declare(design.scope("ram"));
    ram.inputs = {reading(0), reading(8)};
    ram.tick();
    EXPECT_EQ(design.counts().at(bram_reads), 1);
}

TEST(BlockRam, RefusesWhatTheVendorDoesNotAllow) {
    const auto refusal = [](const RamAttributes& with) {
        return test::failure_of([&] { const BlockRam ram(with); });
    };
    const std::string widths = " must be one of 0, 1, 2, 4, 9, 18, 36 and 72, and here at most ";
    EXPECT_EQ(refusal({.a = {.read_width = 8}}), "READ_WIDTH_A" + widths + "18, not 8.");
    EXPECT_EQ(refusal({.a = {.write_width = 36}}), "WRITE_WIDTH_A" + widths + "18, not 36.");
    EXPECT_EQ(refusal({.primitive = RamPrimitive::ramb36e1, .b = {.read_width = 72}}),
              "READ_WIDTH_B" + widths + "36, not 72.");
    EXPECT_EQ(refusal({.ram_mode = RamAttributes::Mode::sdp, .b = {.write_width = 72}}),
              "WRITE_WIDTH_B" + widths + "36, not 72.");

    const std::string too_much =
        "the initial contents exceed the RAM's 2048 bytes of data and 256 of parity.";
    EXPECT_EQ(refusal({.init_data = std::vector<std::uint8_t>(2049)}), too_much);
    EXPECT_EQ(refusal({.init_parity = std::vector<std::uint8_t>(257)}), too_much);
}

}  // namespace
}  // namespace slicebank::fpga
