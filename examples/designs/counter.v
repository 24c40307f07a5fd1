// A counter of three bits, with a tag that only passes through.
module counter (
  input  wire clk,
  input  wire rst,
  input  wire up,
  input  wire down,
  input  wire tag,
  output wire overflow,
  output reg  echo
);
  reg [2:0] count_q;

  assign overflow = &count_q && up && !down;

  always @(posedge clk) begin
    echo <= tag;
    if (rst) count_q <= 3'd5;
    else if (up && !down) count_q <= count_q + 3'd1;
    else if (down && !up && |count_q) count_q <= count_q - 3'd1;
  end
endmodule
