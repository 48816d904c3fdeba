// Feedback, long delays, rebalanced sums and the bounds of linear filters.
#include <array>
#include <cmath>
#include <random>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "platform/dataflow/analysis/error_bound.hpp"
#include "platform/dataflow/analysis/evaluator.hpp"
#include "platform/dataflow/analysis/word_groups.hpp"
#include "platform/dataflow/hardware/bounds.hpp"
#include "platform/dataflow/language/rebalance.hpp"
#include "platform/dataflow/language/reference.hpp"
#include "tests/platform/dataflow/rig.hpp"

namespace slicebank::dataflow {
namespace {

constexpr const char* biquad =
    "y = 0.0675 * x + 0.135 * delay(x, 1) + 0.0675 * delay(x, 2) + 1.143 * delay(y, 1) - 0.4128 * delay(y, "
    "2)";

struct Filter : Equations {
    explicit Filter(const std::string& text) : Equations("input x in [-1, 1]\n" + text) {}
};

struct Rebalanced : Graph {
    explicit Rebalanced(const std::string& text) { rebalance(Filter(text), *this); }
};

/// Of the first output.
std::vector<double> response_of(const Graph& graph, const std::vector<double>& inputs) {
    Reference reference(graph);
    std::vector<double> outputs;
    outputs.reserve(inputs.size());
    for (const double x : inputs) outputs.push_back(reference.step(std::array{x})[graph.outputs()[0].node]);
    return outputs;
}

/// The inputs that make the last output largest.
std::vector<double> worst_inputs(const Graph& graph, std::size_t samples) {
    std::vector<double> impulse(samples);
    impulse[0] = 1;
    std::vector<double> signs = response_of(graph, impulse);
    for (double& sign : signs) sign = sign < 0 ? -1 : 1;
    return {signs.rbegin(), signs.rend()};
}

Netlist compact(const Graph& graph, unsigned digits) {
    return lower(graph, uniform_words(graph, digits), Style::compact);
}

/// A sum of delays, products and feedback whose gains add up to less than 1.
std::string random_filter(std::mt19937& random) {
    const auto lag = [&] { return std::array{1, 1, 2, 3, 7, 40, 300, 1100}.at(random() % 8); };
    const auto term = [&](char sign, char signal) {
        const int samples = lag();
        const double gain = std::array{0.25, -0.125, 0.21, -0.17}.at(random() % 4);
        return fmt::format(" {} {} * delay({}, {})", sign, gain, signal, samples);
    };
    std::string text = "u = x";
    for (int i = 0; i < 4; ++i) text += term(i % 2 == 0 ? '-' : '+', 'x');
    text += "\noutput y = u";
    for (auto i = random() % 4; i > 0; --i) text += term('-', 'y');
    return text + fmt::format("\noutput z = delay(y / 2, {}) - u", lag());
}

TEST(Feedback, IsReadInAnySpelling) {
    for (const char* text :
         {"y = x + 0.5 * delay(y, 1)", "y = x + delay(y / 2, 1)", "old = delay(y, 1)\ny = x + old / 2",
          "output y = x + half\nhalf = delay(next, 1)\nnext = y / 2"}) {
        EXPECT_THAT(response_of(Filter(text), {1, 0, 0, 1}), testing::ElementsAre(1, 0.5, 0.25, 1.125))
            << text;
    }
    EXPECT_THAT(response_of(Filter("y = x + delay(delay(y, 1), 1) / 2"), {1, 0, 0, 0, 0}),
                testing::ElementsAre(1, 0, 0.5, 0, 0.25));
}

TEST(Feedback, HasTheRangeThatTheWorstInputsReach) {
    // Intervals would diverge on each. The second has a gain of 10,000 without its zeros.
    for (const char* text :
         {biquad, "y = x - 2 * delay(x, 1) + delay(x, 2) + 1.98 * delay(y, 1) - 0.9801 * delay(y, 2)",
          "w = x + 1.6 * delay(w, 1) - 0.9 * delay(w, 2)\n"
          "y = w - delay(w, 2) - 1.2 * delay(y, 1) - 0.8 * delay(y, 2)"}) {
        const Filter graph(text);
        const double reached = response_of(graph, worst_inputs(graph, 5000)).back();
        EXPECT_NEAR(graph[graph.outputs()[0].node].range.most, reached, 1e-7 * reached) << text;
    }
}

TEST(Feedback, HasARangeThatHoldsItsRiseFromZero) {
    const Equations graph("input x in [1, 2]\ny = x + delay(y, 1) / 2");
    EXPECT_LE(graph[graph.outputs()[0].node].range.least, response_of(graph, {1}).front());
}

TEST(Feedback, BoundsLoopsThatAreNotLinear) {
    const auto range = [](const char* text) {
        const Filter graph(text);
        return graph[graph.outputs()[0].node].range;
    };
    EXPECT_EQ(to_string(range("y = max(abs(x), 0.9 * delay(y, 1))")), "[0, 1]");
    EXPECT_EQ(to_string(range("y = clamp(delay(y, 1) + x / 100, -3, 2)")), "[-3, 2]");
    EXPECT_THAT(range("y = x + x * delay(y, 1) / 2").most,
                testing::AllOf(testing::Ge(2), testing::Lt(2.001)));
}

TEST(Feedback, IsRefusedUnlessItIsStable) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"y = x + 1.001 * delay(y, 1)", "f:2:17: the loop through 'y' is unstable"},
        {"y = x + 1.2 * delay(y, 1) - delay(y, 2)", "is unstable"},
        {"y = x - delay(x, 4) + delay(y, 1)", "is unstable"},
        {"a = x + 0.9 * delay(b, 300)\nb = a + 0.2 * delay(b, 1)", "is unstable"},
        {"y = within(x - 2 * delay(y, 1), -9, 9)", "is unstable"},
        {"y = x + 2 * abs(delay(y, 1))", "may be unstable"},
        {"output y = delay(y, 1) / 2", "takes in nothing"},
        {"y = x + delay(y, 0) / 2", "a whole number of samples"},
        {"y = x + delay(y, x) / 2", "must be a constant"},
        {"y = delay(x, 1) + y / 2", "feedback has to go through a delay"},
        {"y = x + delay(y, 1) / 2\nz = 1 / y", "f:3:7: the divisor 'y' has the range [-2, 2]"},
        {"y = delay(x, 32769)", "from 1 to 32768"}};
    for (const auto& [text, message] : cases)
        EXPECT_THAT(refusal("input x in [-1, 1]\n" + text), testing::HasSubstr(message));
}

TEST(Feedback, TakesTheClocksOfItsLoop) {
    const std::vector<std::pair<std::string, unsigned>> cases{
        {"y = x + delay(y, 1) / 2", 1},
        {"y = x + 0.3 * delay(y, 1)", 5},
        {"y = x + 0.3 * delay(y, 2)", 3},
        {"y = x + 0.3 * delay(y, 5)", 1},
        {"y = 0.3 * delay(y, 1) + x + delay(x, 1) + x^2", 5},
        {biquad, 5}};
    for (const auto& [text, clocks] : cases) {
        const Rebalanced graph(text);
        const Netlist netlist = compact(graph, 16);
        EXPECT_EQ(netlist.interval, clocks) << text;
        EXPECT_EQ(simulate(graph, netlist, 20, 64).clocks, 19 * clocks + netlist.depth);
    }
}

TEST(Filters, KeepToTheirBoundInEveryFormAndStyle) {
    std::mt19937 random(11);
    for (int round = 0; round < 8; ++round) {
        const std::string text = random_filter(random);
        SCOPED_TRACE(text);
        const Rebalanced graph(text);
        WordLengths words = uniform_words(graph);
        for (unsigned& digits : words) digits = 16 + static_cast<unsigned>(random() % 16);
        const Netlist netlist = lower(graph, words, round % 4 == 3 ? Style::as_written : Style::compact);
        const Simulation ticked = simulate(graph, netlist, 2400, 0);
        const Simulation blocked = simulate(graph, netlist, 2400, 700);
        EXPECT_EQ(blocked.outputs, ticked.outputs);
        EXPECT_EQ(blocked.counts, ticked.counts);
        if (netlist.style == Style::compact) {
            EXPECT_EQ(ticked.resources.at(fpga::flip_flops), size_of(netlist).register_bits);
        }

        Evaluator evaluator;
        EXPECT_FALSE(evaluator.run(netlist, ticked.inputs));
        const std::vector<double> exact = response_of(Filter(text), ticked.inputs);
        double worst = 0;
        for (std::size_t i = 0; i < exact.size(); ++i) {
            for (const std::size_t output : {1U, 2U}) {
                const Wire& wire = netlist.outputs[output];
                ASSERT_EQ(ticked.outputs[2 * i + output - 1], to_real(evaluator.words(wire)[i], wire.format));
            }
            worst = std::max(worst, std::abs(ticked.outputs[2 * i] - exact[i]));
        }
        const double bound = ErrorBound::of(graph).value().worst(netlist);
        EXPECT_THAT(worst, testing::AllOf(testing::Le(bound), testing::Gt(bound / 20)));
    }
}

TEST(Filters, KeepToTheirBoundAtFullSwing) {
    const Rebalanced graph("y = 0.02 * x + 1.9 * delay(y, 1) - 0.98 * delay(y, 2)");
    const std::vector<double> inputs = worst_inputs(graph, 3000);
    const Netlist netlist = compact(graph, 20);
    Evaluator evaluator;
    EXPECT_FALSE(evaluator.run(netlist, inputs));
    const double bound = ErrorBound::of(graph).value().worst(netlist);
    const std::vector<double> exact = response_of(graph, inputs);
    for (std::size_t i = 0; i < exact.size(); ++i)
        ASSERT_NEAR(to_real(evaluator.words(netlist.outputs[1])[i], netlist.outputs[1].format), exact[i],
                    bound);
    EXPECT_LT(bound, 0.05);
    EXPECT_FALSE(ErrorBound::of(Filter("y = abs(delay(x, 1))")));
}

TEST(Filters, HaveNoBoundWhileTheirErrorsCouldOverflowAWord) {
    // Its range ends at 0.98, and its word at 1.
    const Filter graph("y = 0.49 * x + delay(y, 1) / 2");
    const ErrorBound bound = ErrorBound::of(graph).value();
    for (unsigned digits = 4; digits < 12; ++digits)
        EXPECT_THAT(bound.worst(compact(graph, digits)), testing::AnyOf(HUGE_VAL, testing::Lt(0.02)))
            << digits;
    EXPECT_LT(bound.worst(compact(graph, 12)), 0.02);
}

TEST(Delays, GiveWordsWithinTheBoundsOfTheirReadersFromTheFirstSampleOn) {
    const Equations graph(
        "input x in [1, 2]; input w in [-1, 1]\nsum = x + delay(x, 1); product = w * delay(w, 1)");
    const Netlist netlist = compact(graph, 8);
    const std::vector<Bounds> bounds = bounds_of(netlist);
    Evaluator evaluator;
    evaluator.run(netlist, std::array{1.0, -1.0, 2.0, 1.0, 2.0, 1.0});
    for (const Wire& output : netlist.outputs) {
        const Bounds allowed = bounds_on(output, bounds);
        for (const Word word : evaluator.words(output))
            EXPECT_THAT(word, testing::AllOf(testing::Ge(allowed.least), testing::Le(allowed.most)));
    }
}

TEST(Delays, GoIntoFlipFlopsLutsOrRamByTheirLength) {
    const auto size = [](int samples) {
        return size_of(compact(Filter(fmt::format("y = delay(x, {})", samples)), 17));
    };
    EXPECT_EQ(size(2).register_bits, 1 + 3 * 18);
    EXPECT_EQ(size(64).register_bits, 1 + 18);
    EXPECT_EQ(size(64).memory_luts, 2 * 18);
    EXPECT_EQ(size(1024).ram_blocks, 1);
    EXPECT_EQ(size(4096).ram_blocks, 4);

    const Filter graph("y = delay(delay(x, 4096), 4100)");
    const Netlist netlist = compact(graph, 23);
    const Simulation done = simulate(graph, netlist, 8300, 2048);
    EXPECT_EQ(done.resources.at(fpga::ram_blocks), size_of(netlist).ram_blocks);
    for (std::size_t i = 0; i < done.outputs.size(); ++i)
        ASSERT_NEAR(done.outputs[i], i < 8196 ? 0 : done.inputs[i - 8196], 0x1p-23);
}

TEST(Rebalancing, MakesOneDesignOfEachSpellingOfAFilter) {
    std::string plain = "y = 0.3 * x";
    std::string chained = "x0 = x; s0 = 0.3 * x; output s15\n";
    for (int i = 1; i < 16; ++i) {
        plain += fmt::format(" - {} * delay(x, {})", 0.011 * i, i);
        chained += fmt::format("x{0} = delay(x{1}, 1); s{0} = s{1} - {2} * x{0}\n", i, i - 1, 0.011 * i);
    }
    const Netlist netlist = compact(Rebalanced(plain), 16);
    EXPECT_EQ(netlist.depth, 1 + 4 + 4);
    EXPECT_EQ(size_of(compact(Rebalanced(chained), 16)).register_bits, size_of(netlist).register_bits);
    const std::vector<double> inputs = worst_inputs(Filter(plain), 20);
    EXPECT_THAT(response_of(Rebalanced(chained), inputs),
                testing::Pointwise(testing::DoubleNear(1e-12), response_of(Filter(plain), inputs)));
}

TEST(Rebalancing, KeepsASumThatItCannotBetterOrThatHasAPromise) {
    const Rebalanced named("part = x + abs(x)\ny = part + x * x");
    EXPECT_EQ(named.label(named[named.outputs()[0].node].operands[1]), "part");
    const Rebalanced promised("y = within(x * x - x, -0.25, 2) + x + 1");
    EXPECT_EQ(to_string(promised[promised.outputs()[0].node].range), "[-0.25, 4]");
}

TEST(Flags, TakeNoSlice) {
    const Filter graph(
        "p = x > 0.1; q = x < 0.7; r = x > -0.5\neither = p + q - p * q\n"
        "y = either * (r + q - r * q) * x + 3 * (1 - p) * delay(r, 2) + p * q");
    const Netlist netlist = compact(graph, 20);
    EXPECT_EQ(size_of(netlist).dsp_slices, 0);
    const Simulation done = simulate(graph, netlist, 500, 64);
    EXPECT_THAT(done.outputs, testing::Pointwise(testing::DoubleNear(1e-4), response_of(graph, done.inputs)));
}

TEST(WordGroups, AreFewHoweverManyTheWords) {
    std::string text = "e0 = x\n";
    for (int i = 1; i < 500; ++i) text += fmt::format("e{} = {} * e{} * x + x\n", i, 0.4 + 1e-3 * i, i - 1);
    const Filter graph(text);
    const std::vector<NodeId> words = graph.live();
    std::vector<NodeId> grouped;
    const std::vector<WordGroup> groups = group_words(graph, words, {graph.outputs()[0].node}, 32);
    for (const WordGroup& group : groups) grouped.insert(grouped.end(), group.begin(), group.end());
    std::ranges::sort(grouped);
    EXPECT_EQ(grouped, words);
    EXPECT_THAT(groups.size(), testing::AllOf(testing::Gt(8), testing::Le(32)));
}

}  // namespace
}  // namespace slicebank::dataflow
