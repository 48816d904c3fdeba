// A 32-bit processor of three stages, with 32 registers in LUT RAM and its data in block RAM. It executes
// the instructions that arrive on `in`, and a branch that is taken drops the next one.
module processor (input clk, input [31:0] in, output [31:0] out);
    localparam ADD = 0, SUB = 1, AND = 2, OR = 3, XOR = 4, LESS = 5, LEFT = 6, RIGHT = 7;
    localparam UPPER = 8, LOAD = 9, STORE = 10, EQUAL = 11, BELOW = 12, LINK = 13, CYCLES = 14;

    reg [31:0] registers[0:31];
    reg [31:0] memory[0:1023];
    reg [31:0] instruction = 0, pc = 0, cycles = 0;
    reg dropped = 0;

    // What the second stage leaves for the third.
    reg [31:0] result = 0, loaded;
    reg [4:0] target = 0;
    reg writes = 0, loads = 0;
    wire [31:0] written = loads ? loaded : result;

    wire [3:0] operation = instruction[3:0];
    wire [4:0] first = instruction[13:9], second = instruction[18:14];
    wire [31:0] constant = {{20{instruction[31]}}, instruction[31:20]};
    wire [31:0] a = writes && target == first ? written : registers[first];
    wire [31:0] other = writes && target == second ? written : registers[second];
    wire [31:0] b = instruction[19] ? constant : other;
    wire [31:0] address = a + constant;
    wire taken = !dropped && (operation == EQUAL && a == other || operation == BELOW && a < other || operation == LINK);

    always @(posedge clk) begin
        instruction <= in;
        cycles <= cycles + 1;
        pc <= pc + (taken ? constant : 4);
        dropped <= taken;

        case (operation)
            ADD: result <= a + b;
            SUB: result <= a - b;
            AND: result <= a & b;
            OR: result <= a | b;
            XOR: result <= a ^ b;
            LESS: result <= $signed(a) < $signed(b);
            LEFT: result <= a << b[4:0];
            RIGHT: result <= $signed(a) >>> b[4:0];
            UPPER: result <= {instruction[31:12], 12'b0};
            CYCLES: result <= cycles;
            default: result <= pc;
        endcase
        loaded <= memory[address[11:2]];
        if (operation == STORE && !dropped) memory[address[11:2]] <= other;
        target <= instruction[8:4];
        loads <= operation == LOAD;
        writes <= !dropped && operation != STORE && operation != EQUAL && operation != BELOW;

        if (writes) registers[target] <= written;
    end
    assign out = written;
endmodule
