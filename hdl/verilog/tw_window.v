// The wide keys of the last LENGTH steps, in block RAM. It has two banks of six-way buckets. A key has
// a bucket in each, and is known there by its tag.
//
// Stage N holds the event that gave its buckets and its `step`, `insert` and `clear` N clocks ago. In
// stage 3 its key takes the lowest way that is vacant in either bucket, whether or not it is found, so
// no loop waits for a comparison. A ring remembers that way, and vacates it LENGTH steps later.
module tw_window #(
  parameter TAG_BITS = 24,
  parameter BUCKET_BITS = 8,  // a bank has at most LENGTH buckets
  parameter LENGTH = 1024,    // more than 16
  parameter STEP_BITS = 10
) (
  input  wire                   clk,
  input  wire [BUCKET_BITS-1:0] first_bucket,
  input  wire [BUCKET_BITS-1:0] second_bucket,
  input  wire                   step,
  input  wire                   insert,    // only with `step`
  input  wire                   clear,
  input  wire [TAG_BITS-1:0]    tag,       // in stage 4
  output reg                    full,      // in stage 4
  output wire                   found,     // in stage 6
  output wire [STEP_BITS-1:0]   found_at   // in stage 6: the step of the key that is found
);
  localparam WAYS  = 6;
  localparam BYTES = (TAG_BITS + 7) / 8;
  localparam PLACE = 1 + 3 + 1 + BUCKET_BITS;  // a toggle, a way or else WAYS, a bank and a bucket

  localparam integer         LAST_STEP = LENGTH - 1;
  localparam [STEP_BITS-1:0] LAST      = LAST_STEP[STEP_BITS-1:0];

  reg [4:1]             step_q, clear_q;
  reg [3:1]             insert_q;
  reg [2:0]             has_wrapped_q;  // in each stage: LENGTH steps have gone before
  reg [STEP_BITS-1:0]   leaving_step_q, coming_step_q;
  reg [BUCKET_BITS-1:0] wiped_bucket_q;
  reg [TAG_BITS-1:0]    tag_q;

  always @(posedge clk) begin
    step_q             <= {step_q[3:1], step};
    clear_q            <= {clear_q[3:1], clear};
    insert_q           <= {insert_q[2:1], insert};
    has_wrapped_q[0]   <= !clear && (has_wrapped_q[0] || step && leaving_step_q == LAST);
    has_wrapped_q[2:1] <= has_wrapped_q[1:0];
    wiped_bucket_q     <= leaving_step_q[BUCKET_BITS-1:0];
    tag_q              <= tag;

    if (clear || step && leaving_step_q == LAST) leaving_step_q <= {STEP_BITS{1'b0}};
    else if (step) leaving_step_q <= leaving_step_q + 1'b1;

    if (clear_q[4] || step_q[4] && coming_step_q == LAST) coming_step_q <= {STEP_BITS{1'b0}};
    else if (step_q[4]) coming_step_q <= coming_step_q + 1'b1;
  end

  wire [PLACE-1:0] coming_place;
  wire             leaving_toggle, leaving_bank;
  wire [2:0]       leaving_way;
  wire [BUCKET_BITS-1:0] leaving_bucket;

  tw_ram #(.WIDTH(PLACE), .DEPTH(LENGTH), .ADDRESS_BITS(STEP_BITS)) u_ring (
    .clk(clk), .read_address(leaving_step_q), .stored({leaving_toggle, leaving_way, leaving_bank, leaving_bucket}),
    .write(step_q[4]), .write_address(coming_step_q), .write_value(coming_place)
  );

  // A RAM has one writer. So each way has two bits, which a key toggles as it comes and as it leaves,
  // and is filled where they differ. No key leaves in the first round, which wipes the second bits.
  reg [BUCKET_BITS-1:0] vacated_bucket_q;
  reg                   vacated_toggle_q, collided_toggle_q;

  always @(posedge clk) begin
    vacated_bucket_q  <= has_wrapped_q[1] ? leaving_bucket : wiped_bucket_q;
    vacated_toggle_q  <= has_wrapped_q[1] && leaving_toggle;
    collided_toggle_q <= vacated_toggle_q;
  end

  // These have the first bank's ways, and above them the second's.
  wire [2*WAYS-1:0]           filled, toggles, put, hits;
  wire [2*WAYS*STEP_BITS-1:0] steps;
  wire [2*BUCKET_BITS-1:0]    decided_buckets;
  wire [2*WAYS-1:0]           in_turn;  // `filled`, in the order in which ways are taken
  reg  [2*WAYS-1:0]           put_q, toggles_q, filled_q, compared_q;

  always @(posedge clk) begin
    {put_q, toggles_q, filled_q} <= {put, toggles, filled};
    compared_q <= filled_q;
    full       <= &filled;
  end

  genvar bank, way, part;
  generate
    for (bank = 0; bank < 2; bank = bank + 1) begin : g_bank
      localparam [0:0] BANK = bank;

      wire [BUCKET_BITS-1:0]    bucket = BANK ? second_bucket : first_bucket;
      wire [WAYS-1:0]           own_put = put[bank*WAYS +: WAYS];
      wire [WAYS-1:0]           comings, stored_leavings, early, next;
      wire [WAYS*TAG_BITS-1:0]  stored_tags;
      wire [WAYS*STEP_BITS-1:0] stored_steps;
      reg  [4*BUCKET_BITS-1:0]  buckets_q;  // from stage 1
      reg  [WAYS-1:0]           vacate_q, collided_q, leavings_q;
      reg  [WAYS*STEP_BITS-1:0] steps_q;

      wire [BUCKET_BITS-1:0] decided_bucket = buckets_q[3*BUCKET_BITS +: BUCKET_BITS];

      tw_occupancy #(.WIDTH(WAYS), .ADDRESS_BITS(BUCKET_BITS)) u_comings (
        .clk(clk), .addresses(bucket), .early_filled(early), .next_filled(next), .filled(comings),
        .may_fill(insert_q[3]), .fill(own_put & ~comings), .may_vacate(1'b0), .vacate(own_put & comings),
        .clear(clear_q[3])
      );

      tw_ram #(.WIDTH(1), .LANES(WAYS), .DEPTH(2**BUCKET_BITS), .ADDRESS_BITS(BUCKET_BITS)) u_leavings (
        .clk(clk), .read_address(buckets_q[0 +: BUCKET_BITS]), .stored(stored_leavings),
        .write(vacate_q), .write_address(vacated_bucket_q), .write_value({WAYS{vacated_toggle_q}})
      );

      // An event writes only a way that it does not compare.
      tw_ram #(.WIDTH(TAG_BITS), .LANES(WAYS), .DEPTH(2**BUCKET_BITS), .ADDRESS_BITS(BUCKET_BITS)) u_tags (
        .clk(clk), .read_address(decided_bucket), .stored(stored_tags),
        .write(put_q[bank*WAYS +: WAYS]), .write_address(decided_bucket), .write_value({WAYS{tag}})
      );

      tw_ram #(.WIDTH(STEP_BITS), .LANES(WAYS), .DEPTH(2**BUCKET_BITS), .ADDRESS_BITS(BUCKET_BITS)) u_steps (
        .clk(clk), .read_address(decided_bucket), .stored(stored_steps),
        .write(put_q[bank*WAYS +: WAYS]), .write_address(decided_bucket), .write_value({WAYS{coming_step_q}})
      );

      always @(posedge clk) begin
        buckets_q  <= {buckets_q[0 +: 3*BUCKET_BITS], bucket};
        collided_q <= buckets_q[0 +: BUCKET_BITS] == vacated_bucket_q ? vacate_q : {WAYS{1'b0}};
        steps_q    <= stored_steps;
      end

      for (way = 0; way < WAYS; way = way + 1) begin : g_way
        localparam [2:0]        WAY   = way;
        localparam              TURN  = 2*way + bank;
        localparam [2*WAYS-1:0] AHEAD = 2**TURN - 1;

        reg [BYTES-1:0] equal_q;

        always @(posedge clk) begin
          vacate_q[way]   <= step_q[1] && (!has_wrapped_q[1] || leaving_bank == BANK && leaving_way == WAY);
          leavings_q[way] <= has_wrapped_q[2] && (collided_q[way] ? collided_toggle_q : stored_leavings[way]);
        end

        // A RAM answers late in the clock, which leaves time to compare a byte.
        for (part = 0; part < BYTES; part = part + 1) begin : g_byte
          localparam BITS = TAG_BITS - 8*part < 8 ? TAG_BITS - 8*part : 8;

          always @(posedge clk) begin
            equal_q[part] <= compared_q[bank*WAYS + way] && stored_tags[way*TAG_BITS + 8*part +: BITS] == tag_q[8*part +: BITS];
          end
        end

        assign in_turn[TURN]         = filled[bank*WAYS + way];
        assign put[bank*WAYS + way]  = insert_q[3] && !in_turn[TURN] && &(in_turn | ~AHEAD);
        assign hits[bank*WAYS + way] = &equal_q;
      end

      assign filled[bank*WAYS +: WAYS]                       = comings ^ leavings_q;
      assign toggles[bank*WAYS +: WAYS]                      = ~comings;
      assign steps[bank*WAYS*STEP_BITS +: WAYS*STEP_BITS]    = steps_q;
      assign decided_buckets[bank*BUCKET_BITS +: BUCKET_BITS] = decided_bucket;

      wire unused = &{early, next, 1'b0};
    end
  endgenerate

  wire            is_second = |put_q[WAYS +: WAYS];
  wire [WAYS-1:0] put_ways  = put_q[0 +: WAYS] | put_q[WAYS +: WAYS];
  wire [2:0]      put_way   = {~|put_ways[3:0], ~|{put_ways[5:4], put_ways[1:0]}, |(put_ways & 6'b101010)};

  assign coming_place = {|(put_q & toggles_q), put_way, is_second, decided_buckets[is_second*BUCKET_BITS +: BUCKET_BITS]};
  assign found        = |hits;

  tw_first #(.SLOTS(2*WAYS), .WIDTH(STEP_BITS)) u_found_at (.hits(hits), .values(steps), .value(found_at));
endmodule
