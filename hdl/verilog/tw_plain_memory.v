// What tw_memory means, for proofs: the address comes with the access, and nothing is early.
module tw_plain_memory #(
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
  reg [WIDTH-1:0] cells_q [0:DEPTH-1];

  assign old = cells_q[early_address];
  always @(posedge clk) if (write) cells_q[early_address] <= value;
endmodule
