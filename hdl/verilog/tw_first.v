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
endmodule
