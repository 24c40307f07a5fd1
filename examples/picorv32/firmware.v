// The program, as a ROM. The functions stand in for an assembler, so the example needs no compiler.
`default_nettype none

module firmware (
  input  wire        clk,
  input  wire [4:0]  address,
  output reg  [31:0] instruction
);
  localparam [4:0] ZERO = 0, PORTS = 1, MONITOR = 2, SECRET = 3, LIMIT = 4, ONE = 5, RESULT = 6;
  localparam [11:0] START = 12'h000, DONE = 12'h004, REPORT = 12'h008;

  function [31:0] lui(input [4:0] rd, input [19:0] upper);
    lui = {upper, rd, 7'h37};
  endfunction
  function [31:0] addi(input [4:0] rd, input [4:0] rs1, input [11:0] number);
    addi = {number, rs1, 3'd0, rd, 7'h13};
  endfunction
  function [31:0] add(input [4:0] rd, input [4:0] rs1, input [4:0] rs2);
    add = {7'd0, rs2, rs1, 3'd0, rd, 7'h33};
  endfunction
  function [31:0] sll(input [4:0] rd, input [4:0] rs1, input [4:0] rs2);
    sll = {7'd0, rs2, rs1, 3'd1, rd, 7'h33};
  endfunction
  function [31:0] lw(input [4:0] rd, input [11:0] offset, input [4:0] rs1);
    lw = {offset, rs1, 3'd2, rd, 7'h03};
  endfunction
  function [31:0] sw(input [4:0] rs2, input [11:0] offset, input [4:0] rs1);
    sw = {offset[11:5], rs2, rs1, 3'd2, offset[4:0], 7'h23};
  endfunction
  function [31:0] bne(input [4:0] rs1, input [4:0] rs2, input [12:2] words);
    bne = {words[12], words[10:5], rs2, rs1, 3'd1, words[4:2], 1'b0, words[11], 7'h63};
  endfunction

  always @(posedge clk) begin
    case (address)
      0: instruction <= lui(PORTS, 1);
      1: instruction <= lui(MONITOR, 2);
      2: instruction <= addi(SECRET, ZERO, 0);
      3: instruction <= addi(LIMIT, ZERO, 32);
      4: instruction <= addi(ONE, ZERO, 1);

      // For each secret, routine 0 adds it and routine 1 shifts by it.
      5:  instruction <= sw(ZERO, START, PORTS);
      6:  instruction <= add(RESULT, ONE, SECRET);
      7:  instruction <= sw(ZERO, DONE, PORTS);
      8:  instruction <= sw(ONE, START, PORTS);
      9:  instruction <= sll(RESULT, ONE, SECRET);
      10: instruction <= sw(ZERO, DONE, PORTS);
      11: instruction <= addi(SECRET, SECRET, 1);
      12: instruction <= bne(SECRET, LIMIT, -11'd7);

      // Then it reports each of the monitor's 28 registers, and stops.
      13: instruction <= addi(LIMIT, MONITOR, 4 * 28);
      14: instruction <= lw(RESULT, 0, MONITOR);
      15: instruction <= sw(RESULT, REPORT, PORTS);
      16: instruction <= addi(MONITOR, MONITOR, 4);
      17: instruction <= bne(MONITOR, LIMIT, -11'd3);
      default: instruction <= 32'h00100073;  // ebreak
    endcase
  end
endmodule

`default_nettype wire
