// Makes an event of the start, and of each clock on which `pins` differ from the clock before.
//
// Each pin also clocks a counter of its own. If that shows a pulse which fell between two clocks,
// `lost` rises for good, before any event from after the pulse is given.
module tw_changes #(
  parameter WIDTH = 4
) (
  input  wire             clk,
  input  wire             rst,
  input  wire [WIDTH-1:0] pins,
  output reg              en,
  output reg  [WIDTH-1:0] settled,
  output reg              lost
);
  wire [WIDTH-1:0] sampled, counted, crowded;
  reg  [WIDTH-1:0] older_q, oldest_q, held_q;
  reg  [WIDTH-1:0] counted_first_q, sampled_first_q, paired_q;
  reg              started_q;

  tw_synchroniser #(.WIDTH(WIDTH)) u_pins (.clk(clk), .pins(pins), .settled(sampled));

  genvar pin;
  generate
    for (pin = 0; pin < WIDTH; pin = pin + 1) begin : g_pin
      tw_edges u_edges (.clk(clk), .strobe(pins[pin]), .rose(counted[pin]), .crowded(crowded[pin]));
    end
  endgenerate

  // The counter and the samples see each rise within a clock of each other, in either order. Right after
  // such a pair another rise could be paired either way, which would let a pulse go unseen.
  wire [WIDTH-1:0] rose         = sampled & ~older_q;
  wire [WIDTH-1:0] only_counted = counted & ~rose;
  wire [WIDTH-1:0] only_sampled = rose & ~counted;
  wire [WIDTH-1:0] unpaired     = counted_first_q & ~only_sampled | sampled_first_q & ~only_counted;
  wire             loses        = |(crowded | unpaired | paired_q & (counted | rose));

  always @(posedge clk) begin
    counted_first_q <= rst ? {WIDTH{1'b0}} : only_counted & ~sampled_first_q;
    sampled_first_q <= rst ? {WIDTH{1'b0}} : only_sampled & ~counted_first_q;
    paired_q        <= rst ? {WIDTH{1'b0}} : counted_first_q | sampled_first_q;
    lost            <= !rst && (lost || loses);

    // Samples wait here until their pulses have been accounted for.
    older_q   <= sampled;
    oldest_q  <= older_q;
    held_q    <= oldest_q;
    settled   <= held_q;
    started_q <= !rst;
    en        <= !rst && !lost && !loses && (!started_q || held_q != settled);
  end
endmodule
