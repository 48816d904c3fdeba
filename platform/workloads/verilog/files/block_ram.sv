// RAMB18E1 and RAMB36E1 (Xilinx UG473) for the check, since Yosys's models of them have no behaviour.
// Both ports have the same clock. Bits that a collision corrupts are 0.

module slicebank_block_ram #(
    parameter BYTES = 2,  // on each group of data pins
    parameter [8192*BYTES-1:0] INIT = 0,
    parameter [1024*BYTES-1:0] INITP = 0,
    parameter SIMPLE = 0, FAST = 0, SERIES7 = 0,
    // Each of these has port B above port A.
    parameter [1:0][31:0] READ_WIDTH = 0,
    parameter [1:0][31:0] WRITE_WIDTH = 0,
    parameter [1:0][35:0] START = 0,
    parameter [1:0][35:0] SRVAL = 0,
    parameter [1:0] READ_FIRST = 0, NO_CHANGE = 0, DO_REG = 0, REGCE_FIRST = 0
) (
    input [1:0] clk, en, regce, rstram, rstreg,
    input [1:0][14:0] addr,
    input [1:0][7:0] we,
    input [1:0][31:0] di,
    input [1:0][3:0] dip,
    output [1:0][31:0] dout,
    output [1:0][3:0] doutp
);
    localparam HALF = 9 * BYTES;

    // A word or a row is {parity, data}. Widths from 9 up have a parity bit for each byte.
    typedef logic [71:0] bits;
    function automatic int data_bits(int width); return width - width / 9; endfunction
    function automatic bits up(bits b, int by); return {b[71:64] << by / 8, b[63:0] << by}; endfunction
    function automatic bits down(bits b, int by); return {b[71:64] >> by / 8, b[63:0] >> by}; endfunction
    function automatic bits all(int width); return ~up('1, data_bits(width)); endfunction
    function automatic int lowest(logic [14:0] a, int width); return a[5:0] & ~(data_bits(width) - 1); endfunction
    function automatic bits unpacked(logic [35:0] value, int width);
        return {8'(value >> data_bits(width)), 64'(value)} & all(width);
    endfunction
    function automatic bits enabled(logic [7:0] e);
        return {e, {8{e[7]}}, {8{e[6]}}, {8{e[5]}}, {8{e[4]}}, {8{e[3]}}, {8{e[2]}}, {8{e[1]}}, {8{e[0]}}};
    endfunction
    function automatic bits joined(bits a, bits b); return a & all(HALF) | up(b, 8 * BYTES); endfunction
    function automatic bits constant(logic [1:0][35:0] value, int p);
        if (READ_WIDTH[p] <= HALF) return unpacked(value[p], READ_WIDTH[p]);
        return joined(unpacked(value[0], HALF), unpacked(value[1], HALF));
    endfunction

    bits rows[128*BYTES];
    bits [1:0] latch, register;
    initial begin
        for (int r = 0; r < 128 * BYTES; r++) rows[r] = {INITP[8*r+:8], INIT[64*r+:64]};
        for (int p = 0; p < 2; p++) latch[p] = constant(START, p);
        register = latch;
    end

    always @(posedge clk[0] or posedge clk[1]) begin
        bits mask[2], data[2], clash[2];
        logic [1:0] active, disturbs;
        bits row, spoilt;
        active = clk & en;
        for (int p = 0; p < 2; p++) begin
            mask[p] = active[p] ? up(enabled(we[p]) & all(WRITE_WIDTH[p]), lowest(addr[p], WRITE_WIDTH[p])) : 0;
            data[p] = {4'b0, dip[p], 32'b0, di[p]};
            if (WRITE_WIDTH[p] > HALF) data[p] = joined({4'b0, dip[0], 32'b0, di[0]}, data[p]);
            data[p] = up(data[p], lowest(addr[p], WRITE_WIDTH[p])) & mask[p];
            // Without its delayed write, a read-first port disturbs the other one's access to its page.
            disturbs[p] = FAST && READ_FIRST[p] && mask[p] != 0 && active[1-p]
                && addr[0] / (64 * BYTES) == addr[1] / (64 * BYTES) && !(SERIES7 && addr[0] == addr[1]);
        end
        for (int p = 0; p < 2; p++) begin
            spoilt = addr[0][14:6] == addr[1][14:6] ? mask[1-p] : 0;
            clash[p] = disturbs != 0 ? mask[p] : mask[p] & spoilt;
            if (READ_FIRST[1-p]) spoilt = clash[p];
            row = rows[addr[p][14:6]];
            if (!READ_FIRST[p]) row = row & ~mask[p] | data[p];
            row = disturbs[1-p] ? 0 : down(row & ~spoilt, lowest(addr[p], READ_WIDTH[p]));
            if (active[p] && rstram[p]) latch[p] <= constant(SRVAL, p);
            else if (active[p] && !(NO_CHANGE[p] && mask[p] != 0)) latch[p] <= row & all(READ_WIDTH[p]);
            if (clk[p] && rstreg[p] && (regce[p] || !REGCE_FIRST[p])) register[p] <= constant(SRVAL, p);
            else if (clk[p] && regce[p]) register[p] <= latch[p];
        end
        for (int p = 0; p < 2; p++) rows[addr[p][14:6]] = rows[addr[p][14:6]] & ~mask[p] | data[p] & ~clash[p];
    end

    wire bits a = DO_REG[0] ? register[0] : latch[0];
    wire bits b = READ_WIDTH[0] > HALF ? down(a, 8 * BYTES) : SIMPLE ? 0 : DO_REG[1] ? register[1] : latch[1];
    assign dout = {b[31:0], a[31:0]}, doutp = {b[67:64], a[67:64]};
endmodule

`define SLICEBANK_8(p) p``7, p``6, p``5, p``4, p``3, p``2, p``1, p``0
`define SLICEBANK_16(p) p``F, p``E, p``D, p``C, p``B, p``A, p``9, p``8, `SLICEBANK_8(p)
`define SLICEBANK_DECLARE_8(p) parameter [255:0] p``0 = 0, p``1 = 0, p``2 = 0, p``3 = 0, p``4 = 0, p``5 = 0, p``6 = 0, p``7 = 0;
`define SLICEBANK_DECLARE_16(p) `SLICEBANK_DECLARE_8(p) \
    parameter [255:0] p``8 = 0, p``9 = 0, p``A = 0, p``B = 0, p``C = 0, p``D = 0, p``E = 0, p``F = 0;

// What the two have in common.
`define SLICEBANK_BLOCK_RAM(bytes, init, initp) \
    parameter int DOA_REG = 0, DOB_REG = 0, READ_WIDTH_A = 0, READ_WIDTH_B = 0, WRITE_WIDTH_A = 0, WRITE_WIDTH_B = 0; \
    parameter [35:0] INIT_A = 0, INIT_B = 0, SRVAL_A = 0, SRVAL_B = 0; \
    parameter INIT_FILE = "NONE", RAM_MODE = "TDP", SIM_COLLISION_CHECK = "ALL", SIM_DEVICE = "VIRTEX6"; \
    parameter RDADDR_COLLISION_HWCONFIG = "DELAYED_WRITE", RSTREG_PRIORITY_A = "RSTREG", RSTREG_PRIORITY_B = "RSTREG"; \
    parameter WRITE_MODE_A = "WRITE_FIRST", WRITE_MODE_B = "WRITE_FIRST"; \
    parameter [0:0] IS_CLKARDCLK_INVERTED = 0, IS_CLKBWRCLK_INVERTED = 0, IS_ENARDEN_INVERTED = 0, \
        IS_ENBWREN_INVERTED = 0, IS_RSTRAMARSTRAM_INVERTED = 0, IS_RSTRAMB_INVERTED = 0, \
        IS_RSTREGARSTREG_INVERTED = 0, IS_RSTREGB_INVERTED = 0; \
    wire [1:0][31:0] dout; \
    wire [1:0][3:0] doutp; \
    assign DOADO = dout[0], DOBDO = dout[1], DOPADOP = doutp[0], DOPBDOP = doutp[1]; \
    slicebank_block_ram #( \
        .BYTES(bytes), .INIT(init), .INITP(initp), .SIMPLE(RAM_MODE == "SDP"), \
        .FAST(RDADDR_COLLISION_HWCONFIG == "PERFORMANCE"), .SERIES7(SIM_DEVICE == "7SERIES"), \
        .READ_WIDTH({32'(READ_WIDTH_B), 32'(READ_WIDTH_A)}), \
        .WRITE_WIDTH({32'(WRITE_WIDTH_B), RAM_MODE == "SDP" ? 32'd0 : 32'(WRITE_WIDTH_A)}), \
        .START({INIT_B, INIT_A}), .SRVAL({SRVAL_B, SRVAL_A}), .DO_REG({DOB_REG != 0, DOA_REG != 0}), \
        .READ_FIRST({WRITE_MODE_B == "READ_FIRST", WRITE_MODE_A == "READ_FIRST"}), \
        .NO_CHANGE({WRITE_MODE_B == "NO_CHANGE", WRITE_MODE_A == "NO_CHANGE"}), \
        .REGCE_FIRST({RSTREG_PRIORITY_B == "REGCE", RSTREG_PRIORITY_A == "REGCE"}) \
    ) ram ( \
        .clk({CLKBWRCLK ^ IS_CLKBWRCLK_INVERTED, CLKARDCLK ^ IS_CLKARDCLK_INVERTED}), \
        .en({ENBWREN ^ IS_ENBWREN_INVERTED, ENARDEN ^ IS_ENARDEN_INVERTED}), .regce({REGCEB, REGCEAREGCE}), \
        .rstram({RSTRAMB ^ IS_RSTRAMB_INVERTED, RSTRAMARSTRAM ^ IS_RSTRAMARSTRAM_INVERTED}), \
        .rstreg({RSTREGB ^ IS_RSTREGB_INVERTED, RSTREGARSTREG ^ IS_RSTREGARSTREG_INVERTED}), \
        .addr({15'(ADDRBWRADDR), 15'(ADDRARDADDR)}), .we({8'(WEBWE), 8'(WEA)}), \
        .di({32'(DIBDI), 32'(DIADI)}), .dip({4'(DIPBDIP), 4'(DIPADIP)}), .dout, .doutp);

module RAMB18E1 (
    input CLKARDCLK, CLKBWRCLK, ENARDEN, ENBWREN, REGCEAREGCE, REGCEB, RSTRAMARSTRAM, RSTRAMB, RSTREGARSTREG, RSTREGB,
    input [13:0] ADDRARDADDR, ADDRBWRADDR,
    input [15:0] DIADI, DIBDI,
    input [1:0] DIPADIP, DIPBDIP, WEA,
    input [3:0] WEBWE,
    output [15:0] DOADO, DOBDO,
    output [1:0] DOPADOP, DOPBDOP
);
    `SLICEBANK_DECLARE_16(INIT_0) `SLICEBANK_DECLARE_16(INIT_1) `SLICEBANK_DECLARE_16(INIT_2) `SLICEBANK_DECLARE_16(INIT_3)
    `SLICEBANK_DECLARE_8(INITP_0)
    localparam DATA = {`SLICEBANK_16(INIT_3), `SLICEBANK_16(INIT_2), `SLICEBANK_16(INIT_1), `SLICEBANK_16(INIT_0)};
    localparam PARITY = {`SLICEBANK_8(INITP_0)};
    `SLICEBANK_BLOCK_RAM(2, DATA, PARITY)
endmodule

module RAMB36E1 (
    output CASCADEOUTA, CASCADEOUTB,
    output [31:0] DOADO, DOBDO,
    output [3:0] DOPADOP, DOPBDOP,
    output [7:0] ECCPARITY,
    output [8:0] RDADDRECC,
    output SBITERR, DBITERR,
    input ENARDEN, CLKARDCLK, RSTRAMARSTRAM, RSTREGARSTREG, CASCADEINA, REGCEAREGCE,
    input ENBWREN, CLKBWRCLK, RSTRAMB, RSTREGB, CASCADEINB, REGCEB, INJECTDBITERR, INJECTSBITERR,
    input [15:0] ADDRARDADDR, ADDRBWRADDR,
    input [31:0] DIADI, DIBDI,
    input [3:0] DIPADIP, DIPBDIP, WEA,
    input [7:0] WEBWE
);
    parameter EN_ECC_READ = "FALSE", EN_ECC_WRITE = "FALSE", RAM_EXTENSION_A = "NONE", RAM_EXTENSION_B = "NONE";
    initial if (RAM_EXTENSION_A != "NONE" || RAM_EXTENSION_B != "NONE") $stop;

    `SLICEBANK_DECLARE_16(INIT_0) `SLICEBANK_DECLARE_16(INIT_1) `SLICEBANK_DECLARE_16(INIT_2) `SLICEBANK_DECLARE_16(INIT_3)
    `SLICEBANK_DECLARE_16(INIT_4) `SLICEBANK_DECLARE_16(INIT_5) `SLICEBANK_DECLARE_16(INIT_6) `SLICEBANK_DECLARE_16(INIT_7)
    `SLICEBANK_DECLARE_16(INITP_0)
    localparam DATA = {`SLICEBANK_16(INIT_7), `SLICEBANK_16(INIT_6), `SLICEBANK_16(INIT_5), `SLICEBANK_16(INIT_4),
                       `SLICEBANK_16(INIT_3), `SLICEBANK_16(INIT_2), `SLICEBANK_16(INIT_1), `SLICEBANK_16(INIT_0)};
    localparam PARITY = {`SLICEBANK_16(INITP_0)};
    `SLICEBANK_BLOCK_RAM(4, DATA, PARITY)
endmodule
