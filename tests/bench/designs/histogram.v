// 512 weighted bins in a block RAM. A bin that was just written is taken from a register.
module histogram (input clk, input [31:0] in, output reg [31:0] out = 0);
    reg [31:0] totals[0:511];
    reg [31:0] stored;
    reg [8:0] bin = 0;
    reg [3:0] weight = 0;
    reg repeated = 0;

    wire [31:0] total = (repeated ? out : stored) + weight;
    always @(posedge clk) begin
        stored <= totals[in[8:0]];
        totals[bin] <= total;
        repeated <= bin == in[8:0];
        {weight, bin} <= in[12:0];
        out <= total;
    end
endmodule
