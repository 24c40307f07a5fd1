// A block RAM with a read port and a write port. `stored` has the cell a clock after its address.
// A cell has lanes, which are written one by one.
//
// RAMs differ on reading a cell while it is written, so a lane that was written in the clock of its
// address means nothing.
module tw_ram #(
  parameter WIDTH = 8,  // of a lane
  parameter LANES = 1,
  parameter DEPTH = 256,
  parameter ADDRESS_BITS = 8
) (
  input  wire                    clk,
  input  wire [ADDRESS_BITS-1:0] read_address,
  output reg  [LANES*WIDTH-1:0]  stored,
  input  wire [LANES-1:0]        write,
  input  wire [ADDRESS_BITS-1:0] write_address,
  input  wire [LANES*WIDTH-1:0]  write_value
);
  // Left to itself, synthesis for some families builds even a large RAM of lookup tables.
  generate
    if (DEPTH * LANES * WIDTH >= 2048) begin : g_ram
      (* no_rw_check, ram_style = "block" *) reg [LANES*WIDTH-1:0] cells_q [0:DEPTH-1];
    end else begin : g_ram
      (* no_rw_check *) reg [LANES*WIDTH-1:0] cells_q [0:DEPTH-1];
    end
  endgenerate

  always @(posedge clk) stored <= g_ram.cells_q[read_address];

  genvar lane;
  generate
    for (lane = 0; lane < LANES; lane = lane + 1) begin : g_lane
      always @(posedge clk) begin
        if (write[lane]) g_ram.cells_q[write_address][lane*WIDTH +: WIDTH] <= write_value[lane*WIDTH +: WIDTH];
      end
    end
  endgenerate
endmodule
