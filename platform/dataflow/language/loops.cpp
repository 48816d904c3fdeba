#include "platform/dataflow/language/loops.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "models/core/error.hpp"
#include "platform/dataflow/language/components.hpp"
#include "platform/dataflow/language/linear.hpp"
#include "platform/dataflow/language/ranges.hpp"

namespace slicebank::dataflow {
namespace {

Range with_zero(Range range) {
    return {std::min(range.least, 0.0), std::max(range.most, 0.0)};
}

Range cut_to(Range range, Range limits) {
    return {std::clamp(range.least, limits.least, limits.most),
            std::clamp(range.most, limits.least, limits.most)};
}

/// Intervals grow without end around most stable filters. So a linear loop, and all linear nodes after it,
/// take their ranges from the impulse response to each source: each node that is not linear itself.
class LoopRanges {
public:
    explicit LoopRanges(Graph& graph)
        : graph_(graph), terms_(graph.nodes().size()), sums_(terms_.size()), filtered_(terms_.size()) {
        Reads reads;
        for (const Node& node : graph.nodes()) reads.push_back(node.operands);
        components_ = components_of(reads);
        for (std::size_t i = 0; i < components_.size(); ++i) classify(components_[i], i + 1);
    }

    void run() {
        LinearSystem filters(links_into_filters(), LinearSystem::Direction::downstream);
        for (const Component& component : components_) {
            if (component.is_loop && !is_linear(component)) {
                iterate(component);
            } else {
                for (const NodeId id : component.members) bound(id);
            }
            for (const NodeId id : component.members) {
                if (terms_[id].empty()) spread(filters, id);
            }
        }
    }

private:
    bool is_linear(const Component& component) const { return !terms_[component.members.front()].empty(); }

    void classify(const Component& component, std::size_t number) {
        const std::vector<NodeId>& members = component.members;
        for (const NodeId id : members) {
            terms_[id] = terms_of(graph_, id);
            if (component.is_loop) graph_.place_in_loop(id, number);
        }
        if (std::ranges::any_of(members, [&](NodeId id) { return terms_[id].empty(); })) {
            for (const NodeId id : members) terms_[id].clear();
            return;
        }
        if (component.is_loop) require_stable(component);
        for (const NodeId id : members) {
            filtered_[id] = component.is_loop ||
                            std::ranges::any_of(terms_[id], [&](Link term) { return filtered_[term.from]; });
        }
    }

    /// Starts a message at the loop's first delay, with the name of what that takes if it has one.
    std::string mention(const Component& loop) const {
        const Node& delay = graph_[loop.members.front()];
        std::vector<NodeId> candidates = delay.operands;
        candidates.insert(candidates.end(), loop.members.rbegin(), loop.members.rend());
        const auto named =
            std::ranges::find_if(candidates, [&](NodeId id) { return !graph_[id].names.empty(); });
        return fmt::format("{}: the loop through {}", delay.place,
                           named == candidates.end() ? "this delay" : in_quotes(graph_.label(*named)));
    }

    /// Rounding enters everywhere, so a zero that cancels a pole does not help.
    void require_stable(const Component& loop) const {
        std::vector<Link> links;
        std::size_t terms = 0;
        for (const NodeId id : loop.members) {
            terms += terms_[id].size();
            for (const Link& term : terms_[id]) {
                if (std::ranges::binary_search(loop.members, term.from)) links.push_back(term);
            }
        }
        LinearSystem system(links, LinearSystem::Direction::downstream);
        for (const NodeId id : loop.members) {
            if (!graph_.feeds_back(id) || system.responses_to(id)) continue;
            throw Error(
                fmt::format("{} is unstable: its response to one sample does not die away{}. Move its poles "
                            "inside the unit "
                            "circle, or use accumulate() for a running sum.",
                            mention(loop), system.is_exhausted() ? " within the limit of work" : ""));
        }
        if (terms == links.size())
            throw Error(fmt::format("{} takes in nothing, and stays 0; add an input to it.", mention(loop)));
    }

    std::vector<Link> links_into_filters() const {
        std::vector<bool> wanted = filtered_;
        std::vector<Link> links;
        for (std::size_t left = components_.size(); left-- > 0;) {
            for (const NodeId id : components_[left].members) {
                if (!wanted[id]) continue;
                for (const Link& term : terms_[id]) wanted[term.from] = true;
                links.insert(links.end(), terms_[id].begin(), terms_[id].end());
            }
        }
        return links;
    }

    /// Adds the most that any sequence of the source's values can do to each node.
    void spread(LinearSystem& filters, NodeId source) {
        const auto responses = filters.responses_to(source);
        if (!responses) {
            throw Error(fmt::format(
                "{} goes through filters that ring too long to be bounded; damp them, or split the file.",
                graph_.mention(source)));
        }
        const auto [least, most] = with_zero(graph_[source].range);
        for (const auto& [node, positive, negative] : *responses) {
            sums_[node].least += positive * least + negative * most;
            sums_[node].most += positive * most + negative * least;
        }
    }

    /// Gives the node's place to an Error.
    void set(NodeId id, const std::optional<Range>& known) {
        const Node& node = graph_[id];
        try {
            Range range = graph_.feeds_back(id) && known ? *known : range_of(graph_, node);
            if (known) range = cut_to(range, *known);
            graph_.set_range(id, node.promise ? cut_to(range, *node.promise) : range);
        } catch (const Error& error) {
            throw Error(fmt::format("{}: {}", node.place, error.what()));
        }
    }

    void bound(NodeId id) {
        if (graph_[id].awaits_range) set(id, filtered_[id] ? std::optional(sums_[id]) : std::nullopt);
    }

    /// Takes the intervals once around the loop, and returns whether they came back inside the delays' own.
    /// Those that did not are widened. Only then may all be narrowed to what came back.
    bool go_around(const Component& loop, std::map<NodeId, Range>& delays) {
        constexpr double widening = 1.1;
        for (const NodeId id : loop.members)
            set(id, graph_.feeds_back(id) ? std::optional(delays[id]) : std::nullopt);
        const auto returned = [&](NodeId id) { return with_zero(graph_[graph_[id].operands[0]].range); };
        bool holds = true;
        for (auto& [id, range] : delays) {
            const Range back = returned(id);
            holds = holds && back.least >= range.least && back.most <= range.most;
            if (back.least < range.least) range.least = widening * back.least;
            if (back.most > range.most) range.most = widening * back.most;
        }
        if (!holds) return false;
        for (auto& [id, range] : delays) range = returned(id);
        return true;
    }

    void iterate(const Component& loop) {
        constexpr int most_widenings = 2000;
        constexpr int narrowings = 30;
        constexpr double boundless = 1e15;
        std::map<NodeId, Range> delays;
        for (int pass = 0; !go_around(loop, delays); ++pass) {
            const auto is_boundless = [](const auto& entry) { return entry.second.magnitude() > boundless; };
            if (pass < most_widenings && std::ranges::none_of(delays, is_boundless)) continue;
            throw Error(
                fmt::format("{} may be unstable: its range grows without bound. Limit it with clamp(), or "
                            "promise a range "
                            "with within().",
                            mention(loop)));
        }
        for (int pass = 0; pass < narrowings; ++pass) go_around(loop, delays);
    }

    Graph& graph_;
    std::vector<Component> components_;
    /// A source has none.
    std::vector<std::vector<Link>> terms_;
    std::vector<Range> sums_;
    /// In a linear loop, or linear in one.
    std::vector<bool> filtered_;
};

}  // namespace

void bound_loops(Graph& graph) {
    if (std::ranges::any_of(graph.nodes(), &Node::awaits_range)) LoopRanges(graph).run();
}

}  // namespace slicebank::dataflow
