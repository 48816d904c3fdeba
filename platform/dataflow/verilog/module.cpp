#include "platform/dataflow/verilog/module.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include <fmt/format.h>

#include "platform/dataflow/hardware/delay_line.hpp"
#include "platform/dataflow/hardware/drawing.hpp"
#include "platform/dataflow/verilog/arithmetic.hpp"

namespace slicebank::dataflow {
namespace {

constexpr const char* module_text = R"(// A fixed-point pipeline, written by slicebank.
//
// Give it a sample {pace}, with in_valid high, and its results are there {depth} clock{s} later, with
// out_valid high. {gaps}
// It stands still while enable is low. It has no reset: all registers start at 0.
//
// A format such as s2.14 is signed, with 2 bits before the point, the sign among them, and 14 after; u is
// unsigned. Inputs must keep to their ranges, since a word that cannot overflow then has no logic to saturate.
// NAME_d3 is NAME three clocks later. {keep}

/* verilator lint_off WIDTH */
/* verilator lint_off SYMRSVDWORD */
/* verilator lint_off CMPCONST */
/* verilator lint_off UNSIGNED */

module datapath (
    input clk,
    input enable,
    input in_valid,
{inputs}    output out_valid,
{outputs});
{body}endmodule
{operators})";

class ModuleWriter {
public:
    ModuleWriter(const Graph& graph, const Netlist& netlist)
        : graph_(graph),
          netlist_(netlist),
          bounds_(bounds_of(netlist)),
          plans_(plan_lines(netlist)),
          names_(graph),
          text_(names_, netlist.style == Style::as_written),
          lines_(netlist.cells.size()) {
        for (const Wire& wire : netlist.outputs) lines_[wire.cell].stages[wire.tap];
        for (const Cell& cell : netlist.cells) {
            for (const Wire& wire : cell.operands)
                lines_[wire.cell].stages[wire.tap].feeds_slice |= cell.op == Op::multiply;
        }
        for (std::size_t i = 1; i < plans_.size(); ++i) {
            for (const Stretch& stretch : plans_[i]) lines_[i].stages[stretch.last()];
        }
        give_names();
    }

    std::string write() {
        const unsigned stages = netlist_.cells[0].register_stages;
        text_.line("// Which stages hold a sample");
        valid_ = text_.reg("valid", std::max(stages, 2U), false, VerilogText::Home::flip_flops);
        text_.load(valid_, fmt::format("{{{}, in_valid}}", valid_.name));
        text_.end_paragraph();
        declare_feedback();
        for (std::size_t i = 1; i < lines_.size(); ++i) {
            if (netlist_.cells[i].op != Op::constant) write_cell(i);
        }
        for (const auto& [name, wire] : aliases_) {
            const Operand value = operand_on(wire);
            text_.line(fmt::format("wire {}{} = {};  // {}", type_of(value.bits, value.is_signed), name,
                                   value.name, to_string(wire.format)));
        }
        text_.line(fmt::format("assign out_valid = {};", operand_on(netlist_.outputs[0]).name));
        for (std::size_t i = 0; const std::string& port : names_.outputs())
            text_.line(fmt::format("assign {} = {};", port, operand_on(netlist_.outputs[++i]).name));
        return whole();
    }

private:
    /// One that is read, or ends a stretch.
    struct Stage {
        std::string name;
        bool feeds_slice = false;
    };

    struct Line {
        /// Begins the names of the cell's signals.
        std::string name;
        std::map<unsigned, Stage> stages;
    };

    bool is_port(const std::string& name) const { return ports_.contains(name); }

    /// The user's names come first, so that none of ours takes one of them.
    void give_names() {
        for (const Port& port : graph_.inputs()) ports_.insert(port.name);
        for (const Port& port : graph_.outputs()) ports_.insert(port.name);
        for (auto [id, wire] : named_wires(graph_, netlist_)) {
            if (netlist_.cells[wire.cell].op == Op::constant) continue;
            Line& line = lines_[wire.cell];
            const bool is_own = wire.lag == 0 && wire.format == netlist_.cells[wire.cell].format;
            const auto stage = line.stages.lower_bound(wire.tap);
            const bool is_there = stage->first == wire.tap && wire.format == netlist_.cells[wire.cell].format;
            wire.tap = stage->first;
            for (const std::string& name : graph_[id].names) {
                if (is_own && line.name.empty()) line.name = name;
                if (is_port(name)) continue;
                if (is_there && stage->second.name.empty()) {
                    stage->second.name = names_.take(name);
                } else if (line.name != name) {
                    aliases_.emplace_back(names_.take(name), wire);
                }
            }
        }
        for (std::size_t i = 1; i < lines_.size(); ++i) name_stages(i);
    }

    void name_stages(std::size_t index) {
        Line& line = lines_[index];
        if (line.name.empty())
            line.name = fmt::format("{}{}", name_of(graph_[*netlist_.cells[index].node].op), index);
        for (auto& [number, stage] : line.stages) {
            if (!stage.name.empty()) continue;
            stage.name = names_.take(number > 0 ? fmt::format("{}_d{}", line.name, number)
                                                : line.name + (is_port(line.name) ? "_q" : ""));
        }
    }

    Operand operand_on(const Wire& wire) const {
        const Cell& source = netlist_.cells[wire.cell];
        if (wire.cell == 0) return {fmt::format("{}[{}]", valid_.name, wire.tap)};
        if (source.op == Op::constant) return Operand::of(source.number);
        return {lines_[wire.cell].stages.at(wire.tap).name, source.format.bits(), source.format.is_signed};
    }

    /// A signal has to be declared before it is read.
    void declare_feedback() {
        for (std::size_t i = 0; i < lines_.size(); ++i) {
            for (const Wire& wire : netlist_.cells[i].operands) {
                if (wire.cell < i || fed_back_.contains({wire.cell, wire.tap})) continue;
                if (fed_back_.empty()) text_.line("// What is fed back");
                Operand value = operand_on(wire);
                value.name = text_.name(value.name + "_back");
                text_.line(fmt::format("wire {}{};", type_of(value.bits, value.is_signed), value.name));
                fed_back_[{wire.cell, wire.tap}] = value;
            }
        }
        if (!fed_back_.empty()) text_.end_paragraph();
    }

    void write_cell(std::size_t index) {
        const Cell& cell = netlist_.cells[index];
        text_.line(fmt::format("// Stage {}: {} ({}, {})", cell.ready, lines_[index].name, name_of(cell.op),
                               to_string(cell.format)));
        std::string value = cell.op == Op::input ? names_.inputs().at(inputs_written_++) : logic_of(index);
        if (cell.is_gated) {
            value = fmt::format("!{} ? 0 : {}",
                                cell.op == Op::input ? "in_valid" : operand_on({.tap = cell.ready - 2}).name,
                                value);
        }
        auto stretch = plans_[index].begin();
        unsigned built = 0;
        for (const auto& [number, stage] : lines_[index].stages) {
            if (stretch->last() < number) ++stretch;
            const Operand end = operand_on({.cell = index, .tap = number});
            const unsigned length = number + 1 - built;
            if (stretch->kind == Stretch::Kind::ram) {
                write_ram(end, value, length);
            } else {
                write_stages(end, value, length, stage.feeds_slice, built == 0);
            }
            if (const auto back = fed_back_.find({index, number}); back != fed_back_.end())
                text_.line(fmt::format("assign {} = {};", back->second.name, end.name));
            value = end.name;
            built = number + 1;
        }
        text_.end_paragraph();
    }

    std::string logic_of(std::size_t index) {
        const Cell& cell = netlist_.cells[index];
        CellInVerilog written{
            cell, lines_[index].name, {}, bounds_on(cell.operands[0], bounds_), bounds_[index]};
        for (const Wire& wire : cell.operands)
            written.in.push_back(wire.cell < index ? operand_on(wire) : fed_back_.at({wire.cell, wire.tap}));
        return write_operator(text_, written);
    }

    /// The stages up to `end`. The first of a line loads an expression, which may be wider than a word.
    void write_stages(const Operand& end, std::string value, unsigned length, bool feeds_slice,
                      bool is_first) {
        const std::string type = type_of(end.bits, end.is_signed);
        const std::string_view keep = feeds_slice || text_.keeps_all() ? "(* keep *) " : "";
        if (length == 1) {
            text_.line(fmt::format("{}reg {}{} = 0;", keep, type, end.name));
            return text_.load(end, value);
        }
        if (is_first) value = text_.wire(end.name + "_in", end.bits, end.is_signed, value).name;
        const Operand line = text_.reg(end.name + "_line", length * end.bits, false);
        text_.load(line, fmt::format("{{{}, {}}}", line.name, value));
        text_.line(fmt::format("{}wire {}{} = {}[{} -: {}];", keep, type, end.name, line.name, line.bits - 1,
                               end.bits));
    }

    /// The word that is read is the last stage.
    void write_ram(const Operand& end, const std::string& value, unsigned length) {
        const std::string type = type_of(end.bits, end.is_signed);
        const unsigned last = length - 2;
        const std::string ram = text_.name(end.name + "_ram");
        const std::string counter = text_.name(end.name + "_i");
        text_.line(fmt::format("(* ram_style = \"block\" *) reg {}{} [0:{}];", type, ram, last));
        text_.line("`ifndef SYNTHESIS  // a block RAM starts at 0 by itself");
        text_.line(fmt::format("integer {};", counter));
        text_.line(fmt::format("initial for ({0} = 0; {0} <= {1}; {0} = {0} + 1) {2}[{0}] = 0;", counter,
                               last, ram));
        text_.line("`endif");
        const Operand address =
            text_.reg(end.name + "_at", static_cast<unsigned>(std::bit_width(last)), false);
        const Operand word{fmt::format("{}[{}]", ram, address.name)};
        text_.line(fmt::format("reg {}{} = 0;", type, end.name));
        text_.load(end, word.name);
        text_.load(word, value);
        text_.load(address, fmt::format("{0} == {1} ? 0 : {0} + 1", address.name, last));
    }

    std::string whole() const {
        std::string inputs;
        std::string outputs;
        const auto port = [&](std::string_view way, const std::string& name, NodeId id, Format format,
                              bool is_last) {
            return fmt::format("    {} {}{}{}  // {}, in {}\n", way, type_of(format.bits(), format.is_signed),
                               name, is_last ? "" : ",", to_string(format), to_string(graph_[id].range));
        };
        for (std::size_t i = 0; i < graph_.inputs().size(); ++i) {
            inputs += port("input", names_.inputs()[i], graph_.inputs()[i].node,
                           netlist_.cells[netlist_.inputs[i + 1]].format, false);
        }
        for (std::size_t i = 0; i < graph_.outputs().size(); ++i) {
            outputs += port("output", names_.outputs()[i], graph_.outputs()[i].node,
                            netlist_.outputs[i + 1].format, i + 1 == graph_.outputs().size());
        }
        const unsigned interval = netlist_.interval;
        const bool has_delay = graph_.longest_memory({Op::delay}) > 0;
        return fmt::format(
            module_text,
            fmt::arg("pace", interval == 1 ? "on each clock" : fmt::format("every {} clocks", interval)),
            fmt::arg("depth", netlist_.depth), fmt::arg("s", netlist_.depth == 1 ? "" : "s"),
            fmt::arg("gaps", has_delay ? "Delays count clocks, so pause with enable, and not with in_valid."
                                       : "Samples may have gaps between them."),
            fmt::arg("keep", text_.keeps_all()
                                 ? "Every register is marked to be kept, as it was simulated."
                                 : "A register marked to be kept stays out of slices and LUTs."),
            fmt::arg("inputs", inputs), fmt::arg("outputs", outputs), fmt::arg("body", text_.text()),
            fmt::arg("operators", operator_modules(netlist_)));
    }

    const Graph& graph_;
    const Netlist& netlist_;
    std::vector<Bounds> bounds_;
    std::vector<std::vector<Stretch>> plans_;
    VerilogNames names_;
    VerilogText text_;
    std::vector<Line> lines_;
    std::set<std::string> ports_;
    /// The names that no register has.
    std::vector<std::pair<std::string, Wire>> aliases_;
    /// By cell and tap.
    std::map<std::pair<std::size_t, unsigned>, Operand> fed_back_;
    Operand valid_;
    std::size_t inputs_written_ = 0;
};

}  // namespace

std::string to_verilog(const Graph& graph, const Netlist& netlist) {
    return ModuleWriter(graph, netlist).write();
}

}  // namespace slicebank::dataflow
