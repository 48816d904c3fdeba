#include "platform/dataflow/language/linear.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

namespace slicebank::dataflow {
namespace {

/// An impulse on its way through links, whose ends count from 0. Those without a lag run forward.
class Impulse {
public:
    Impulse(std::vector<Link> links, const std::vector<NodeId>& nodes, std::size_t source)
        : links_(std::move(links)), source_(source), values_(nodes.size()), gains_before_(nodes.size()) {
        std::ranges::stable_sort(links_, {}, &Link::to);
        for (const Link& link : links_) rings_.emplace_back(link.lag);
        for (const NodeId node : nodes) responses_.push_back({node});
    }

    void step() {
        std::ranges::fill(values_, 0);
        values_[source_] = sample_ == 0 ? 1 : 0;
        for (std::size_t i = 0; const Link& link : links_) {
            const std::vector<double>& ring = rings_[i++];
            values_[link.to] += link.gain * (link.lag == 0 ? values_[link.from] : ring[sample_ % link.lag]);
        }
        for (std::size_t i = 0; const Link& link : links_) {
            std::vector<double>& ring = rings_[i++];
            // Denormal numbers are slow.
            if (link.lag > 0)
                ring[sample_ % link.lag] = std::abs(values_[link.from]) < 1e-200 ? 0 : values_[link.from];
        }
        for (std::size_t i = 0; i < values_.size(); ++i) {
            responses_[i].positive += std::max(values_[i], 0.0);
            responses_[i].negative += std::min(values_[i], 0.0);
        }
        ++sample_;
    }

    /// The largest share of its gain that a node has won since the last call. Infinite if one has blown up.
    double progress() {
        double most = 0;
        for (std::size_t i = 0; i < responses_.size(); ++i) {
            const double gain = responses_[i].gain();
            if (!(gain < 1e100)) return HUGE_VAL;
            if (gain > 0) most = std::max(most, 1 - std::exchange(gains_before_[i], gain) / gain);
        }
        return most;
    }

    const std::vector<LinearSystem::Response>& responses() const { return responses_; }

private:
    std::vector<Link> links_;
    std::size_t source_;
    std::vector<std::vector<double>> rings_;
    std::vector<double> values_;
    std::vector<LinearSystem::Response> responses_;
    std::vector<double> gains_before_;
    std::size_t sample_ = 0;
};

}  // namespace

std::vector<Link> terms_of(const Graph& graph, NodeId id) {
    const Node& node = graph[id];
    const std::vector<NodeId>& in = node.operands;
    switch (node.op) {
        case Op::add: return {{in[0], id, 1}, {in[1], id, 1}};
        case Op::subtract: return {{in[0], id, 1}, {in[1], id, -1}};
        case Op::shift: return {{in[0], id, std::exp2(node.number)}};
        case Op::delay: return {{in[0], id, 1, static_cast<std::size_t>(node.number)}};
        case Op::multiply:
            if (graph[in[0]].op == Op::constant) return {{in[1], id, graph[in[0]].number}};
            if (graph[in[1]].op == Op::constant) return {{in[0], id, graph[in[1]].number}};
            return {};
        default: return {};
    }
}

LinearSystem::LinearSystem(const std::vector<Link>& links, Direction direction) : direction_(direction) {
    for (Link link : links) {
        if (direction == Direction::upstream) std::swap(link.from, link.to);
        leaving_[link.from].push_back(link);
    }
}

/// In the order in which one sample's values follow from each other.
std::vector<NodeId> LinearSystem::reached_from(NodeId source) const {
    std::set<NodeId> seen{source};
    std::vector<NodeId> nodes{source};
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        const auto found = leaving_.find(nodes[i]);
        if (found == leaving_.end()) continue;
        for (const Link& link : found->second) {
            if (seen.insert(link.to).second) nodes.push_back(link.to);
        }
    }
    if (direction_ == Direction::upstream) return {seen.rbegin(), seen.rend()};
    return {seen.begin(), seen.end()};
}

std::optional<std::vector<LinearSystem::Response>> LinearSystem::responses_to(NodeId source) {
    const std::vector<NodeId> nodes = reached_from(source);
    std::map<NodeId, std::size_t> places;
    for (std::size_t i = 0; i < nodes.size(); ++i) places[nodes[i]] = i;
    std::vector<Link> links;
    // Whatever a delay holds comes out within a window.
    std::size_t window = 64;
    for (const NodeId node : nodes) {
        for (const Link& link : leaving_[node]) {
            links.push_back({places[link.from], places[link.to], link.gain, link.lag});
            window = std::max(window, link.lag);
        }
    }
    const auto work = static_cast<std::int64_t>(window * (links.size() + 1));
    Impulse impulse(std::move(links), nodes, places[source]);
    for (std::size_t samples = 0; samples < (1U << 22U) + 512 * window; samples += window) {
        work_left_ -= work;
        if (is_exhausted()) break;
        for (std::size_t i = 0; i < window; ++i) impulse.step();
        const double progress = impulse.progress();
        if (progress < 1e-10) return impulse.responses();
        if (std::isinf(progress)) break;
    }
    return std::nullopt;
}

}  // namespace slicebank::dataflow
