#include "platform/workloads/hough/hardware/array.hpp"

#include <algorithm>
#include <map>
#include <random>

#include <gtest/gtest.h>

#include "models/stream/testbench.hpp"
#include "platform/devices/fpga.hpp"
#include "platform/workloads/hough/frame.hpp"
#include "platform/workloads/hough/hardware/sequencer.hpp"

namespace slicebank::hough {
namespace {

using Input = Array::Input;

std::map<int, std::uint32_t> votes_after(const std::vector<int>& rhos, bool bypass) {
    VoteStore store(10, 1000, bypass);
    for (std::size_t cycle = 0; cycle < rhos.size() + 3; ++cycle) {
        const auto holds_vote = [&](std::size_t age) { return cycle >= age && cycle - age < rhos.size(); };
        store.settle(holds_vote(0) ? rhos[cycle] : 0, {holds_vote(1), holds_vote(2), holds_vote(3)});
        store.tick();
    }
    std::map<int, std::uint32_t> votes;
    for (const int rho : rhos) votes[rho] = store.peek(static_cast<std::uint16_t>(rho));
    return votes;
}

// github.com/ucb-bar/midas/pull/104: the bypass of a histogram's RAM was wrong.
TEST(VoteStore, LosesRepeatedVotesWithoutItsBypass) {
    EXPECT_EQ(votes_after({7, 7, 7, 7}, true).at(7), 4);
    EXPECT_EQ(votes_after({7, 7, 7, 7}, false).at(7), 2);
}

TEST(VoteStore, NeedsNoBypassForAlternatingVotes) {
    const std::map<int, std::uint32_t> two_each{{3, 2}, {7, 2}};
    EXPECT_EQ(votes_after({7, 3, 7, 3}, true), two_each);
    EXPECT_EQ(votes_after({7, 3, 7, 3}, false), two_each);
}

TEST(Geometry, WidensOnlyWhenRhoLeavesTenBits) {
    const Geometry published(512, 512);
    EXPECT_EQ(std::pair(published.least_rho, published.most_rho), std::pair(-362, 362));
    EXPECT_EQ(Geometry(1, 1).rho_bits, 10);
    EXPECT_EQ(Geometry(720, 720).rho_bits, 10);
    EXPECT_EQ(Geometry(726, 726).rho_bits, 11);
    EXPECT_EQ(Geometry(50'000, 2560).rho_bits, 16);
    EXPECT_EQ(Geometry(1023, 1).coordinate_bits, 10);
    EXPECT_EQ(Geometry(1024, 1).coordinate_bits, 11);
}

/// An array with all that can be seen of it.
struct Watched {
    Watched(const Geometry& geometry, Array::Options options) : array(geometry, options) {
        array.declare(design.scope("hough"));
    }

    /// Of every signal and counter, with `input` on the pins.
    std::size_t digest(const Input& input) {
        array.settle(input);
        std::size_t hash = 0;
        for (const Probe& probe : design.probes()) hash = hash * 1'000'003 + probe.read().value;
        for (const auto& [counter, value] : design.counts()) hash = hash * 1'000'003 + value;
        return hash;
    }

    std::uint64_t count(const Counter& counter) const { return design.counts().at(counter); }

    Array array;
    Design design;
};

/// A long run of points for the fast loops, then points with gaps, an end, and clearing amid more points.
std::vector<Input> mixed_stimulus(int side, std::size_t unbroken) {
    std::mt19937 random(3);
    std::uniform_int_distribution<std::int16_t> coordinate(static_cast<std::int16_t>(-sw::centre(side)),
                                                           static_cast<std::int16_t>(side / 2));
    std::vector<Input> inputs(unbroken + 260);
    Input point{.valid = true};
    for (std::size_t cycle = 0; cycle < inputs.size(); ++cycle) {
        if (random() % 3 == 0) point.x = coordinate(random);
        if (random() % 9 == 0) point.y = coordinate(random);
        if (cycle < unbroken || (cycle < unbroken + 150 && random() % 3 != 0)) inputs[cycle] = point;
        if (cycle > unbroken + 100 && cycle < unbroken + 130) inputs[cycle].clear = random() % 1024;
    }
    inputs[unbroken + 150].end = true;
    return inputs;
}

struct FormCase {
    const char* name;
    int side;
    Array::Options options;
    std::size_t unbroken;
    std::vector<std::size_t> block_sizes;
};

class BlockForm : public testing::TestWithParam<FormCase> {};

TEST_P(BlockForm, EqualsTheReferenceOnEveryCycle) {
    const auto& [name, side, options, unbroken, block_sizes] = GetParam();
    const Geometry geometry(side, side);
    const std::vector<Input> inputs = mixed_stimulus(side, unbroken);

    Watched reference(geometry, options);
    std::vector<Array::Output> expected;
    std::vector<std::size_t> digests;
    for (const Input& input : inputs) {
        digests.push_back(reference.digest(input));
        expected.push_back(reference.array.output());
        reference.array.tick();
    }
    ASSERT_GT(reference.count(options.queued ? queue_waits : lines_dropped), 0);

    for (const InstructionSet set : supported_instruction_sets()) {
        select_instruction_set(name_of(set));
        for (const std::size_t block : block_sizes) {
            SCOPED_TRACE(testing::Message() << name_of(set) << ", blocks of " << block);
            Watched fast(geometry, options);
            std::vector<Array::Output> outputs(inputs.size());
            for (std::size_t cycle = 0; cycle < inputs.size(); cycle += block) {
                ASSERT_EQ(fast.digest(inputs[cycle]), digests[cycle]) << "cycle " << cycle;
                const std::size_t cycles = std::min(block, inputs.size() - cycle);
                fast.array.run(std::span(inputs).subspan(cycle, cycles),
                               std::span(outputs).subspan(cycle, cycles));
            }
            EXPECT_TRUE(outputs == expected);
            EXPECT_EQ(fast.design.counts(), reference.design.counts());
            for (int cell = 0; cell < sw::hough_angles << geometry.rho_bits; ++cell) {
                const int theta = cell % sw::hough_angles;
                const auto address = static_cast<std::uint16_t>(cell / sw::hough_angles);
                ASSERT_EQ(fast.array.peek(theta, address), reference.array.peek(theta, address));
            }
        }
    }
}

INSTANTIATE_TEST_SUITE_P(
    Hough, BlockForm,
    testing::Values(
        FormCase{"Queued", 512, {.threshold = 3}, 200, {1, 2, 3, 7, 31, 64, 97}},
        FormCase{"Paper", 512, {.threshold = 3, .queued = false}, 1300, {1, 129, 256, 513, 1024, 4096}},
        FormCase{"NoBypass", 512, {.threshold = 2, .bypass = false}, 600, {1, 5, 255}},
        FormCase{"FourRamsAnAngle", 2000, {.threshold = 3}, 600, {1, 6, 257}}),
    [](const auto& instance) { return instance.param.name; });

stream::Testbench start_frame(Sequencer& sequencer, const std::vector<sw::Point>& points) {
    sequencer.start_frame(points.size());
    return {sequencer, stream::bytes_of(std::span(points))};
}

std::uint64_t finish(stream::Testbench& testbench) {
    std::uint64_t cycles = 0;
    while (const std::uint64_t ahead = std::min<std::uint64_t>(testbench.cycles_ahead(), 1000)) {
        testbench.run(ahead);
        cycles += ahead;
        if (cycles > 1'000'000) throw std::runtime_error("the frame does not end");
    }
    return cycles;
}

Frame shuffled_frame(int width, int height, unsigned seed) {
    std::mt19937 random(seed);
    sw::GreyImage edges(width, height);
    for (int i = 0; i < 3000; ++i) edges.pixels[random() % edges.pixels.size()] = 1;
    edges.at(0, 0) = edges.at(width - 1, 0) = edges.at(0, height - 1) = edges.at(width - 1, height - 1) = 1;
    std::vector<sw::Point> points = sw::points_of(edges);
    std::ranges::shuffle(points, random);
    sw::Votes reference = sw::vote_by_definition(points, width, height);
    return {width, height, std::move(points), 6, std::move(reference)};
}

std::optional<std::string> difference_after(Sequencer& sequencer, const Frame& frame) {
    stream::Testbench testbench = start_frame(sequencer, frame.points);
    finish(testbench);
    Transform transform{sw::Votes(frame.width, frame.height),
                        lines_of(testbench.take_output(), Geometry(frame.width, frame.height))};
    sequencer.read_votes(transform.votes);
    return first_difference(frame, transform);
}

TEST(Sequencer, GetsTwoShuffledFramesRightAtAnySize) {
    // In the small images a vote often returns to the cell of two clocks before.
    for (const auto& [width, height] :
         {std::pair{1, 1}, {9, 8}, {1, 700}, {512, 512}, {725, 725}, {3001, 40}}) {
        Sequencer sequencer(Geometry(width, height), {.threshold = 6});
        EXPECT_EQ(difference_after(sequencer, shuffled_frame(width, height, 1)), std::nullopt) << width;
        sequencer.start_clearing();
        stream::Testbench nothing(sequencer, {});
        finish(nothing);
        EXPECT_EQ(difference_after(sequencer, shuffled_frame(width, height, 2)), std::nullopt) << width;
    }
}

TEST(Sequencer, GetsTheSecondFrameWrongWithoutClearing) {
    Sequencer sequencer(Geometry(64, 64), {.threshold = 6});
    EXPECT_EQ(difference_after(sequencer, shuffled_frame(64, 64, 1)), std::nullopt);
    EXPECT_NE(difference_after(sequencer, shuffled_frame(64, 64, 2)), std::nullopt);
}

TEST(Sequencer, TakesNinetySevenCyclesMoreThanItsPoints) {
    for (const std::size_t points : {0U, 1U, 96U, 97U, 1000U}) {
        Sequencer sequencer(Geometry(512, 512), {.threshold = 1, .queued = false});
        const std::vector<sw::Point> frame(points, {3, 4});
        stream::Testbench testbench = start_frame(sequencer, frame);
        EXPECT_EQ(finish(testbench), points + 97);
    }
}

TEST(Sequencer, NeedsItsLastCycleForTheLastPointsLines) {
    Sequencer sequencer(Geometry(512, 512), {.threshold = 1, .queued = false});
    const std::vector<sw::Point> frame{{3, 4}};
    stream::Testbench testbench = start_frame(sequencer, frame);
    for (int cycle = 0; cycle < 97; ++cycle) testbench.run(1);
    EXPECT_TRUE(testbench.take_output().empty());
    testbench.run(1);
    EXPECT_EQ(lines_of(testbench.take_output(), Geometry(512, 512)),
              (std::vector<sw::Line>{{0, 3}, {179, -3}}));
    EXPECT_EQ(testbench.cycles_ahead(), 0);
}

TEST(FirstDifference, NamesALineThatIsMissingOrExtra) {
    const Frame frame = shuffled_frame(9, 8, 1);
    Transform transform{frame.reference, frame.reference.lines(frame.threshold)};
    const sw::Line last = transform.lines.back();
    transform.lines.push_back(last);
    EXPECT_NE(first_difference(frame, transform).value_or("").find("twice"), std::string::npos);
    transform.lines.resize(transform.lines.size() - 2);
    EXPECT_NE(first_difference(frame, transform), std::nullopt);
    transform.lines_dropped = 1;
    EXPECT_EQ(first_difference(frame, transform), std::nullopt);
}

/// Watts by part, over 2,000 cycles.
std::map<std::string, double> power_of(const std::function<Input()>& next_input) {
    Watched watched(Geometry(512, 512), {.threshold = 1000});
    std::vector<Input> inputs(2000);
    std::vector<Array::Output> outputs(inputs.size());
    std::ranges::generate(inputs, next_input);
    watched.array.run(inputs, outputs);
    const Device device = Device::load("virtex6");
    const Energy energy = fpga_device::energy(device, watched.design, watched.design.counts(), inputs.size());
    std::map<std::string, double> watts;
    for (const auto& [name, joules] : energy.parts()) watts[name] = energy.watts(joules);
    return watts;
}

// github.com/gpgpu-sim/gpgpu-sim_distribution/issues/161: power far from the board's, in one lump.
TEST(Power, FollowsActivity) {
    std::mt19937 random(4);
    const auto coordinate = [&] { return static_cast<std::int16_t>(static_cast<int>(random() % 512) - 255); };
    const auto idle = power_of([] { return Input{}; });
    const auto sparse = power_of([&] { return Input{random() % 4 == 0, 10, 20}; });
    const auto still = power_of([] { return Input{true, 10, 20}; });
    const auto busy = power_of([&] { return Input{true, coordinate(), coordinate()}; });

    for (const char* part : {"static", "clock"}) {
        EXPECT_GT(idle.at(part), 0);
        EXPECT_DOUBLE_EQ(idle.at(part), busy.at(part));
    }
    for (const char* part : {"dsp", "bram", "fabric"}) {
        EXPECT_EQ(idle.at(part), 0) << part;
        EXPECT_GT(sparse.at(part), 0) << part;
        EXPECT_GT(still.at(part), sparse.at(part)) << part;
    }
    EXPECT_GT(busy.at("dsp"), still.at("dsp"));
    EXPECT_GT(busy.at("fabric"), still.at("fabric"));
}

}  // namespace
}  // namespace slicebank::hough
