// Sets `tick` on TICKS of every CLOCKS clocks, as evenly as can be, so that a rate never drifts.
module tw_ticker #(
  parameter [31:0] TICKS = 3,
  parameter [31:0] CLOCKS = 8
) (
  input  wire clk,
  input  wire rst,
  output wire tick
);
  localparam BITS = $clog2(CLOCKS + 1);
  localparam [31:0] GAP = CLOCKS - TICKS;

  reg  [BITS-1:0] phase_q;
  wire [BITS:0]   wrapped = {1'b0, phase_q} - GAP[BITS:0];

  assign tick = !wrapped[BITS];
  always @(posedge clk) begin
    if (rst) phase_q <= {BITS{1'b0}};
    else phase_q <= tick ? wrapped[BITS-1:0] : phase_q + TICKS[BITS-1:0];
  end

`ifdef FORMAL
  reg        f_started_q = 1'b0;
  reg [7:0]  f_clocks_q, f_ticks_q;
  wire       f_ends = f_clocks_q == CLOCKS - 1;

  always @(posedge clk) begin
    f_started_q <= 1'b1;
    f_clocks_q  <= rst || f_ends ? 8'd0 : f_clocks_q + 8'd1;
    f_ticks_q   <= rst || f_ends ? 8'd0 : f_ticks_q + tick;
  end

  always @* begin
    if (!f_started_q) assume (rst);
    if (f_started_q && f_ends) assert (f_ticks_q + tick == TICKS);
    cover (f_started_q && f_ends);
  end
`endif
endmodule
