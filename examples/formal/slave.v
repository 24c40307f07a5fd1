// An AXI4-Lite slave with four registers. Unless WAITS is set, it has the mistake of Xilinx's demo slave: it takes a
// new request while the response to the last is still held up, and so answers two with one.
module slave #(
  parameter [0:0] WAITS = 1'b0
) (
  input  wire        clk,
  input  wire        rstn,
  input  wire        awvalid,
  output wire        awready,
  input  wire [1:0]  awword,
  input  wire        wvalid,
  output wire        wready,
  input  wire [31:0] wdata,
  output reg         bvalid,
  input  wire        bready,
  input  wire        arvalid,
  output reg         arready,
  input  wire [1:0]  arword,
  output reg         rvalid,
  input  wire        rready,
  output reg  [31:0] rdata
);
  reg [31:0] registers_q [0:3];
  reg        takes_write_q;

  assign {awready, wready} = {2{takes_write_q}};

  always @(posedge clk) begin
    takes_write_q <= awvalid && wvalid && !takes_write_q && !(WAITS && bvalid && !bready);
    arready       <= arvalid && !arready && !(WAITS && rvalid && !rready);

    if (takes_write_q) registers_q[awword] <= wdata;
    if (arready && !rvalid) rdata <= registers_q[arword];

    bvalid <= bvalid ? !bready : takes_write_q;
    rvalid <= rvalid ? !rready : arready;

    if (!rstn) {takes_write_q, arready, bvalid, rvalid} <= 4'd0;
  end
endmodule
