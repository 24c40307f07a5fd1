// A Wishbone B4 slave in front of tw_registers, for classic and for pipelined masters. It serves
// one transfer at a time. A classic master leaves `wb_stall_o` unconnected.
module tw_wishbone #(
  parameter WORD_BITS = 5
) (
  input  wire                 clk,
  input  wire                 rst,
  input  wire                 wb_cyc_i,
  input  wire                 wb_stb_i,
  input  wire                 wb_we_i,
  input  wire [WORD_BITS+1:2] wb_adr_i,
  input  wire [31:0]          wb_dat_i,
  input  wire [3:0]           wb_sel_i,
  output wire [31:0]          wb_dat_o,
  output wire                 wb_ack_o,
  output wire                 wb_err_o,
  output reg                  wb_stall_o,
  output wire                 request,
  output wire                 write,
  output wire [WORD_BITS-1:0] word,
  output wire [31:0]          data,
  output wire [3:0]           strobes,
  input  wire                 done,
  input  wire [31:0]          result,
  input  wire                 error
);
  reg wanted_q;  // a master that gives up its cycle must not get the answer in its next one

  wire answers = done && wanted_q && wb_cyc_i;

  assign request  = wb_cyc_i && wb_stb_i && !wb_stall_o;
  assign write    = wb_we_i;
  assign word     = wb_adr_i;
  assign data     = wb_dat_i;
  assign strobes  = wb_sel_i;
  assign wb_dat_o = result;
  assign wb_ack_o = answers && !error;
  assign wb_err_o = answers && error;

  always @(posedge clk) begin
    wb_stall_o <= !rst && (request || wb_stall_o && !done);
    wanted_q   <= !rst && (request || wanted_q && wb_cyc_i);
  end

`ifdef FORMAL
  reg f_started_q = 1'b0, f_open_q, f_owed_q;
  always @(posedge clk) begin
    f_started_q <= 1'b1;
    f_open_q    <= !rst && (request || f_open_q && !done);
    f_owed_q    <= !rst && wb_cyc_i && (wb_stb_i && !wb_stall_o || f_owed_q && !wb_ack_o && !wb_err_o);
  end

  always @* begin
    if (!f_started_q) assume (rst);
    if (!f_open_q) assume (!done);
    if (f_started_q) begin
      assert (!(wb_ack_o && wb_err_o));
      assert ((wb_ack_o || wb_err_o) == (done && f_owed_q && wb_cyc_i));
      assert (!(request && f_open_q));
      cover (wb_ack_o && wb_stb_i);
      cover (wb_err_o);
      cover (done && wb_cyc_i && !f_owed_q);
    end
  end
`endif
endmodule
