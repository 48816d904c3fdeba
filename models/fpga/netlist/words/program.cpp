#include "models/fpga/netlist/words/program.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "models/fpga/netlist/words/schedule.hpp"

namespace slicebank::fpga::netlist {
namespace {

/// Calls `take` with up to 64 neighbours at a time, all with the same `kind`.
template <class T, class Kind, class Take>
void for_each_bank(const std::vector<T>& gates, Kind kind, Take take) {
    for (std::size_t first = 0, end = 0; first < gates.size(); first = end) {
        while (end < std::min(gates.size(), first + word_lanes) && kind(gates[end]) == kind(gates[first]))
            ++end;
        take(std::span(gates).subspan(first, end - first));
    }
}

/// One pin of each gate.
template <class T, class Get>
Literals column(std::span<const T> gates, Get get) {
    Literals literals;
    for (const T& gate : gates) literals.push_back(std::invoke(get, gate));
    return literals;
}

unsigned depth_bits_of(const Lut& lut) {
    unsigned bits = lut.stores() ? lut.depth_bits : lut_inputs;
    while (!lut.stores() && bits > 0 && lut.address[bits - 1] == never) --bits;
    return bits;
}

class Layout {
public:
    Layout(Program& program, const Gates& gates) : program_(program), gates_(gates) {
        program.places.resize(gates.carriers.size());
        program.state = {constants_word};
        program.pins = {0};
        program.contents.resize(line_words);  // for the first shift register to read
    }

    void lay_out() {
        for (const Bus& word : gates_.inputs) add_word(word);
        program_.input_words = gates_.inputs.size();
        place_flip_flops();
        place_blocks();
        for (const Level& level : schedule(gates_)) add_stage(level);

        add_forcing();
        start(program_.stages.emplace_back().gathers);
        for (const Literals& word : gates_.outputs) program_.outputs.push_back(gather(word));
        add_edge();
        program_.state.resize((program_.state.size() + line_words - 1) / line_words * line_words);
    }

private:
    std::uint32_t add_word(const Bus& nets, Word levels = 0) {
        const auto word = static_cast<std::uint32_t>(program_.state.size());
        for (std::uint32_t lane = 0; lane < nets.size(); ++lane) {
            if (nets[lane] != low) program_.places[nets[lane]] = 64 * word + lane;
        }
        program_.state.push_back(levels);
        return word;
    }

    std::uint32_t place_of(Literal literal) const { return program_.places[literal.net()]; }

    void start(Gathers& gathers) {
        gathers_ = &gathers;
        gathered_.clear();
    }

    Pin gather(Literals bits) {
        while (!bits.empty() && bits.back() == never) bits.pop_back();
        if (bits.empty()) return 0;
        for (Literal& literal : bits) literal = Literal(place_of(literal)) ^ literal.inverted();
        const auto [entry, is_new] = gathered_.emplace(bits, static_cast<Pin>(program_.pins.size()));
        if (is_new) {
            const Slice::Input input{{}, std::move(bits)};
            program_.pins.push_back(input.constant());
            if (!input.is_constant()) gathers_->add(entry->second, input.bits, program_.vector_bytes);
        }
        return entry->second;
    }

    /// Those with the same controls go together, and otherwise keep the netlist's order, in which the bits of
    /// a register are usually neighbours.
    void place_flip_flops() {
        flip_flops_ = gates_.flip_flops;
        std::ranges::stable_sort(flip_flops_, {}, [](const FlipFlop& flip_flop) {
            return std::tuple(flip_flop.asynchronous, flip_flop.enable, flip_flop.reset);
        });
        for_each_bank(flip_flops_, std::mem_fn(&FlipFlop::asynchronous), [&](std::span<const FlipFlop> bank) {
            Bus nets;
            Word init = 0;
            Word reset_levels = 0;
            for (const FlipFlop& flip_flop : bank) {
                init |= bit_at(flip_flop.init, nets.size());
                reset_levels |= bit_at(flip_flop.reset_level, nets.size());
                nets.push_back(flip_flop.out);
            }
            program_.flip_flops.push_back({.reset_levels = reset_levels, .word = add_word(nets, init)});
            flip_flop_banks_.push_back(bank);
        });
    }

    void add_tap(const Word& from, const Bus& nets) {
        program_.taps.push_back({&from, add_word(nets, from)});
    }

    void place_blocks() {
        for (const Slice& slice : gates_.slices)
            tie_constants(program_.slices.emplace_back(slice.attributes), slice);
        for (const Path& path : gates_.paths) {
            const Slice::Output& output = gates_.slices[path.slice].outputs[path.output];
            if (path.registered)
                add_tap(*program_.slices[path.slice].register_behind(output.name), output.nets);
        }
        for (const Ram& ram : gates_.rams) {
            SpecialisedRam& model = program_.rams.emplace_back(ram.attributes);
            tie_constants(model, ram);
            auto output = ram.outputs.begin();
            model.for_each_output([&](const Signal& /*signal*/, const Logic& pin) {
                if (output->is_connected()) add_tap(pin.value, output->nets);
                ++output;
            });
        }
    }

    /// The same logic with its inputs in the order of their places, so that one pin of neighbouring LUTs
    /// draws on few windows. The input `leader`, if it has one, comes first.
    Lut with_sorted_inputs(const Lut& lut, std::size_t leader = lut_inputs) const {
        if (lut.stores()) return lut;
        std::array<unsigned, lut_inputs> order{};
        std::iota(order.begin(), order.end(), 0U);
        std::ranges::sort(order, std::greater{}, [&](unsigned i) {
            return std::tuple(i == leader, place_of(lut.address[i]), lut.address[i].inverted());
        });
        Lut sorted{.out = lut.out};
        for (unsigned i = 0; i < lut_inputs; ++i) sorted.address[i] = lut.address[order[i]];
        for (unsigned address = 0; address < 1U << depth_bits_of(sorted); ++address) {
            unsigned original = 0;
            for (unsigned i = 0; i < lut_inputs; ++i) original |= (address >> i & 1U) << order[i];
            sorted.contents |= (lut.contents >> original & 1U) << address;
        }
        return sorted;
    }

    LutBank add_lut_bank(std::span<const Lut> luts) {
        LutBank bank{static_cast<std::uint32_t>(program_.contents.size()), LutBank::least_depth_bits};
        Bus nets;
        for (const Lut& lut : luts) {
            bank.depth_bits = std::max(bank.depth_bits, depth_bits_of(lut));
            nets.push_back(lut.out);
        }
        for (unsigned address = 0; address < 1U << bank.depth_bits; ++address) {
            Word& entry = program_.contents.emplace_back();
            for (std::size_t lane = 0; lane < luts.size(); ++lane)
                entry |= (luts[lane].contents >> address & 1U) << lane;
        }
        for (unsigned i = 0; i < lut_inputs; ++i)
            bank.address[i] = gather(column(luts, [i](const Lut& lut) { return lut.address[i]; }));
        add_word(nets);
        if (luts.front().stores()) memories_.emplace_back(bank, std::vector(luts.begin(), luts.end()));
        return bank;
    }

    void add_luts(Stage& stage, const Level& level) {
        std::vector<Lut> luts;
        for (const Lut* lut : level.luts) luts.push_back(with_sorted_inputs(*lut));
        std::ranges::stable_sort(luts, {}, [this](const Lut& lut) {
            return std::tuple(lut.role, lut_inputs - depth_bits_of(lut), place_of(lut.address[0]),
                              place_of(lut.data));
        });
        for_each_bank(luts, std::mem_fn(&Lut::role),
                      [&](std::span<const Lut> bank) { stage.luts.push_back(add_lut_bank(bank)); });
    }

    /// The LUT before a link's S. Where it can, it takes DI as its first input, so that one gather serves
    /// both.
    Lut select_of(const Link& link) const {
        constexpr std::uint64_t second_input = 0b1100;
        const Literal data = link.carry->address[2];
        if (link.select == nullptr)
            return {.contents = second_input, .address = {data, link.carry->address[1]}};
        Lut lut = *link.select;
        auto* leader = std::ranges::find(lut.address, data);
        if (leader == lut.address.end()) leader = std::ranges::find(lut.address, never);
        if (leader != lut.address.end()) *leader = data;
        return with_sorted_inputs(lut, static_cast<std::size_t>(leader - lut.address.begin()));
    }

    void add_adders(Stage& stage, const Level& level) {
        for (auto chain = level.chains.begin(); chain != level.chains.end();) {
            std::vector<Lut> selects;
            Literals data;
            Bus sums;
            Bus carries;
            const auto add_lane = [&](const Lut& select, Literal di, const Lut* sum, const Lut* carry) {
                selects.push_back(select);
                data.push_back(di);
                sums.push_back(sum == nullptr ? low : sum->out);
                carries.push_back(carry == nullptr ? low : carry->out);
            };
            for (; chain != level.chains.end() && data.size() + chain->size() < word_lanes; ++chain) {
                const Literal first_carry = chain->front().carry->address[0];
                add_lane({.address = {first_carry}}, first_carry, nullptr, nullptr);
                for (const Link& link : *chain)
                    add_lane(select_of(link), link.carry->address[2], link.sum, link.carry);
            }
            stage.adders.push_back({add_lut_bank(selects), gather(data)});
            add_word(sums);
            add_word(carries);
        }
    }

    /// Feeds the inputs that change and that `wanted` takes, by their index.
    template <class Model, class Part, class Wanted>
    void feed(Feeds& feeds, Model& model, const Part& part, Wanted wanted) {
        std::size_t index = 0;
        model.for_each_input([&](const Signal& /*signal*/, auto& pin) {
            const auto& input = part.inputs[index];
            if (!input.is_constant() && wanted(index)) feeds.add(pin, gather(input.bits));
            ++index;
        });
    }

    void add_slice_output(Stage& stage, const Path& path) {
        const Slice& slice = gates_.slices[path.slice];
        SpecialisedSlice& model = program_.slices[path.slice];
        feed(stage.feeds, model, slice, [&](std::size_t input) {
            return std::ranges::count(path.inputs, input) > 0 && fed_.emplace(path.slice, input).second;
        });
        const Slice::Output& output = slice.outputs[path.output];
        SliceOutput& added = stage.slice_outputs.emplace_back(SliceOutput{&model, nullptr});
        model.for_each_output([&](const Signal& signal, const Logic& pin) {
            if (signal.name == output.name && output.name != "P" && output.name != "PCOUT")
                added.settled = &pin.value;
        });
        add_word(output.nets);
    }

    void add_stage(const Level& level) {
        Stage& stage = program_.stages.emplace_back();
        stage.first_word = program_.state.size();
        start(stage.gathers);
        add_luts(stage, level);
        add_adders(stage, level);
        for (const Path* path : level.paths) add_slice_output(stage, *path);
    }

    void add_forcing() {
        Stage forcing;
        start(forcing.gathers);
        std::size_t last_word = 0;
        for (std::size_t i = 0; i < flip_flop_banks_.size(); ++i) {
            if (!flip_flop_banks_[i].front().asynchronous) continue;
            const Literals resets = column(flip_flop_banks_[i], &FlipFlop::reset);
            program_.forced.emplace_back(program_.flip_flops[i]).reset = gather(resets);
            for (const Literal reset : resets)
                last_word = std::max<std::size_t>(last_word, place_of(reset) / 64);
        }
        if (program_.forced.empty()) return;
        std::vector<Stage>& stages = program_.stages;
        const auto later = std::ranges::upper_bound(stages, last_word, {}, &Stage::first_word);
        program_.forcing_stages = static_cast<std::size_t>(later - stages.begin()) + 1;
        stages.insert(later, std::move(forcing));
    }

    void add_write_port(LutBank bank, std::span<const Lut> luts) {
        for (unsigned i = 0; i < lut_inputs; ++i)
            bank.address[i] = gather(column(luts, [i](const Lut& lut) { return lut.write_address[i]; }));
        (luts.front().role == Lut::Role::ram ? program_.lut_rams : program_.shift_registers)
            .push_back({bank, gather(column(luts, &Lut::enable)), gather(column(luts, &Lut::data))});
    }

    void add_edge() {
        start(program_.edge_gathers);
        for (std::size_t i = 0; i < flip_flop_banks_.size(); ++i) {
            FlipFlopBank& bank = program_.flip_flops[i];
            bank.data = gather(column(flip_flop_banks_[i], &FlipFlop::data));
            bank.enable = gather(column(flip_flop_banks_[i], &FlipFlop::enable));
            bank.reset = gather(column(flip_flop_banks_[i], &FlipFlop::reset));
        }
        for (const auto& [bank, luts] : memories_) add_write_port(bank, luts);
        for (std::size_t i = 0; i < gates_.slices.size(); ++i) {
            feed(program_.edge_feeds, program_.slices[i], gates_.slices[i], [&](std::size_t input) {
                return !fed_.contains({i, input});
            });
        }
        for (std::size_t i = 0; i < gates_.rams.size(); ++i)
            feed(program_.edge_feeds, program_.rams[i], gates_.rams[i],
                 [](std::size_t /*input*/) { return true; });
    }

    Program& program_;
    const Gates& gates_;
    Gathers* gathers_ = nullptr;
    /// What those gathers have already, by places.
    std::map<Literals, Pin> gathered_;
    std::vector<FlipFlop> flip_flops_;
    std::vector<std::span<const FlipFlop>> flip_flop_banks_;
    std::vector<std::pair<LutBank, std::vector<Lut>>> memories_;
    /// The slices' inputs that a stage sets, and that the edge need not.
    std::set<std::pair<std::size_t, std::size_t>> fed_;
};

}  // namespace

void lay_out(Program& program, const Gates& gates, std::size_t vector_bytes) {
    program.vector_bytes = vector_bytes;
    Layout(program, gates).lay_out();
}

}  // namespace slicebank::fpga::netlist
