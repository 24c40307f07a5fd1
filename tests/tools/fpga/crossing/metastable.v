// What Yosys puts in the place of every flip-flop, on whichever clock. Time goes in steps. A bit whose input has changed
// in the last step before the edge is metastable: it settles to either value, whatever other bits do.
(* techmap_celltype = "$dff" *)
module metastable #(parameter WIDTH = 1, parameter CLK_POLARITY = 1) (input CLK, input [WIDTH-1:0] D, output [WIDTH-1:0] Q);
  wire [WIDTH-1:0] last, earlier, held, either;
  wire             was_active;
  wire             is_active = CLK == CLK_POLARITY;
  wire [WIDTH-1:0] _TECHMAP_REMOVEINIT_Q_ = {WIDTH{1'b1}};

  \$ff     #(.WIDTH(3*WIDTH + 1)) u_past (.D({D, last, Q, is_active}), .Q({last, earlier, held, was_active}));
  \$anyseq #(.WIDTH(WIDTH))       u_luck (.Y(either));

  assign Q = is_active && !was_active ? last ^ (last ^ earlier) & either : held;
endmodule
