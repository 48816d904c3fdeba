#include "models/fpga/netlist/words/schedule.hpp"

#include <map>
#include <utility>

#include "models/fpga/netlist/words/vectors.hpp"

namespace slicebank::fpga::netlist {
namespace {

/// Its nodes are the LUTs, and then the paths.
class Scheduler {
public:
    explicit Scheduler(const Gates& gates)
        : gates_(gates), nodes_(gates.luts.size() + gates.paths.size()), readers_(gates.carriers.size()) {
        join_chains();
        list_readers();
        adopt_selects();
    }

    std::vector<Level> levels() {
        for (std::size_t node = 0; node < nodes_.size(); ++node) {
            if (nodes_[node].missing == 0) offer(node);
        }
        std::vector<Level> levels;
        while (!is_stuck() || cut_chains() || free_companions()) {
            levels.push_back(std::exchange(next_, {}));
            finish(levels.back());
        }
        return levels;
    }

private:
    static constexpr std::size_t none = ~std::size_t{0};

    struct Node {
        /// Inputs that are not driven yet, a carry from the link before aside.
        std::size_t missing = 0;
        std::size_t chain = none;
        /// For a link's `select`, its `carry`.
        const Lut* selects_for = nullptr;
        bool taken = false;
    };

    struct WaitingChain {
        Chain links;
        /// How many links, from the first, are in a level, and how many could be.
        std::size_t taken = 0;
        std::size_t ready = 0;
    };

    Node& node_of(const Lut* lut) { return nodes_[static_cast<std::size_t>(lut - gates_.luts.data())]; }

    const Bus& nets_of(const Path& path) const { return gates_.slices[path.slice].outputs[path.output].nets; }

    void join_chains() {
        std::map<Literal, std::size_t> ending_in;
        std::map<std::pair<Literal, Literal>, const Lut*> sums;
        for (const Lut& lut : gates_.luts) {
            if (lut.role == Lut::Role::sum) sums.emplace(std::pair(lut.address[0], lut.address[1]), &lut);
        }
        for (const Lut& lut : gates_.luts) {
            if (lut.role != Lut::Role::carry) continue;
            const auto below = ending_in.extract(lut.address[0]);
            const std::size_t chain = below ? below.mapped() : chains_.size();
            if (!below) chains_.emplace_back();
            const auto sum = sums.extract({lut.address[0], lut.address[1]});
            chains_[chain].links.push_back({&lut, sum ? sum.mapped() : nullptr});
            node_of(&lut).chain = chain;
            if (sum) node_of(sum.mapped()).chain = chain;
            if (chains_[chain].links.size() + 1 < word_lanes) ending_in.emplace(Literal(lut.out), chain);
        }
    }

    void list_readers() {
        std::vector<bool> is_logic(readers_.size());
        for (const Lut& lut : gates_.luts) is_logic[lut.out] = true;
        for (const Path& path : gates_.paths) {
            for (const Net net : nets_of(path)) is_logic[net] = net != low && !path.registered;
        }
        const auto wait = [&](std::size_t node, std::span<const Literal> inputs) {
            for (const Literal input : inputs) {
                if (!is_logic[input.net()]) continue;
                readers_[input.net()].push_back(node);
                ++nodes_[node].missing;
            }
        };
        std::size_t node = 0;
        for (const Lut& lut : gates_.luts) {
            const bool is_linked =
                lut.role == Lut::Role::carry && chains_[nodes_[node].chain].links.front().carry != &lut;
            wait(node++, std::span(lut.address).subspan(is_linked ? 1 : 0));
        }
        for (const Path& path : gates_.paths) {
            for (const std::size_t input : path.inputs)
                wait(node, gates_.slices[path.slice].inputs[input].bits);
            ++node;
        }
    }

    /// A link then waits for the inputs of its `select`, and not for the output.
    void adopt_selects() {
        std::vector<const Lut*> drivers(readers_.size());
        for (const Lut& lut : gates_.luts) drivers[lut.out] = lut.role == Lut::Role::logic ? &lut : nullptr;
        for (WaitingChain& chain : chains_) {
            for (Link& link : chain.links) {
                const Literal select = link.carry->address[1];
                std::vector<std::size_t>& readers = readers_[select.net()];
                if (select.inverted() || drivers[select.net()] == nullptr ||
                    readers.size() != (link.sum == nullptr ? 1 : 2)) {
                    continue;
                }
                link.select = drivers[select.net()];
                node_of(link.select).chain = node_of(link.carry).chain;
                node_of(link.select).selects_for = link.carry;
                std::erase(readers, static_cast<std::size_t>(link.carry - gates_.luts.data()));
            }
        }
    }

    /// For a node that has all its inputs.
    void offer(std::size_t node) {
        if (node >= gates_.luts.size()) {
            const Path& path = gates_.paths[node - gates_.luts.size()];
            if (!path.registered) next_.paths.push_back(&path);
        } else if (nodes_[node].chain == none) {
            next_.luts.push_back(&gates_.luts[node]);
        } else {
            if (gates_.luts[node].role != Lut::Role::carry) ready_companions_.push_back(&gates_.luts[node]);
            if (nodes_[node].selects_for != nullptr) --node_of(nodes_[node].selects_for).missing;
            advance(chains_[nodes_[node].chain]);
        }
    }

    void advance(WaitingChain& chain) {
        while (chain.ready < chain.links.size() && node_of(chain.links[chain.ready].carry).missing == 0)
            ++chain.ready;
        chain.ready == chain.links.size() ? take(chain) : begun_.push_back(&chain);
    }

    void take(WaitingChain& chain) {
        if (chain.taken == chain.ready) return;
        Chain& links = next_.chains.emplace_back();
        for (; chain.taken < chain.ready; ++chain.taken) {
            Link& link = links.emplace_back(chain.links[chain.taken]);
            for (const Lut** companion : {&link.sum, &link.select}) {
                if (*companion != nullptr && std::exchange(node_of(*companion).taken, true))
                    *companion = nullptr;
            }
        }
    }

    bool is_stuck() const { return next_.luts.empty() && next_.chains.empty() && next_.paths.empty(); }

    /// For chains whose upper bits wait for their own lower ones.
    bool cut_chains() {
        for (WaitingChain* chain : std::exchange(begun_, {})) take(*chain);
        return !is_stuck();
    }

    /// For a link whose DI waits for its own sum.
    bool free_companions() {
        for (const Lut* lut : std::exchange(ready_companions_, {})) {
            if (!std::exchange(node_of(lut).taken, true)) next_.luts.push_back(lut);
        }
        return !is_stuck();
    }

    void release(Net net) {
        for (const std::size_t node : readers_[net]) {
            if (--nodes_[node].missing == 0) offer(node);
        }
    }

    void finish(const Level& level) {
        for (const Lut* lut : level.luts) release(lut->out);
        for (const Chain& chain : level.chains) {
            for (const Link& link : chain) {
                release(link.carry->out);
                if (link.sum != nullptr) release(link.sum->out);
            }
        }
        for (const Path* path : level.paths) {
            for (const Net net : nets_of(*path)) release(net);
        }
    }

    const Gates& gates_;
    std::vector<Node> nodes_;
    std::vector<std::vector<std::size_t>> readers_;
    std::vector<WaitingChain> chains_;
    std::vector<WaitingChain*> begun_;
    std::vector<const Lut*> ready_companions_;
    Level next_;
};

}  // namespace

std::vector<Level> schedule(const Gates& gates) {
    return Scheduler(gates).levels();
}

}  // namespace slicebank::fpga::netlist
