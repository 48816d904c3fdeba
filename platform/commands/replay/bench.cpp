#include "platform/commands/replay/bench.hpp"

#include <fmt/format.h>

#include "models/fpga/block_ram/block_ram.hpp"
#include "models/fpga/dsp48e1/dsp48e1.hpp"
#include "models/fpga/netlist/attributes.hpp"
#include "platform/commands/replay/columns.hpp"

namespace slicebank::replay {
namespace {

/// Hexadecimal, with an x for each digit that has an undefined bit.
std::string to_hex(Logic value) {
    std::string digits = fmt::format("{:x}", value.value | value.undefined);
    for (std::size_t i = 0; i < digits.size(); ++i) {
        if (!value.slice(static_cast<unsigned>(4 * i), 4).defined()) digits[digits.size() - 1 - i] = 'x';
    }
    return digits;
}

template <class Primitive>
class BenchOf final : public Bench {
public:
    BenchOf(Primitive primitive, VectorFile& file) : primitive_(std::move(primitive)), file_(file) {
        std::vector<Pin> inputs;
        primitive_.for_each_input([&]<class T>(const Signal& signal, T& pin) {
            inputs.push_back({signal, [&pin](std::uint64_t level) { pin = static_cast<T>(level); }});
        });
        std::vector<Pin> outputs;
        primitive_.for_each_output([&](const Signal& signal, const Logic& pin) {
            outputs.push_back({signal, {}, &pin});
        });
        inputs_ = find_columns(file, file.inputs(), inputs);
        outputs_ = find_columns(file, file.outputs(), outputs);
        cycles_ = check_cycles(file, inputs_, outputs_);
    }

    void declare(const Scope& scope) const override { primitive_.declare(scope); }

    std::uint64_t cycles_ahead() const override { return mismatch_ ? 0 : cycles_ - cycle_; }

    // A line's outputs are those after its edge. Taking the edge here makes a waveform read like the file.
    void settle() override {
        file_.read(line_);
        for (std::size_t i = 0; i < inputs_.size(); ++i) inputs_[i].pin.drive(line_.inputs[i]);
        primitive_.tick();
        primitive_.settle();
    }

    void tick() override {
        for (std::size_t i = 0; i < outputs_.size() && !mismatch_; ++i)
            compare(outputs_[i], line_.outputs[i]);
        ++cycle_;
    }

    Verdict verdict() const override {
        if (mismatch_) return {false, *mismatch_};
        std::string message = fmt::format("{} cycles match: {} values compared, {} left open by an x",
                                          cycles_, compared_, open_);
        if (open_but_defined_ > 0)
            message += fmt::format(" ({} of those are defined in the model)", open_but_defined_);
        return {true, message + "."};
    }

private:
    void compare(const Column& column, std::optional<std::uint64_t> expected) {
        const Logic got = column.pin.level->slice(column.lowest, column.bits);
        ++(expected ? compared_ : open_);
        if (!expected) {
            if (got.defined()) ++open_but_defined_;
        } else if (got != Logic{*expected}) {
            mismatch_ =
                file_
                    .error(line_.line, fmt::format("mismatch in cycle {} on {}: got {}, expected {:x}.",
                                                   cycle_, column.name, to_hex(got), *expected))
                    .what();
        }
    }

    Primitive primitive_;
    VectorFile& file_;
    std::vector<Column> inputs_;
    std::vector<Column> outputs_;
    VectorFile::Cycle line_;
    std::uint64_t cycles_ = 0;
    std::uint64_t cycle_ = 0;
    std::uint64_t compared_ = 0;
    std::uint64_t open_ = 0;
    std::uint64_t open_but_defined_ = 0;
    std::optional<std::string> mismatch_;
};

template <class Make>
std::unique_ptr<Bench> bench_with(VectorFile& file, Make make_primitive) {
    const auto make_or_cite_line = [&] {
        try {
            return make_primitive(file.attributes().words);
        } catch (const Error& refusal) {
            throw file.error(file.attributes().line, refusal.what());
        }
    };
    return std::make_unique<BenchOf<decltype(make_or_cite_line())>>(make_or_cite_line(), file);
}

}  // namespace

std::unique_ptr<Bench> bench_for(VectorFile& file) {
    const std::string name = fmt::format("{}", fmt::join(file.primitive().words, " "));
    if (name == "DSP48E1")
        return bench_with(file, [](const auto& words) { return fpga::Dsp48e1(fpga::dsp_attributes(words)); });
    if (name == "RAMB18E1" || name == "RAMB36E1") {
        const auto kind = name == "RAMB18E1" ? fpga::RamPrimitive::ramb18e1 : fpga::RamPrimitive::ramb36e1;
        return bench_with(
            file, [=](const auto& words) { return fpga::BlockRam(fpga::ram_attributes(kind, words)); });
    }
    const std::vector<std::string> known{"DSP48E1", "RAMB18E1", "RAMB36E1"};
    throw file.error(file.primitive().line,
                     fmt::format("there is no primitive {}; {}", in_quotes(name), suggest(name, known)));
}

}  // namespace slicebank::replay
