// Sends a monitor's status over a serial line, frame after frame, in the wire protocol. The frames
// explain the flagged properties in turn: `details` and `detail_bytes` are those of `explained`.
//
// DESCRIPTION is a whole frame, first byte on top, that says how to read them. It goes before every sixteenth.
module tw_reporter #(
  parameter [63:0] SPEC = 0,
  parameter [31:0] CHECKSUM = 0,
  parameter DESCRIPTION_BYTES = 3,
  parameter [8*DESCRIPTION_BYTES-1:0] DESCRIPTION = 24'h000100,
  parameter PROPERTIES = 2,
  parameter DETAIL_BYTES = 7,
  parameter [31:0] BITS = 6,
  parameter [31:0] CLOCKS = 625
) (
  input  wire                      clk,
  input  wire                      rst,
  input  wire                      judged,  // the flags of one more event come on the next clock
  input  wire [PROPERTIES-1:0]     violated,
  input  wire [PROPERTIES-1:0]     satisfied,
  input  wire [PROPERTIES-1:0]     incomplete,
  output reg  [5:0]                explained,
  input  wire [8*DETAIL_BYTES-1:0] details,
  input  wire [6:0]                detail_bytes,
  output wire                      blink,
  output wire                      tx
);
  localparam [31:0] COUNT = PROPERTIES, LAST = PROPERTIES - 1, HEAD_BYTES = 29 + PROPERTIES;
  localparam [7:0]  VERSION = 8'd1, REPORT = 8'd3, NO_PROPERTY = 8'hff;
  localparam [31:0] LAST_PLACE = DESCRIPTION_BYTES - 1;
  localparam PLACE_BITS = $clog2(DESCRIPTION_BYTES);

  reg  [47:0]             events_q, told_events_q;
  reg  [31:0]             sequence_q;
  reg  [3*PROPERTIES-1:0] told_flags_q;
  wire [8*PROPERTIES-1:0] flags;
  wire [63:0]             flagged;
  wire [7:0]              data;
  wire                    begins, sent, valid, ready;

  reg [7:0]            description [0:DESCRIPTION_BYTES-1];
  reg [7:0]            description_byte_q;
  reg [PLACE_BITS-1:0] place_q;
  reg                  describes_q;

  integer place;
  initial begin
    for (place = 0; place < DESCRIPTION_BYTES; place = place + 1) begin
      description[place] = DESCRIPTION[8*(LAST_PLACE-place) +: 8];
    end
  end

  always @(posedge clk) begin
    description_byte_q <= description[place_q];
    if (rst || sent && &sequence_q[3:0]) begin
      describes_q <= 1'b1;
      place_q     <= {PLACE_BITS{1'b0}};
    end else if (describes_q && ready) begin
      if (place_q == LAST_PLACE[PLACE_BITS-1:0]) describes_q <= 1'b0;
      else place_q <= place_q + 1'b1;
    end
  end

  genvar p;
  generate
    for (p = 0; p < 64; p = p + 1) begin : g_property
      if (p < PROPERTIES) begin : g_used
        assign flags[8*p +: 8] = {5'd0, incomplete[p], satisfied[p], violated[p]};
        assign flagged[p]      = |flags[8*p +: 3];
      end else begin : g_unused
        assign flagged[p] = 1'b0;
      end
    end
  endgenerate

  wire        explains = flagged[explained];
  wire        offered  = explains || flagged == 64'd0;
  wire        changed  = told_flags_q != {incomplete, satisfied, violated};
  wire [7:0]  tail     = explains ? {1'b0, detail_bytes} : 8'd0;
  wire [48:0] events_d = events_q + 49'd1;
  wire [32:0] sequence_d = sequence_q + 33'd1;

  tw_framer #(.BYTES(HEAD_BYTES + DETAIL_BYTES)) u_framer (
    .clk(clk), .rst(rst), .length(HEAD_BYTES[7:0] + tail), .offered(offered && !describes_q), .changed(changed),
    .message({
      details, tail, explains ? {2'd0, explained} : NO_PROPERTY, flags, COUNT[7:0],
      16'd0, told_events_q, sequence_q, SPEC, CHECKSUM, REPORT, VERSION
    }),
    .begins(begins), .sent(sent), .valid(valid), .data(data), .ready(ready)
  );
  tw_uart #(.BITS(BITS), .CLOCKS(CLOCKS)) u_uart (
    .clk(clk), .rst(rst), .valid(describes_q || valid), .data(describes_q ? description_byte_q : data),
    .ready(ready), .tx(tx)
  );

  assign blink = sequence_q[5];

  always @(posedge clk) begin
    if (begins) {told_events_q, told_flags_q} <= {events_q, incomplete, satisfied, violated};
    if (judged && !events_d[48]) events_q <= events_d[47:0];
    if (sent && !sequence_d[32]) sequence_q <= sequence_d[31:0];
    // While a frame is put together, nothing is passed over unless the flags change, which ends it.
    if (sent || !offered) explained <= explained == LAST[5:0] ? 6'd0 : explained + 6'd1;
    if (rst) {events_q, sequence_q, explained} <= 86'd0;
  end

`ifdef FORMAL
  // The framer's assumptions are this module's to meet. They make a frame a picture of one clock.
  reg                f_started_q = 1'b0;
  reg [PLACE_BITS:0] f_described_q;

  wire [3*PROPERTIES-1:0] f_flags = {incomplete, satisfied, violated};
  wire                    f_owes  = f_described_q != DESCRIPTION_BYTES;

  reg [3*PROPERTIES-1:0]   f_flags_q;
  reg [8*DETAIL_BYTES+6:0] f_details_q;
  reg [5:0]                f_explained_q;

  always @* begin
    if (!f_started_q) assume (rst);
    assume (detail_bytes <= DETAIL_BYTES);
    if (explains && explained == f_explained_q && f_flags == f_flags_q) assume ({detail_bytes, details} == f_details_q);
  end

  always @(posedge clk) begin
    f_started_q <= 1'b1;
    {f_flags_q, f_details_q, f_explained_q} <= {f_flags, detail_bytes, details, explained};
    if (f_owes && ready) f_described_q <= f_described_q + 1;
    if (rst || sent && sequence_q[3:0] == 15) f_described_q <= 0;

    if (f_started_q && $past(rst)) assert (events_q == 0 && sequence_q == 0);
    if (f_started_q && !$past(rst)) begin
      assert (events_q == $past(events_q) + $past(judged && !(&events_q)));
      assert (sequence_q == $past(sequence_q) + $past(sent && !(&sequence_q)));
      if ($past(begins)) assert (told_events_q == $past(events_q) && changed == (f_flags != f_flags_q));
      // A flagged property keeps its turn until a frame is sent, and one with no flag passes it on.
      if ($past(sent || !explains && f_flags != 0)) assert (explained == (f_explained_q == LAST ? 0 : f_explained_q + 1));
      else assert (explained == f_explained_q);
    end
    if (f_started_q) begin
      assert (explained < PROPERTIES && describes_q == f_owes && !(f_owes && (valid || begins)));
      if (f_owes && ready) assert (description_byte_q == DESCRIPTION[8*(LAST_PLACE-f_described_q) +: 8]);
      cover (begins && explains && explained == LAST);
    end
  end

  // What makes that inductive. The framer is idle in state 0, and reads its message in state 1.
  (* hierconn *) wire [2:0] \u_framer.state_q ;

  always @* if (f_started_q) begin
    if (f_owes) assert (\u_framer.state_q == 0 && place_q == f_described_q && f_described_q < DESCRIPTION_BYTES);
    if (\u_framer.state_q == 1 && !changed) assert (offered);
  end
`endif
endmodule
