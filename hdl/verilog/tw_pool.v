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
endmodule
