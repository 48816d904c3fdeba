// What `slicebank run verilog` simulates when it is given no design: for each of 1,024 channels, the sum of the
// squares of its samples.
module energy_histogram #(parameter WIDTH = 12) (
    input clk,
    input rst,
    input [9:0] channel,
    input signed [WIDTH-1:0] sample,
    output reg [31:0] total
);
    reg [31:0] totals [0:1023];
    reg [31:0] stored, square;
    reg [9:0] address;
    reg valid, repeated;

    // The RAM reads first, so a channel that comes twice in a row takes its total from the register.
    wire [31:0] sum = (repeated ? total : stored) + square;

    always @(posedge clk) square <= sample * sample;

    always @(posedge clk) begin
        stored <= totals[channel];
        if (valid) totals[address] <= sum;
    end

    always @(posedge clk) begin
        address <= channel;
        valid <= !rst;
        repeated <= valid && address == channel;
        total <= sum;
    end
endmodule
