// Makes an event of each chosen edge of `strobe`, with the values that `pins` had just before it.
// They must be steady for more than two clocks before the edge, and may change with it.
//
// If edges come too close for that, `lost` rises for good and no further event is given.
module tw_strobe #(
  parameter WIDTH = 4,
  parameter [0:0] RISING = 1'b1,
  parameter [0:0] FALLING = 1'b0
) (
  input  wire             clk,
  input  wire             rst,
  input  wire             strobe,
  input  wire [WIDTH-1:0] pins,
  output reg              en,
  output wire [WIDTH-1:0] settled,
  output reg              lost
);
  wire [1:0] seen, crowded;
  reg        en_q;

  tw_edges u_rising (.clk(clk), .strobe(strobe), .rose(seen[0]), .crowded(crowded[0]));
  tw_edges u_falling (.clk(clk), .strobe(!strobe), .rose(seen[1]), .crowded(crowded[1]));

  // The sample before the one that shows an edge may already be too late, so it is the one before that.
  tw_synchroniser #(.WIDTH(WIDTH), .STAGES(5)) u_pins (.clk(clk), .pins(pins), .settled(settled));

  wire [1:0] edges = seen & {FALLING, RISING};
  wire       loses = |(crowded & {FALLING, RISING}) || &edges || |edges && (en || en_q);

  always @(posedge clk) begin
    en   <= !rst && !lost && !loses && |edges;
    en_q <= !rst && en;
    lost <= !rst && (lost || loses);
  end
endmodule
