// Runs the program, and prints what it has read from the monitor. The offsets are those of shifts.h.
`default_nettype none

module bench #(
  parameter [0:0] BARREL_SHIFTER = 0
);
  localparam VIOLATED = 'h08 / 4, INCOMPLETE = 'h18 / 4, RUNS = 'h6c / 4;
  localparam RUN0_FIRST = 'h4c / 4, RUN0_LAST = 'h54 / 4, RUN1_FIRST = 'h5c / 4, RUN1_LAST = 'h64 / 4;

  reg clk = 1'b0;
  always #1 clk <= !clk;

  wire red_n, green_n;
  soc #(.BARREL_SHIFTER(BARREL_SHIFTER)) u_soc (.clk(clk), .red_n(red_n), .green_n(green_n));

  reg [31:0] read_q [0:31];
  reg [4:0]  count_q = 5'd0;

  always @(posedge clk) if (!u_soc.rst) begin
    if (u_soc.report) begin
      read_q[count_q] <= u_soc.written;
      count_q         <= count_q + 5'd1;
    end
    if (u_soc.stopped) begin
      $display("barrel shifter %0d: %0d runs, violated %0d, incomplete %0d, red LED %0d, green LED %0d",
               BARREL_SHIFTER, read_q[RUNS], read_q[VIOLATED], read_q[INCOMPLETE], !red_n, !green_n);
      if (read_q[VIOLATED] != 0) begin
        $display("  a routine ran from clock %0d to %0d, but from clock %0d it had not ended at %0d",
                 read_q[RUN0_FIRST], read_q[RUN0_LAST], read_q[RUN1_FIRST], read_q[RUN1_LAST]);
      end
      $finish;
    end
  end
endmodule

`default_nettype wire
