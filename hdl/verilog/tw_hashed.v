// A set of wide keys, with one lookup on every clock. It has two banks of four-way buckets, and a
// key has one bucket in each. The buckets come a clock early; then `found` says whether `key` is
// in one of them. If not, `insert` puts it into the emptier, or sets `refused` if both are full.
// `slot` is where the key is or goes. One clock of `clear` empties the set.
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
  wire [5:0]               fills;
  wire [7:0]               hits;

  wire       repeated = key == last_key_q;
  wire       emptier  = fills[5:3] < fills[2:0];
  wire       full     = fills[5] && fills[2];
  wire       put      = insert && !found && !full;
  wire [3:0] hit_way  = hits[7:4] | hits[3:0];
  wire       bank     = found ? |hits[7:4] : emptier;
  wire [1:0] way      = found ? {|hit_way[3:2], hit_way[3] || hit_way[1]} : emptier ? fills[4:3] : fills[1:0];

  assign found   = |hit_way;
  assign refused = insert && !found && full;
  assign slot    = {bank, bank ? buckets_q[BUCKET_BITS +: BUCKET_BITS] : buckets_q[0 +: BUCKET_BITS], way};

  always @(posedge clk) begin
    buckets_q  <= early_buckets;
    last_key_q <= key;
  end

  genvar b, w;
  generate
    for (b = 0; b < 2; b = b + 1) begin : g_bank
      wire [BUCKET_BITS-1:0] early_bucket = early_buckets[b*BUCKET_BITS +: BUCKET_BITS];
      wire                   chosen       = put && emptier == (b == 1);
      wire                   occupied;
      wire [2:0]             stored_fill;
      wire [2:0]             fill         = occupied ? stored_fill : 3'd0;

      assign fills[3*b +: 3] = fill;

      tw_direct #(.KEY_BITS(BUCKET_BITS)) u_occupied (
        .clk(clk), .clear(clear), .early_key(early_bucket), .found(occupied), .insert(chosen)
      );
      tw_memory #(.WIDTH(3), .DEPTH(BUCKETS), .ADDRESS_BITS(BUCKET_BITS)) u_fill (
        .clk(clk), .early_address(early_bucket), .old(stored_fill), .write(chosen), .value(fill + 3'd1)
      );

      for (w = 0; w < 4; w = w + 1) begin : g_way
        wire [KEY_BITS-1:0] stored;
        wire                stale;

        tw_ram #(.WIDTH(KEY_BITS), .DEPTH(BUCKETS), .ADDRESS_BITS(BUCKET_BITS)) u_keys (
          .clk(clk), .early_address(early_bucket), .stored(stored), .stale(stale),
          .write(chosen && fill == w), .value(key)
        );

        // A stale cell holds the key of the clock before, so one comparator serves all eight ways.
        assign hits[4*b+w] = fill > w && (stale ? repeated : stored == key);
      end
    end
  endgenerate
endmodule
