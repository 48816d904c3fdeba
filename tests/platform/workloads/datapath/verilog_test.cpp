// The Verilog that `datapath` and `kinematics` write, under Verilator.
#include <cmath>
#include <span>

#include <fmt/core.h>

#include "tests/support/cli.hpp"
#include "tests/support/trust.hpp"

namespace slicebank::test {
namespace {

constexpr const char* all_operators = R"(
input x, y in [-2, 3]; input k in [2, 40]
verilator = x * y - 0.37 * k
output q = verilator / k + sqrt(k) / 8 - 3 / (x - 4)
output c = x <= y ? abs(verilator) : min(x, max(y, 0.25))
output d = delay(x + 1, 3) - delay(delay(q, 1), 200)
output a = accumulate(d, 5)
output t = sin(x) * log(k) + sqrt(max(x, 0) + 1)
p = x > 0.1; reg = y < 0.3
output time = (p + reg - p * reg) * (1 - 3 * p) * k
output x
output fixed = -1.5
)";

constexpr const char* loops = R"(
input x in [-1, 1]
output y = 0.09 * (x - delay(x, 2)) + 1.37 * delay(y, 1) - 0.82 * delay(y, 2)
output peak = max(abs(y), 0.95 * delay(peak, 1))
output echo = x + delay(echo / 2, 50)
)";

class WrittenVerilog : public Cli {
protected:
    void write_design(const std::string& name, const std::string& equations, const Words& settings) const {
        folder.write(name + ".txt", equations);
        const Words run{"run", "datapath", "--input", name + ".txt", "--set", "points=800", "--out", name};
        const Finished done = slicebank(run + set_flags(settings));
        ASSERT_EQ(done.status, 0) << done.err;
    }

    /// Builds the benches of those folders as one program, since Verilator's library takes longest to
    /// compile.
    Finished run_benches(const Words& names) const {
        std::string all;
        std::string top;
        for (const std::string& name : names) {
            const std::string both = read(name + "/datapath.v") + read(name + "/datapath_tb.v");
            all += replaced(replaced(replaced(both, "datapath", "of_" + name), "$finish;", ""), "PASS",
                            "PASS " + name);
            top += fmt::format("    of_{0}_tb {0}_bench ();\n", name);
        }
        folder.write("top.v", fmt::format("{}module top;\n{}endmodule\n", all, top));
        const Finished built = shell({"verilator", "--binary", "--top-module", "top", "--output-split", "0",
                                      "-MAKEFLAGS", "OPT_FAST=-O0 OPT_GLOBAL=-O0", "top.v"});
        EXPECT_EQ(built.status, 0) << built.err;
        return shell({folder / "obj_dir/Vtop"});
    }
};

TEST_F(WrittenVerilog, GivesTheSimulatedBitsUnderVerilator) {
    write_design("operators", all_operators, {"error=0.003"});
    write_design("written", all_operators, {"error=0.003", "style=as_written"});
    write_design("loops", loops, {});
    write_design("wide",
                 "input a, b in [-1, 1]; input c in [0, 1]\nu = a * b; v = c * c; w = 0.7 * c / (2 + a)",
                 {"spare_bits=31"});
    write_design("saturated",
                 "input a, b in [-1, 1]\nu = within(a * (1 - a), -2, 0.25) + b; v = within(a * a - a + 1, "
                 "0.75, 3) * b",
                 {"error=0.3"});
    ASSERT_EQ(slicebank({"run", "kinematics", "--set", "points=300", "--out", "arm"}).status, 0);
    EXPECT_THAT(read("arm/datapath.v"), testing::AllOf(HasSubstr(" pivot = 0;"), HasSubstr("assign qs3 = ")));

    // The last to end has a result that is off by one, which its bench has to see.
    write_design("spoilt", loops, {"error=0.01"});
    const std::string bench = read("spoilt/datapath_tb.v");
    folder.write("spoilt/datapath_tb.v",
                 replaced(replaced(bench, "#5", "#50"), "rows[549] = {", "rows[549] = 1 ^ {"));

    const Words names{"operators", "written", "loops", "wide", "saturated", "arm"};
    const Finished run = run_benches(names + Words{"spoilt"});
    for (const std::string& name : names) EXPECT_THAT(run.out, HasSubstr("PASS " + name));
    EXPECT_THAT(run.out, HasSubstr("FAIL: sample 549 gives"));
    EXPECT_NE(run.status, 0);
}

TEST_F(WrittenVerilog, AgreesAsGatesOnOurSlicesAndRams) {
    write_design("mine", std::string(loops) + "output ratio = y / (2 + x)", {"error=0.01", "points=200"});
    const Finished run =
        slicebank({"run", "verilog", "--input", "mine/datapath.v", "--set", "self_check=false", "--set",
                   "stimulus=mine/datapath_stimulus.csv", "--out", "gates", "--json"});
    ASSERT_EQ(run.status, 0) << run.err;
    const Json estimated = Json::parse(read("mine/report.json"))["resources"];
    const Json counted = Json::parse(run.out)["resources"];
    EXPECT_GT(counted["ramb18"], 0);
    for (const char* part : {"luts", "flip_flops", "dsp48e1"})
        EXPECT_NEAR(estimated[part].get<double>() / counted[part].get<double>(), 1, 0.25) << part;

    // A result's steps are those of its port's format.
    const std::string ports = read("mine/datapath.v");
    const std::vector<Words> expected = read_fields("mine/outputs.csv");
    std::vector<Words> words = read_fields("gates/outputs.csv");
    const Words names = words.front();
    const auto column = [&](const std::string& name) {
        return static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
    };
    std::erase_if(words, [&](const Words& row) { return row.at(column("out_valid")) != "1"; });
    ASSERT_EQ(words.size(), 200);
    for (std::size_t output = 1; output < expected.front().size(); ++output) {
        const std::string& name = expected.front()[output];
        const int fraction = std::stoi(ports.substr(ports.find('.', ports.find("] " + name)) + 1));
        for (std::size_t i = 0; i < words.size(); ++i)
            ASSERT_EQ(std::ldexp(std::stod(words[i].at(column(name))), -fraction),
                      std::stod(expected.at(i + 1).at(output)))
                << name;
    }
}

TEST_F(WrittenVerilog, IsWhatYosysCountedAndWithinAQuarterOfOurEstimates) {
    const Finished run = slicebank({"validate", "synthesis", "--json"});
    ASSERT_EQ(run.status, 0) << run.err;
    const Json all = Json::parse(run.out);
    expect_summary_to_be_recorded(all);
    for (const Json& row : all["rows"])
        EXPECT_LE(std::abs(row["error_percent"].get<double>()), 25) << row["quantity"];

    folder.write("yosys.csv", contents(SLICEBANK_SOURCE "/traces/reference/yosys.csv"));
    const std::vector<Words> recorded = read_fields("yosys.csv");
    EXPECT_EQ(all["rows"].size(), 3 * (recorded.size() - 1));
    for (const Words& line : std::span(recorded).subspan(1)) {
        const Words design =
            line[0] == "kinematics"
                ? Words{"kinematics"}
                : Words{"datapath", "--input", SLICEBANK_SOURCE "/traces/datapaths/" + line[0] + ".txt"};
        slicebank(Words{"run"} + design + Words{"--set", "points=1", "--out", "out"});
        EXPECT_THAT(shell({"sha256sum", "out/datapath.v"}).out, testing::StartsWith(line.back()))
            << "renew its line with tests/platform/dataflow/synthesise build/slicebank " << line[0];
    }
}

}  // namespace
}  // namespace slicebank::test
