// The slave, with all that a master drives left to the formal tool. The signals have the names of the spec's inputs.
module top #(
  parameter [0:0] WAITS = 1'b0
) (
  input wire        clk,
  input wire        awvalid, wvalid, bready, arvalid, rready,
  input wire [6:0]  awaddr, araddr,
  input wire [2:0]  awprot, arprot,
  input wire [31:0] wdata,
  input wire [3:0]  wstrb
);
  wire        awready, wready, bvalid, arready, rvalid;
  wire [31:0] rdata;
  wire [1:0]  bresp = 2'd0, rresp = 2'd0;
  reg         rstn = 1'b0;

  always @(posedge clk) rstn <= 1'b1;

  slave #(.WAITS(WAITS)) u_slave (.awword(awaddr[3:2]), .arword(araddr[3:2]), .*);

  `include "axi_lite_formal.vh"
endmodule
