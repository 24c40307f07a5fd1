// An AXI4-Lite subordinate in front of tw_registers. It serves one transfer at a time, and takes
// turns when a read and a write both wait. No output depends on an input of the same clock.
module tw_axi_lite #(
  parameter WORD_BITS = 5
) (
  input  wire                 clk,
  input  wire                 rst,
  input  wire [WORD_BITS+1:0] s_axi_awaddr,
  input  wire [2:0]           s_axi_awprot,
  input  wire                 s_axi_awvalid,
  output wire                 s_axi_awready,
  input  wire [31:0]          s_axi_wdata,
  input  wire [3:0]           s_axi_wstrb,
  input  wire                 s_axi_wvalid,
  output wire                 s_axi_wready,
  output wire [1:0]           s_axi_bresp,
  output reg                  s_axi_bvalid,
  input  wire                 s_axi_bready,
  input  wire [WORD_BITS+1:0] s_axi_araddr,
  input  wire [2:0]           s_axi_arprot,
  input  wire                 s_axi_arvalid,
  output wire                 s_axi_arready,
  output wire [31:0]          s_axi_rdata,
  output wire [1:0]           s_axi_rresp,
  output reg                  s_axi_rvalid,
  input  wire                 s_axi_rready,
  output reg                  request,
  output reg                  write,
  output reg  [WORD_BITS-1:0] word,
  output wire [31:0]          data,
  output wire [3:0]           strobes,
  input  wire                 done,
  input  wire [31:0]          result,
  input  wire                 error
);
  reg busy_q;

  wire write_waits = s_axi_awvalid && s_axi_wvalid;
  wire starts      = !busy_q && (write_waits || s_axi_arvalid);
  wire write_d     = write_waits && !(write && s_axi_arvalid);
  wire unused      = &{s_axi_awaddr[1:0], s_axi_araddr[1:0], s_axi_awprot, s_axi_arprot, 1'b0};

  assign s_axi_awready = request && write;
  assign s_axi_wready  = request && write;
  assign s_axi_arready = request && !write;
  assign s_axi_bresp   = {error, 1'b0};
  assign s_axi_rresp   = {error, 1'b0};
  assign s_axi_rdata   = result;
  assign data          = s_axi_wdata;
  assign strobes       = s_axi_wstrb;

  always @(posedge clk) begin
    if (starts) begin
      write <= write_d;
      word  <= write_d ? s_axi_awaddr[WORD_BITS+1:2] : s_axi_araddr[WORD_BITS+1:2];
    end
    request      <= starts;
    busy_q       <= starts || busy_q && !(s_axi_bvalid && s_axi_bready || s_axi_rvalid && s_axi_rready);
    s_axi_bvalid <= done && write || s_axi_bvalid && !s_axi_bready;
    s_axi_rvalid <= done && !write || s_axi_rvalid && !s_axi_rready;
    if (rst) {write, request, busy_q, s_axi_bvalid, s_axi_rvalid} <= 5'd0;
  end

`ifdef FORMAL
  reg f_started_q = 1'b0, f_open_q, f_owes_write_q, f_owes_read_q;
  always @(posedge clk) begin
    f_started_q    <= 1'b1;
    f_open_q       <= !rst && (request || f_open_q && !done);
    f_owes_write_q <= !rst && (s_axi_awready || f_owes_write_q && !(s_axi_bvalid && s_axi_bready));
    f_owes_read_q  <= !rst && (s_axi_arready || f_owes_read_q && !(s_axi_rvalid && s_axi_rready));
  end

  always @* begin
    if (!f_started_q) assume (rst);
    if (!f_open_q) assume (!done);
    if (f_started_q) begin
      assert (!s_axi_bvalid || f_owes_write_q);
      assert (!s_axi_rvalid || f_owes_read_q);
      // The registers change their answer only on a request, so a response that waits is stable.
      assert (!(request && (f_owes_write_q || f_owes_read_q)));
      cover (s_axi_bvalid && !s_axi_bready && s_axi_arvalid);
    end
  end

  always @(posedge clk) if (f_started_q && !$past(rst)) begin
    if ($past(s_axi_bvalid && !s_axi_bready)) assert (s_axi_bvalid);
    if ($past(s_axi_rvalid && !s_axi_rready)) assert (s_axi_rvalid);
    if (s_axi_awready) assert ($past(write_waits) && word == $past(s_axi_awaddr[WORD_BITS+1:2]));
    if (s_axi_arready) assert ($past(s_axi_arvalid) && word == $past(s_axi_araddr[WORD_BITS+1:2]));
    if (request && $past(write_waits && s_axi_arvalid)) assert (write != $past(write));
    cover (s_axi_arready && $past(write_waits));
  end
`endif
endmodule
