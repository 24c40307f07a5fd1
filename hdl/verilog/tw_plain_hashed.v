// What tw_hashed means, for proofs: the buckets come with the key, and nothing is early.
module tw_plain_hashed #(
  parameter KEY_BITS = 32,
  parameter BUCKET_BITS = 6
) (
  input  wire                     clk,
  input  wire                     clear,
  input  wire [2*BUCKET_BITS-1:0] early_buckets,
  input  wire [KEY_BITS-1:0]      key,
  input  wire                     insert,
  output wire                     found,
  output wire                     refused,
  output reg  [BUCKET_BITS+2:0]   slot
);
  localparam SLOTS = 8 * 2**BUCKET_BITS;

  reg  [KEY_BITS-1:0]          keys_q [0:SLOTS-1];
  reg  [SLOTS-1:0]             used_q;
  wire [8*(BUCKET_BITS+3)-1:0] candidates;
  wire [7:0]                   used, hits;

  genvar c;
  generate
    for (c = 0; c < 8; c = c + 1) begin : g_candidate
      wire [BUCKET_BITS+2:0] candidate = {c[2], early_buckets[c/4*BUCKET_BITS +: BUCKET_BITS], c[1:0]};

      assign candidates[c*(BUCKET_BITS+3) +: BUCKET_BITS+3] = candidate;
      assign used[c] = used_q[candidate];
      assign hits[c] = used[c] && keys_q[candidate] == key;
    end
  endgenerate

  assign found   = |hits;
  assign refused = insert && !found && &used;

  // A new key takes the lowest way that is free in either bank, and on a tie the first bank's.
  integer n;
  always @* begin
    slot = candidates[3*(BUCKET_BITS+3) +: BUCKET_BITS+3];
    for (n = 7; n >= 0; n = n - 1) begin
      if (!used[n%2*4 + n/2]) slot = candidates[(n%2*4 + n/2)*(BUCKET_BITS+3) +: BUCKET_BITS+3];
    end
    for (n = 0; n < 8; n = n + 1) begin
      if (hits[n]) slot = candidates[n*(BUCKET_BITS+3) +: BUCKET_BITS+3];
    end
  end

  always @(posedge clk) begin
    if (insert && !found && !refused) begin
      keys_q[slot] <= key;
      used_q[slot] <= 1'b1;
    end
    if (clear) used_q <= {SLOTS{1'b0}};
  end
endmodule
