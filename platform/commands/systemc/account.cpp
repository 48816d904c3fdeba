#include "platform/commands/systemc/account.hpp"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "platform/commands/explore/run.hpp"
#include "platform/devices/fpga.hpp"
#include "platform/report/layout.hpp"

namespace slicebank::systemc {
namespace {

using Reading = Log::Board::Reading;

/// A board holds all its constants as numbers, and a flag as 0 or 1.
double number_of(const Value& value) {
    if (const bool* const flag = std::get_if<bool>(&value)) return *flag ? 1 : 0;
    return std::stod(to_string(value));
}

bool is_flag(const Device& device, const std::string& constant) {
    return std::ranges::any_of(device.constants().entries(), [&](const Settings::Entry& entry) {
        return entry.parameter->name == constant && std::holds_alternative<bool>(entry.value.value());
    });
}

Device device_of(const Log::Board& board, std::span<const std::string> assignments) {
    Device device = Device::load(board.device);
    for (const auto& [constant, value] : board.overrides)
        device.set(constant, !is_flag(device, constant) ? value : value == "0" ? "false" : "true");
    for (const std::string& assignment : assignments) assign_constant(device, assignment);
    return device;
}

void add_energy(Energy& total, const Energy& more) {
    for (const auto& [part, joules] : more.parts()) total.add_events(part, joules * 1e12, {1, more.basis()});
}

/// Calls `visit` with "a.b.c", "a.b" and "a" for the first.
template <class Visit>
void for_each_holder(std::string name, Visit visit) {
    for (visit(name); name.find('.') != std::string::npos; visit(name)) name.erase(name.rfind('.'));
}

/// One board's share of a report.
class Accountant {
public:
    Accountant(const Log::Board& board, const Device& device)
        : board_(board),
          last_(board.readings.back()),
          device_(device),
          constants_(device.name(), constants_of(device), {}) {
        const Scope scope = design_.scope(board.name);
        for (const Log::Board::Use& use : board.uses) scope.use(use.resource, use.amount);
    }

    /// All but the instances and the power over time.
    Report totals() const {
        // A period in whole picoseconds gives a rate with more digits than it has.
        const double megahertz = std::stod(fmt::format("{:.6g}", 1e-6 / board_.period_seconds));
        Device clocked = device_;
        if (!device_.origin("clock_mhz").overridden)
            clocked.set("clock_mhz", to_string(std::clamp(megahertz, 1.0, 1e5)));
        Report report;
        fpga_device::account(report, clocked, design_, counts_in(last_), last_.cycles);
        if (!device_.origin("clock_mhz").overridden) report.clock_mhz = megahertz;
        report.seconds = static_cast<double>(last_.cycles) * board_.period_seconds;
        report.energy = energy_of(report.counters, last_.cycles);
        return report;
    }

    /// A module has all that is in it.
    void add_instances(std::map<std::string, Report::Instance>& instances, double seconds) const {
        struct Holder {
            Design design{false};
            Counts counts;
            bool has_the_board = false;
        };
        std::map<std::string, Holder> holders;
        for_each_holder(board_.name, [&](const std::string& name) { holders[name].has_the_board = true; });
        for (const Log::Board::Use& use : board_.uses) {
            for_each_holder(use.instance, [&](const std::string& name) {
                holders[name].design.scope(name).use(use.resource, use.amount);
            });
        }
        for (std::size_t at = 0; at < board_.sources.size(); ++at) {
            for_each_holder(board_.sources[at].instance, [&](const std::string& name) {
                holders[name].counts[board_.sources[at].counter] += last_.values[at];
            });
        }
        for (const auto& [name, holder] : holders) {
            Report::Instance& instance =
                instances.try_emplace(name, Report::Instance{name, {}, {}, Energy(seconds)}).first->second;
            add_all(instance.counters, holder.counts);
            for (const auto& [resource, amount] : holder.design.resources())
                instance.resources[resource] += amount;
            add_energy(instance.energy, constants_.energy(holder.design, holder.counts, last_.cycles,
                                                          board_.period_seconds, holder.has_the_board));
        }
    }

    std::vector<Report::PowerWindow> power_windows() const {
        constexpr std::uint64_t most_windows = 48;
        std::vector<Report::PowerWindow> windows;
        const Reading* from = &board_.readings.front();
        for (const Reading& to : board_.readings) {
            const bool is_due = &to == &last_ || (to.cycles < last_.cycles &&
                                                  (to.cycles - from->cycles) * most_windows >= last_.cycles);
            if (!is_due || to.cycles <= from->cycles) continue;
            Counts counted;
            add_increase(counted, counts_in(*from), counts_in(to));
            const Energy energy = energy_of(counted, to.cycles - from->cycles);
            windows.push_back({"", from->cycles, to.cycles - from->cycles, energy.watts(energy.joules())});
            from = &to;
        }
        return windows;
    }

private:
    Counts counts_in(const Reading& reading) const {
        Counts counts;
        for (std::size_t at = 0; at < reading.values.size(); ++at)
            counts[board_.sources[at].counter] += reading.values[at];
        return counts;
    }

    Energy energy_of(const Counts& counts, std::uint64_t cycles) const {
        return constants_.energy(design_, counts, cycles, board_.period_seconds, true);
    }

    const Log::Board& board_;
    const Reading& last_;
    const Device& device_;
    api::DeviceConstants constants_;
    Design design_{false};
};

void take_totals(Report& report, Report totals) {
    report.cycles = totals.cycles;
    report.clock_mhz = totals.clock_mhz;
    report.seconds = totals.seconds;
    report.resources = std::move(totals.resources);
    report.misfits = std::move(totals.misfits);
    report.counters = std::move(totals.counters);
    report.energy = std::move(totals.energy);
    report.notes.insert(report.notes.end(), totals.notes.begin(), totals.notes.end());
}

void add_totals(Report& report, const Report& totals) {
    for (std::size_t at = 0; at < totals.resources.size(); ++at) {
        report.resources[at].used += totals.resources[at].used;
        report.resources[at].available += totals.resources[at].available;
    }
    report.misfits.insert(report.misfits.end(), totals.misfits.begin(), totals.misfits.end());
    add_all(report.counters, totals.counters);
    add_energy(*report.energy, *totals.energy);
    for (const std::string& note : totals.notes) {
        if (std::ranges::count(report.notes, note) == 0) report.notes.push_back(note);
    }
}

/// A port's own counters repeat the totals, and the models have many that stay 0.
std::vector<Counter> headline_of(const Counts& counts) {
    std::vector<Counter> headline;
    for (const auto& [counter, count] : counts) {
        const bool is_the_memorys = counter.name.starts_with("axi.") || counter.name.starts_with("ddr.");
        const bool is_detail = counter.name.starts_with("axi.hp") || counter.unit == "ps" || count == 0;
        if (!is_the_memorys || !is_detail) headline.push_back(counter);
    }
    return headline;
}

}  // namespace

api::ConstantTable constants_of(const Device& device) {
    api::ConstantTable table;
    for (const Settings::Entry& entry : device.constants().entries())
        table[entry.parameter->name] = {number_of(entry.value.value()),
                                        device.origin(*entry.parameter).basis};
    return table;
}

void account(Report& report, const Log& log, std::span<const std::string> device_assignments) {
    for (const auto& [parameter, value] : log.settings) report.settings.emplace_back(parameter.name, value);
    std::map<std::string, Report::Instance> instances;
    for (const Log::Board& board : log.boards) {
        const Device device = device_of(board, device_assignments);
        const Accountant accountant(board, device);
        if (&board == &log.boards.front()) {
            report.device = device.name();
            add_overridden_constants(report, device);
            take_totals(report, accountant.totals());
        } else {
            add_totals(report, accountant.totals());
        }
        accountant.add_instances(instances, report.seconds);
        if (log.boards.size() == 1) report.power_windows = accountant.power_windows();
        if (!board.readings.back().is_last) {
            report.notes.push_back(fmt::format(
                "The program ended without warning, so the figures of {} stop at cycle {}, a little early.",
                board.name, with_separators(board.readings.back().cycles)));
        }
    }
    for (auto& [name, instance] : instances) report.instances.push_back(std::move(instance));
    report.headline_counters = headline_of(report.counters);
    if (log.boards.size() > 1) {
        report.notes.push_back(
            fmt::format("The program has {} boards. Counters, resources and energy are their sums. The "
                        "device, the cycles, the time and "
                        "any waveform are those of the first, {}.",
                        log.boards.size(), log.boards.front().name));
    }
    report.notes.insert(report.notes.end(), log.notes.begin(), log.notes.end());
    report.notes.emplace_back(
        "Of the program's own logic, only the flip-flops that it declares are in the power.");
}

}  // namespace slicebank::systemc
