// The time since `rst`, rounded down and wrapping. A clock lasts WHOLE + TICKS / CLOCKS units.
module tw_timer #(
  parameter WIDTH = 16,
  parameter [WIDTH-1:0] WHOLE = 0,
  parameter [31:0] TICKS = 1,
  parameter [31:0] CLOCKS = 12
) (
  input  wire             clk,
  input  wire             rst,
  output reg  [WIDTH-1:0] now
);
  localparam [WIDTH-1:0] ONE_MORE = WHOLE + 1'b1;

  wire tick;

  tw_ticker #(.TICKS(TICKS), .CLOCKS(CLOCKS)) u_fraction (.clk(clk), .rst(rst), .tick(tick));

  always @(posedge clk) now <= rst ? {WIDTH{1'b0}} : now + (tick ? ONE_MORE : WHOLE);

`ifdef FORMAL
  reg       f_started_q = 1'b0;
  reg [4:0] f_clocks_q;

  wire [WIDTH-1:0] f_exact = f_clocks_q * WHOLE + f_clocks_q * TICKS / CLOCKS;

  always @(posedge clk) begin
    f_started_q <= 1'b1;
    f_clocks_q  <= rst ? 5'd0 : f_clocks_q + !(&f_clocks_q);
  end

  always @* if (!f_started_q) assume (rst);
  always @* if (f_started_q && !(&f_clocks_q)) begin
    assert (now == f_exact);
    cover (now > WHOLE);
  end
`endif
endmodule
