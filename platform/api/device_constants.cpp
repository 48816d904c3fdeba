#include "platform/api/device_constants.hpp"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <iterator>

#include <fmt/core.h>

#include "models/axi/port/monitor.hpp"
#include "models/core/error.hpp"

namespace slicebank::api {
namespace {

struct Constant {
    std::string_view device;
    std::string_view name;
    Coefficient given;
};

const std::initializer_list<Constant> device_files{
#include "platform/api/device_files.inc"
};

/// Returns the value that it gave the field.
double fill(const Field& field, const std::string& device, const ConstantTable& table,
            const Overrides& overrides) {
    const std::string name(field.name);
    if (!table.contains(name)) throw Error(fmt::format("the file of {} gives no {}.", device, name));
    const auto [value, basis] =
        overrides.contains(name) ? Coefficient{overrides.at(name), Basis::assumed} : table.at(name);
    const auto [least, most] = field.range;
    if (!(value >= least && value <= most))
        throw Error(fmt::format("{} must be {} to {}, not {}.", field.name, least, most, value));
    const bool is_flag = std::holds_alternative<bool*>(field.member);
    const bool is_whole = is_flag || std::holds_alternative<unsigned*>(field.member);
    if (is_whole && value != std::floor(value))
        throw Error(fmt::format("{} must be a whole number, not {}.", field.name, value));
    if (is_flag) {
        field.fill(value != 0, basis);
    } else {
        field.fill(is_whole ? Value(static_cast<std::int64_t>(value)) : Value(value), basis);
    }
    return value;
}

}  // namespace

ConstantTable built_in_constants(const std::string& device, std::string_view kind, std::string_view mark) {
    std::vector<std::string> names;
    ConstantTable table;
    for (const Constant& constant : device_files) {
        if (constant.name == mark) names.emplace_back(constant.device);
        if (constant.device == device) table.emplace(constant.name, constant.given);
    }
    if (std::ranges::count(names, device) > 0) return table;
    throw Error(fmt::format("there is no {} {}; {}", kind, in_quotes(device), suggest(device, names)));
}

Overrides fill_fields(const std::vector<Field>& fields, const std::string& device, const ConstantTable& table,
                      const Overrides& overrides) {
    Overrides values;
    std::vector<std::string> known;
    for (const Field& field : fields)
        values[known.emplace_back(field.name)] = fill(field, device, table, overrides);
    for (const auto& [overridden, value] : overrides) {
        if (values.contains(overridden)) continue;
        throw Error(fmt::format("{} has no constant {} that plays a part here; {}", device,
                                in_quotes(overridden), suggest(overridden, known)));
    }
    return values;
}

DeviceConstants::DeviceConstants(const std::string& device, const ConstantTable& table,
                                 const Overrides& overrides)
    : name(device) {
    std::vector<Field> fields = fields_of(logic);
    if (table.contains("hp_ports")) std::ranges::copy(fields_of(zynq.emplace()), std::back_inserter(fields));
    values = fill_fields(fields, device, table, overrides);
}

Energy DeviceConstants::energy(const Design& design, const Counts& counts, std::uint64_t cycles,
                               double period_seconds, bool is_the_boards) const {
    Energy spent(static_cast<double>(cycles) * period_seconds);
    fpga::Costs logic_costs = logic;
    if (!is_the_boards) logic_costs.static_watts.value = 0;
    logic_costs.charge(spent, design, counts, cycles);
    if (zynq && (counts.contains(memory::ddr_bursts) || counts.contains(axi::read_bytes))) {
        axi::Costs zynq_costs = zynq->costs;
        if (!is_the_boards) zynq_costs.processor_watts.value = 0;
        zynq_costs.charge(spent, counts);
    }
    return spent;
}

}  // namespace slicebank::api
