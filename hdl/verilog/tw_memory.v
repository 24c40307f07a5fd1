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
endmodule
