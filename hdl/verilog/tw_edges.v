// Finds the rising edges of a strobe, however short its pulses. They clock a Gray counter, which is
// safe to sample. `rose` follows an edge by two clocks; `crowded` says that there was more than one.
module tw_edges (
  input  wire clk,
  input  wire strobe,
  output wire rose,
  output wire crowded
);
  localparam BITS = 5;

  reg  [BITS-1:0] count_q = {BITS{1'b0}};
  reg  [BITS-1:0] before_q;
  wire [BITS-1:0] seen;

  function [BITS-1:0] successor(input [BITS-1:0] gray);
    integer place;
    begin
      for (place = 0; place < BITS; place = place + 1) successor[place] = ^(gray >> place);
      successor = successor + 1'b1;
      successor = successor ^ successor >> 1;
    end
  endfunction

  tw_synchroniser #(.WIDTH(BITS)) u_count (.clk(clk), .pins(count_q), .settled(seen));

  always @(posedge strobe) count_q <= successor(count_q);
  always @(posedge clk) before_q <= seen;

  assign rose    = seen != before_q;
  assign crowded = rose && seen != successor(before_q);
endmodule
