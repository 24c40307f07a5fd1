// An allocator of slots. At each `step` it frees the live slots that `keep` leaves out; then each
// request in turn takes the lowest free slot, or is refused. `taken` has a one-hot word for each
// request, and `slots` the same as numbers.
module tw_pool #(
  parameter SLOTS = 16,
  parameter SLOT_BITS = 4,
  parameter REQUESTS = 1
) (
  input  wire                          clk,
  input  wire                          rst,
  input  wire                          step,
  input  wire [SLOTS-1:0]              keep,
  input  wire [REQUESTS-1:0]           requests,
  output reg  [SLOTS-1:0]              live,
  output reg  [REQUESTS*SLOTS-1:0]     taken,
  output reg  [REQUESTS*SLOT_BITS-1:0] slots,
  output reg  [REQUESTS-1:0]           refused
);
  localparam [SLOTS-1:0] NONE = 0;

  reg [SLOTS-1:0] live_d;
  reg [SLOTS-1:0] lowest;

  integer request, slot;
  always @* begin
    live_d = live & keep;
    slots  = {REQUESTS*SLOT_BITS{1'b0}};
    for (request = 0; request < REQUESTS; request = request + 1) begin
      lowest           = ~live_d & -(~live_d);
      refused[request] = requests[request] && &live_d;
      taken[request*SLOTS +: SLOTS] = requests[request] ? lowest : NONE;
      live_d = live_d | taken[request*SLOTS +: SLOTS];
      for (slot = 0; slot < SLOTS; slot = slot + 1) begin
        slots[request*SLOT_BITS +: SLOT_BITS] =
            slots[request*SLOT_BITS +: SLOT_BITS] | slot[SLOT_BITS-1:0] & {SLOT_BITS{lowest[slot]}};
      end
    end
  end

  always @(posedge clk) begin
    if (rst) live <= NONE;
    else if (step) live <= live_d;
  end

`ifdef FORMAL
  reg [SLOTS-1:0] f_busy, f_taken;
  integer f_request;
  always @* begin
    f_busy = live & keep;
    for (f_request = 0; f_request < REQUESTS; f_request = f_request + 1) begin
      f_taken = taken[f_request*SLOTS +: SLOTS];
      assert (refused[f_request] == (requests[f_request] && &f_busy));
      if (requests[f_request] && !refused[f_request]) begin
        assert (f_taken == 1 << slots[f_request*SLOT_BITS +: SLOT_BITS]);
        assert ((f_taken & f_busy) == NONE && (f_taken - 1'b1 & ~f_busy) == NONE);
      end else assert (f_taken == NONE);
      f_busy = f_busy | f_taken;
    end
  end

  reg f_started_q = 1'b0;
  always @(posedge clk) begin
    f_started_q <= 1'b1;
    if (!f_started_q) assume (rst);
    if (f_started_q) begin
      assert (live == ($past(rst) ? NONE : $past(step) ? $past(f_busy) : $past(live)));
      cover (refused[REQUESTS-1]);
      cover (&live && requests[0] && !refused[0]);
    end
  end
`endif
endmodule
