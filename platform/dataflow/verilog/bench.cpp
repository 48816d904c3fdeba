#include "platform/dataflow/verilog/bench.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "platform/dataflow/verilog/text.hpp"

namespace slicebank::dataflow {
namespace {

constexpr const char* bench_text =
    R"(// Tests datapath.v against the bits of slicebank's simulation, on the first samples of its run.
// To run it: verilator --binary --top-module datapath_tb datapath_tb.v datapath.v && obj_dir/Vdatapath_tb

module datapath_tb;
    localparam SAMPLES = {samples}, INTERVAL = {interval}, DEPTH = {depth};
    localparam IN = {in_bits}, OUT = {out_bits};

    reg [IN+OUT-1:0] rows [0:SAMPLES-1];
    reg clk = 0;
    integer cycle = 0, clocks = 0, checked = 0;

    wire enable = cycle % 7 != 6;  // a stall now and then
    wire in_valid = clocks % INTERVAL == 0 && clocks / INTERVAL < SAMPLES;
    wire [IN-1:0] sample = in_valid ? rows[clocks / INTERVAL][IN+OUT-1:OUT] : 0;
    wire out_valid;
    wire [OUT-1:0] result;

    datapath tested (
        .clk(clk), .enable(enable), .in_valid(in_valid), .out_valid(out_valid){ports});

    initial while (checked < SAMPLES) #5 clk = !clk;

    always @(posedge clk) begin
        cycle <= cycle + 1;
        if (enable) clocks <= clocks + 1;
        if (out_valid !== (clocks == DEPTH + checked * INTERVAL))
            $fatal(1, "FAIL: out_valid is %b after %0d clocks", out_valid, clocks);
        if (enable && out_valid) begin
            if (result !== rows[checked][OUT-1:0])
                $fatal(1, "FAIL: sample %0d gives %h, not %h", checked, result, rows[checked][OUT-1:0]);
            checked <= checked + 1;
            if (checked == SAMPLES - 1) begin
                $display("PASS: %0d samples", SAMPLES);
                $finish;
            end
        end
    end

    // {names}
    initial begin
{rows}    end
endmodule
)";

}  // namespace

Bench::Bench(const Graph& graph, const Netlist& netlist) : graph_(graph), netlist_(netlist) {
    constexpr std::size_t past_delays = 500;
    constexpr std::size_t most_clocks = 100'000;
    for (const std::size_t cell : std::span(netlist.inputs).subspan(1))
        formats_.push_back(netlist.cells[cell].format);
    for (const Wire& wire : std::span(netlist.outputs).subspan(1)) formats_.push_back(wire.format);
    most_rows_ = std::min(past_delays + graph.longest_memory({Op::delay, Op::accumulate}),
                          1 + most_clocks / netlist.interval);
}

void Bench::take(std::span<const double> inputs, std::span<const double> outputs) {
    if (rows_.size() == most_rows_) return;
    std::vector<Word>& row = rows_.emplace_back();
    for (const std::span<const double> values : {inputs, outputs}) {
        for (const double value : values) row.push_back(to_word(value, formats_[row.size()]));
    }
}

std::string Bench::verilog() const {
    const VerilogNames names(graph_);
    std::string ports;
    const auto connect = [&](const std::vector<std::string>& all, std::string_view bus, std::size_t first) {
        unsigned total = 0;
        for (std::size_t i = 0; i < all.size(); ++i) total += formats_[first + i].bits();
        unsigned above = total;
        for (std::size_t i = 0; i < all.size(); ++i) {
            const unsigned low = above - formats_[first + i].bits();
            ports +=
                fmt::format(",\n        .{}({}[{}:{}])", all[i], bus, std::exchange(above, low) - 1, low);
        }
        return total;
    };
    const unsigned in_bits = connect(names.inputs(), "sample", 0);
    const unsigned out_bits = connect(names.outputs(), "result", names.inputs().size());
    std::string rows;
    for (std::size_t number = 0; const std::vector<Word>& row : rows_) {
        std::vector<std::string> words;
        words.reserve(row.size());
        for (const Word word : row)
            words.push_back(fmt::format("{}{}'d{}", word < 0 ? "-" : "", formats_[words.size()].bits(),
                                        std::abs(Wide{word})));
        rows += fmt::format("        rows[{}] = {{{}}};\n", number++, fmt::join(words, ", "));
    }
    return fmt::format(
        bench_text, fmt::arg("samples", rows_.size()), fmt::arg("interval", netlist_.interval),
        fmt::arg("depth", netlist_.depth), fmt::arg("in_bits", in_bits), fmt::arg("out_bits", out_bits),
        fmt::arg("ports", ports), fmt::arg("rows", rows),
        fmt::arg("names", fmt::format("Each row has {}, and then {}.", fmt::join(names.inputs(), ", "),
                                      fmt::join(names.outputs(), ", "))));
}

std::string Bench::stimulus() const {
    const VerilogNames names(graph_);
    std::string csv = fmt::format("enable,in_valid,{}\n", fmt::join(names.inputs(), ","));
    for (std::uint64_t clock = 0; clock < netlist_.clocks_to_take(rows_.size()) + netlist_.depth; ++clock) {
        const std::size_t sample = clock / netlist_.interval;
        const bool is_valid = clock % netlist_.interval == 0 && sample < rows_.size();
        const std::span row(rows_[std::min(sample, rows_.size() - 1)]);
        csv += fmt::format("1,{:d},{}\n", is_valid, fmt::join(row.first(names.inputs().size()), ","));
    }
    return csv;
}

}  // namespace slicebank::dataflow
