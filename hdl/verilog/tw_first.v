// The value of the lowest slot that is hit, or 0 if none is.
module tw_first #(
  parameter SLOTS = 16,
  parameter WIDTH = 4
) (
  input  wire [SLOTS-1:0]       hits,
  input  wire [SLOTS*WIDTH-1:0] values,
  output reg  [WIDTH-1:0]       value
);
  wire [SLOTS-1:0] lowest = hits & -hits;

  integer slot;
  always @* begin
    value = {WIDTH{1'b0}};
    for (slot = 0; slot < SLOTS; slot = slot + 1) begin
      value = value | values[slot*WIDTH +: WIDTH] & {WIDTH{lowest[slot]}};
    end
  end

`ifdef FORMAL
  reg [WIDTH-1:0] f_expected;
  integer f_slot;
  always @* begin
    f_expected = {WIDTH{1'b0}};
    for (f_slot = SLOTS - 1; f_slot >= 0; f_slot = f_slot - 1) begin
      if (hits[f_slot]) f_expected = values[f_slot*WIDTH +: WIDTH];
    end
    assert (value == f_expected);
    cover (&hits && value != 0);
  end
`endif
endmodule
