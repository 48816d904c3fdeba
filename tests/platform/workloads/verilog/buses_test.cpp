// A design's streams and masters on the ports of a Zynq.
#include "tests/platform/workloads/verilog/verilog.hpp"

namespace slicebank::test {
namespace {

/// A stream that passes straight through, inverted, and a master that copies bursts of 4 words to 0x10000.
/// Both have paths from inputs to outputs.
constexpr const char* two_buses =
    R"(module buses(input aclk, input aresetn, input [15:0] bursts, input skips_last, input stuck,
    input [31:0] S_AXIS_TDATA, input [3:0] S_AXIS_TKEEP, input S_AXIS_TLAST, input S_AXIS_TVALID, output S_AXIS_TREADY,
    output [31:0] m_axis_tdata, output [3:0] m_axis_tkeep, output m_axis_tvalid, input m_axis_tready, output reg [7:0] packets,
    output [31:0] m_axi_araddr, output [7:0] m_axi_arlen, output m_axi_arvalid, input m_axi_arready,
    input [31:0] m_axi_rdata, input m_axi_rlast, input m_axi_rvalid, output m_axi_rready,
    output [31:0] m_axi_awaddr, output [7:0] m_axi_awlen, output m_axi_awvalid, input m_axi_awready,
    output [31:0] m_axi_wdata, output m_axi_wlast, output m_axi_wvalid, input m_axi_wready, input m_axi_bvalid);
  assign m_axis_tdata = ~S_AXIS_TDATA, m_axis_tkeep = S_AXIS_TKEEP;
  assign m_axis_tvalid = S_AXIS_TVALID && !stuck, S_AXIS_TREADY = m_axis_tready && !stuck;
  always @(posedge aclk) packets <= packets + (S_AXIS_TVALID && S_AXIS_TREADY && S_AXIS_TLAST);

  reg [15:0] read, written;
  always @(posedge aclk) begin
    read <= aresetn ? read + (m_axi_arvalid && m_axi_arready) : 0;
    written <= aresetn ? written + (m_axi_awvalid && m_axi_awready) : 0;
  end
  assign m_axi_araddr = 16 * read, m_axi_arlen = 3, m_axi_arvalid = read < bursts;
  assign m_axi_awaddr = 'h10000 + 16 * written, m_axi_awlen = 3, m_axi_awvalid = written < read;
  assign m_axi_wdata = m_axi_rdata, m_axi_wlast = m_axi_rlast && !skips_last;
  assign m_axi_wvalid = m_axi_rvalid, m_axi_rready = m_axi_wready;
endmodule
)";

class Buses : public Verilog {
protected:
    Buses() {
        folder.write("buses.v", two_buses);
        for (int at = 0; at < 10'003; ++at) data += static_cast<char>(at * at / 7);
        folder.write("data.bin", data);
    }

    static std::string inverted(std::string bytes) {
        for (char& byte : bytes) byte = static_cast<char>(~byte);
        return bytes;
    }

    std::string data;
};

TEST_F(Buses, MoveAFileThroughTheDdr) {
    const Json report = report_of("buses.v", {"data=data.bin", "hold.bursts=100", "packet_bytes=1000"});
    EXPECT_EQ(report.at("matches_reference"), true);
    EXPECT_EQ(read("out/output.bin"), inverted(data));
    EXPECT_EQ(read("out/memory.bin"), data.substr(0, 1600));
    EXPECT_EQ(report["counters"]["axi.hp0.read_bytes"], 10'003);
    EXPECT_EQ(report["counters"]["axi.hp1.write_bytes"], 1600);
    const std::string outputs = read("out/outputs.csv");
    EXPECT_THAT(outputs.substr(outputs.rfind('\n', outputs.size() - 2)), HasSubstr(",0,11,1600,"));

    const Json slower = report_of("buses.v", {"data=data.bin", "bus_bytes=1"});
    EXPECT_EQ(read("out/output.bin"), inverted(data));
    EXPECT_GT(slower["results"]["busy_cycles"], 3 * report["results"]["busy_cycles"].get<int>());
}

/// Takes a beat in every `pause` + 1 cycles, and gives their sum `work` cycles after the last.
constexpr const char* summing =
    R"(module sum(input aclk, input [15:0] pause, work, input [63:0] s_axis_tdata,
    input s_axis_tvalid, s_axis_tlast, output s_axis_tready, output reg [31:0] m_axis_tdata = 0,
    output m_axis_tvalid, input m_axis_tready);
  reg [15:0] left = 0;
  reg ended = 0;
  assign s_axis_tready = left == 0, m_axis_tvalid = ended && left == 0;
  always @(posedge aclk)
    if (left != 0) left <= left - 1;
    else if (ended) ended <= !m_axis_tready;
    else if (s_axis_tvalid)
      {m_axis_tdata, ended, left} <= {m_axis_tdata + s_axis_tdata[31:0], s_axis_tlast, s_axis_tlast ? work : pause};
endmodule)";

TEST_F(Buses, LeaveTheQuietWaitOutOfTheBusyCyclesAndTheLimit) {
    folder.write("sum.v", summing);
    const Json brief = report_of("sum.v", {"self_check=false", "quiet_cycles=200"})["results"];
    const Json patient = report_of("sum.v", {"self_check=false", "quiet_cycles=5000"})["results"];
    EXPECT_EQ(patient["busy_cycles"], brief["busy_cycles"]);
    EXPECT_NEAR(patient["busy_cycles"].get<double>(), 16'384.0 / 8, 100);
    EXPECT_EQ(patient["limit"], "port");
}

TEST_F(Buses, TellOfAnOutputThatGaveNothing) {
    folder.write("sum.v", summing);
    const auto notes = [&](const char* work) {
        return report_of("sum.v", {"self_check=false", work})["notes"].dump();
    };
    EXPECT_THAT(notes("hold.work=1100"), HasSubstr("m_axis_tdata gave nothing"));
    EXPECT_THAT(notes("hold.work=900"), testing::Not(HasSubstr("gave nothing")));
}

TEST_F(Buses, BlameADesignThatIsSlowerThanItsPort) {
    folder.write("sum.v", summing);
    for (const char* slowness : {"hold.pause=1", "hold.pause=7", "hold.work=900"})
        EXPECT_EQ(report_of("sum.v", {"self_check=false", slowness})["results"]["limit"], "logic")
            << slowness;
    const Json starved = report_of("sum.v", {"self_check=false", "hold.pause=1", "bus_bytes=2"});
    EXPECT_EQ(starved["results"]["limit"], "datapath");
    const Json far =
        report_of("sum.v", {"self_check=false", "hold.pause=1", "burst_bytes=8", "device.issued_commands=1"});
    EXPECT_EQ(far["results"]["limit"], "port");
}

TEST_F(Buses, TellOfZerosThatFillABeatWithoutTkeep) {
    folder.write("words.v", R"(module words(input aclk, input [31:0] s_axis_tdata, input s_axis_tvalid,
    output reg [31:0] last);
  always @(posedge aclk) if (s_axis_tvalid) last <= s_axis_tdata;
endmodule)");
    const Json report = report_of("words.v", {"data=data.bin", "self_check=false"});
    EXPECT_THAT(report["notes"].dump(), HasSubstr("also took zeros that filled up short beats: 1 in all"));
}

TEST_F(Buses, KeepAHeldTlastAndTellOfHeldPinsThatTheyDrive) {
    const Json report = report_of("buses.v", {"hold.S_AXIS_TLAST=1", "hold.S_AXIS_TKEEP=0",
                                              "hold.m_axi_rlast=1", "data=" + draw("in.pgm", 20, 9)});
    const std::string outputs = read("out/outputs.csv");
    EXPECT_THAT(outputs.substr(outputs.rfind('\n', outputs.size() - 2)), HasSubstr(",45,"));
    EXPECT_THAT(report["notes"].dump(), testing::AllOf(HasSubstr("Its bus drives S_AXIS_TKEEP"),
                                                       HasSubstr("Its bus drives m_axi_rlast")));
}

TEST_F(Buses, TellOfWritesTooFarApartForAFile) {
    folder.write("far.v", R"(module far(input aclk, output [31:0] m_awaddr, output m_awvalid, input m_awready,
    output [31:0] m_wdata, output m_wvalid, input m_wready);
  reg [1:0] asked, given;
  always @(posedge aclk) {asked, given} <= {asked + (m_awvalid && m_awready), given + (m_wvalid && m_wready)};
  assign m_awaddr = asked << 28, m_awvalid = asked < 2, m_wdata = 7, m_wvalid = given < 2;
endmodule)");
    EXPECT_THAT(report_of("far.v", {"self_check=false"})["notes"].dump(),
                HasSubstr("There is no memory.bin"));
}

TEST_F(Buses, GiveAnImageBack) {
    report_of("buses.v", {"stimulus=" + draw("in.pgm", 20, 9)});
    const std::string pixels = read("in.pgm").substr(read("in.pgm").size() - 180);
    EXPECT_EQ(read("out/output.bin"), inverted(pixels));
    EXPECT_EQ(shell({"gm", "convert", "out/output.png", "-depth", "8", "gray:-"}).out, inverted(pixels));
}

TEST_F(Buses, FinishTheirBurstsWhenTheRunIsCutShort) {
    const Json report = report_of("buses.v", {"data=data.bin", "hold.bursts=60000", "cycles=300"});
    EXPECT_THAT(report["notes"].dump(), HasSubstr("still busy"));
    EXPECT_LT(report["cycles"].get<int>(), 2000);
    EXPECT_EQ(read("out/output.bin"), inverted(data).substr(0, report["results"]["stream_bytes_in"]));
}

TEST_F(Buses, StopAtABreachOrAStall) {
    expect_refusal(command("buses.v", {"hold.bursts=1", "hold.skips_last=1"}), "hp1 breaks the AXI protocol");
    expect_refusal(command("buses.v", {"hold.stuck=1"}), "S_AXIS_TDATA has taken 0 bytes");
    expect_refusal(command("buses.v", {"ports=hp2"}), "the design needs 2");
    expect_refusal(command("buses.v", {"data=data.bin"}) + Words{"--on", "virtex6"}, "needs a Zynq");
}

TEST_F(Buses, AreLeftToAStimulusThatDrivesThem) {
    const Json report = report_of("buses.v", {"feed=direct", "cycles=50"});
    EXPECT_EQ(report["cycles"], 50);
    EXPECT_FALSE(report["counters"].contains("axi.read_bytes"));
    report_of("buses.v", {"feed=direct", "cycles=50"}, {"--vcd", "run.vcd"});
    EXPECT_EQ(report_of("buses.v", {"stimulus=run.vcd"})["counters"], report["counters"]);
}

}  // namespace
}  // namespace slicebank::test
