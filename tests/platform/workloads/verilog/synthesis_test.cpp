// From Verilog through Yosys, with the check under Verilator.
#include "tests/platform/workloads/verilog/verilog.hpp"

namespace slicebank::test {
namespace {

using testing::AllOf;
using testing::Not;

constexpr const char* project_top = R"(`include "widths.vh"
module top #(parameter OFFSET = 0, parameter BANK = "z") (
    input clk, input rst_n, input [3:0] a, input lie,
    output logic [7:0] word, output signed [`WIDE-1:0] sum, output reg [1:0] preset, output reg once,
    output reg [3:0] choice, output [15:0] recalled, output honest);
  reg [7:0] rom [0:15];
  initial $readmemh({"table_", BANK, ".hex"}, rom);
  always_comb word = rom[a];
  accumulate #(OFFSET) adder(clk, a, sum);
  recall memory(clk, a, recalled);
  always @(posedge clk or negedge rst_n) if (!rst_n) preset <= 2; else preset <= a[1:0];
  always @(posedge clk) once <= 1;
  always @* begin
    choice = 'bx;
    (* parallel_case, full_case *) case (1'b1) a[0]: choice = 5; a[1]: choice = 10; endcase
  end
`ifdef SYNTHESIS
  assign honest = !lie;
`else
  assign honest = 1;
`endif
endmodule
)";

constexpr const char* project_parts =
    R"(module accumulate #(parameter STEP = 1) (input clk, input [3:0] a, output reg signed [`WIDE-1:0] sum);
  always @(posedge clk) sum <= sum + $signed({1'b0, a}) + STEP;
endmodule
module recall(input clk, input [3:0] a, output [15:0] q);
  reg [15:0] words [0:1023];
  reg [9:0] count, address;
  always @(posedge clk) begin count <= count + 1; words[count] <= {4{a}}; address <= count ^ {6'b0, a}; end
  assign q = words[address];
endmodule
)";

/// Files with awkward names in several folders, and all that the source leaves undefined.
class Project : public Verilog {
protected:
    Project() {
        std::filesystem::create_directories(folder / "my rtl; !x/inc");
        folder.write(top_file, "\xef\xbb\xbf" + replaced(project_top, "\n", "\r\n"));
        folder.write("my rtl; !x/parts.v", project_parts);
        folder.write("my rtl; !x/inc/widths.vh", "`define WIDE (`HALF * 2)\n");
        folder.write("my rtl; !x/table_a.hex", "10 11 12 13 14 15 16 17\n");
        folder.write("my rtl; !x/all.f", "// The design\n+incdir+inc\ntop \"1\" [*].v\n-v parts.v\n");
        folder.write("in.csv", "rst_n,a,lie\n0,1,0\n1,3,0\n1,0,0\n1,10,0\n0,2,0\n");
    }

    const std::string top_file = "my rtl; !x/top \"1\" [*].v";
    const std::string list = "my rtl; !x/all.f";
    const Words settings{"define.HALF=35", "param.OFFSET=-3", "param.BANK=a", "stimulus=in.csv"};
};

TEST_F(Project, GivesTheOutputsOfItsSource) {
    EXPECT_EQ(report_of(list, settings).at("matches_reference"), true);
    EXPECT_EQ(read("out/outputs.csv"),
              "word,sum,preset,once,choice,recalled,honest\n"
              "17,0,2,0,5,0,1\n19,-2,2,1,5,0,1\n16,-2,3,1,0,0,1\n0,-5,0,1,10,0,1\n18,2,2,1,10,0,1\n");
    const Words noisy(settings.begin(), settings.end() - 1);
    EXPECT_EQ(report_of(list, noisy + Words{"hold.lie=0"}).at("matches_reference"), true);
}

TEST_F(Project, NamesTheFirstCycleAndPinThatDiffer) {
    folder.write("in.csv", "rst_n,a,lie\n1,1,0\n1,3,0\n1,0,1\n1,9,1\n");
    const Json report = report_of(list, settings, {}, 1);
    EXPECT_EQ(report.at("matches_reference"), false);
    EXPECT_THAT(report.at("mismatch"), HasSubstr("in cycle 2, honest is 0 in the netlist and 1 in the RTL"));

    const Finished unchecked = slicebank_with({"yosys"}, command(list, settings));
    EXPECT_EQ(unchecked.status, 0) << unchecked.err;
    EXPECT_THAT(unchecked.out,
                AllOf(HasSubstr("NOT CHECKED"), HasSubstr("'verilator'"), Not(HasSubstr("agrees"))));
}

TEST_F(Project, IsAccountedForByInstanceAndLine) {
    const Json report = report_of(list, settings);
    EXPECT_EQ(report["instances"]["top.adder"]["resources"]["flip_flops"], 70);
    EXPECT_EQ(report["instances"]["top.memory"]["resources"]["ramb18"], 1);
    EXPECT_EQ(report["instances"]["top"]["counters"], report["counters"]);
    std::map<std::string, int> sums;
    double watts = report["power"]["parts"]["static"];
    for (const Json& line : report.at("source_lines")) {
        EXPECT_THAT(line["file"], testing::AnyOf(top_file, "my rtl; !x/parts.v"));
        if (line["resources"]["ramb18"] == 1) {
            EXPECT_EQ(line["line"], 5);
        }
        for (const auto& item : line["resources"].items()) sums[item.key()] += item.value().get<int>();
        watts += line["power"]["watts"].get<double>();
    }
    for (const auto& item : report["resources"].items())
        EXPECT_EQ(item.value(), sums[item.key()]) << item.key();
    EXPECT_NEAR(watts, report["power"]["watts"], 1e-9);
    EXPECT_THAT(read("out/report.html"), HasSubstr("sum &lt;= sum + $signed"));
}

TEST_F(Project, HasItsOwnNamesInAWaveformThatRepeatsTheRun) {
    const Json report = report_of(list, settings, {"--vcd", "run.vcd"});
    const std::string outputs = read("out/outputs.csv");
    EXPECT_THAT(read("run.vcd"), AllOf(HasSubstr("$scope module memory $end"), HasSubstr(" count [9:0] $end"),
                                       HasSubstr(" sum_69_64 [5:0] $end")));
    EXPECT_EQ(report_of(list, settings + Words{"stimulus=run.vcd"}, {"--form", "reference"})["counters"],
              report["counters"]);
    EXPECT_EQ(read("out/outputs.csv"), outputs);
}

TEST_F(Project, IsCachedUntilAFileChanges) {
    report_of(list, settings);
    // Too little for Yosys.
    const Words hurried = settings + Words{"tool_seconds=1"};
    EXPECT_EQ(report_of(list, hurried).at("matches_reference"), true);
    folder.write("my rtl; !x/inc/widths.vh", "`define WIDE 71\n");
    expect_refusal(command(list, hurried), "yosys ran into the limit of 1 CPU seconds");
}

// Its name is put together in the source, so only Yosys can tell that it is read.
TEST_F(Verilog, NoticesThatAMemoryFileHasChanged) {
    folder.write("rom.v", R"(module rom(input a, output [7:0] q); reg [7:0] words [0:1];
        initial $readmemh({"words", ".hex"}, words); assign q = words[a]; endmodule)");
    folder.write("words.hex", "1 2\n");
    EXPECT_EQ(outputs_of("rom.v", {"self_check=false", "cycles=1", "hold.a=1"}), "q\n2\n");
    folder.write("words.hex", "1 3\n");
    expect_refusal(command("rom.v", {"tool_seconds=1"}), "ran into the limit");
}

TEST_F(Verilog, NoticesThatAMacroHasAnotherValue) {
    folder.write("level.v", "module level(input a, output [7:0] q); assign q = `LEVEL; endmodule\n");
    const Words settings{"self_check=false", "cycles=1"};
    EXPECT_EQ(outputs_of("level.v", settings + Words{"define.LEVEL=2"}), "q\n2\n");
    EXPECT_EQ(outputs_of("level.v", settings + Words{"define.LEVEL=3"}), "q\n3\n");
}

TEST_F(Verilog, ChecksPrimitivesAndFindsTheirCollisions) {
    folder.write(
        "rams.v",
        R"(module rams(input clk, input [127:0] n, output [3*72-1:0] q, output [47:0] p, output reg [71:0] r);
  RAMB18E1 #(.READ_WIDTH_A(18), .WRITE_WIDTH_A(9), .READ_WIDTH_B(4), .WRITE_WIDTH_B(18), .WRITE_MODE_B("NO_CHANGE"),
      .DOA_REG(1), .INIT_A(18'h2abcd), .SRVAL_B(5), .INIT_00({8{32'h1234abcd}}), .INITP_00(256'h9e)) narrow (
    .CLKARDCLK(clk), .CLKBWRCLK(clk), .ENARDEN(n[0]), .ENBWREN(n[1]), .REGCEAREGCE(n[2]), .RSTRAMB(&n[5:3]), .RSTREGARSTREG(&n[8:6]),
    .ADDRARDADDR({6'b0, n[16:9]}), .ADDRBWRADDR({6'b0, n[24:17]}), .WEA({2{n[25]}}), .WEBWE({2'b0, n[27:26]}), .DIADI(n[47:32]),
    .DIBDI(n[63:48]), .DIPADIP(n[65:64]), .DIPBDIP(n[67:66]), .DOADO(q[15:0]), .DOBDO(q[31:16]), .DOPADOP(q[33:32]));
  RAMB36E1 #(.RAM_MODE("SDP"), .READ_WIDTH_A(72), .WRITE_WIDTH_B(72), .WRITE_MODE_A("READ_FIRST"), .WRITE_MODE_B("READ_FIRST"),
      .SRVAL_A(36'h912345678), .SRVAL_B(36'h6fedcba98), .INIT_40({8{32'h0badcafe}})) wide (
    .CLKARDCLK(clk), .CLKBWRCLK(clk), .ENARDEN(n[0]), .ENBWREN(n[1]), .RSTRAMARSTRAM(&n[4:2]), .WEBWE(n[12:5]),
    .ADDRARDADDR({1'b1, n[13], 6'b0, n[15:14], 6'b0}), .ADDRBWRADDR({1'b1, n[16], 6'b0, n[18:17], 6'b0}), .DIADI(n[63:32]), .DIBDI(n[95:64]),
    .DIPADIP(n[99:96]), .DIPBDIP(n[103:100]), .DOADO(q[103:72]), .DOBDO(q[135:104]), .DOPADOP(q[139:136]), .DOPBDOP(q[143:140]));
  RAMB36E1 #(.READ_WIDTH_A(36), .WRITE_WIDTH_A(36), .READ_WIDTH_B(1), .WRITE_WIDTH_B(2), .WRITE_MODE_A("READ_FIRST"), .DOB_REG(1),
      .RSTREG_PRIORITY_B("REGCE"), .RDADDR_COLLISION_HWCONFIG("PERFORMANCE"), .IS_ENBWREN_INVERTED(1'b1)) fast (
    .CLKARDCLK(clk), .CLKBWRCLK(clk), .ENARDEN(n[0]), .ENBWREN(n[1]), .REGCEB(n[2]), .RSTREGB(&n[4:3]), .WEA(n[8:5] & {4{n[31]}}), .WEBWE({8{n[9]}}),
    .ADDRARDADDR({6'b0, n[19:10]}), .ADDRBWRADDR({6'b0, n[29:20]}), .DIADI(n[63:32]), .DIBDI(n[95:64]), .DIPADIP(n[99:96]),
    .DOADO(q[175:144]), .DOBDO(q[207:176]), .DOPADOP(q[211:208]));
  DSP48E1 slice (.CLK(clk), .A(n[29:0]), .B(n[47:30]), .C(n[95:48]), .OPMODE(7'b0110101), .ALUMODE(4'b0), .INMODE(5'b0), .CARRYINSEL(3'b0),
    .CEA2(1'b1), .CEB2(1'b1), .CEC(1'b1), .CEM(1'b1), .CEP(n[96]), .CECTRL(1'b1), .P(p));
  reg [71:0] inferred [0:511];  // which Yosys's own map gets wrong
  always @(posedge clk) begin inferred[n[8:0]] <= n[127:56]; r <= inferred[n[17:9]]; end
endmodule)");
    const Json report = report_of("rams.v", {});
    EXPECT_EQ(report.at("matches_reference"), true) << report.value("unchecked", "");
    EXPECT_EQ(report["resources"]["ramb18"], 7);
    EXPECT_EQ(report["resources"]["dsp48e1"], 1);
    std::vector<int> colliding;
    for (const Json& line : report.at("source_lines")) {
        if (line["counters"].value("bram.collisions", 0) > 0) colliding.push_back(line["line"]);
    }
    EXPECT_THAT(colliding, testing::UnorderedElementsAre(3, 13));
    EXPECT_THAT(report["notes"].dump(), HasSubstr("rams.narrow (rams.v:3)"));
}

TEST_F(Verilog, GivesTheFileAndLineOfWhatItCannotRead) {
    const auto expect_refused = [&](const std::string& body, const Words& settings,
                                    const std::string& cause) {
        folder.write("bad.v", "module bad #(parameter TAPS = 4) (input clk, input a, output y);\n" + body +
                                  "\nendmodule\n");
        expect_refusal(command("bad.v", settings), cause);
    };
    expect_refused("assign y = a +;", {}, "bad.v:2: syntax error");
    expect_refused("logic b;\nalways_comb b = a +;", {}, "bad.v:3: syntax error");
    expect_refused("\nmystery part(a, y);", {}, "bad.v:3: the module 'mystery' is unknown");
    expect_refused("`include \"lost.vh\"", {}, "bad.v:2: there is no file 'lost.vh'");
    expect_refused("reg m [0:1];\ninitial $readmemh(\"lost.hex\", m); assign y = m[a];", {}, "bad.v:3: ");
    expect_refused("reg [31:0] m [0:100000000]; assign y = m[a];", {}, "bad.v:2: with this one the memories");
    expect_refused("endmodule\nmodule other;", {}, "2 top modules: bad (bad.v:1), other (bad.v:3)");
    expect_refused("", {"top=bat"}, "did you mean 'bad'?");
    expect_refused("", {"top=bad; !touch made"}, "there is no module");
    expect_refused("", {"param.TAP=1"}, "did you mean 'TAPS'?");
    expect_refused("", {"param.TAPS=1; !touch made"}, "is a number");
    expect_refused("", {"define.A;B=1"}, "cannot name a macro");

    const Finished lacking = slicebank_with({}, command("bad.v", {}));
    EXPECT_EQ(lacking.status, 2);
    EXPECT_THAT(lacking.err, HasSubstr("bad.v needs Yosys"));
}

TEST_F(Verilog, GivesTheLineOfASecondClockOrTiesThem) {
    folder.write("two.v",
                 "module two(input clk, input other, input a, output reg y);\nreg b;\n"
                 "always @(posedge clk) b <= a;\nalways @(posedge other) y <= b;\nendmodule\n");
    expect_refusal(command("two.v", {}), "two.v:4");
    EXPECT_EQ(outputs_of("two.v", {"clock=clk,other", "hold.a=1", "cycles=3"}), "y\n0\n0\n1\n");
}

TEST_F(Verilog, ChecksWhatOnlyASimulatorHeeds) {
    folder.write("quirks.sv", R"(`timescale 1ns/1ps
package states; typedef enum logic [1:0] {IDLE, BUSY, DONE} state_t; endpackage
module quirks(input clk, input [0:7] \a,b , output logic line, output [7:0] late, output [7:0] word, output logic done);
  reg [1:0] awake;
  always @(posedge clk) awake <= #1 {awake[0], 1'b1};
  always @(posedge clk or negedge awake[1]) if (!awake[1]) line <= 1; else line <= \a,b [0];
  reg [7:0] taps [0:99];
  always @(posedge clk) begin taps[0] <= \a,b ; for (int i = 1; i < 100; i++) taps[i] <= taps[i-1]; end
  assign late = taps[99];
  reg [7:0] rom [0:255], address;
  initial for (int i = 0; i < 256; i++) rom[i] = 7 * i + 3;
  always @(posedge clk) address <= \a,b ;
  assign word = rom[address];
  logic [1:0] state;
  always_ff @(posedge clk) state <= state == states::IDLE ? states::BUSY : \a,b [7] ? states::DONE : states::IDLE;
  assign done = state == states::DONE;
`ifndef SYNTHESIS
  integer file;
  initial file = $fopen("litter.txt", "w");
  always @(posedge clk) if (done) begin $display("done"); $finish; end
`endif
endmodule)");
    const Json report = report_of("quirks.sv", {"cycles=300"});
    EXPECT_EQ(report.at("matches_reference"), true) << report.value("unchecked", "");
    EXPECT_THAT(report["notes"].dump(), HasSubstr("The check starts at cycle 1"));
    EXPECT_THAT(read("out/outputs.csv"), testing::StartsWith("line,late,word,done\n1,0,3,0\n"));
    EXPECT_EQ(folder.names(), (Words{"out", "quirks.sv"}));
}

TEST_F(Verilog, ChecksEveryBitFromTheFirstCycleToTheLastOnAFallingClock) {
    folder.write("liar.v", R"(module liar(input clk, input a, input lie, output reg late, output [71:0] wide);
  always @(negedge clk) late <= a;
`ifdef SYNTHESIS
  assign wide = {lie, 71'b0};
`else
  assign wide = 0;
`endif
endmodule)");
    const auto checked = [&](const std::string& rows, int status) {
        folder.write("in.csv", "a,lie\n" + rows);
        return report_of("liar.v", {"stimulus=in.csv"}, {}, status);
    };
    EXPECT_EQ(checked("1,0\n0,0\n1,0\n", 0).at("matches_reference"), true);
    EXPECT_THAT(checked("1,1\n0,0\n1,0\n", 1).value("mismatch", ""), HasSubstr("in cycle 0, wide is"));
    EXPECT_THAT(checked("1,0\n0,0\n1,1\n", 1).value("mismatch", ""), HasSubstr("in cycle 2, wide is"));
}

TEST_F(Verilog, GivesTheLineOfALatch) {
    folder.write("latch.v",
                 "module latch(input a, input b, output reg y);\n\nalways @* if (a) y = b;\nendmodule\n");
    expect_refusal(command("latch.v", {}), "latch.v:3: ");
}

TEST_F(Verilog, GivesTheLineOfALoop) {
    folder.write(
        "loop.v",
        "module loop(input a, input b, output y);\nwire z;\nassign y = a ^ z, z = ~(b & y);\nendmodule\n");
    expect_refusal(command("loop.v", {}), "loop.v:3: ");
}

TEST_F(Verilog, SweepsChecksAndComparesAParameter) {
    const std::string examples = SLICEBANK_SOURCE "/examples/verilog/";
    const Finished swept = slicebank({"sweep", examples + "taps.toml", "--out", "swept"});
    ASSERT_EQ(swept.status, 0) << swept.err;
    EXPECT_THAT(read("swept/results.csv"),
                testing::ContainsRegex("zynq7020,2,ok,[^\n]*,true\nzynq7020,4,ok,[^\n]*,true\n"));

    EXPECT_EQ(report_of(examples + "fir.v", {"param.TAPS=2"})["resources"]["ramb18"], 1);
    std::filesystem::rename(folder / "out", folder / "before");
    const Json four = report_of(examples + "fir.v", {"param.TAPS=4"});
    EXPECT_EQ(four["resources"]["dsp48e1"], 4);
    EXPECT_EQ(four["resources"]["ramb18"], 3);
    EXPECT_THAT(slicebank({"diff", "before", "out"}).out, HasSubstr("dsp48e1"));

    const Json run{
        {"name", "fir"}, {"args", command(examples + "fir.v", {"param.TAPS=2"})}, {"expect", Json::object()}};
    folder.write("baseline.json", Json{{"format", 1}, {"runs", {run}}}.dump());
    EXPECT_EQ(slicebank({"check", "baseline.json", "--update"}).status, 0);
    EXPECT_EQ(slicebank({"check", "baseline.json"}).status, 0);
    folder.write("baseline.json", replaced(read("baseline.json"), "TAPS=2", "TAPS=4"));
    EXPECT_EQ(slicebank({"check", "baseline.json"}).status, 1);
}

}  // namespace
}  // namespace slicebank::test
