// Seeded netlists with every type of cell, wired at random but with no loop of logic.
#pragma once

#include <algorithm>
#include <array>
#include <random>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tests/models/fpga/netlist/builder.hpp"

namespace slicebank::fpga::netlist {

/// Pins are in words such as "A0 A1 *D:2 >O:2": `>` marks an output, `*` an input that only an edge reads,
/// `@` the clock, and `!` a clear or preset. `=` marks a parameter, and a colon gives the bits.
struct CellShape {
    std::string_view type;
    std::string_view words;
};

// RAM64X2S is left out, since Yosys's model of it ignores A4.
constexpr auto fabric_shapes = std::to_array<CellShape>({
    {"LUT1", "I0 >O =INIT:2"},
    {"LUT2", "I0 I1 >O =INIT:4"},
    {"LUT3", "I0 I1 I2 >O =INIT:8"},
    {"LUT4", "I0 I1 I2 I3 >O =INIT:16"},
    {"LUT5", "I0 I1 I2 I3 I4 >O =INIT:32"},
    {"LUT6", "I0 I1 I2 I3 I4 I5 >O =INIT:64"},
    {"LUT6_2", "I0 I1 I2 I3 I4 I5 >O5 >O6 =INIT:64"},
    {"FDRE", "@C *CE *D *R >Q =INIT =IS_D_INVERTED =IS_R_INVERTED"},
    {"FDSE", "@C *CE *D *S >Q =INIT =IS_D_INVERTED =IS_S_INVERTED"},
    {"FDCE", "@C *CE *D !CLR >Q =IS_D_INVERTED =IS_CLR_INVERTED"},
    {"FDPE", "@C *CE *D !PRE >Q =IS_D_INVERTED =IS_PRE_INVERTED"},
    {"CARRY4", "CI CYINIT DI:4 S:4 >O:4 >CO:4"},
    {"MUXCY", "CI DI S >O"},
    {"XORCY", "CI LI >O"},
    {"MUXF7", "I0 I1 S >O"},
    {"MUXF8", "I0 I1 S >O"},
    {"INV", "I >O"},
    {"BUFG", "I >O"},
    {"IBUF", "I >O"},
    {"OBUF", "I >O"},
    {"GND", ">G"},
    {"VCC", ">P"},
    {"SRL16", "@CLK *D A0 A1 A2 A3 >Q =INIT:16"},
    {"SRL16E", "@CLK *CE *D A0 A1 A2 A3 >Q =INIT:16"},
    {"SRLC16E", "@CLK *CE *D A0 A1 A2 A3 >Q >Q15 =INIT:16"},
    {"SRLC32E", "@CLK *CE *D A:5 >Q >Q31 =INIT:32"},
    {"CFGLUT5", "@CLK *CE *CDI I0 I1 I2 I3 I4 >O5 >O6 >CDO =INIT:32"},
    {"RAM16X1S", "@WCLK *WE *D A0 A1 A2 A3 >O =INIT:16"},
    {"RAM32X1S", "@WCLK *WE *D A0 A1 A2 A3 A4 >O =INIT:32"},
    {"RAM64X1S", "@WCLK *WE *D A0 A1 A2 A3 A4 A5 >O =INIT:64"},
    {"RAM128X1S", "@WCLK *WE *D A0 A1 A2 A3 A4 A5 A6 >O =INIT:128"},
    {"RAM256X1S", "@WCLK *WE *D A:8 >O =INIT:256"},
    {"RAM32X2S", "@WCLK *WE *D0 *D1 A0 A1 A2 A3 A4 >O0 >O1 =INIT_00:32 =INIT_01:32"},
    {"RAM16X8S", "@WCLK *WE *D:8 A0 A1 A2 A3 >O:8 =INIT_00:16 =INIT_07:16"},
    {"RAM32X1D", "@WCLK *WE *D A0 A1 A2 A3 A4 DPRA0 DPRA1 DPRA2 DPRA3 DPRA4 >SPO >DPO =INIT:32"},
    {"RAM64X1D", "@WCLK *WE *D A0 A1 A2 A3 A4 A5 DPRA0 DPRA1 DPRA2 DPRA3 DPRA4 DPRA5 >SPO >DPO =INIT:64"},
    {"RAM128X1D", "@WCLK *WE *D A:7 DPRA:7 >SPO >DPO =INIT:128"},
    {"RAM32M",
     "@WCLK *WE *DIA:2 *DIB:2 *DIC:2 *DID:2 ADDRA:5 ADDRB:5 ADDRC:5 ADDRD:5 >DOA:2 >DOB:2 >DOC:2 >DOD:2 "
     "=INIT_A:64 =INIT_B:64 =INIT_C:64 =INIT_D:64"},
    {"RAM64M",
     "@WCLK *WE *DIA *DIB *DIC *DID ADDRA:6 ADDRB:6 ADDRC:6 ADDRD:6 >DOA >DOB >DOC >DOD "
     "=INIT_A:64 =INIT_B:64 =INIT_C:64 =INIT_D:64"},
    {"ROM32X1", "A0 A1 A2 A3 A4 >O =INIT:32"},
    {"ROM64X1", "A0 A1 A2 A3 A4 A5 >O =INIT:64"},
    {"ROM128X1", "A0 A1 A2 A3 A4 A5 A6 >O =INIT:128"},
    {"ROM256X1", "A0 A1 A2 A3 A4 A5 A6 A7 >O =INIT:256"},
});

/// Its inputs are `clk` and 64 bits of `in`, and its one output has every net that a cell drives.
class RandomNetlist {
public:
    explicit RandomNetlist(std::uint64_t seed) : random_(seed), known_(built_.input("in", 64)) {}

    void add(const CellShape& shape) {
        built_.add(std::string(shape.type));
        Bus driven;
        for (std::size_t start = 0, end = 0; start < shape.words.size(); start = end + 1) {
            end = std::min(shape.words.find(' ', start), shape.words.size());
            add_word(std::string(shape.words.substr(start, end - start)), driven);
        }
        known_.insert(known_.end(), driven.begin(), driven.end());
    }

    /// Mostly LUTs and flip-flops, as in a real design.
    void add_fabric() { add(fabric_shapes.at(below(below(4) == 0 ? fabric_shapes.size() : 11))); }

    /// Its upper cells may read what its lower ones drive.
    void add_chain(std::size_t cells) {
        const bool reads_itself = below(3) == 0;
        const std::size_t before = known_.size();
        for (Net carry = pick(); cells > 0; --cells) {
            add({"CARRY4", "DI:4 S:4 >O:4 >CO:4"});
            auto& pins = last().pins;
            for (const char* name : {"DI", "S"}) {
                for (Net& net : pins[name]) net = reads_itself ? net : known_[below(before)];
            }
            if (reads_itself) pins["DI"][2] = pins["O"][2];
            pins["CI"] = {std::exchange(carry, pins["CO"][3])};
        }
    }

    /// A `plain` one keeps to what Yosys's model has right.
    void add_slice(bool plain) {
        const bool registered = below(2) == 0;
        const bool multiplies = below(3) > 0;
        add({"DSP48E1", registered
                            ? "@CLK *A:30 *B:18 *C:48 *D:25 *PCIN:48 *CARRYIN *CEP *CEM >P:48 >PCOUT:48"
                            : "@CLK A:30 B:18 C:48 D:25 PCIN:48 CARRYIN *CEM >P:48"});
        auto& with = last().parameters;
        auto& pins = last().pins;
        for (const char* name : {"CREG", "DREG", "ADREG", "MREG", "OPMODEREG", "ALUMODEREG", "CARRYINREG"})
            with[name] = binary(below(2));
        with["CARRYINSELREG"] = with["OPMODEREG"];
        with["PREG"] = binary(registered ? 1 : 0);
        with["ACASCREG"] = with["AREG"] = binary(below(3));
        with["BCASCREG"] = with["BREG"] = binary(below(3));
        with["USE_DPORT"] = below(2) == 0 ? "TRUE" : "FALSE";
        for (const char* name : {"CEA1", "CEA2", "CEB1", "CEB2", "CEC", "CED", "CEAD", "CECTRL", "CEALUMODE",
                                 "CEINMODE", "CECARRYIN"}) {
            pins[name] = {below(8) == 0 ? known_[below(64)] : high};
        }
        pins["OPMODE"] = constant_bus((multiplies ? 0b0101 : 0b1111) | below(registered ? 4 : 2) << 4U, 7);
        pins["ALUMODE"] = constant_bus(below(4), 4);
        pins["INMODE"] = constant_bus(below(4) << 2U, 5);
        if (below(3) == 0) pins["ALUMODE"][0] = known_[below(64)];
        if (plain) return;
        if (below(4) == 0) pins["OPMODE"][below(7)] = known_[below(64)];
        if (below(4) == 0) pins["RSTM"] = {known_[below(64)]};
        if (below(4) == 0) with["USE_PATTERN_DETECT"] = "PATDET";
        for (const char* name : {"CARRYCASCOUT", "PATTERNDETECT", "OVERFLOW"}) pins[name] = observed(1);
        pins["ACOUT"] = observed(30);
    }

    /// Its addresses are few, so that the ports meet.
    void add_block_ram() {
        add({below(2) == 0 ? "RAMB18E1" : "RAMB36E1",
             "@CLKARDCLK @CLKBWRCLK *ENARDEN *ENBWREN *ADDRARDADDR:7 *ADDRBWRADDR:7 *DIADI:16 *DIBDI:16 "
             "*DIPADIP:2 "
             "*WEA:2 *WEBWE:2 *REGCEAREGCE *RSTRAMB >DOADO:16 >DOBDO:16 >DOPBDOP:2 =DOA_REG =INIT_A:18 "
             "=SRVAL_B:18 "
             "=INIT_00:256 =INITP_00:256 =IS_ENARDEN_INVERTED"});
        const std::string width = binary(std::array{1U, 4U, 9U, 18U}.at(below(4)));
        for (const char* name : {"READ_WIDTH_A", "READ_WIDTH_B", "WRITE_WIDTH_A", "WRITE_WIDTH_B"})
            last().parameters[name] = width;
        for (const char* name : {"WRITE_MODE_A", "WRITE_MODE_B"})
            last().parameters[name] = std::array{"READ_FIRST", "WRITE_FIRST", "NO_CHANGE"}.at(below(3));
    }

    void feed_no_more_clears() { clear_sources_ = known_.size(); }

    /// Wires what only an edge reads, which may come from anywhere.
    Netlist finish() {
        for (const Later& pin : later_) {
            Bus bus = pick_bus(pin.bits, true);
            if (pin.is_rare)
                bus = rarely(built_.netlist.cells[pin.cell].parameters["IS_" + pin.name + "_INVERTED"]);
            built_.netlist.cells[pin.cell].pins[pin.name] = bus;
        }
        Port& all = built_.netlist.outputs.emplace_back(Port{"out"});
        for (Net net = known_[63] + 1; net < built_.next_net; ++net) all.nets.push_back(net);
        return built_.netlist;
    }

    std::uint64_t below(std::uint64_t limit) { return random_() % limit; }

private:
    struct Later {
        std::size_t cell;
        std::string name;
        unsigned bits;
        bool is_rare;
    };

    Cell& last() { return built_.netlist.cells.back(); }

    /// Outputs that no cell reads.
    Bus observed(unsigned bits) { return built_.wires(bits); }

    /// Inputs are favoured, or deep logic would seldom change.
    Net pick(bool anywhere = false) {
        const std::uint64_t kind = below(16);
        if (kind == 0) return static_cast<Net>(below(2));
        if (kind < 5) return known_[below(64)];
        return known_[known_.size() - 1 - below(kind < 8 && !anywhere ? 64 : known_.size())];
    }

    /// Runs and repeats, as real buses have.
    Bus pick_bus(unsigned bits, bool anywhere) {
        Bus bus;
        const std::uint64_t kind = bits < 8 ? 0 : below(3);
        const std::size_t first = below(known_.size() - bits);
        for (unsigned i = 0; i < bits; ++i)
            bus.push_back(kind == 0 ? pick(anywhere)
                                    : known_[first + (kind == 1 ? i : std::min(i, bits / 2))]);
        return bus;
    }

    Bus rarely(const std::string& inverted) {
        const auto source = [this] { return Bus{known_[below(std::min(clear_sources_, known_.size()))]}; };
        Bus out = built_.wires();
        built_.add("LUT3", {{"I0", source()}, {"I1", source()}, {"I2", {known_[below(64)]}}, {"O", out}},
                   {{"INIT", inverted == "1" ? "01111111" : "10000000"}});
        return out;
    }

    void add_word(std::string word, Bus& driven) {
        const char mark = word.find_first_of(">*@!=") == 0 ? word.front() : ' ';
        if (mark != ' ') word.erase(0, 1);
        const std::size_t colon = word.find(':');
        const auto bits =
            static_cast<unsigned>(colon == std::string::npos ? 1 : std::stoi(word.substr(colon + 1)));
        const std::string name = word.substr(0, colon);
        if (mark == '=') {
            for (unsigned i = 0; i < bits; ++i) last().parameters[name] += below(2) == 0 ? '0' : '1';
        } else if (mark == '>') {
            const Bus& bus = last().pins[name] = built_.wires(bits);
            driven.insert(driven.end(), bus.begin(), bus.end());
        } else if (mark == '*' || mark == '!') {
            later_.push_back({built_.netlist.cells.size() - 1, name, bits, mark == '!'});
        } else {
            last().pins[name] = mark == '@' ? built_.clock : pick_bus(bits, false);
        }
    }

    std::mt19937_64 random_;
    Builder built_;
    Bus known_;
    std::size_t clear_sources_ = ~std::size_t{0};
    std::vector<Later> later_;
};

}  // namespace slicebank::fpga::netlist
