// A serial transmitter with 8 data bits, no parity and one stop bit, at BITS bits in CLOCKS clocks.
// It takes `data` on a clock where `valid` and `ready` are both set.
module tw_uart #(
  parameter [31:0] BITS = 6,
  parameter [31:0] CLOCKS = 625
) (
  input  wire       clk,
  input  wire       rst,
  input  wire       valid,
  input  wire [7:0] data,
  output wire       ready,
  output reg        tx
);
  reg  [8:0] rest_q;  // the bits still to send, the stop bit being the highest one
  wire       tick;

  tw_ticker #(.TICKS(BITS), .CLOCKS(CLOCKS)) u_baud (.clk(clk), .rst(rst), .tick(tick));

  assign ready = tick && rest_q == 9'd0;
  always @(posedge clk) begin
    if (rst) {rest_q, tx} <= 10'd1;
    else if (ready) {rest_q, tx} <= valid ? {1'b1, data, 1'b0} : 10'd1;
    else if (tick) {rest_q, tx} <= {1'b0, rest_q};
  end

`ifdef FORMAL
  reg       f_started_q = 1'b0;
  reg [3:0] f_place_q;
  reg [9:0] f_frame_q;

  always @(posedge clk) begin
    f_started_q <= 1'b1;
    if (rst) {f_place_q, f_frame_q} <= {4'd9, 10'h3ff};
    else if (ready && valid) {f_place_q, f_frame_q} <= {4'd0, 1'b1, data, 1'b0};
    else if (tick && f_place_q != 9) f_place_q <= f_place_q + 4'd1;
  end

  always @* if (!f_started_q) assume (rst);
  always @* if (f_started_q) begin
    assert (tx == f_frame_q[f_place_q]);
    assert (ready == (tick && f_place_q == 9));
    cover (ready && valid && f_frame_q == 10'h2aa);
  end
`endif
endmodule
