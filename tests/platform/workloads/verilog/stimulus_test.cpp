// Stimuli and outputs, on netlists in JSON that need no tools.
#include <fmt/core.h>

#include "tests/platform/workloads/verilog/verilog.hpp"

namespace slicebank::test {
namespace {

std::string nets(int first, int count) {
    std::vector<int> numbers;
    for (int net = first; net < first + count; ++net) numbers.push_back(net);
    return Json(numbers).dump();
}

class Stimulus : public Verilog {
protected:
    /// `late` is `rst_n` a cycle later. The other outputs are inputs, as unsigned and as signed.
    Stimulus() {
        folder.write("wires.json", fmt::format(R"({{"modules": {{"wires": {{
            "ports": {{"clk": {{"direction": "input", "bits": [2]}}, "rst_n": {{"direction": "input", "bits": [3]}},
                "a": {{"direction": "input", "bits": {0}}}, "wide": {{"direction": "input", "bits": {1}}},
                "late": {{"direction": "output", "bits": [4]}}, "a_signed": {{"direction": "output", "signed": 1, "bits": {0}}},
                "w": {{"direction": "output", "bits": {1}}}, "w_signed": {{"direction": "output", "signed": 1, "bits": {1}}}}},
            "cells": {{"ff": {{"type": "FDRE", "attributes": {{"src": "wires.v:7.3-7.9"}}, "port_directions": {{"Q": "output"}},
                "connections": {{"C": [2], "CE": ["1"], "R": ["0"], "D": [3], "Q": [4]}}}}}}}}}}}})",
                                               nets(10, 8), nets(20, 100)));
    }

    std::string outputs_for(const std::string& text) const {
        return outputs_of("wires.json", {"stimulus=" + folder.write("in", text)});
    }

    void expect_refused(const std::string& text, const std::string& cause) const {
        folder.write("in.csv", text);
        expect_refusal(command("wires.json", {"stimulus=in.csv"}), cause);
    }

    const std::string two_rows = "late,a_signed,w,w_signed\n0,5,7,7\n1,-2,12,12\n";
};

TEST_F(Stimulus, KeepsWideAndSignedPortsExact) {
    EXPECT_EQ(
        outputs_for(
            "rst_n,a,wide\n1,255,1267650600228229401496703205375\n0,-128,-633825300114114700748351602688\n"
            "1,127,0x10000000000000000\n0,0,1000000000000000000001\n"),
        "late,a_signed,w,w_signed\n0,-1,1267650600228229401496703205375,-1\n"
        "1,-128,633825300114114700748351602688,-633825300114114700748351602688\n"
        "0,127,18446744073709551616,18446744073709551616\n1,0,1000000000000000000001,"
        "1000000000000000000001\n");
}

TEST_F(Stimulus, TakesACsvAsItWasSaved) {
    for (const char* text :
         {"rst_n,a,wide\n1,5,7\n0,254,12",
          "\xef\xbb\xbf\"wide\";\"a\";\"rst_n\"\r\n7,0;5;TRUE\r\n12,00;-2;FALSE\r\n;;\r\n",
          "sep=,\nA title\n\nRST_N, a[7:0], wide,\n1, 8'h05, 0b111,\n# a remark\n0, 0xFE, 4'd12,\n",
          "# rst_n a wide\n1.000e+00 5.000e+00 7.0\n0.000e+00  -2.000e+00 1.200e+01\n",
          "\tclk\trst_n\ta\twide\tnote\n0\t0\t1\t5\t7\tfirst\n1\t0\t0\t-2\t12\n"})
        EXPECT_EQ(outputs_for(text), two_rows) << text;
}

TEST_F(Stimulus, RefusesWhatItWouldHaveToGuess) {
    const std::string start = "rst_n,a,wide\n1,1,1\n";
    expect_refused(start + "1,256,1\n", "in.csv:3: '256' does not fit into the 8-bit input a");
    expect_refused(start + "1,-129,1\n", "in.csv:3: '-129' does not fit");
    for (const char* value : {"1.5", "1.23457E+11", "\"1,000\"", "x", "0x", "-", "#N/A"})
        expect_refused(start + "1,1," + value + "\n", "in.csv:3: wide must be a whole number");
    expect_refused(start + "#N/A,1,1\n", "in.csv:3: rst_n must be");
    expect_refused(start + "1,,1\n", "in.csv:3: this row has no a");
    expect_refused(start + "1,1,1,1\n", "in.csv:3: this row has 4 fields");
    expect_refused(start + ",,\n1,1,1\n", "in.csv:3: this row is empty");
    expect_refused("rst_n,a,wyde\n1,1,1\n", "in.csv:1: the stimulus lacks the input wide");
    expect_refused("a,a\n1,1\n", "names a twice");
    expect_refused("1,1,1\n", "no header names an input");
    expect_refused("rst_n,a,wide\n", "no row below");
    expect_refused("clk,rst_n,a,wide\n0,1,1,1\n1,1,1,1\n", "clk is the clock");
}

TEST_F(Stimulus, SamplesAVcdJustBeforeEachEdge) {
    const std::string header =
        R"($timescale 1ns $end $scope module bench $end $var reg 1 ! clk $end $var reg 3 % a $end
        $scope module dut $end $var wire 1 ! clk $end $var wire 1 " rst_n $end $var wire 8 # a [7:0] $end
        $var wire 100 $ wide[99:0] $end $upscope $end $upscope $end $enddefinitions $end
    )";
    EXPECT_EQ(outputs_for(header + R"(#0 $dumpvars 0! 1" b101 # bx $ $end #2 b111 $
        #5 0" b11111110 # 1! #10 0! b1100 $ #15 1! b0 # #20 0!)"),
              two_rows);
    expect_refused(header + "#0 0! #5 b2 #", "in.csv:4: 'b2' is no value of a");
    expect_refused(header + "#0 1! #5 0!", "no active edge");
    expect_refused(replaced(header, "wire 8", "wire 9"), "a has 9 bits");
    const std::string far_bit = "$var wire 1 & a [18446744073709551615] $end $upscope";
    expect_refused(replaced(header, "$upscope", far_bit) + "#0 0! 1& #5 1!", "and 8 in the design");
}

TEST_F(Stimulus, DrivesAnInputThatIsOnlyNamedLikeAClock) {
    folder.write("gate.json", R"({"modules": {"gate": {
        "ports": {"clk": {"direction": "input", "bits": [2]}, "y": {"direction": "output", "bits": [3]}},
        "cells": {"not": {"type": "INV", "port_directions": {"O": "output"}, "connections": {"I": [2], "O": [3]}}}}}})");
    folder.write("in.csv", "clk\n1\n0\n1\n");
    EXPECT_EQ(outputs_of("gate.json", {"stimulus=in.csv"}), "y\n0\n1\n0\n");
}

TEST_F(Stimulus, IsSeededNoiseAfterAReset) {
    const std::string first = outputs_of("wires.json", {"cycles=40", "hold.wide=3"});
    std::string late;
    for (std::size_t at = first.find('\n'); at + 1 < first.size(); at = first.find('\n', at + 1))
        late += first[at + 1];
    EXPECT_EQ(late, std::string(17, '0') + std::string(23, '1'));
    EXPECT_THAT(first, testing::EndsWith(",3,3\n"));
    EXPECT_EQ(outputs_of("wires.json", {"cycles=40", "hold.wide=3"}), first);
    EXPECT_NE(outputs_of("wires.json", {"cycles=40", "hold.wide=3", "seed=2"}), first);
    expect_refusal(command("wires.json", {"hold.wyde=3"}), "did you mean 'wide'?");
    expect_refusal(command("wires.json", {"cycles=1000000000"}), "may have 25,000,000 cycles");
}

TEST_F(Stimulus, TakesAnInputThatClearsThroughAnInverterForAResetThatIsActiveLow) {
    folder.write("clear.json", R"({"modules": {"clear": {
        "ports": {"clk": {"direction": "input", "bits": [2]}, "go": {"direction": "input", "bits": [3]},
            "q": {"direction": "output", "bits": [5]}},
        "cells": {"not": {"type": "INV", "port_directions": {"O": "output"}, "connections": {"I": [3], "O": [4]}},
            "ff": {"type": "FDCE", "port_directions": {"Q": "output"},
                "connections": {"C": [2], "CE": ["1"], "CLR": [4], "D": ["1"], "Q": [5]}}}}}})");
    EXPECT_THAT(report_of("clear.json", {"cycles=20"})["notes"].dump(),
                HasSubstr("The reset go is 0 in the first 16 cycles"));
    EXPECT_THAT(read("out/outputs.csv"), testing::EndsWith("\n0\n1\n1\n1\n"));
}

TEST_F(Stimulus, OfANetlistIsNotCalledChecked) {
    const Json report = report_of("wires.json", {});
    EXPECT_TRUE(report.at("matches_reference").is_null());
    EXPECT_EQ(report["source_lines"][0]["line"], 7);
    EXPECT_EQ(report["counters"]["fabric.toggles"], 1);
    EXPECT_THAT(slicebank_with({}, command("wires.json", {})).out, HasSubstr("NOT CHECKED"));
    expect_refusal(command(folder.write("cut.json", read("wires.json").substr(0, 200)), {}),
                   "cut.json:3: this is no valid JSON");
}

TEST_F(Stimulus, IsNotOverwrittenAndRenewsASweep) {
    folder.write("outputs.csv", "rst_n,a,wide\n1,1,1\n");
    expect_refusal(command("wires.json", {"stimulus=outputs.csv"}) + Words{"--out", "."}, "would overwrite");
    folder.write("study.toml", "workload = 'verilog'\ninput = 'wires.json'\nset.stimulus = 'outputs.csv'\n");
    ASSERT_EQ(slicebank({"sweep", "study.toml", "--out", "swept"}).status, 0);
    folder.write("outputs.csv", "rst_n,a,wide\n1,1,1\n1,1,1\n");
    ASSERT_EQ(slicebank({"sweep", "study.toml", "--out", "swept"}).status, 0);
    EXPECT_THAT(read("swept/results.csv"), HasSubstr("zynq7020,ok,2,"));
}

}  // namespace
}  // namespace slicebank::test
