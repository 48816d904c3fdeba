#include "platform/workloads/datapath/word_choice.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/core.h>

#include "platform/dataflow/analysis/corner_cases.hpp"
#include "platform/dataflow/analysis/error_bound.hpp"
#include "platform/dataflow/analysis/evaluator.hpp"
#include "platform/dataflow/analysis/ties.hpp"
#include "platform/dataflow/analysis/word_search.hpp"
#include "platform/dataflow/language/reference.hpp"
#include "platform/io/terminal.hpp"

namespace slicebank::datapath {
namespace {

using dataflow::Graph;
using dataflow::WordLengths;
using Options = dataflow::SearchOptions;

/// Doubled, for the samples that another search might add, and rounded up to one digit.
double reachable_target(double allowed, const dataflow::Unreachable& miss) {
    const double least = 2 * allowed * miss.factor();
    const double decade = std::pow(10, std::floor(std::log10(least)));
    return std::ceil(least / decade) * decade;
}

dataflow::Goal on_uniform_samples(const Graph& graph, double allowed) {
    constexpr std::uint64_t search_seed = 0xa11'0f'5eed;
    dataflow::Goal goal = absolute_error(graph, allowed);
    goal.samples = uniform_samples(graph, search_seed);
    return goal;
}

/// One that the widest words get wrong on the samples of `goal_for`, whatever error the outputs may have.
std::optional<dataflow::NodeId> hard_comparison(const Graph& graph, Options options,
                                                dataflow::Goal (*goal_for)(const Graph&, double)) {
    if (std::ranges::none_of(graph.nodes(), &dataflow::Node::compares)) return std::nullopt;
    try {
        choose_words(graph, goal_for(graph, std::numeric_limits<double>::infinity()), options);
    } catch (const dataflow::Unreachable& miss) {
        return miss.worst_node();
    }
    return std::nullopt;
}

/// Refuses a target that uniform samples miss, with one that holds `at_special_values` too if that is known.
WordLengths words_for_uniform(const Graph& graph, Options options, double allowed,
                              std::optional<double> at_special_values) {
    try {
        return choose_words(graph, on_uniform_samples(graph, allowed), options);
    } catch (const dataflow::Unreachable& miss) {
        if (const auto comparison = hard_comparison(graph, options, on_uniform_samples)) {
            throw Error(fmt::format(
                "{} cannot be decided with words of 32 bits, whatever the error target; narrow the inputs' "
                "ranges, or compare values of a smaller range, as in 'x > log(2)' for 'exp(x) > 2'.",
                graph.mention(*comparison)));
        }
        const bool has_table =
            std::ranges::count(graph.nodes(), dataflow::Op::table, &dataflow::Node::op) > 0;
        throw Error(fmt::format(
            "the error target of {} is unreachable with words of 32 bits{}; try --set error={:.1g}, or "
            "narrow the inputs' ranges.",
            allowed, has_table ? " and tables of 4,096 pieces" : "",
            at_special_values.value_or(reachable_target(allowed, miss))));
    }
}

/// Meets the target on uniform samples, and comes as close as it can at the special values, where it is
/// beyond reach. That is the lot of a root near 0, which halves the good bits.
Choice words_for_most(const Graph& graph, Options options, double allowed, double at_special_values,
                      Report& report) {
    if (const auto comparison = hard_comparison(graph, options, dataflow::absolute_error)) {
        words_for_uniform(graph, options, allowed, std::nullopt);
        report.notes.push_back(fmt::format(
            "{} is right on uniform samples, but words of 32 bits are not sure of it for all inputs.",
            graph.mention(*comparison)));
        return {uniform_words(graph)};
    }
    WordLengths words = words_for_uniform(graph, options, allowed, at_special_values);
    // Each bit here shrinks the region in which the target is missed.
    const std::vector<bool> sensitive = sensitive_nodes(graph);
    for (std::size_t id = 0; id < words.size(); ++id) {
        if (sensitive[id]) words[id] = dataflow::Format::max_digits;
    }
    try {
        std::ranges::transform(words, choose_words(graph, absolute_error(graph, at_special_values), options),
                               words.begin(), [](unsigned a, unsigned b) { return std::max(a, b); });
    } catch (const dataflow::Unreachable& miss) {
        words = uniform_words(graph);
        at_special_values = reachable_target(at_special_values, miss);
    }
    report.notes.push_back(
        fmt::format("The target holds on uniform samples. With inputs near 0 or the ends of their ranges, or "
                    "where a divisor or radicand is least, "
                    "words of 32 bits are sure only of {:.1g}.",
                    at_special_values));
    return {words, at_special_values};
}

Choice words_by_samples(const Graph& graph, Options options, double allowed, Report& report) {
    try {
        return {choose_words(graph, absolute_error(graph, allowed), options)};
    } catch (const dataflow::Unreachable& miss) {
        return words_for_most(graph, options, allowed, reachable_target(allowed, miss), report);
    }
}

/// Empty if the widest words do not meet it.
std::optional<WordLengths> words_by_bound(const Graph& graph, Options options, double allowed,
                                          const dataflow::ErrorBound& bound) {
    dataflow::Goal goal;
    for (const dataflow::Port& port : graph.outputs()) goal.watched.push_back(port.node);
    // The reference has roundings of its own.
    goal.bound = [&](const dataflow::Netlist& netlist) { return 1.001 * bound.worst(netlist) / allowed; };
    if (goal.bound(lower(graph, uniform_words(graph), options.style)) > 1) return std::nullopt;
    return choose_words(graph, goal, options);
}

WordLengths longer(WordLengths words, unsigned by) {
    for (unsigned& digits : words) digits = std::min(digits + by, dataflow::Format::max_digits);
    return words;
}

/// Pixels are whole numbers, so their word needs no fraction.
WordLengths for_pixels(const Graph& graph, const Request& request, WordLengths words) {
    if (!request.samples || !request.samples->image()) return words;
    const dataflow::NodeId input = graph.inputs().front().node;
    const auto [least, most] = graph[input].range;
    if (least != std::floor(least) || most != std::floor(most)) return words;
    const dataflow::Format format = lower(graph, words).of_node[input].format;
    if (format.fraction > 0) words[input] = format.digits - static_cast<unsigned>(format.fraction);
    return words;
}

/// Real samples have flat stretches and slow slopes, which the search's do not.
class SampleTrial {
public:
    SampleTrial(const Graph& graph, const Request& request)
        : graph_(graph),
          request_(request),
          bands_(ties_of(graph).bands),
          source_(request.samples->source()) {}

    /// The fewest bits that all words need on top of `words`, as far as any are enough.
    unsigned missing_bits(const WordLengths& words) {
        const std::uint64_t piece = std::min(4096 + 4 * graph_.longest_memory({dataflow::Op::delay}),
                                             (std::size_t{1} << 24U) / graph_.nodes().size());
        const auto netlist_with = [&](unsigned bits) {
            return lower(graph_, for_pixels(graph_, request_, longer(words, bits)), request_.style);
        };
        unsigned bits = 0;
        dataflow::Netlist netlist = netlist_with(bits);
        for (std::uint64_t done = 0; done < request_.samples->count(); done += piece) {
            take(std::min(piece, request_.samples->count() - done));
            if (passes(netlist) || !passes(netlist_with(dataflow::Format::max_digits))) continue;
            while (!passes(netlist)) netlist = netlist_with(++bits);
        }
        return bits;
    }

private:
    /// As a stream of their own.
    void take(std::size_t samples) {
        const std::size_t columns = graph_.inputs().size();
        dataflow::Reference reference(graph_, bands_);
        inputs_.resize(samples * columns);
        exact_.clear();
        for (std::size_t i = 0; i < samples; ++i) {
            const std::span<double> row = std::span(inputs_).subspan(i * columns, columns);
            source_(row);
            const std::span<const double> values = reference.step(row);
            for (const dataflow::Port& port : graph_.outputs()) exact_.push_back(values[port.node]);
        }
    }

    bool passes(const dataflow::Netlist& netlist) {
        evaluator_.run(netlist, inputs_);
        const std::size_t columns = graph_.outputs().size();
        for (std::size_t column = 0; column < columns; ++column) {
            const dataflow::Wire& wire = netlist.outputs[column + 1];
            const double step = dataflow::to_real(1, wire.format);
            for (std::size_t i = 0; const dataflow::Word word : evaluator_.words(wire)) {
                if (std::abs(word * step - exact_[i++ * columns + column]) > 0.9 * request_.allowed)
                    return false;
            }
        }
        return true;
    }

    const Graph& graph_;
    const Request& request_;
    std::vector<double> bands_;
    dataflow::Source source_;
    std::vector<double> inputs_;
    std::vector<double> exact_;
    dataflow::Evaluator evaluator_;
};

}  // namespace

Choice words_for(const Graph& graph, const Request& request, Report& report) {
    constexpr std::size_t few_groups = 32;
    show_step("choosing word lengths");
    const bool is_compact = request.style == dataflow::Style::compact;
    Options options{request.style};
    if (is_compact || graph.nodes().size() > options.most_groups) options.most_groups = few_groups;

    const auto bound = is_compact || graph.has_feedback() ? dataflow::ErrorBound::of(graph) : std::nullopt;
    const auto bounded = bound ? words_by_bound(graph, options, request.allowed, *bound) : std::nullopt;
    Choice choice = bounded ? Choice{*bounded} : words_by_samples(graph, options, request.allowed, report);
    choice.words = longer(choice.words, request.spare_bits);
    if (const unsigned bits =
            request.samples && !bounded ? SampleTrial(graph, request).missing_bits(choice.words) : 0;
        bits > 0) {
        choice.words = longer(choice.words, bits);
        report.notes.push_back(
            fmt::format("These samples needed {} more bit{} in each word than the search's own.", bits,
                        bits == 1 ? "" : "s"));
    }
    if (const double worst = bound ? bound->worst(lower(graph, choice.words, request.style)) : HUGE_VAL;
        std::isfinite(worst))
        choice.bound = worst;
    if (!bounded && (bound || graph.has_feedback())) {
        report.notes.push_back(
            fmt::format("The words were tried on samples, and other inputs may drive this filter's error "
                        "past the target: {}.",
                        bound ? "words of 32 bits cannot rule that out"
                              : "only a linear one without within() has a bound"));
    }
    choice.words = for_pixels(graph, request, choice.words);
    return choice;
}

}  // namespace slicebank::datapath
