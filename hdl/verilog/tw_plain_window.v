// The wide keys of the last LENGTH steps, with answers at once. It has two banks of six-way buckets. A
// key has a bucket in each, and is known there by its tag. `insert` adds it even if it is found.
module tw_plain_window #(
  parameter TAG_BITS = 24,
  parameter BUCKET_BITS = 8,
  parameter LENGTH = 1024,
  parameter STEP_BITS = 10
) (
  input  wire                   clk,
  input  wire [BUCKET_BITS-1:0] first_bucket,
  input  wire [BUCKET_BITS-1:0] second_bucket,
  input  wire                   step,
  input  wire                   insert,  // only with `step`
  input  wire                   clear,
  input  wire [TAG_BITS-1:0]    tag,
  output reg                    full,
  output reg                    found,
  output reg  [STEP_BITS-1:0]   found_at
);
  localparam WAYS       = 6;
  localparam PLACE_BITS = 3 + 1 + BUCKET_BITS;  // a way, a bank and a bucket
  localparam PLACES     = 2**PLACE_BITS;

  localparam integer         LAST_STEP = LENGTH - 1;
  localparam [STEP_BITS-1:0] LAST      = LAST_STEP[STEP_BITS-1:0];
  localparam [PLACES-1:0]    EMPTY     = 0;

  reg [TAG_BITS-1:0]   tags_q [0:PLACES-1];
  reg [STEP_BITS-1:0]  steps_q [0:PLACES-1];
  reg [PLACES-1:0]     used_q;
  reg [PLACE_BITS-1:0] places_q [0:LENGTH-1];
  reg                  came_q [0:LENGTH-1];
  reg [STEP_BITS-1:0]  step_q;
  reg                  has_wrapped_q;

  // The first bank's ways, and above them the second's.
  wire [2*WAYS*PLACE_BITS-1:0] places;
  wire [2*WAYS*STEP_BITS-1:0]  steps;
  wire [2*WAYS-1:0]            used, hits;
  reg  [PLACE_BITS-1:0]        vacancy;

  genvar candidate;
  generate
    for (candidate = 0; candidate < 2*WAYS; candidate = candidate + 1) begin : g_candidate
      localparam integer WAY = candidate % WAYS;

      wire [PLACE_BITS-1:0] place = {WAY[2:0], candidate < WAYS ? {1'b0, first_bucket} : {1'b1, second_bucket}};

      assign places[candidate*PLACE_BITS +: PLACE_BITS] = place;
      assign steps[candidate*STEP_BITS +: STEP_BITS]    = steps_q[place];
      assign used[candidate]                            = used_q[place];
      assign hits[candidate]                            = used_q[place] && tags_q[place] == tag;
    end
  endgenerate

  // A new key takes the lowest way that is vacant in either bank, and on a tie the first bank's.
  integer n;
  always @* begin
    {full, found, found_at, vacancy} = {&used, |hits, {STEP_BITS + PLACE_BITS{1'b0}}};
    for (n = 2*WAYS - 1; n >= 0; n = n - 1) begin
      if (!used[n % 2 * WAYS + n / 2]) vacancy = places[(n % 2 * WAYS + n / 2)*PLACE_BITS +: PLACE_BITS];
      if (hits[n]) found_at = steps[n*STEP_BITS +: STEP_BITS];
    end
  end

  always @(posedge clk) begin
    if (insert && !full) begin
      tags_q[vacancy]  <= tag;
      steps_q[vacancy] <= step_q;
      used_q[vacancy]  <= 1'b1;
    end
    if (step) begin
      if (has_wrapped_q && came_q[step_q]) used_q[places_q[step_q]] <= 1'b0;
      places_q[step_q] <= vacancy;
      came_q[step_q]   <= insert && !full;
      step_q           <= step_q == LAST ? {STEP_BITS{1'b0}} : step_q + 1'b1;
      has_wrapped_q    <= has_wrapped_q || step_q == LAST;
    end
    if (clear) {used_q, step_q, has_wrapped_q} <= {EMPTY, {STEP_BITS{1'b0}}, 1'b0};
  end
endmodule
