// What tw_direct means, for proofs: the key comes with the lookup, and nothing is early.
module tw_plain_direct #(
  parameter KEY_BITS = 8
) (
  input  wire                clk,
  input  wire                clear,
  input  wire [KEY_BITS-1:0] early_key,
  output wire                found,
  input  wire                insert
);
  reg [2**KEY_BITS-1:0] used_q;

  assign found = used_q[early_key];
  always @(posedge clk) begin
    if (clear) used_q <= {2**KEY_BITS{1'b0}};
    else if (insert) used_q[early_key] <= 1'b1;
  end
endmodule
