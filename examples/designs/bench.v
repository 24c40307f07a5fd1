// Drives all three designs with 300 seeded trials of five clocks, each after a reset, and writes designs.vcd.
module bench;
  reg        clk = 1'b0, rst = 1'b1;
  reg  [1:0] plain = 2'd0, key = 2'd0;
  reg        up = 1'b0, down = 1'b0, tag = 1'b0;
  reg        secret_turn = 1'b0, public_in = 1'b0, secret_in = 1'b0;
  wire [1:0] coded;
  wire       overflow, echo, public_out, secret_out;
  reg [31:0] noise = 32'd1;
  reg  [2:0] clock_of_trial = 3'd0;
  reg  [8:0] trial = 9'd0;

  cipher  u_cipher  (.plain(plain), .key(key), .coded(coded));
  counter u_counter (.clk(clk), .rst(rst), .up(up), .down(down), .tag(tag), .overflow(overflow), .echo(echo));
  mux     u_mux     (.secret_turn(secret_turn), .public_in(public_in), .secret_in(secret_in),
                     .public_out(public_out), .secret_out(secret_out));

  initial begin
    $dumpfile("designs.vcd");
    $dumpvars(1, bench);
  end

  initial forever #5 clk = !clk;

  always @(posedge clk) begin
    noise <= noise * 32'd1664525 + 32'd1013904223;
    {plain, key, down, tag, secret_turn, public_in, secret_in} <= noise[31:23];
    up             <= |noise[22:21];
    rst            <= clock_of_trial == 3'd5;
    clock_of_trial <= clock_of_trial == 3'd5 ? 3'd0 : clock_of_trial + 3'd1;
    if (rst) trial <= trial + 9'd1;
    if (trial == 9'd301) $finish;
  end

  // Only the dump reads these.
  wire unused = &{coded, overflow, echo, public_out, secret_out};
endmodule
