// A streaming FFT of 256 points: radix 2, with a delay line fed back round each butterfly. Each stage halves
// its results, and the bins come out in bit-reversed order.
module fft (input clk, input [31:0] in, output [31:0] out);
    localparam STAGES = 8, LATENCY = 4;

    wire [31:0] samples[0:STAGES];
    assign samples[0] = in, out = samples[STAGES];
    genvar i;
    for (i = 0; i < STAGES; i = i + 1) begin : stages
        // Each stage counts from the arrival of its first sample.
        localparam ARRIVAL = (1 << STAGES) - (1 << STAGES - i) + LATENCY * i;
        fft_stage #(STAGES - 1 - i, -ARRIVAL) stage (clk, samples[i], samples[i+1]);
    end
endmodule

module fft_stage #(parameter SPAN_BITS = 0, parameter START = 0) (
    input clk, input [31:0] in, output reg [31:0] out = 0
);
    localparam SPAN = 1 << SPAN_BITS;
    localparam real ANGLE = 3.14159265358979 / SPAN;

    wire [31:0] twiddles[0:SPAN-1];
    genvar k;
    for (k = 0; k < SPAN; k = k + 1) begin : table_
        localparam integer RE = $rtoi(16384 * $cos(ANGLE * k)), IM = $rtoi(-16384 * $sin(ANGLE * k));
        assign twiddles[k] = {RE[15:0], IM[15:0]};
    end

    reg [SPAN_BITS:0] count = START;
    reg [32*SPAN-1:0] line = 0;
    wire [31:0] early = line[32*SPAN-1-:32];
    wire signed [16:0] sum_re = $signed(early[31:16]) + $signed(in[31:16]);
    wire signed [16:0] sum_im = $signed(early[15:0]) + $signed(in[15:0]);
    wire signed [16:0] difference_re = $signed(early[31:16]) - $signed(in[31:16]);
    wire signed [16:0] difference_im = $signed(early[15:0]) - $signed(in[15:0]);
    wire combines = count[SPAN_BITS];

    reg signed [15:0] re = 0, im = 0, cosine = 0, sine = 0;
    reg signed [31:0] re_cosine = 0, re_sine = 0, im_cosine = 0, im_sine = 0, turned_re = 0, turned_im = 0;
    always @(posedge clk) begin
        count <= count + 1;
        line <= {line, combines ? {difference_re[16:1], difference_im[16:1]} : in};
        {re, im} <= combines ? {sum_re[16:1], sum_im[16:1]} : early;
        {cosine, sine} <= twiddles[combines ? 0 : count % SPAN];
        re_cosine <= re * cosine;
        re_sine <= re * sine;
        im_cosine <= im * cosine;
        im_sine <= im * sine;
        turned_re <= re_cosine - im_sine;
        turned_im <= re_sine + im_cosine;
        out <= {turned_re[29:14], turned_im[29:14]};
    end
endmodule
