// The body of a RAMB18E1 or RAMB36E1 for Verilator, since Yosys's models have none. It does only what these
// designs need, and so errs on the quick side: ports of one width, from 9 bits up, that read first.
// It comes after ADDRESS_BITS, CONTENTS and PARITY.
localparam WIDTH = READ_WIDTH_A | READ_WIDTH_B | WRITE_WIDTH_A | WRITE_WIDTH_B;
localparam BYTES = WIDTH / 9, LOW = $clog2(8 * BYTES), WORDS = 1 << ADDRESS_BITS - LOW;
localparam SIMPLE = RAM_MODE == "SDP";

reg [8*BYTES-1:0] data[0:WORDS-1], data_a, data_b;
reg [BYTES-1:0] parity[0:WORDS-1], parity_a, parity_b;
wire [ADDRESS_BITS-LOW-1:0] a = ADDRARDADDR[ADDRESS_BITS-1:LOW], b = ADDRBWRADDR[ADDRESS_BITS-1:LOW];
wire [8*BYTES-1:0] data_in = SIMPLE ? {DIBDI, DIADI} : DIBDI;
wire [BYTES-1:0] parity_in = SIMPLE ? {DIPBDIP, DIPADIP} : DIPBDIP;
assign {DOBDO, DOADO} = SIMPLE ? data_a : {$bits(DOBDO)'(data_b), $bits(DOADO)'(data_a)};
assign {DOPBDOP, DOPADOP} = SIMPLE ? parity_a : {$bits(DOPBDOP)'(parity_b), $bits(DOPADOP)'(parity_a)};

reg [(1<<ADDRESS_BITS)-1:0] initial_data = CONTENTS;
reg [(1<<ADDRESS_BITS-3)-1:0] initial_parity = PARITY;
initial for (int i = 0; i < WORDS; i++) {data[i], parity[i]} = {initial_data[8*BYTES*i+:8*BYTES], initial_parity[BYTES*i+:BYTES]};

always @(posedge CLKARDCLK) begin
    if (ENARDEN && READ_WIDTH_A > 0) {data_a, parity_a} <= {data[a], parity[a]};
    if (ENBWREN && READ_WIDTH_B > 0) {data_b, parity_b} <= {data[b], parity[b]};
    for (int i = 0; i < BYTES; i++) begin
        if (ENARDEN && WRITE_WIDTH_A > 0 && WEA[i]) {data[a][8*i+:8], parity[a][i]} <= {DIADI[8*i+:8], DIPADIP[i]};
        if (ENBWREN && WRITE_WIDTH_B > 0 && WEBWE[i]) {data[b][8*i+:8], parity[b][i]} <= {data_in[8*i+:8], parity_in[i]};
    end
end
