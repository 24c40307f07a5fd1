// PicoRV32 with a ROM at 0, three ports at 0x1000, and the monitor's registers at 0x2000.
`default_nettype none

module soc #(
  parameter [0:0] BARREL_SHIFTER = 0
) (
  input  wire clk,
  output wire red_n,   // the monitor interrupts
  output wire green_n  // the program has ended, and it has not
);
  reg [6:0] age_q = 7'd0;
  wire rst = !age_q[6];
  always @(posedge clk) if (rst) age_q <= age_q + 7'd1;

  wire [31:0] address, written, instruction, from_monitor;
  wire [3:0]  select;
  wire        cycle, strobe, write, monitor_ack, monitor_error, irq, stopped;
  reg         own_ack_q;

  wire to_monitor = address[13];
  wire to_port    = own_ack_q && write && address[12];
  wire start      = to_port && address[3:2] == 2'd0;
  wire done       = to_port && address[3:2] == 2'd1;
  wire report     = to_port && address[3:2] == 2'd2;

  always @(posedge clk) own_ack_q <= !rst && cycle && strobe && !to_monitor && !own_ack_q;

  picorv32_wb #(.BARREL_SHIFTER(BARREL_SHIFTER), .ENABLE_COUNTERS(1'b0)) u_cpu (
    .wb_clk_i(clk), .wb_rst_i(rst), .trap(stopped),
    .wbm_cyc_o(cycle), .wbm_stb_o(strobe), .wbm_we_o(write), .wbm_sel_o(select), .wbm_adr_o(address),
    .wbm_dat_o(written), .wbm_dat_i(to_monitor ? from_monitor : instruction),
    .wbm_ack_i(own_ack_q || monitor_ack || monitor_error),
    .pcpi_wr(1'b0), .pcpi_rd(32'd0), .pcpi_wait(1'b0), .pcpi_ready(1'b0), .irq(32'd0),
    .pcpi_valid(), .pcpi_insn(), .pcpi_rs1(), .pcpi_rs2(), .eoi(), .trace_valid(), .trace_data(), .mem_instr()
  );

  firmware u_rom (.clk(clk), .address(address[6:2]), .instruction(instruction));

  shifts_wishbone u_monitor (
    .clk(clk), .rst(rst), .en(1'b1), .in_start(start), .in_done(done), .in_routine(written[0]),
    .wb_cyc_i(cycle), .wb_stb_i(strobe && to_monitor), .wb_we_i(write), .wb_sel_i(select), .wb_adr_i(address[6:2]),
    .wb_dat_i(written), .wb_dat_o(from_monitor), .wb_ack_o(monitor_ack), .wb_err_o(monitor_error),
    .irq(irq), .wb_stall_o(), .violated(), .satisfied(), .incomplete()
  );

  assign red_n   = !irq;
  assign green_n = !(stopped && !irq);
endmodule

`default_nettype wire
