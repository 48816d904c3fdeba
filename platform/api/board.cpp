#include "slicebank/api/board.hpp"

#include <sysc/kernel/sc_dynamic_processes.h>

#include <exception>
#include <iostream>
#include <utility>

#include <fmt/core.h>

#include "platform/api/names.hpp"
#include "platform/api/parts.hpp"

namespace slicebank::api {
namespace {

using sc_core::sc_time;

template <class Amounts>
Board::Counts by_name(const Amounts& amounts) {
    Board::Counts named;
    for (const auto& [key, amount] : amounts) named.emplace(key.name, amount);
    return named;
}

/// An event that ends the simulation with `message`. It and its process last as long as the kernel.
sc_core::sc_event& error_event(std::string message) {
    const auto raised = std::make_shared<sc_core::sc_event>();
    sc_core::sc_spawn_options options;
    options.spawn_method();
    options.dont_initialize();
    options.set_sensitivity(raised.get());
    sc_core::sc_spawn([raised, message = std::move(message)] { throw Error(message); }, "alarm", &options);
    return *raised;
}

/// The program's choice, unless `slicebank systemc` has another.
DeviceConstants chosen_device(const std::string& device, Overrides& overrides) {
    const ConstantTable own_table = built_in_constants(device, "FPGA", "dsp48e1");
    DeviceConstants own(device, own_table, overrides);
    const CommandLink* const link = CommandLink::get();
    if (link == nullptr) return own;

    const exchange::Request& request = link->request;
    const std::string& name = request.device.empty() ? device : request.device;
    const ConstantTable& table = request.device.empty() ? own_table : request.constants;
    const Overrides in_play = DeviceConstants(name, table, {}).values;
    std::erase_if(overrides, [&](const auto& each) { return !in_play.contains(each.first); });
    Overrides all = overrides;
    for (const auto& [constant, value] : request.overrides) {
        if (!table.contains(constant))
            link->refuse(fmt::format("{} has no constant {}.", name, in_quotes(constant)));
        if (in_play.contains(constant)) all[constant] = value;
    }
    return {name, table, all};
}

std::unique_ptr<detail::Parts> make_parts(const Board& board, sc_core::sc_clock* clock, const Timebase& time,
                                          const std::string& device, Overrides overrides) {
    DeviceConstants constants = chosen_device(device, overrides);
    auto parts = std::make_unique<detail::Parts>(
        "parts", clock, time, std::move(constants),
        error_event(fmt::format("the board {} was destroyed, but must outlive the simulation.",
                                in_quotes(board.name()))));
    parts->own_overrides = std::move(overrides);
    return parts;
}

/// Throws an Error for bytes that the device does not have.
memory::SparseMemory& contents_at(detail::Parts& parts, std::uint64_t address, std::size_t bytes) {
    if (!parts.device.zynq) detail::refuse(fmt::format("{} has no DDR; choose a Zynq.", parts.device.name));
    if (const std::uint64_t end = parts.device.zynq->config.ddr_bytes();
        address > end || bytes > end - address)
        detail::refuse(fmt::format("{} bytes at {:#x} pass the DDR's end, {:#x}.", bytes, address, end));
    return parts.contents();
}

/// One instance and all in it. `counts` holds what it counts.
Design design_of(const detail::Parts& parts, const std::string& instance, slicebank::Counts& counts) {
    parts.update_counts();
    Design whole(false);
    const Scope scope = whole.scope(instance);
    std::vector<std::string> known{parts.board_name};
    bool is_known = is_within(parts.board_name, instance);
    for (const auto& [name, design] : parts.instances()) {
        if (!is_within(known.emplace_back(name), instance)) continue;
        is_known = true;
        add_all(counts, design.counts());
        for (const auto& [resource, amount] : design.resources()) scope.use(resource, amount);
    }
    if (is_known) return whole;
    throw Error(
        fmt::format("the board has no part in {}; {}", in_quotes(instance), suggest(instance, known)));
}

Power power_of(const detail::Parts& parts, const Design& design, const slicebank::Counts& counts,
               bool is_the_boards) {
    const Energy spent =
        parts.device.energy(design, counts, parts.cycles(), parts.period().to_seconds(), is_the_boards);
    Power power{spent.watts(spent.joules()), spent.joules(), std::string(name_of(spent.basis()))};
    for (const auto& [part, joules] : spent.parts()) power.watts_by_part[part] = spent.watts(joules);
    return power;
}

}  // namespace

Board::Board(const sc_core::sc_module_name& instance, sc_core::sc_clock& clock, const std::string& device,
             const Constants& overrides)
    : sc_module(instance) {
    const sc_time first_rise =
        clock.start_time() + clock.period() * (clock.posedge_first() ? 0 : 1 - clock.duty_cycle());
    parts_ = make_parts(*this, &clock, {clock.period(), first_rise}, device, overrides);
}

Board::Board(const sc_core::sc_module_name& instance, const sc_time& period, const std::string& device,
             const Constants& overrides)
    : sc_module(instance) {
    if (period == sc_core::SC_ZERO_TIME) throw Error("a clock's period cannot be 0.");
    parts_ = make_parts(*this, nullptr, {clock_period(period), clock_period(period)}, device, overrides);
}

Board::~Board() {
    try {
        parts_->report();
        // The writer keeps its whole cycles anyway, and a warning would distract from the error.
        if (std::uncaught_exceptions() == 0) finish_recording();
    } catch (const std::exception& error) {
        std::cerr << "slicebank: " << error.what() << '\n';
    }
}

sc_core::sc_clock& Board::clock() {
    return parts_->clock();
}

void Board::record(const Recording& recording) {
    parts_->require_unstarted("record");
    if (parts_->recording) throw Error("record was called twice; a board writes one file.");
    parts_->recording = detail::request_for(recording);
}

void Board::write_memory(std::uint64_t address, const void* data, std::size_t bytes) {
    contents_at(*parts_, address, bytes).write(address, {static_cast<const std::uint8_t*>(data), bytes});
}

void Board::read_memory(std::uint64_t address, void* data, std::size_t bytes) const {
    contents_at(*parts_, address, bytes).read(address, {static_cast<std::uint8_t*>(data), bytes});
}

void Board::finish_recording() {
    parts_->finish_recording();
}

Board::Constants Board::constants() const {
    return parts_->device.values;
}

const sc_time& Board::period() const {
    return parts_->period();
}

std::uint64_t Board::cycles() const {
    return parts_->cycles();
}

Board::Counts Board::counters() const {
    parts_->update_counts();
    return by_name(parts_->design().counts());
}

Board::Counts Board::counters(const std::string& instance) const {
    slicebank::Counts counts;
    design_of(*parts_, instance, counts);
    return by_name(counts);
}

Board::Counts Board::resources() const {
    return by_name(parts_->design().resources());
}

Power Board::power() const {
    parts_->update_counts();
    return power_of(*parts_, parts_->design(), parts_->design().counts(), true);
}

Power Board::power(const std::string& instance) const {
    slicebank::Counts counts;
    const Design design = design_of(*parts_, instance, counts);
    return power_of(*parts_, design, counts, is_within(parts_->board_name, instance));
}

void Board::before_end_of_elaboration() {
    parts_->close();
}

void Board::end_of_simulation() {
    parts_->report();
    finish_recording();
}

WaveformRequest detail::request_for(const Recording& recording) {
    if (recording.file.empty()) throw Error("a recording needs the name of a file.");
    if (recording.from >= recording.to) throw Error("a recording's 'to' must be greater than its 'from'.");
    WaveformRequest request{recording.file, recording.signals, recording.from,
                            recording.to,   std::nullopt,      false};
    if (!recording.trigger.empty()) request.trigger = recording.trigger;
    return request;
}

}  // namespace slicebank::api
