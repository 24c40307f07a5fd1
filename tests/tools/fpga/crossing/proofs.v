// The taps' crossings into the monitor's clock, which lasts S steps of time. A pin may change in any step.
//
// A tap starts in any state, and is looked at only in the last step of one clock, when it has forgotten all but `lost`
// and where its counters stand. So that clock stands for every clock. Bit N of a history is from N steps ago.

module tw_time #(parameter S = 4) (input resets, output clk, output reg rst, output looks);
  localparam CLOCKS = 14;

  reg [7:0] step_q = 0;
  reg [3:0] phase_q = 0;

  always @($global_clock) begin
    step_q  <= step_q + 1;
    phase_q <= phase_q == S - 1 ? 0 : phase_q + 1;
    if (phase_q == S - 1) rst <= resets;
  end

  assign clk   = phase_q < S / 2;
  assign looks = step_q == CLOCKS * S - 1;
endmodule

module tw_history #(parameter S = 4) (input now, output [8*S+1:0] was, output [8*S:0] changed);
  reg [8*S:0] past_q;

  always @($global_clock) past_q <= was;
  assign was     = {past_q, now};
  assign changed = was ^ was >> 1;
endmodule

// Each chosen edge gives one event, with the pins from before it; or else `lost` rises, and only for a reason.
module tw_strobe_proof #(parameter S = 4, parameter RISING = 1, parameter FALLING = 0) (input resets, strobe, pin);
  wire           clk, rst, looks, en, lost, settled;
  wire [8*S+1:0] strobes, pins, rsts, ens, losts;
  wire [8*S:0]   toggled, moved;
  wire [8*S:0]   edges = toggled & ((RISING ? strobes : 0) | (FALLING ? ~strobes : 0));

  tw_time #(S) u_time (resets, clk, rst, looks);
  tw_strobe #(.WIDTH(1), .RISING(RISING), .FALLING(FALLING)) u_tap (
    .clk(clk), .rst(rst), .strobe(strobe), .pins(pin), .en(en), .settled(settled), .lost(lost)
  );
  tw_history #(S) u_strobe (strobe, strobes, toggled), u_pin (pin, pins, moved);
  tw_history #(S) u_rst (.now(rst), .was(rsts)), u_en (.now(en), .was(ens)), u_lost (.now(lost), .was(losts));

  // An event is for an edge of 3*S to 4*S steps ago. One at either end fell on a clock edge, and may go either way.
  integer age;
  reg is_crowded;
  always @* if (looks) begin
    is_crowded = 0;
    for (age = 3*S; age <= 4*S; age = age + 1) begin
      if (edges[age] && edges[age+1 +: 3*S]) is_crowded = 1;
      if (en && edges[4*S:0] >> age == 1 && !moved[age+1 +: 2*S]) assert (settled == pins[age+1]);
      if (age > 3*S && edges[age] && !rsts[3*S:S]) begin
        assert (lost || en || age == 4*S && ens[S]);
        if (edges[age+1 +: S]) assert (lost);
      end
    end
    if (en) assert (edges[4*S:3*S] && !lost && !rsts[S] && (!ens[S] || rsts[2*S]));
    if (lost && !losts[S]) assert (is_crowded);
    if (rsts[S] || losts[S]) assert (lost == !rsts[S]);
    cover (en);
    cover (lost && !losts[S]);
  end
endmodule

// Each level of a pin gives an event; or else `lost` rises before any later event, and only for a reason.
module tw_changes_proof #(parameter S = 4) (input resets, input [1:0] pins);
  wire           clk, rst, looks, en, lost;
  wire [1:0]     settled, is_new, is_crowded;
  wire [8*S+1:0] rsts, losts;

  tw_time #(S) u_time (resets, clk, rst, looks);
  tw_changes #(.WIDTH(2)) u_tap (.clk(clk), .rst(rst), .pins(pins), .en(en), .settled(settled), .lost(lost));
  tw_history #(S) u_rst (.now(rst), .was(rsts)), u_lost (.now(lost), .was(losts));

  genvar pin;
  generate
    for (pin = 0; pin < 2; pin = pin + 1) begin : g_pin
      wire [8*S+1:0] was, told;
      wire [8*S:0]   moved;

      tw_history #(S) u_pin (pins[pin], was, moved), u_told (.now(settled[pin]), .was(told));

      // The changes between two samples. One that falls on a clock edge belongs to the side that the sample shows.
      wire [S:0] between = moved[6*S +: S+1] & {told[S] != was[7*S], {S-1{1'b1}}, told[0] == was[6*S]};
      wire [8*S:0] crowds;
      genvar age;
      for (age = 0; age <= 8*S; age = age + 1) assign crowds[age] = moved[age] && (moved >> age + 1 & 2**S - 1);

      assign is_new[pin]     = told[0] != told[S];
      assign is_crowded[pin] = |crowds;
      always @* if (looks) begin
        assert (told[0] == was[6*S] || told[0] == was[6*S+1]);
        if (!rsts[8*S:S] && between & between - 1) assert (lost && !en);
      end
    end
  endgenerate

  always @* if (looks) begin
    assert (en == (!rsts[S] && !lost && (rsts[2*S] || is_new)));
    if (lost && !losts[S] && !rsts[8*S:S]) assert (is_crowded);
    if (rsts[S] || losts[S]) assert (lost == !rsts[S]);
    cover (en && !rsts[2*S]);
    cover (lost && !losts[S]);
  end
endmodule
