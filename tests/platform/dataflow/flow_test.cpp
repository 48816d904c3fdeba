// From equations to a clocked pipeline.
#include <cmath>
#include <random>

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "platform/dataflow/analysis/evaluator.hpp"
#include "platform/dataflow/analysis/ties.hpp"
#include "platform/dataflow/analysis/word_search.hpp"
#include "platform/dataflow/hardware/size.hpp"
#include "platform/dataflow/language/reference.hpp"
#include "platform/workloads/datapath/output_check.hpp"
#include "tests/platform/dataflow/rig.hpp"

namespace slicebank::dataflow {
namespace {

using testing::HasSubstr;

constexpr const char* every_operation = R"(
input x, y in [-2, 3]; input k in [2, 40]
s = x * y - 0.37 * k
output q = s / k + sqrt(k) / 8
output c = x <= y ? abs(s) : min(x, max(y, 0.25))
output d = delay(x + 1, 3) - delay(delay(q, 1), 2)
output a = accumulate(d, 5)
output t = sin(x) * log(k) + (y > 1)
output same = x
output fixed = 1.5
)";

double value_at(const std::string& formula, double x) {
    const Equations graph(fmt::format("input x in [1, 9]\noutput y = {}", formula));
    Reference reference(graph);
    return reference.step(std::array{x})[graph.outputs()[0].node];
}

double worst_error(const Graph& graph, const WordLengths& words, std::uint64_t samples) {
    const Simulation done = simulate(graph, lower(graph, words), samples, 2048);
    Reference reference(graph, ties_of(graph).bands);
    const std::size_t inputs = graph.inputs().size();
    double worst = 0;
    for (std::size_t i = 0, next = 0; i < samples; ++i) {
        const auto exact = reference.step(std::span(done.inputs).subspan(i * inputs, inputs));
        for (const Port& port : graph.outputs())
            worst = std::fmax(worst, std::abs(done.outputs.at(next++) - exact[port.node]));
    }
    return worst;
}

TEST(Notation, FollowsOrdinaryPrecedence) {
    EXPECT_EQ(value_at("2 + 3 * x - x / 4 - 1", 2), 6.5);
    EXPECT_EQ(value_at("-x^2", 3), -9);
    EXPECT_EQ(value_at("2^3^2 * x ** -1", 4), 128);
    EXPECT_EQ(value_at("x^5 + x^0.5", 4), 1026);
    EXPECT_EQ(value_at("x < 2 ? 10 : x >= 4 ? 20 : 30", 3), 30);
    EXPECT_EQ(value_at("CLAMP(x, 2, 4) +\n   .5e1 # and so on", 7), 9);
    EXPECT_NEAR(value_at("cos(pi / x)", 3), 0.5, 1e-15);
}

TEST(Notation, TakesEquationsInAnyOrderAndFindsTheOutputs) {
    const Equations graph(
        "z = y + k\ny = x * x\nw = y - 1\nk = 2 * limit\ninput x in [-limit, limit]\nconst limit = 3");
    ASSERT_EQ(graph.outputs().size(), 2);
    EXPECT_EQ(graph.outputs()[0].name, "z");
    EXPECT_EQ(to_string(graph[graph.outputs()[0].node].range), "[6, 15]");
    EXPECT_EQ(graph.outputs()[1].name, "w");
}

TEST(Notation, KeepsAnOutputThatFoldsToANumber) {
    const Equations graph(
        "input x in [-1, 1]\nconst g = 0\nk = 3\nu = g * x\nv = 2 * x\nt = x - x\nw = t + 1");
    std::vector<std::string> names;
    for (const Port& port : graph.outputs()) names.push_back(port.name);
    EXPECT_THAT(names, testing::ElementsAre("u", "v", "w"));
}

TEST(Notation, NamesEachFaultWithItsPlace) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"y = x +* 2", "f:2:8: expected a number, a name or '(', but found '*'."},
        {"y = x +\nz = 1", "f:2:8: expected a number, a name or '(', but the line ends."},
        {"y = (x + 2", "f:2:11: expected ')'"},
        {"y = 2x", "f:2:6: expected an operator such as '*'"},
        {"y = x \xc3\x97 2", "f:2:7: this character is not plain ASCII"},
        {"y = x % 2", "f:2:7: '%' has no meaning"},
        {"y = 1e999 * x", "f:2:5: this is not a number"},
        {"My filter", "f:2:4: expected '='"},
        {"input z", "f:2:8: expected the range"},
        {"input z in [2, 1]", "f:2:7: the range [2, 1] of z must go from low to high."},
        {"input z in [0, x]", "f:2:7: the range of 'z' depends on an input"},
        {"const k = x", "f:2:7: the value of 'k' depends on an input"},
        {"gain = 2\ny = gian * x", "f:3:5: 'gian' is undefined; did you mean 'gain'?"},
        {"output y", "f:2:8: 'y' is undefined"},
        {"x = 2", "f:2:1: 'x' is already defined in line 1"},
        {"a = b + x\nb = c\nc = 2 * a", "f:4:9: the equations form a cycle, a -> b -> c -> a;"},
        {"y = delay(y, 1) + x", "use accumulate()"},
        {"d = x + 1\ny = 1 / d", "f:3:7: the divisor 'd' has the range [0, 2], which includes zero; narrow"},
        {"y = x / (2 - 2)", "f:2:7: the divisor is zero"},
        {"y = sqrt(x)", "f:2:5: the radicand 'x' has the range [-1, 1], which goes below 0"},
        {"y = log(abs(x))", "the argument of log has the range [0, 1]"},
        {"y = x + log(0)", "f:2:9: these constants give no finite number"},
        {"y = exp(1000 * x)", "scale the equations"},
        {"y = sqr(x)", "did you mean 'sqrt'?"},
        {"y = tan(x)", "he functions are sqrt, abs, min,"},
        {"y = pow(x, 2)", "exp, log, and x^n is a power."},
        {"input n in [-2, 0]\ny = 1 / n", "or write min(n, -0.01)."},
        {"input p in [0, 0.001]\ny = 1 / p", "or write max(p, 1e-05)."},
        {"y = 1 / x", "divide by max(abs(x), 0.01) and set the sign afterwards."},
        {"y = within(x, 0.5, 1)", "f:2:5: the input 'x' takes all of [-1, 1]"},
        {"y = min(x)", "min takes 2 arguments, not 1."},
        {"y = 2^x", "an exponent must be a constant."},
        {"y = delay(x, 0.5)", "a whole number of samples"},
        {"y = within(x, 2, 3)", "cannot lie within [2, 3]"},
        {"", "f has no output"},
        {fmt::format("y = {}x", std::string(100'000, '(')), "nests deeper than the limit"},
        {fmt::format("y = {}x", std::string(100'000, '-')), "nests deeper than the limit"},
    };
    for (const auto& [text, message] : cases)
        EXPECT_THAT(refusal(fmt::format("input x in [-1, 1]\n{}", text)), HasSubstr(message));
    EXPECT_THAT(refusal("output y = 2"), HasSubstr("f has no input"));

    std::string sum = "input x in [0, 1]\ny = x";
    for (int i = 0; i < 20'000; ++i) sum += " + x";
    EXPECT_THAT(refusal(sum), HasSubstr("limit of 10000 operations"));
}

TEST(Graphs, FoldConstantsAndShareTerms) {
    const Equations graph(
        "input x, y in [-1, 1]\nunused = x / 3\n"
        "output a = (x * y + 0) * (3 - 2) + (y * x) / 4 + (x - x) * y\noutput b = (1 + sqrt(4)) * (y * x)");
    EXPECT_EQ(graph.count(Op::multiply), 2);
    EXPECT_EQ(graph.count(Op::shift), 1);
    EXPECT_EQ(graph.count(Op::add), 1);
    EXPECT_EQ(graph.count(Op::constant), 1);
    EXPECT_EQ(graph.count(Op::divide) + graph.count(Op::root) + graph.count(Op::subtract), 0);
}

TEST(Graphs, KeepEveryValueWithinItsRange) {
    const Equations graph(every_operation);
    Reference reference(graph);
    const Source samples = absolute_error(graph, 1).samples;
    std::array<double, 3> inputs{};
    for (int i = 0; i < 5000 && !HasFailure(); ++i) {
        samples(inputs);
        const auto values = reference.step(inputs);
        for (const NodeId id : graph.live())
            EXPECT_FALSE(values[id] < graph[id].range.least - 1e-6 ||
                         values[id] > graph[id].range.most + 1e-6)
                << graph.label(id);
    }
}

TEST(Graphs, DelayAndAccumulateBySamples) {
    const Equations graph("input x in [0, 9]\noutput d = delay(x, 2)\noutput a = accumulate(x, 3)");
    Reference reference(graph);
    std::vector<double> seen;
    for (const double x : {1, 2, 3, 4, 5}) {
        const auto values = reference.step(std::array{x});
        for (const Port& port : graph.outputs()) seen.push_back(values[port.node]);
    }
    EXPECT_THAT(seen, testing::ElementsAre(0, 1, 0, 3, 1, 6, 2, 4, 3, 9));
}

TEST(Pipelines, GiveTheEvaluatorsBitsHoweverTheyAreStepped) {
    const Equations graph(every_operation);
    std::mt19937 random(3);
    for (const std::uint64_t samples : {1U, 2U, 30U, 500U, 2016U, 2500U}) {
        WordLengths words = uniform_words(graph);
        for (unsigned& digits : words) digits = 1 + static_cast<unsigned>(random() % 31);
        const Netlist netlist = lower(graph, words);
        const Simulation ticked = simulate(graph, netlist, samples, 0);
        EXPECT_EQ(ticked.clocks, samples + netlist.depth - 1);

        Evaluator evaluator;
        EXPECT_EQ(evaluator.run(netlist, ticked.inputs).has_value(), ticked.counts.at(overflows) > 0);
        std::vector<double> expected;
        for (std::size_t i = 0; i < samples; ++i) {
            for (const Wire& wire : std::span(netlist.outputs).subspan(1))
                expected.push_back(to_real(evaluator.words(wire)[i], wire.format));
        }
        EXPECT_EQ(ticked.outputs, expected);
        for (const InstructionSet set : supported_instruction_sets()) {
            select_instruction_set(name_of(set));
            const Simulation blocked =
                simulate(graph, netlist, samples, set == InstructionSet::baseline ? 3 : 5000);
            EXPECT_EQ(blocked.outputs, expected);
            EXPECT_EQ(blocked.counts, ticked.counts);
            EXPECT_EQ(blocked.clocks, ticked.clocks);
        }
    }
}

TEST(Pipelines, ComeOutWrongWithADelayRegisterMissing) {
    const Equations graph("input x in [1, 2]\noutput y = x * x + x");
    Netlist netlist = lower(graph, uniform_words(graph, 16));
    EXPECT_EQ(netlist.depth, 1 + 4 + 1);
    const Simulation balanced = simulate(graph, netlist, 50, 64);
    Wire& early = netlist.cells.back().operands[0];
    ASSERT_EQ(early.tap, 4);
    --early.tap;
    EXPECT_NE(simulate(graph, netlist, 50, 64).outputs, balanced.outputs);
}

TEST(Pipelines, TapOneLineForAllDelaysOfAValue) {
    const Equations graph("input x in [0, 1]\noutput a = delay(x, 7)\noutput b = delay(x, 9)");
    const std::uint64_t valid_bits = 2;
    EXPECT_EQ(size_of(lower(graph, uniform_words(graph, 8))).register_bits, valid_bits + 8 + 80);
}

TEST(Pipelines, CountAndSaturateEachOverflow) {
    const Equations graph("input x in [0, 2]\noutput y = within(x + x * x, 0, 1.5)");
    const Simulation done = simulate(graph, lower(graph, uniform_words(graph)), 1000, 64);
    const auto too_large = std::ranges::count_if(done.inputs, [](double x) { return x > 1; });
    EXPECT_GT(too_large, 400);
    EXPECT_EQ(done.counts.at(overflows), too_large);
    EXPECT_EQ(std::ranges::max(done.outputs), 2 - 0x1p-29);
    EXPECT_THAT(test::failure_of([&] { choose_words(graph, absolute_error(graph, 0.01)); }),
                HasSubstr("'y' leaves its range of [0, 1.5]"));
}

TEST(WordSearch, MeetsEachTargetWithLittleToSpare) {
    const Equations graph(every_operation);
    std::uint64_t looser_bits = 0;
    for (const double error : {1e-1, 1e-3, 1e-4}) {
        const WordLengths words = choose_words(graph, absolute_error(graph, error));
        const double worst = worst_error(graph, words, 50'000);
        EXPECT_LE(worst, error);
        EXPECT_GT(worst, error / 10);
        const std::uint64_t bits = size_of(lower(graph, words)).register_bits;
        EXPECT_GT(bits, std::exchange(looser_bits, bits));
    }
}

TEST(WordSearch, FindsTheRootNearZeroThatUniformSamplesMiss) {
    const Equations graph("input x, y, z in [-1, 1]\noutput r = sqrt(x^2 + y^2 + z^2)");
    const Netlist netlist = lower(graph, choose_words(graph, absolute_error(graph, 1e-3)));
    Evaluator evaluator;
    for (int step = 0; step < 100; ++step) {
        const double small = step * 1e-4;
        evaluator.run(netlist, std::array{small, -small, small});
        EXPECT_NEAR(to_real(evaluator.words(netlist.outputs[1])[0], netlist.outputs[1].format),
                    small * std::sqrt(3), 1e-3);
    }
}

TEST(WordSearch, FindsPeaksInsideTheRanges) {
    for (const char* peak : {"1 / sqrt(0.001 + d)", "0.01 / (0.001 + d)", "log(0.01 + d)"}) {
        const Equations graph(fmt::format(
            "input a, b, c in [-1, 1]\nd = (a - 0.3)^2 + (b - 0.2)^2 + (c + 0.4)^2\ny = {}", peak));
        const Netlist netlist = lower(graph, choose_words(graph, absolute_error(graph, 0.1)));
        Evaluator evaluator;
        Reference reference(graph);
        for (int step = 0; step < 100; ++step) {
            const std::array inputs{0.3 + step * 3e-4, 0.2 - step * 2e-4, -0.4};
            evaluator.run(netlist, inputs);
            ASSERT_NEAR(to_real(evaluator.words(netlist.outputs[1])[0], netlist.outputs[1].format),
                        reference.step(inputs)[graph.outputs()[0].node], 0.1)
                << peak;
        }
    }
}

TEST(WordSearch, AlsoMeetsTheGoalOnSamplesThatItDidNotSearchOn) {
    const Equations graph("input x in [0, 1]\noutput y = x * x");
    Goal goal = absolute_error(graph, 1e-3);
    // The search's own samples need hardly any digits.
    goal.samples = [later = uniform_samples(graph, 3), drawn = 0](std::span<double> inputs) mutable {
        later(inputs);
        if (++drawn <= 4096) inputs[0] = 0.5;
    };
    EXPECT_LE(worst_error(graph, choose_words(graph, goal), 2000), 1e-3);
}

TEST(WordSearch, WaitsForWhatALongDelayHolds) {
    const Equations graph("input x in [0, 1]\noutput y = delay(x * x, 500)");
    EXPECT_LE(worst_error(graph, choose_words(graph, absolute_error(graph, 1e-3)), 2000), 1e-3);
}

TEST(WordSearch, KeepsAllDigitsOfWhatTheGoalSeesOnlyThroughAComparison) {
    const Equations graph("input x in [1, 2]\noutput y = x * x > 2");
    const Goal lenient{
        uniform_samples(graph, 3), {graph.outputs()[0].node}, [](const Goal::Sample&) { return 0.0; }};
    const WordLengths words = choose_words(graph, lenient);
    ASSERT_EQ(graph.count(Op::multiply), 1);
    for (const NodeId id : graph.live()) {
        if (graph[id].op != Op::multiply) continue;
        EXPECT_EQ(words[id], uniform_words(graph)[id]);
    }
}

TEST(WordSearch, GivesThePlaceOfABrokenPromise) {
    const Equations graph("input x in [0, 2]\ny = 1 + within(x * x, 0, 0.5)");
    EXPECT_THAT(test::failure_of([&] { choose_words(graph, absolute_error(graph, 0.01)); }),
                HasSubstr("f:2:9: this term leaves its range of [0, 0.5]"));
}

TEST(Ties, AreRareInAnyOutput) {
    for (const char* formula : {"exp(x) > 2", "x^5 < 0.01", "accumulate(x^2 > 0, 256)",
                                "accumulate(x > 1, 256)", "(x > 1) + (x^3 > 1) + (exp(x) > 1)"}) {
        const Equations graph(fmt::format("input x in [-14, 14]\ny = {}", formula));
        Reference reference(graph, ties_of(graph).bands);
        const Source samples = uniform_samples(graph, 5);
        std::array<double, 1> inputs{};
        int unchecked = 0;
        for (int i = 0; i < 500'000; ++i) {
            samples(inputs);
            unchecked += std::isnan(reference.step(inputs)[graph.outputs()[0].node]) ? 1 : 0;
        }
        EXPECT_LT(unchecked, 1000) << formula;
    }
}

TEST(Ties, FailARunThatHasTooMany) {
    const Equations graph("input x in [-1, 1]\ny = x > 0");
    for (const int ties : {5, 50}) {
        datapath::OutputCheck check(graph, 0.1);
        for (int i = 0; i < 3000; ++i) check.take(std::array{i < ties ? 0 : 0.5}, std::array{1.0});
        Report report;
        check.account(report, 0);
        EXPECT_EQ(report.mismatch.value_or("").starts_with("f:2:7: the comparison 'y' is too close to call"),
                  ties == 50);
    }
}

TEST(WordSearch, PlacesThePointForAnyScale) {
    for (const double scale : {1e-9, 1.0, 1e9}) {
        const Equations graph(
            fmt::format("input x, y in [{0}, 3 * {0}]\noutput z = (x * y + x^2) / (x + y) - y / 3", scale));
        EXPECT_LE(worst_error(graph, choose_words(graph, absolute_error(graph, 1e-5 * scale)), 5000),
                  1e-5 * scale);
    }
}

}  // namespace
}  // namespace slicebank::dataflow
