// Sends a monitor's status over a serial line, frame after frame, in the wire protocol. The frames
// explain the flagged properties in turn: `details` and `detail_bytes` are those of `explained`.
module tw_reporter #(
  parameter [63:0] SPEC = 0,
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
  localparam [31:0] COUNT = PROPERTIES, LAST = PROPERTIES - 1, HEAD_BYTES = 25 + PROPERTIES;
  localparam [7:0]  VERSION = 8'd1, STATUS = 8'd0, NO_PROPERTY = 8'hff;

  reg  [47:0]             events_q, told_events_q;
  reg  [31:0]             sequence_q;
  reg  [3*PROPERTIES-1:0] told_flags_q;
  wire [8*PROPERTIES-1:0] flags;
  wire [63:0]             flagged;
  wire [7:0]              data;
  wire                    begins, sent, valid, ready;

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
    .clk(clk), .rst(rst), .length(HEAD_BYTES[7:0] + tail), .offered(offered), .changed(changed),
    .message({
      details, tail, explains ? {2'd0, explained} : NO_PROPERTY, flags, COUNT[7:0],
      16'd0, told_events_q, sequence_q, SPEC, STATUS, VERSION
    }),
    .begins(begins), .sent(sent), .valid(valid), .data(data), .ready(ready)
  );
  tw_uart #(.BITS(BITS), .CLOCKS(CLOCKS)) u_uart (
    .clk(clk), .rst(rst), .valid(valid), .data(data), .ready(ready), .tx(tx)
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
endmodule
