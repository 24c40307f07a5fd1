// A block RAM with one access on every clock. The address comes a clock early; then the cell is
// on `stored`, and may be written.
//
// RAMs differ on reading a cell while it is written. So if the access before wrote this very cell,
// `stale` is set and `stored` means nothing.
module tw_ram #(
  parameter WIDTH = 8,
  parameter DEPTH = 256,
  parameter ADDRESS_BITS = 8
) (
  input  wire                    clk,
  input  wire [ADDRESS_BITS-1:0] early_address,
  output reg  [WIDTH-1:0]        stored,
  output reg                     stale,
  input  wire                    write,
  input  wire [WIDTH-1:0]        value
);
  (* no_rw_check *) reg [WIDTH-1:0] cells_q [0:DEPTH-1];
  reg [ADDRESS_BITS-1:0] address_q;

  always @(posedge clk) begin
    address_q <= early_address;
    stored    <= cells_q[early_address];
    stale     <= write && early_address == address_q;
    if (write) cells_q[address_q] <= value;
`ifdef TWINWATCH_PROVE
    if (write && early_address == address_q) stored <= $anyseq;
`endif
  end

`ifdef FORMAL
  // One cell, which may be any, is followed from its first write on.
  (* anyconst *) reg [ADDRESS_BITS-1:0] f_cell;
  reg [ADDRESS_BITS-1:0] f_address_q;
  reg [WIDTH-1:0]        f_value_q;
  reg                    f_started_q = 1'b0, f_written_q = 1'b0;

  wire f_here = f_started_q && f_address_q == f_cell && f_cell < DEPTH;

  always @(posedge clk) begin
    f_started_q <= 1'b1;
    f_address_q <= early_address;
    if (f_here && write) {f_written_q, f_value_q} <= {1'b1, value};
  end

  always @* if (f_here && f_written_q) begin
    assert (stale || stored == f_value_q);
    cover (stale);
    cover (!stale && f_value_q != 0);
  end
`endif
endmodule
