#include "platform/workloads/verilog/driver.hpp"

#include <fmt/format.h>

#include "models/core/declare/family.hpp"
#include "platform/io/input_file.hpp"
#include "platform/io/text_file.hpp"
#include "platform/workloads/verilog/settings.hpp"
#include "platform/workloads/verilog/stimulus/csv_stimulus.hpp"
#include "platform/workloads/verilog/synthesis/text.hpp"

namespace slicebank::verilog {
namespace {

constexpr std::size_t most_stimulus_megabytes = 1000;
/// Xilinx's AXI guide (UG1037) asks for so many.
constexpr std::uint64_t reset_cycles = 16;

Stimulus read_stimulus(const std::filesystem::path& file, const Circuit& circuit) {
    const std::string text = read_text(file, most_stimulus_megabytes);
    if (trimmed(text).starts_with('$')) {
        return read_vcd_stimulus(
            file, text, circuit.inputs, circuit.outputs,
            circuit.clocks.empty() ? std::nullopt : std::optional(circuit.clocks.front()));
    }
    Stimulus stimulus = read_csv_stimulus(file, text, circuit.inputs);
    for (const Pin* pin : stimulus.given) {
        for (std::size_t row = 1; circuit.is_clock(*pin) && row < stimulus.rows.size(); ++row) {
            if (pin->of(stimulus.rows.at(row))[0] == pin->of(stimulus.rows.at(0))[0]) continue;
            throw error_at(
                file, stimulus.line,
                fmt::format("{} is the clock; leave its column out, and give one row for each cycle.",
                            pin->name));
        }
    }
    return stimulus;
}

}  // namespace

Driver::Driver(const Job& job, const Circuit& circuit)
    : circuit_(circuit),
      file_(stimulus_file(job)),
      stimulus_(file_ ? read_stimulus(*file_, circuit) : Stimulus{Rows(circuit.inputs.words)}),
      held_levels_(circuit.inputs.words),
      resets_(circuit.resets),
      has_noise_(!file_),
      noise_(static_cast<std::uint64_t>(job.settings.get<std::int64_t>(setting::seed))) {
    for (const auto& [name, value] : members_of(job.settings, setting::hold)) {
        const Pin& pin = circuit.inputs.input_named(name, "hold." + name);
        if (circuit.is_clock(pin)) throw Error(fmt::format("{} is the clock, and cannot be held.", pin.name));
        pin.set(held_levels_, value);
        held_.push_back(&pin);
    }
    std::erase_if(resets_, [&](const Reset& reset) { return drives(*reset.pin); });
}

bool Driver::drives(const Pin& pin) const {
    return std::ranges::count(stimulus_.given, &pin) + std::ranges::count(held_, &pin) > 0;
}

void Driver::require_all_inputs() const {
    if (!file_) return;
    std::vector<std::string_view> missing;
    for (const Pin& pin : circuit_.inputs.all) {
        if (!drives(pin) && !circuit_.is_clock(pin) && !(pin.bits == 1 && names_a_clock(pin.name)))
            missing.emplace_back(pin.name);
    }
    if (missing.empty()) return;
    throw error_at(
        *file_, stimulus_.line,
        fmt::format("the stimulus lacks the input{} {}; add {}, or give a value as in --set hold.{}=0.",
                    missing.size() > 1 ? "s" : "", fmt::join(missing, ", "),
                    missing.size() > 1 ? "them" : "it", missing.front()));
}

std::uint64_t Driver::own_cycles() const {
    return file_ ? stimulus_.rows.size() : reset_cycles;
}

void Driver::drive(std::uint64_t cycle, Levels row) {
    if (file_) {
        std::ranges::copy(stimulus_.rows.at(std::min(cycle, stimulus_.rows.size() - 1)), row.begin());
    } else {
        std::ranges::generate(row, [&] { return has_noise_ ? noise_() : 0; });
        for (const Pin& pin : circuit_.inputs.all) pin.trim(row);
    }
    for (const Reset& reset : resets_) reset.set(row, cycle < reset_cycles);
    for (const Pin* pin : held_) std::ranges::copy(pin->of(held_levels_), pin->in(row).begin());
    circuit_.park_clocks(row);
}

void Driver::account(Report& report) const {
    std::ranges::copy(stimulus_.notes, std::back_inserter(report.notes));
    std::string note = has_noise_ ? "The inputs are noise. " : "";
    for (const auto& [pin, is_active_low] : resets_)
        note += fmt::format("The reset {} is {} in the first {} cycles. ", pin->name, is_active_low ? 0 : 1,
                            reset_cycles);
    if (!note.empty()) report.notes.emplace_back(trimmed(note));
}

}  // namespace slicebank::verilog
