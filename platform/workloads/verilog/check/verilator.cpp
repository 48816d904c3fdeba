#include "platform/workloads/verilog/check/verilator.hpp"

#include <fmt/format.h>

#include "models/fpga/block_ram/block_ram.hpp"
#include "platform/io/input_file.hpp"
#include "platform/io/installation.hpp"
#include "platform/io/terminal.hpp"
#include "platform/workloads/verilog/synthesis/text.hpp"
#include "platform/workloads/verilog/synthesis/tool.hpp"

namespace slicebank::verilog {
namespace {

using Arguments = std::vector<std::string>;

std::string in_workshop(std::string_view name) {
    return fmt::format("{}/{}", workshop, name);
}

std::string own_file(std::string_view name) {
    return read_file(data_folder() / "verilog" / name, 1);
}

Tool needed_tool(const std::string& name, std::uint64_t cpu_seconds) {
    if (std::optional<Tool> tool = Tool::find(name, cpu_seconds)) return *tool;
    throw Error(
        fmt::format("there is no '{0}' on the PATH; install it, on Debian with 'apt install {0}'", name));
}

std::string first_error_in(std::string_view log) {
    for (std::string_view rest = log; !rest.empty();) {
        const std::string_view line = take_until(rest, '\n');
        if (line.starts_with("%Error")) return std::string(line.substr(line.find(' ') + 1));
        if (has(line, "error:")) return std::string(line);
    }
    return std::string(trimmed(log).substr(0, trimmed(log).find('\n')));
}

/// The design, with its ports laid out as our rows are. Two words more make each row an array in C++.
std::string rows_module(const Rtl& rtl, const Circuit& circuit) {
    std::vector<std::string> connections;
    for (const auto& [pins, row] : {std::pair{&circuit.inputs, "levels"}, {&circuit.outputs, "out"}}) {
        for (const Pin& pin : pins->all) {
            const std::string wire = circuit.is_clock(pin)
                                         ? "clock"
                                         : fmt::format("{}[{} +: {}]", row, 64 * pin.first_word, pin.bits);
            connections.push_back(fmt::format("    .{}({})", identifier(pin.name), wire));
        }
    }
    const std::size_t input_bits = 64 * (circuit.inputs.words + 2);
    std::string levels = "in";
    for (const ClockPin& clock : circuit.clocks) {
        if (clock.pin->bits > 1)
            levels = fmt::format("in ^ ({}'(clk) << {})", input_bits, 64 * clock.pin->first_word + clock.bit);
    }
    const bool falling = !circuit.clocks.empty() && circuit.clocks.front().falling;
    return fmt::format(
        "module slicebank_rows(input clk, input [{0}:0] in, output [{1}:0] out);\n"
        "  wire clock = {2}clk;\n  wire [{0}:0] levels = {3};\n  {4}(\n{5});\nendmodule\n",
        input_bits - 1, 64 * (circuit.outputs.words + 2) - 1, falling ? "!" : "", levels,
        rtl.sources.instance_of(circuit.gates.top), fmt::join(connections, ",\n"));
}

/// Makes the program `bench` in a cache entry. It is compiled with no optimisation, since most runs are
/// short.
class BenchBuilder {
public:
    BenchBuilder(const Rtl& rtl, std::uint64_t cpu_seconds)
        : rtl_(rtl),
          verilator_(needed_tool("verilator", cpu_seconds)),
          compiler_(needed_tool("g++", cpu_seconds)) {
        tools_.add_program(verilator_.program).add_program(compiler_.program).add(own_file("runtime.cc"));
    }

    Key key_with(const std::string& rows) const {
        return Key(tools_)
            .add(rtl_.key.digits())
            .add(rows)
            .add(own_file("bench.cc"))
            .add(own_file("block_ram.sv"))
            .add(own_file("primitives.vlt"));
    }

    void fill(const CacheEntry& entry, const std::string& rows) const {
        show_step("building the RTL with Verilator");
        entry.write("rows.sv", rows);
        verilate(entry);
        const CacheEntry runtime("runtime", tools_, [&](const CacheEntry& empty) {
            empty.write("root", trimmed(run(verilator_, empty, {"--getenv", "VERILATOR_ROOT"})));
            empty.write("runtime.cc", own_file("runtime.cc"));
            compile(empty, empty.read("root"),
                    {"-c", in_workshop("runtime.cc"), "-o", in_workshop("runtime.o")});
        });
        std::string parts;
        for (const auto& item : std::filesystem::directory_iterator(entry.folder() / "model")) {
            if (item.path().extension() == ".cpp")
                parts += fmt::format("#include \"{}\"\n", item.path().filename().string());
        }
        entry.write("model/all_parts.h", parts);
        entry.write("bench.cc", own_file("bench.cc"));
        compile(entry, runtime.read("root"),
                {in_workshop("bench.cc"), runtime.folder() / "runtime.o", "-Wl,--wrap=fopen", "-pthread",
                 "-o", in_workshop("bench")});
        entry.keep_only({"bench", "remark"});
    }

private:
    std::string run(const Tool& tool, const CacheEntry& entry, Arguments arguments) const {
        Tool::Outcome outcome = tool.run(entry, std::move(arguments));
        if (!outcome.succeeded) refuse(tool, outcome.log);
        return std::move(outcome.log);
    }

    [[noreturn]] void refuse(const Tool& tool, const std::string& log) const {
        throw Error(fmt::format("{} fails: {}", tool.program.filename().string(),
                                unstaged(first_error_in(log), rtl_.sources)));
    }

    void compile(const CacheEntry& entry, const std::string& root, Arguments arguments) const {
        arguments.insert(arguments.begin(), {"-std=c++17", "-O0", "-w", "-pipe", "-I" + root + "/include",
                                             "-I" + root + "/include/vltstd"});
        run(compiler_, entry, std::move(arguments));
    }

    /// What only some designs need costs time, or hides code, and so is tried later.
    void verilate(const CacheEntry& entry) const {
        Arguments arguments{"--cc",
                            "--Mdir",
                            in_workshop("model"),
                            "--prefix",
                            "Vrtl",
                            "--top-module",
                            "slicebank_rows",
                            "--no-timing",
                            "--x-assign",
                            "0",
                            "--x-initial",
                            "0",
                            "--output-split",
                            "0",
                            "--relative-includes",
                            "--bbox-sys",
                            "-Wno-fatal",
                            "-Wno-lint",
                            "-Wno-style",
                            "-Wno-BLKANDNBLK",
                            "-Wno-PROCASSWIRE",
                            "+1364-2005ext+v",
                            "+1800-2017ext+sv"};
        for (std::size_t at = rtl_.sources.folders().size(); at-- > 0;)
            arguments.push_back("-I" + staged_folder(at));
        if (!rtl_.primitives.empty()) {
            entry.write("block_ram.sv", own_file("block_ram.sv"));
            entry.write("primitives.sv", rtl_.primitives);
            entry.write("primitives.vlt", own_file("primitives.vlt"));
            arguments.push_back(in_workshop("primitives.vlt"));
            arguments.insert(arguments.end(),
                             {"-v", in_workshop("block_ram.sv"), "-v", in_workshop("primitives.sv")});
        }
        std::ranges::copy(stage(entry, rtl_.sources, rtl_.all_systemverilog), std::back_inserter(arguments));
        arguments.push_back(in_workshop("rows.sv"));

        const Tool::Outcome first = verilator_.run(entry, arguments);
        if (first.succeeded) return;
        arguments.insert(arguments.end(), {"--unroll-count", "65536", "--unroll-stmts", "10000000"});
        if (verilator_.run(entry, arguments).succeeded) return;
        std::erase(arguments, "+1364-2005ext+v");
        if (verilator_.run(entry, arguments).succeeded) return;
        arguments.insert(arguments.end(), {"-DSYNTHESIS", "-DYOSYS"});
        if (!verilator_.run(entry, arguments).succeeded) refuse(verilator_, first.log);
        entry.write("remark", "Verilator takes the RTL only with SYNTHESIS defined, and so it was checked.");
    }

    const Rtl& rtl_;
    Tool verilator_;
    Tool compiler_;
    Key tools_;
};

struct RtlRun {
    Rows outputs;
    std::string log;
};

/// See bench.cc for the layout of its file.
RtlRun run_bench(const CacheEntry& entry, const Rtl& rtl, const Circuit& circuit, const Rows& inputs,
                 std::uint64_t cpu_seconds) {
    show_step("checking against the RTL");
    // The RTL sees an asynchronous reset only by its edge.
    std::vector<std::uint64_t> start(inputs.at(0).begin(), inputs.at(0).end());
    for (const Reset& reset : circuit.resets) reset.set(start, false);
    const MemoryFile file;
    file.append(std::as_bytes(std::span(start)));
    file.append(std::as_bytes(inputs.at(0, inputs.size())));
    const std::size_t input_bytes = file.size();

    Arguments arguments{std::to_string(inputs.size())};
    for (const std::filesystem::path& folder : rtl.sources.folders()) arguments.push_back(folder / ".");
    const Tool::Outcome outcome = Tool{entry.folder() / "bench", cpu_seconds}.run(entry, arguments, &file);
    RtlRun run{Rows(circuit.outputs.words), unstaged(outcome.log, rtl.sources)};
    if (!outcome.succeeded)
        throw Error(fmt::format("the RTL's simulation fails: {}", first_error_in(run.log)));
    run.outputs.resize(inputs.size());
    file.read(std::as_writable_bytes(run.outputs.at(0, inputs.size())), input_bytes);
    return run;
}

std::optional<std::string> first_difference(const Pins& pins, const Rows& ours, Rows& theirs,
                                            std::size_t from = 0) {
    for (std::size_t cycle = from; cycle < ours.size(); ++cycle) {
        for (const Pin& pin : pins.all) {
            pin.trim(theirs.at(cycle));
            if (std::ranges::equal(pin.of(ours.at(cycle)), pin.of(theirs.at(cycle)))) continue;
            std::string text = fmt::format("in cycle {}, {} is ", cycle, pin.name);
            pin.append_to(text, ours.at(cycle));
            text += " in the netlist and ";
            pin.append_to(text, theirs.at(cycle));
            return text + " in the RTL under Verilator";
        }
    }
    return std::nullopt;
}

std::string_view likely_causes(const Counts& counts) {
    const auto collisions = counts.find(fpga::bram_collisions);
    if (collisions != counts.end() && collisions->second > 0)
        return "A RAM collision may have left bits undefined, or Yosys may have miscompiled the design";
    return "Yosys may have miscompiled the design, or it simulates otherwise than it synthesises";
}

}  // namespace

void check_against_rtl(const Rtl& rtl, const Circuit& circuit, const Trace& trace, std::uint64_t cpu_seconds,
                       Report& report) {
    try {
        if (circuit.outputs.all.empty()) throw Error("the design has no output");
        const BenchBuilder builder(rtl, cpu_seconds);
        const std::string rows = rows_module(rtl, circuit);
        const CacheEntry entry("verilator", builder.key_with(rows),
                               [&](const CacheEntry& empty) { builder.fill(empty, rows); });
        if (std::string remark = entry.read("remark"); !remark.empty())
            report.notes.push_back(std::move(remark));

        RtlRun run = run_bench(entry, rtl, circuit, trace.inputs, cpu_seconds);
        const std::optional<std::string> difference =
            first_difference(circuit.outputs, trace.outputs, run.outputs);
        if (!difference) return;
        if (has_inner_reset(circuit.gates.netlist) &&
            !first_difference(circuit.outputs, trace.outputs, run.outputs, 1)) {
            report.notes.push_back(
                fmt::format("The check starts at cycle 1, since RTL does not see an asynchronous reset that "
                            "is active from "
                            "power-on: {}.",
                            *difference));
            return;
        }
        if (has(run.log, in_workshop("primitives.sv")) || has(run.log, in_workshop("block_ram.sv")))
            throw Error(
                fmt::format("a primitive has a mode that its Verilog model lacks, so that {}", *difference));
        report.mismatch = fmt::format("{}. {}.", *difference, likely_causes(report.counters));
    } catch (const Error& obstacle) {
        report.unchecked = trimmed(obstacle.what(), ". ");
    }
}

}  // namespace slicebank::verilog
