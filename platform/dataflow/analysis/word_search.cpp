#include "platform/dataflow/analysis/word_search.hpp"

#include <algorithm>
#include <deque>
#include <limits>

#include <fmt/core.h>

#include "models/fpga/arithmetic/multiplier.hpp"
#include "platform/dataflow/analysis/evaluator.hpp"
#include "platform/dataflow/analysis/word_groups.hpp"
#include "platform/dataflow/hardware/size.hpp"
#include "platform/dataflow/language/reference.hpp"

namespace slicebank::dataflow {
namespace {

// Samples never show the very worst error, so they are held to a part of what is allowed.
constexpr double search_share = 0.5;
constexpr double fresh_share = 0.7;
constexpr std::size_t search_samples = 2048;
constexpr std::size_t fresh_samples = 32'768;

/// The flip-flops and LUTs that a DSP slice and a RAM are worth.
constexpr std::uint64_t slice_cost = 500;
constexpr std::uint64_t ram_cost = 200;

/// Past so many words a search takes fewer pains, to make up for the longer way that it has to go.
constexpr std::size_t many_words = 160;
constexpr std::size_t most_groups_of_many = 20;

/// A stream of samples from its start, with the Reference's values of the watched nodes.
struct Trial {
    std::vector<double> inputs;
    std::vector<double> exact;
};

/// Those whose word is a choice. What the goal sees only through a comparison keeps all its digits, since
/// few samples fall where a lost one would show.
std::vector<NodeId> open_words(const Graph& graph, const Goal& goal) {
    std::vector<bool> seen(graph.nodes().size());
    std::vector<NodeId> waiting = goal.watched;
    for (const Port& port : graph.inputs()) waiting.push_back(port.node);
    std::vector<NodeId> open;
    while (!waiting.empty()) {
        const NodeId id = waiting.back();
        waiting.pop_back();
        const Node& node = graph[id];
        if (seen[id] || node.compares()) continue;
        seen[id] = true;
        if (node.op != Op::shift && node.op != Op::delay) open.push_back(id);
        waiting.insert(waiting.end(), node.operands.begin(), node.operands.end());
    }
    std::ranges::sort(open, std::greater());
    return open;
}

/// Long enough for the first sample to pass through all delays and sums on its way, and to go round a loop.
std::size_t trial_length(const Graph& graph, Style style) {
    const std::size_t memory = graph.longest_memory({Op::delay, Op::accumulate});
    const std::size_t usual = 4 * Graph::max_samples;
    if (style == Style::as_written && !graph.has_feedback()) return 128 + std::min(memory, usual);
    const std::size_t most = std::max(usual, (std::size_t{1} << 22U) / graph.nodes().size());
    return std::min(graph.has_feedback() ? 1024 + 8 * memory : 128 + memory + memory / 4, most);
}

class Search {
public:
    Search(const Graph& graph, Goal goal, SearchOptions options)
        : graph_(graph),
          goal_(std::move(goal)),
          style_(options.style),
          length_(trial_length(graph, style_)),
          widest_(uniform_words(graph)) {
        const std::vector<NodeId> open = open_words(graph, goal_);
        is_large_ = open.size() > std::max(many_words, options.most_groups);
        groups_ =
            group_words(graph, open, goal_.watched, is_large_ ? most_groups_of_many : options.most_groups);
    }

    WordLengths run() {
        WordLengths words = search();
        if (style_ == Style::as_written || is_large_ || !shorten_factors(words)) return words;
        try {
            const WordLengths other = search();
            return cost(other) < cost(words) ? other : words;
        } catch (const Error&) {
            return words;
        }
    }

private:
    /// Taking bit after bit does not find that longer words elsewhere would save a slice. So this holds to a
    /// slice's narrow port each constant that takes a second one. Returns whether that is worth a search.
    bool shorten_factors(const WordLengths& words) {
        constexpr unsigned port_digits = fpga::MultiplyAdd::b_bits - 1;
        const Netlist netlist = lower(graph_, words, style_);
        std::vector<bool> is_long(words.size());
        for (const Cell& cell : netlist.cells) {
            if (cell.op != Op::multiply) continue;
            const Cell& factor = netlist.cells[cell.operands[0].cell];
            if (factor.op == Op::constant && factor.format.digits > port_digits &&
                fpga::Multiplier::slices(factor.format, cell.operands[1].format) > 1)
                is_long[factor.node.value()] = true;
        }
        for (const WordGroup& group : groups_) {
            if (std::ranges::any_of(group, [&](NodeId id) { return is_long[id]; }))
                give(widest_, group, port_digits);
        }
        return widest_ != uniform_words(graph_) && passes(widest_);
    }

    WordLengths search() {
        // A few samples are enough for a first guess.
        draw_up_to(search_samples / 4);
        WordLengths words = widest_;
        for (const WordGroup& group : groups_) give(words, group, narrowest_alone(group));
        draw_up_to(search_samples);
        for (;;) {
            while (!passes(words)) widen(words);
            narrow(words);
            if (goal_.bound || passes_fresh_samples(words)) return words;
            require_reachable();
        }
    }

    static void give(WordLengths& words, const WordGroup& group, unsigned digits) {
        for (const NodeId id : group) words[id] = digits;
    }

    static void lengthen(WordLengths& words, const WordGroup& group, int by) {
        give(words, group, static_cast<unsigned>(static_cast<int>(words[group.front()]) + by));
    }

    Trial draw() {
        Reference reference(graph_, goal_.tie_bands);
        const std::size_t columns = graph_.inputs().size();
        Trial trial{std::vector<double>(length_ * columns)};
        for (std::size_t i = 0; i < length_; ++i) {
            const std::span<double> inputs = std::span(trial.inputs).subspan(i * columns, columns);
            goal_.samples(inputs);
            const std::span<const double> values = reference.step(inputs);
            for (const NodeId id : goal_.watched) trial.exact.push_back(values[id]);
        }
        return trial;
    }

    void draw_up_to(std::size_t samples) {
        if (goal_.bound) return;
        while (trials_.size() < 2 || trials_.size() * length_ < samples) trials_.push_back(draw());
        require_reachable();
    }

    /// As a share of what is allowed. An overflow counts as infinite.
    double worst_error(const Netlist& netlist, const Trial& trial, NodeId* worst_node = nullptr) {
        if (evaluator_.run(netlist, trial.inputs)) return std::numeric_limits<double>::infinity();
        const std::size_t columns = graph_.inputs().size();
        const std::size_t watched = goal_.watched.size();
        fixed_.resize(length_ * watched);
        for (std::size_t column = 0; column < watched; ++column) {
            const Wire& wire = netlist.of_node[goal_.watched[column]];
            const double step = to_real(1, wire.format);
            for (std::size_t i = 0; const Word word : evaluator_.words(wire))
                fixed_[i++ * watched + column] = word * step;
        }
        double worst = 0;
        for (std::size_t i = 0; i < length_; ++i) {
            const Goal::Sample sample{std::span(trial.inputs).subspan(i * columns, columns),
                                      std::span(trial.exact).subspan(i * watched, watched),
                                      std::span(fixed_).subspan(i * watched, watched)};
            const double error = goal_.error(sample);
            if (!(error > worst)) continue;
            worst = error;
            if (worst_node != nullptr && goal_.worst_node) *worst_node = goal_.worst_node(sample);
        }
        return worst;
    }

    /// A trial that fails moves to the front, where it ends the next like attempt soonest.
    bool passes(const WordLengths& words) {
        const Netlist netlist = lower(graph_, words, style_);
        if (goal_.bound) return goal_.bound(netlist) <= 1;
        const auto failed = std::ranges::find_if(
            trials_, [&](const Trial& trial) { return worst_error(netlist, trial) > search_share; });
        if (failed == trials_.end()) return true;
        std::rotate(trials_.begin(), failed, failed + 1);
        return false;
    }

    /// The trials that fail join those of the search.
    bool passes_fresh_samples(const WordLengths& words) {
        constexpr std::size_t most_joining = 4;
        const Netlist netlist = lower(graph_, words, style_);
        std::size_t failures = 0;
        for (std::size_t drawn = 0; drawn < fresh_samples && failures < most_joining; drawn += length_) {
            Trial trial = draw();
            if (worst_error(netlist, trial) <= fresh_share) continue;
            trials_.push_front(std::move(trial));
            ++failures;
        }
        return failures == 0;
    }

    void require_reachable() {
        const Netlist widest = lower(graph_, widest_, style_);
        double worst = 0;
        NodeId worst_node = 0;
        for (const Trial& trial : trials_) {
            if (const auto cell = evaluator_.run(widest, trial.inputs)) {
                const NodeId id = widest.cells[*cell].node.value();
                throw Error(
                    fmt::format("{} leaves its range of {} even with the widest words; correct the within() "
                                "on it or on its parts, or keep divisors further from 0.",
                                graph_.mention(id), to_string(graph_[id].range)));
            }
            NodeId trial_node = 0;
            const double error = worst_error(widest, trial, &trial_node);
            if (error > worst) worst_node = trial_node;
            worst = std::max(worst, error);
        }
        if (worst > search_share) throw Unreachable(worst / search_share, worst_node);
    }

    /// With all other words at their widest.
    unsigned narrowest_alone(const WordGroup& group) {
        WordLengths words = widest_;
        unsigned failing = 0;
        unsigned passing = words[group.front()];
        while (passing - failing > 1) {
            const unsigned digits = (failing + passing) / 2;
            give(words, group, digits);
            (passes(words) ? passing : failing) = digits;
        }
        return passing;
    }

    void widen(WordLengths& words) const {
        for (std::size_t i = 0; i < words.size(); ++i) words[i] = std::min(words[i] + 1, widest_[i]);
    }

    std::int64_t cost(const WordLengths& words) const {
        const Size size = size_of(lower(graph_, words, style_));
        return static_cast<std::int64_t>(size.luts + size.memory_luts + size.register_bits +
                                         slice_cost * size.dsp_slices + ram_cost * size.ram_blocks);
    }

    /// Takes a bit from each word that can spare one, those that save most first, until none can.
    void narrow(WordLengths& words) {
        std::vector<std::size_t> order;
        std::vector<std::int64_t> costs(groups_.size());
        do {
            order.clear();
            for (std::size_t i = 0; i < groups_.size(); ++i) {
                if (words[groups_[i].front()] == 1) continue;
                order.push_back(i);
                lengthen(words, groups_[i], -1);
                costs[i] = cost(words);
                lengthen(words, groups_[i], 1);
            }
            std::ranges::stable_sort(order, {}, [&](std::size_t i) { return costs[i]; });
        } while (!order.empty() && narrow_some(words, order));
    }

    /// Tries all at once, and then each half, since a success takes far longer to show than a failure.
    bool narrow_some(WordLengths& words, std::span<const std::size_t> groups) {  // NOLINT(misc-no-recursion)
        for (const std::size_t i : groups) lengthen(words, groups_[i], -1);
        if (passes(words)) return true;
        for (const std::size_t i : groups) lengthen(words, groups_[i], 1);
        if (groups.size() == 1) return false;
        const bool in_first_half = narrow_some(words, groups.first(groups.size() / 2));
        return narrow_some(words, groups.subspan(groups.size() / 2)) || in_first_half;
    }

    const Graph& graph_;
    Goal goal_;
    Style style_;
    std::vector<WordGroup> groups_;
    bool is_large_ = false;
    std::size_t length_;
    WordLengths widest_;
    std::deque<Trial> trials_;
    Evaluator evaluator_;
    std::vector<double> fixed_;
};

}  // namespace

WordLengths choose_words(const Graph& graph, const Goal& goal, SearchOptions options) {
    return Search(graph, goal, options).run();
}

}  // namespace slicebank::dataflow
