#include "platform/dataflow/language/rebalance.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "platform/dataflow/language/loops.hpp"

namespace slicebank::dataflow {
namespace {

/// Typical, since the words have no lengths yet.
int usual_clocks(Op op) {
    switch (op) {
        case Op::constant:
        case Op::shift:
        case Op::delay: return 0;
        case Op::multiply: return 4;
        case Op::table: return 6;
        case Op::divide:
        case Op::root: return 20;
        default: return 1;
    }
}

bool is_sum(const Node& node) {
    return node.op == Op::add || node.op == Op::subtract;
}

/// When a value is at hand, as a sum sees it. All that comes round the sum's own loop is later than the rest.
struct Arrival {
    bool round_the_loop = false;
    int clock = 0;

    bool operator<(const Arrival& other) const {
        return std::pair(round_the_loop, clock) < std::pair(other.round_the_loop, other.clock);
    }
};

Arrival sum_of(Arrival a, Arrival b) {
    Arrival later = std::max(a, b);
    ++later.clock;
    return later;
}

class Rebalancing {
public:
    Rebalancing(const Graph& from, Graph& to)
        : from_(from),
          to_(to),
          live_(from.live()),
          inner_(from.nodes().size()),
          copies_(inner_.size()),
          clocks_(inner_.size()),
          loop_clocks_(inner_.size()) {
        std::vector<int> uses(inner_.size());
        for (const Port& port : from.outputs()) ++uses[port.node];
        for (const NodeId id : live_) {
            for (const NodeId operand : from[id].operands) ++uses[operand];
        }
        for (const NodeId id : live_) {
            for (const NodeId operand : from[id].operands) {
                inner_[operand] =
                    uses[operand] == 1 && is_sum(from[id]) && is_sum(from[operand]) && !from[operand].promise;
            }
        }
    }

    void run() {
        for (const auto& [name, id] : from_.inputs()) copies_[id] = to_.add_input(name, from_[id].range);
        for (const NodeId id : live_) {
            time(id);
            if (inner_[id]) continue;
            is_sum(from_[id]) ? copy_sum(id) : copy(id);
        }
        for (const NodeId id : live_) {
            if (from_.feeds_back(id)) to_.connect(copies_[id], copies_[from_[id].operands[0]]);
        }
        for (const auto& [name, id] : from_.outputs()) to_.add_output(name, copies_[id]);
        bound_loops(to_);
    }

private:
    struct Addend {
        NodeId node;
        bool is_negative;
    };

    /// Equal arrivals keep their order, so neighbours are added first.
    using Queue = std::multimap<Arrival, Addend>;

    Arrival arrival(NodeId id, std::size_t loop) const {
        return loop != 0 && from_[id].loop == loop ? Arrival{true, loop_clocks_[id]}
                                                   : Arrival{false, clocks_[id]};
    }

    void time(NodeId id) {
        // A sample of a loop has about the clocks of a product and a sum.
        constexpr int sample_clocks = 5;
        const Node& node = from_[id];
        Arrival latest;
        for (const NodeId operand : node.operands) {
            if (from_.feeds_back(id)) break;
            clocks_[id] = std::max(clocks_[id], clocks_[operand]);
            latest = std::max(latest, arrival(operand, node.loop));
        }
        clocks_[id] += usual_clocks(node.op);
        loop_clocks_[id] = latest.clock + usual_clocks(node.op) -
                           (node.op == Op::delay ? sample_clocks * static_cast<int>(node.number) : 0);
    }

    void describe(NodeId id) {
        const Node& node = from_[id];
        for (const std::string& name : node.names) to_.name(copies_[id], name);
        to_.locate(copies_[id], node.place);
        if (node.promise) to_.narrow(copies_[id], *node.promise);
    }

    void copy(NodeId id) {
        const Node& node = from_[id];
        if (from_.feeds_back(id)) {
            copies_[id] = to_.add_feedback(node.number);
        } else if (node.op != Op::input) {
            Node copied{node.op, node.operands, node.number, node.function};
            for (NodeId& operand : copied.operands) operand = copies_[operand];
            copies_[id] = to_.add(std::move(copied));
        }
        describe(id);
    }

    static Arrival soonest(const Queue& addends) {
        std::multiset<Arrival> queue;
        for (const auto& entry : addends) queue.insert(entry.first);
        while (queue.size() > 1) {
            const Arrival first = queue.extract(queue.begin()).value();
            queue.insert(sum_of(first, queue.extract(queue.begin()).value()));
        }
        return *queue.begin();
    }

    /// A negation is 0 less its operand. One of those zeros stays, if nothing else is positive.
    void drop_zeros(Queue& addends) const {
        const auto is_zero = [&](const Queue::value_type& entry) {
            return to_[entry.second.node].op == Op::constant && to_[entry.second.node].number == 0;
        };
        const auto zero = std::ranges::find_if(addends, is_zero);
        if (zero == addends.end()) return;
        const Addend kept{zero->second.node, false};
        std::erase_if(addends, is_zero);
        if (std::ranges::all_of(addends, [](const auto& entry) { return entry.second.is_negative; }))
            addends.emplace(Arrival{}, kept);
    }

    void copy_sum(NodeId root) {
        const std::size_t loop = from_[root].loop;
        std::vector<NodeId> sums;
        Queue addends;
        for (std::vector<Addend> open{{root, false}}; !open.empty();) {
            const auto [id, is_negative] = open.back();
            open.pop_back();
            if (id != root && !inner_[id]) {
                addends.emplace(arrival(id, loop), Addend{copies_[id], is_negative});
                continue;
            }
            sums.push_back(id);
            open.push_back({from_[id].operands[1], is_negative != (from_[id].op == Op::subtract)});
            open.push_back({from_[id].operands[0], is_negative});
        }
        drop_zeros(addends);
        const Arrival best = soonest(addends);
        if (best < arrival(root, loop)) {
            (loop != 0 ? loop_clocks_ : clocks_)[root] = best.clock;
            copies_[root] = add_up(addends, from_[root].place);
            return describe(root);
        }
        std::ranges::sort(sums);
        for (const NodeId id : sums) copy(id);
    }

    /// One term is positive, and so in the end is the whole.
    NodeId add_up(Queue& addends, const std::string& place) {
        while (addends.size() > 1) {
            const auto first = addends.extract(addends.begin());
            const auto second = addends.extract(addends.begin());
            Addend a = first.mapped();
            Addend b = second.mapped();
            if (a.is_negative) std::swap(a, b);
            const NodeId sum =
                to_.add({a.is_negative == b.is_negative ? Op::add : Op::subtract, {a.node, b.node}});
            to_.locate(sum, place);
            addends.emplace(sum_of(first.key(), second.key()), Addend{sum, a.is_negative});
        }
        return addends.begin()->second.node;
    }

    const Graph& from_;
    Graph& to_;
    std::vector<NodeId> live_;
    /// A sum that only another sum uses.
    std::vector<bool> inner_;
    std::vector<NodeId> copies_;
    /// From the inputs, and from the values that its loop feeds back.
    std::vector<int> clocks_;
    std::vector<int> loop_clocks_;
};

}  // namespace

void rebalance(const Graph& from, Graph& to) {
    Rebalancing(from, to).run();
}

}  // namespace slicebank::dataflow
