#include "models/fpga/netlist/words/words.hpp"

#include <span>
#include <stdexcept>

#include "models/core/instruction_set.hpp"
#include "models/fpga/netlist/words/program.hpp"
#include "models/fpga/netlist/words/toggle_counters.hpp"

namespace slicebank::fpga::netlist {
namespace {

class WordForm final : public Engine {
public:
    explicit WordForm(const Gates& gates) {
        lay_out(program_, gates, vectorised([](auto bytes) -> std::size_t { return bytes; }));
        toggles_ = ToggleCounters(program_.state.size());
        for (SpecialisedSlice& slice : program_.slices) slices_.push_back(&slice);
        for (SpecialisedRam& ram : program_.rams) rams_.push_back(&ram);
    }

    void settle(const Word* inputs, Word* outputs) override {
        for (std::size_t i = 0; i < program_.input_words; ++i)
            program_.state[Program::first_input_word + i] = inputs[i];
        follow_clears();
        evaluate(std::span(program_.stages).subspan(program_.forcing_stages));
        for (const Pin pin : program_.outputs) *outputs++ = program_.pins[pin];
    }

    void tick() override {
        vectorised([this](auto bytes) { tick_with<bytes>(); });
        follow_clears();
    }

    bool level(Net net) const override {
        const std::uint32_t place = program_.places[net];
        return bit(program_.state[place / 64], place % 64);
    }

    std::uint64_t toggles(Net net) const override { return toggles_.count(program_.places[net]); }
    const Dsp48e1& slice(std::size_t index) const override { return program_.slices[index]; }
    const BlockRam& ram(std::size_t index) const override { return program_.rams[index]; }

private:
    [[gnu::noinline]] void evaluate(std::span<const Stage> stages) {
        vectorised([this, stages](auto bytes) {
            if (bytes != program_.vector_bytes) throw std::logic_error("the instruction set has changed");
            for (const Stage& stage : stages) evaluate_with<bytes>(stage);
        });
    }

    template <std::size_t bytes>
    void evaluate_with(const Stage& stage) {
        Word* pins = program_.pins.data();
        const Word* contents = program_.contents.data();
        stage.gathers.run<bytes>(program_.state.data(), pins);

        Word* out = program_.state.data() + stage.first_word;
        for (const LutBank& bank : stage.luts) *out++ = bank.read<bytes / sizeof(Word)>(contents, pins);
        for (const Adder& adder : stage.adders) {
            // A lane passes the carry on if S is high, and otherwise makes DI the carry.
            const Word select = adder.selects.read<bytes / sizeof(Word)>(contents, pins);
            const Word data = pins[adder.data];
            const Word sums = (select | data) + (data & ~select);
            *out++ = select;
            *out++ = sums;
            *out++ = choose(select, ~sums, data);
        }
        if (stage.slice_outputs.empty()) return;
        stage.feeds.run(pins);
        for (const SliceOutput& output : stage.slice_outputs) {
            if (output.settled != nullptr) output.slice->settle();
            *out++ = output.settled != nullptr ? *output.settled : output.slice->unregistered_p();
        }
    }

    /// Applies the clears and presets, and returns whether they changed anything.
    bool force() {
        Word changed = 0;
        for (const FlipFlopBank& bank : program_.forced) {
            Word& held = program_.state[bank.word];
            const Word flipped = (held ^ bank.reset_levels) & program_.pins[bank.reset];
            held ^= flipped;
            changed |= flipped;
        }
        return changed != 0;
    }

    /// A clear may raise another, so the stages that they need are repeated until none acts.
    void follow_clears() {
        if (program_.forced.empty()) return;
        do {
            evaluate(std::span(program_.stages).first(program_.forcing_stages));
        } while (force());
    }

    template <std::size_t bytes>
    void tick_with() {
        constexpr std::size_t words = bytes / sizeof(Word);
        Word* state = program_.state.data();
        Word* pins = program_.pins.data();
        Word* contents = program_.contents.data();
        program_.edge_gathers.run<bytes>(state, pins);
        toggles_.sample<words>(state);

        for (const FlipFlopBank& bank : program_.flip_flops) {
            const Word next = choose(pins[bank.enable], pins[bank.data], state[bank.word]);
            state[bank.word] = choose(pins[bank.reset], bank.reset_levels, next);
        }
        for (const WritePort& port : program_.lut_rams) {
            if (pins[port.enable] != 0) port.bank.write(contents, pins, pins[port.enable], pins[port.data]);
        }
        for (const WritePort& port : program_.shift_registers) {
            if (pins[port.enable] != 0) port.bank.shift<words>(contents, pins[port.enable], pins[port.data]);
        }
        program_.edge_feeds.run(pins);
        if (!slices_.empty()) SpecialisedSlice::tick_all(slices_);
        if (!rams_.empty()) SpecialisedRam::tick_all(rams_);
        for (const Tap& tap : program_.taps) state[tap.word] = *tap.from;
    }

    Program program_;
    ToggleCounters toggles_{0};
    std::vector<SpecialisedSlice*> slices_;
    std::vector<SpecialisedRam*> rams_;
};

}  // namespace

std::unique_ptr<Engine> word_form(const Gates& gates) {
    return std::make_unique<WordForm>(gates);
}

}  // namespace slicebank::fpga::netlist
