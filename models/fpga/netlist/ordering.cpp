#include "models/fpga/netlist/ordering.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "models/fpga/dsp48e1/specialised_slice.hpp"
#include "models/fpga/netlist/cell_reader.hpp"

namespace slicebank::fpga::netlist {
namespace {

/// For each input of a LUT, the addresses at which it is high.
constexpr std::array<std::uint64_t, lut_inputs> high_halves{0xaaaa'aaaa'aaaa'aaaa, 0xcccc'cccc'cccc'cccc,
                                                            0xf0f0'f0f0'f0f0'f0f0, 0xff00'ff00'ff00'ff00,
                                                            0xffff'0000'ffff'0000, 0xffff'ffff'0000'0000};

/// Moves constants and inversions into the contents, and ties low the inputs that do not matter.
void simplify(Lut& lut) {
    for (unsigned i = 0; i < lut_inputs; ++i) {
        const Literal input = lut.address[i];
        const unsigned distance = 1U << i;
        std::uint64_t when_low = lut.contents & ~high_halves[i];
        std::uint64_t when_high = (lut.contents & high_halves[i]) >> distance;
        if (input.inverted()) std::swap(when_low, when_high);
        lut.contents = when_low | (input.is_constant() ? when_low : when_high) << distance;
        lut.address[i] = Literal(input.net());
    }
    for (unsigned i = 0; i < lut_inputs; ++i) {
        if (((lut.contents ^ lut.contents << (1U << i)) & high_halves[i]) == 0) lut.address[i] = never;
    }
}

/// What a simplified LUT with one input, or none, passes on.
std::optional<Literal> passed_by(const Lut& lut) {
    if (lut.role != Lut::Role::logic || std::ranges::count(lut.address, never) < lut_inputs - 1)
        return std::nullopt;
    return *std::max_element(lut.address.begin(), lut.address.end()) ^ bit(lut.contents, 0);
}

void name_carriers(const Gates& gates, std::span<Literal> literals) {
    for (Literal& literal : literals) literal = gates.carrier_of(literal);
}

template <class Part>
void name_carriers_in(const Gates& gates, Part& part) {
    name_carriers(gates, part.clocks);
    for (auto& input : part.inputs) name_carriers(gates, input.bits);
}

std::vector<Path> paths_of(Gates& gates) {
    std::vector<Path> paths;
    for (std::size_t index = 0; index < gates.slices.size(); ++index) {
        Slice& slice = gates.slices[index];
        name_carriers_in(gates, slice);
        SpecialisedSlice model(slice.attributes);
        tie_constants(model, slice);
        for (std::size_t output = 0; output < slice.outputs.size(); ++output) {
            if (!slice.outputs[output].is_connected()) continue;
            const bool registered = model.register_behind(slice.outputs[output].name) != nullptr;
            Path& path = paths.emplace_back(Path{index, output, registered});
            for (std::size_t input = 0; input < slice.inputs.size(); ++input) {
                if (!slice.inputs[input].is_constant() &&
                    model.passes(slice.inputs[input].name, slice.outputs[output].name)) {
                    path.inputs.push_back(input);
                }
            }
        }
    }
    return paths;
}

/// A search in depth, on a stack of its own. Its nodes are the LUTs, and then the paths.
class Sorter {
public:
    Sorter(Gates& gates, const Netlist& netlist)
        : gates_(gates),
          netlist_(netlist),
          luts_(std::exchange(gates.luts, {})),
          paths_(paths_of(gates)),
          awaited_(gates.carriers.size(), none),
          entered_(luts_.size() + paths_.size()) {
        for (std::size_t node = 0; node < entered_.size(); ++node) {
            for (const Net net : outputs_of(node)) awaited_[net] = node;
        }
        awaited_[low] = none;
    }

    void sort() {
        for (std::size_t root = 0; root < entered_.size(); ++root) {
            if (!entered_[root]) enter(root);
            while (!stack_.empty()) {
                const std::size_t needed = first_needed_by(stack_.back());
                needed == none ? leave() : enter(needed);
            }
        }
    }

private:
    static constexpr std::size_t none = ~std::size_t{0};

    std::span<const Net> outputs_of(std::size_t node) const {
        if (node < luts_.size()) return {&luts_[node].out, 1};
        const Path& path = paths_[node - luts_.size()];
        return gates_.slices[path.slice].outputs[path.output].nets;
    }

    std::size_t first_awaited(std::span<const Literal> literals) const {
        for (const Literal literal : literals) {
            if (awaited_[literal.net()] != none) return awaited_[literal.net()];
        }
        return none;
    }

    std::size_t first_needed_by(std::size_t node) {
        if (node < luts_.size()) {
            Lut& lut = luts_[node];
            name_carriers(gates_, lut.address);
            if (lut.role == Lut::Role::logic) simplify(lut);
            return first_awaited(lut.address);
        }
        const Path& path = paths_[node - luts_.size()];
        for (const std::size_t input : path.inputs) {
            const std::size_t needed = first_awaited(gates_.slices[path.slice].inputs[input].bits);
            if (needed != none) return needed;
        }
        return none;
    }

    void enter(std::size_t node) {
        if (entered_[node]) refuse_loop_from(node);
        entered_[node] = true;
        stack_.push_back(node);
    }

    void leave() {
        const std::size_t node = stack_.back();
        stack_.pop_back();
        for (const Net net : outputs_of(node)) awaited_[net] = none;
        if (node >= luts_.size()) {
            gates_.paths.push_back(paths_[node - luts_.size()]);
            gates_.paths.back().after_luts = gates_.luts.size();
        } else if (const auto passed = passed_by(luts_[node])) {
            gates_.carriers[luts_[node].out] = *passed;
        } else {
            gates_.luts.push_back(luts_[node]);
        }
    }

    [[noreturn]] void refuse_loop_from(std::size_t first) const {
        std::vector<std::size_t> cells;
        for (auto node = std::ranges::find(stack_, first); node != stack_.end(); ++node) {
            const std::size_t cell = *node < luts_.size()
                                         ? gates_.drivers[luts_[*node].out]
                                         : gates_.slices[paths_[*node - luts_.size()].slice].cell;
            if (cells.empty() || (cells.back() != cell && cells.front() != cell)) cells.push_back(cell);
        }
        throw fault(netlist_, cells,
                    fmt::format("a loop of logic, through {} {}, has no register in it.", cells.size(),
                                cells.size() == 1 ? "cell" : "cells"));
    }

    Gates& gates_;
    const Netlist& netlist_;
    std::vector<Lut> luts_;
    std::vector<Path> paths_;
    /// For each net, the node that drives it, until that has its place.
    std::vector<std::size_t> awaited_;
    std::vector<bool> entered_;
    std::vector<std::size_t> stack_;
};

}  // namespace

void order(Gates& gates, const Netlist& netlist) {
    Sorter(gates, netlist).sort();
    for (Lut& lut : gates.luts) {
        name_carriers(gates, lut.write_address);
        for (Literal* pin : {&lut.clock, &lut.enable, &lut.data}) *pin = gates.carrier_of(*pin);
    }
    for (FlipFlop& flip_flop : gates.flip_flops) {
        for (Literal* pin : {&flip_flop.clock, &flip_flop.enable, &flip_flop.data, &flip_flop.reset})
            *pin = gates.carrier_of(*pin);
    }
    for (Slice& slice : gates.slices) name_carriers_in(gates, slice);
    for (Ram& ram : gates.rams) name_carriers_in(gates, ram);
    for (Literals& word : gates.outputs) name_carriers(gates, word);
}

}  // namespace slicebank::fpga::netlist
