// A set of wide keys, with one lookup on every clock. It has two banks of four-way buckets, and a
// key has one bucket in each. The buckets come a clock early; then `found` says whether `key` is
// in one of them. If not, `insert` puts it into the emptier, or sets `refused` if both are full.
// `slot` is where the key is or goes. One clock of `clear` empties the set.
//
// No write waits for the comparison. The key goes into the first free way of both buckets, where
// it does no harm, and only the bits that say which ways are filled depend on `found`.
module tw_hashed #(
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
  output wire [BUCKET_BITS+2:0]   slot
);
  localparam BUCKETS = 2**BUCKET_BITS;

  reg  [2*BUCKET_BITS-1:0] buckets_q;
  reg  [KEY_BITS-1:0]      last_key_q;
  wire [7:0]               filled;  // in each bank, from way 0 up
  wire [7:0]               free;    // in each bank, the first way that is not filled
  wire [7:0]               hits;

  wire       repeated = key == last_key_q;
  wire       emptier  = |(filled[3:0] & ~filled[7:4]);
  wire [3:0] hit_way  = hits[7:4] | hits[3:0];
  wire [3:0] in_both  = filled[7:4] & filled[3:0];
  wire       bank     = |hits[7:4] || emptier && !(|hits[3:0]);
  wire [1:0] way      = found ? {|hit_way[3:2], hit_way[3] || hit_way[1]} : {in_both[1], ^in_both[2:0]};

  assign found   = |hit_way;
  assign refused = insert && !found && in_both[3];
  assign slot    = {bank, bank ? buckets_q[BUCKET_BITS +: BUCKET_BITS] : buckets_q[0 +: BUCKET_BITS], way};

  always @(posedge clk) begin
    buckets_q  <= early_buckets;
    last_key_q <= key;
  end

  genvar b, w;
  generate
    for (b = 0; b < 2; b = b + 1) begin : g_bank
      wire [BUCKET_BITS-1:0] early_bucket = early_buckets[b*BUCKET_BITS +: BUCKET_BITS];
      wire                   chosen       = !found && emptier == (b == 1);
      wire                   occupied;
      wire [3:0]             stored_ways;
      wire [3:0]             ways         = occupied ? stored_ways : 4'd0;

      assign filled[4*b +: 4] = ways;
      assign free[4*b +: 4]   = ~ways & {ways[2:0], 1'b1};

      tw_direct #(.KEY_BITS(BUCKET_BITS)) u_occupied (
        .clk(clk), .clear(clear), .early_key(early_bucket), .found(occupied), .insert(insert)
      );
      tw_memory #(.WIDTH(4), .DEPTH(BUCKETS), .ADDRESS_BITS(BUCKET_BITS)) u_ways (
        .clk(clk), .early_address(early_bucket), .old(stored_ways), .write(insert),
        .value(chosen ? {ways[2:0], 1'b1} : ways)
      );

      for (w = 0; w < 4; w = w + 1) begin : g_way
        wire [KEY_BITS-1:0] stored;
        wire                stale;

        tw_ram #(.WIDTH(KEY_BITS), .DEPTH(BUCKETS), .ADDRESS_BITS(BUCKET_BITS)) u_keys (
          .clk(clk), .early_address(early_bucket), .stored(stored), .stale(stale),
          .write(insert && free[4*b+w]), .value(key)
        );

        // A stale cell holds the key of the clock before, so one comparator serves all eight ways.
        assign hits[4*b+w] = ways[w] && (stale ? repeated : stored == key);
      end
    end
  endgenerate

`ifdef FORMAL
  // One key, which may be any and may have any buckets, is followed from the first `clear` on.
  (* anyconst *) reg [KEY_BITS-1:0]      f_key;
  (* anyconst *) reg [2*BUCKET_BITS-1:0] f_buckets;
  reg [BUCKET_BITS+2:0] f_slot_q;
  reg                   f_cleared_q = 1'b0, f_held_q;

  wire f_here = key == f_key;
  wire f_adds = insert && !found && !refused;

  always @(posedge clk) begin
    f_cleared_q <= f_cleared_q || clear;
    f_held_q    <= !clear && (f_held_q || f_here && f_adds);
    if (f_here && f_adds) f_slot_q <= slot;
  end

  always @* if (f_cleared_q) begin
    if (f_here) assume (buckets_q == f_buckets);
    if (f_here) assert (found == f_held_q);
    if (f_here && f_held_q) assert (slot == f_slot_q);
    if (!f_here && f_held_q && f_adds) assert (slot != f_slot_q);
    if (refused) assert (&filled);
    cover (f_here && found && slot[BUCKET_BITS+2] && slot[1]);
    cover (refused);
  end
`endif
endmodule
