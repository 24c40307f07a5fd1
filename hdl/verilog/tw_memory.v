// A block RAM in which a cell can be read, changed and written back on every clock. The address
// comes a clock early; then `old` has the cell, whatever the access before wrote.
module tw_memory #(
  parameter WIDTH = 8,
  parameter DEPTH = 256,
  parameter ADDRESS_BITS = 8
) (
  input  wire                    clk,
  input  wire [ADDRESS_BITS-1:0] early_address,
  output wire [WIDTH-1:0]        old,
  input  wire                    write,
  input  wire [WIDTH-1:0]        value
);
  wire [WIDTH-1:0] stored;
  wire             stale;
  reg  [WIDTH-1:0] value_q;

  tw_ram #(.WIDTH(WIDTH), .DEPTH(DEPTH), .ADDRESS_BITS(ADDRESS_BITS)) u_ram (
    .clk(clk), .early_address(early_address), .stored(stored), .stale(stale), .write(write), .value(value)
  );

  always @(posedge clk) value_q <= value;
  assign old = stale ? value_q : stored;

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
    assert (old == f_value_q);
    cover (stale);
    cover (!stale && f_value_q != 0);
  end
`endif
endmodule
