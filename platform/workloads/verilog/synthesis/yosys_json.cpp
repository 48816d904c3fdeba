#include "platform/workloads/verilog/synthesis/yosys_json.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "platform/io/input_file.hpp"
#include "platform/workloads/verilog/synthesis/text.hpp"

namespace slicebank::verilog {
namespace {

/// Takes the values as they are parsed, which keeps the ports in order and needs no tree in memory. A value's
/// path is like: modules, NAME, cells, NAME, parameters, NAME.
class ModuleReader {
public:
    ModuleReader(std::string_view text, std::string file) : text_(text), file_(std::move(file)) {}

    std::vector<JsonModule> modules;

    static bool null() { return true; }
    static bool boolean(bool /*value*/) { return true; }
    static bool number_float(double /*value*/, const std::string& /*text*/) { return true; }
    static bool binary(nlohmann::json::binary_t& /*value*/) { return true; }
    static bool start_array(std::size_t /*size*/) { return true; }
    static bool end_array() { return true; }

    bool start_object(std::size_t /*size*/) {
        path_.emplace_back();
        return true;
    }

    bool end_object() {
        path_.pop_back();
        return true;
    }

    bool key(std::string& name) {
        path_.back() = name;
        if (path_.front() != "modules") return true;
        if (path_.size() == 2) modules.push_back({name});
        if (path_.size() != 4) return true;
        if (std::vector<JsonModule::Item>* const items = section()) items->push_back({name});
        if (path_[2] != "cells") return true;
        modules.back().parts.push_back({{name, "", "", {}, {}}});
        if (modules.back().parts.size() <= most_cells) return true;
        throw Error(fmt::format("{} has more than the limit of {} cells.", file_, most_cells));
    }

    bool number_integer(std::int64_t value) { return number_unsigned(static_cast<std::uint32_t>(value)); }

    bool number_unsigned(std::uint64_t value) {
        netlist::Bus* const nets = bus();
        if (nets == nullptr) return take(fmt::format("{:032b}", value));
        constexpr std::uint64_t most_nets = 100 * most_cells;
        if (value > most_nets) throw Error(fmt::format("{} numbers a net beyond {}.", file_, most_nets));
        nets->push_back(static_cast<netlist::Net>(value));
        return true;
    }

    bool string(std::string& text) {
        netlist::Bus* const nets = bus();
        if (nets == nullptr) return take(text);
        const netlist::Net otherwise = text != "0" && path_[2] == "netnames" ? no_net : netlist::low;
        nets->push_back(text == "1" ? netlist::high : otherwise);
        return true;
    }

    bool parse_error(std::size_t position, const std::string& /*token*/,
                     const std::exception& /*error*/) const {
        const auto line = static_cast<std::size_t>(std::ranges::count(text_.substr(0, position), '\n')) + 1;
        throw error_at(file_, line, "this is no valid JSON; write the netlist with Yosys's write_json.");
    }

private:
    bool is_at(std::size_t depth) const { return path_.size() == depth && path_.front() == "modules"; }

    std::vector<JsonModule::Item>* section() {
        if (path_[2] == "ports") return &modules.back().ports;
        if (path_[2] == "netnames") return &modules.back().wires;
        return path_[2] == "memories" ? &modules.back().memories : nullptr;
    }

    netlist::Bus* bus() {
        if (is_at(5) && path_[4] == "bits" && section() != nullptr) return &section()->back().nets;
        if (!is_at(6) || path_[2] != "cells" || path_[4] != "connections") return nullptr;
        return &modules.back().parts.back().cell.pins[path_[5]];
    }

    bool take(const std::string& value) {
        if (is_at(4) && path_[2] == "attributes" && has(value, "1")) {
            modules.back().is_top |= path_[3] == "top";
            modules.back().is_blackbox |= path_[3] == "blackbox" || path_[3] == "whitebox";
        }
        if (!is_at(5) && !is_at(6)) return true;
        if (path_[2] == "cells") take(modules.back().parts.back(), value);
        if (section() != nullptr) take(section()->back(), value);
        return true;
    }

    void take(JsonModule::Item& item, const std::string& value) const {
        if (path_.back() == "direction") item.direction = value;
        if (path_.back() == "signed") item.is_signed = has(value, "1");
        if (path_.back() == "src") item.src = value;
        if (path_.back() == "hdlname") item.hdlname = value;
    }

    void take(JsonModule::Part& part, const std::string& value) const {
        if (is_at(5) && path_[4] == "type") part.cell.type = value;
        if (!is_at(6)) return;
        if (path_[4] == "parameters") part.cell.parameters[path_[5]] = trimmed(value);
        if (path_[4] == "port_directions" && value == "output") part.outputs.push_back(path_[5]);
        if (path_[4] == "attributes" && path_[5] == "src") part.cell.source = value;
        if (path_[4] == "attributes" && path_[5] == "hdlname") part.hdlname = value;
    }

    std::string_view text_;
    std::string file_;
    std::vector<std::string> path_;
};

}  // namespace

std::vector<JsonModule> read_modules(std::string_view text, const std::string& file) {
    ModuleReader reader(text, file);
    nlohmann::json::sax_parse(text, &reader);
    std::erase_if(reader.modules, [](const JsonModule& module) { return module.is_blackbox; });
    if (reader.modules.empty())
        throw Error(fmt::format("{} holds no module; write the netlist with Yosys's write_json.", file));
    for (JsonModule& module : reader.modules)
        std::erase_if(module.parts,
                      [](const JsonModule::Part& part) { return part.cell.type == "$scopeinfo"; });
    return std::move(reader.modules);
}

}  // namespace slicebank::verilog
