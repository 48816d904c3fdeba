#include "models/fpga/netlist/reference.hpp"

#include <algorithm>
#include <utility>

namespace slicebank::fpga::netlist {
namespace {

class Reference final : public Engine {
public:
    explicit Reference(Gates gates)
        : gates_(std::move(gates)), levels_(gates_.carriers.size()), toggles_(levels_.size()) {
        for (const Slice& slice : gates_.slices) slices_.emplace_back(slice.attributes);
        for (const Ram& ram : gates_.rams) rams_.emplace_back(ram.attributes);
        for (const FlipFlop& flip_flop : gates_.flip_flops) drive(flip_flop.out, flip_flop.init);
        show_rams();
    }

    void settle(const std::uint64_t* inputs, std::uint64_t* outputs) override {
        for (const Bus& word : gates_.inputs) drive(word, *inputs++);
        propagate();
        for (const Literals& word : gates_.outputs) *outputs++ = read(word);
    }

    void tick() override {
        for (std::size_t net = 0; net < sampled_.size(); ++net)
            toggles_[net] += levels_[net] != sampled_[net] ? 1U : 0U;
        sampled_ = levels_;

        for (Lut& lut : gates_.luts) store(lut);
        for (std::size_t i = 0; i < slices_.size(); ++i) feed(slices_[i], gates_.slices[i]).tick();
        for (std::size_t i = 0; i < rams_.size(); ++i) feed(rams_[i], gates_.rams[i]).tick();
        std::vector<bool> loaded;
        for (const FlipFlop& flip_flop : gates_.flip_flops) {
            const bool next = read(flip_flop.enable) ? read(flip_flop.data) : level(flip_flop.out);
            loaded.push_back(read(flip_flop.reset) ? flip_flop.reset_level : next);
        }
        for (std::size_t i = 0; i < loaded.size(); ++i) drive(gates_.flip_flops[i].out, loaded[i]);
        show_rams();

        // The new state may raise a clear before the inputs change.
        if (std::ranges::any_of(gates_.flip_flops, &FlipFlop::asynchronous)) propagate();
    }

    bool level(Net net) const override { return levels_[net] != 0; }
    std::uint64_t toggles(Net net) const override { return toggles_[net]; }
    const Dsp48e1& slice(std::size_t index) const override { return slices_[index]; }
    const BlockRam& ram(std::size_t index) const override { return rams_[index]; }

private:
    bool read(Literal literal) const { return level(literal.net()) != literal.inverted(); }

    std::uint64_t read(std::span<const Literal> bits) const {
        std::uint64_t word = 0;
        for (std::size_t i = 0; i < bits.size(); ++i) word |= bit_at(read(bits[i]), i);
        return word;
    }

    void drive(Net net, bool level) { levels_[net] = level && net != low ? 1 : 0; }

    void drive(const Bus& nets, std::uint64_t word) {
        for (unsigned i = 0; i < nets.size(); ++i) drive(nets[i], bit(word, i));
    }

    template <class Model, class Part>
    Model& feed(Model& model, const Part& part) const {
        auto input = part.inputs.begin();
        model.for_each_input([&]<class Pin>(const Signal& /*signal*/, Pin& pin) {
            pin = static_cast<Pin>(read(input++->bits));
        });
        return model;
    }

    void show_rams() {
        for (std::size_t i = 0; i < rams_.size(); ++i) {
            auto output = gates_.rams[i].outputs.begin();
            rams_[i].settle();
            rams_[i].for_each_output(
                [&](const Signal& /*signal*/, Logic pin) { drive(output++->nets, pin.value); });
        }
    }

    void follow(const Path& path) {
        const Slice::Output& output = gates_.slices[path.slice].outputs[path.output];
        feed(slices_[path.slice], gates_.slices[path.slice]).settle();
        slices_[path.slice].for_each_output([&](const Signal& signal, Logic pin) {
            if (signal.name == output.name) drive(output.nets, pin.value);
        });
    }

    void evaluate() {
        std::size_t next = 0;
        const auto look_up_until = [&](std::size_t end) {
            for (; next < end; ++next) {
                const Lut& lut = gates_.luts[next];
                drive(lut.out, bit(lut.contents, static_cast<unsigned>(read(lut.address))));
            }
        };
        for (const Path& path : gates_.paths) {
            look_up_until(path.after_luts);
            follow(path);
        }
        look_up_until(gates_.luts.size());
    }

    /// A clear may raise another. That ends, since each flip-flop can be forced only one way.
    void propagate() {
        std::vector<const FlipFlop*> forced;
        do {
            evaluate();
            forced.clear();
            for (const FlipFlop& flip_flop : gates_.flip_flops) {
                if (flip_flop.asynchronous && read(flip_flop.reset) &&
                    level(flip_flop.out) != flip_flop.reset_level)
                    forced.push_back(&flip_flop);
            }
            for (const FlipFlop* flip_flop : forced) drive(flip_flop->out, flip_flop->reset_level);
        } while (!forced.empty());
    }

    void store(Lut& lut) const {
        if (!lut.stores() || !read(lut.enable)) return;
        const std::uint64_t data = read(lut.data) ? 1 : 0;
        if (lut.role == Lut::Role::shift) {
            lut.contents = lut.contents << 1U | data;
        } else {
            const std::uint64_t address = read(lut.write_address);
            lut.contents = (lut.contents & ~(std::uint64_t{1} << address)) | data << address;
        }
    }

    Gates gates_;
    std::vector<Dsp48e1> slices_;
    std::vector<BlockRam> rams_;
    std::vector<std::uint8_t> levels_;
    /// The levels at the last edge: none, before the first.
    std::vector<std::uint8_t> sampled_;
    std::vector<std::uint64_t> toggles_;
};

}  // namespace

std::unique_ptr<Engine> reference_form(const Gates& gates) {
    return std::make_unique<Reference>(gates);
}

}  // namespace slicebank::fpga::netlist
