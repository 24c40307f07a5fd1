// Sends the first `length` bytes of `message` and their CRC-32, in COBS and with a zero after them.
//
// COBS must know where the next zero is, so a frame is first put together in a RAM, a bit a clock.
// `message` must be steady meanwhile, from the clock after `begins`; if `changed` says that it was
// not, the frame is begun again.
module tw_framer #(
  parameter BYTES = 32  // at most 249, so that no block of COBS is too long
) (
  input  wire               clk,
  input  wire               rst,
  input  wire [8*BYTES-1:0] message,
  input  wire [7:0]         length,
  input  wire               offered,
  input  wire               changed,
  output wire               begins,
  output wire               sent,
  output wire               valid,
  output reg  [7:0]         data,
  input  wire               ready
);
  localparam [2:0] IDLE = 3'd0, MESSAGE = 3'd1, CRC = 3'd2, LAST_BLOCK = 3'd3, ZERO = 3'd4, FETCH = 3'd5, SEND = 3'd6;

  (* no_rw_check *) reg [7:0] frame_q [0:255];
  reg [2:0]  state_q;
  reg [10:0] position_q;  // a byte and a bit
  reg [7:0]  block_q;     // where the length of the open block goes
  reg [6:0]  low_bits_q;
  reg [1:0]  crc_bytes_q;
  reg [31:0] crc_q;

  wire       shifts    = state_q == MESSAGE || state_q == CRC;
  wire       next_bit  = state_q == CRC ? !crc_q[0] : message[position_q[$clog2(8*BYTES)-1:0]];
  wire [7:0] next_byte = {next_bit, low_bits_q};
  wire       byte_ends = shifts && &position_q[2:0];
  wire [7:0] place     = position_q[10:3] + 8'd1;
  wire       closes    = byte_ends && next_byte == 8'd0 || state_q == LAST_BLOCK;
  wire [7:0] address   = closes ? block_q : place;
  wire [7:0] value     = closes ? place - block_q : state_q == ZERO ? 8'd0 : next_byte;

  assign begins = state_q == IDLE && offered;
  assign valid  = state_q == SEND;
  assign sent   = valid && ready && data == 8'd0;

  always @(posedge clk) begin
    if (byte_ends || state_q == LAST_BLOCK || state_q == ZERO) frame_q[address] <= value;
    data <= frame_q[position_q[10:3]];
  end

  always @(posedge clk) begin
    if (shifts) begin
      position_q <= position_q + 11'd1;
      low_bits_q <= next_byte[7:1];
      crc_q      <= crc_q >> 1 ^ (state_q == MESSAGE && crc_q[0] != next_bit ? 32'hedb88320 : 32'd0);
    end
    if (closes) block_q <= place;
    case (state_q)
      MESSAGE: begin
        if (changed) state_q <= IDLE;
        else if (byte_ends && place == length) state_q <= CRC;
      end
      CRC: if (byte_ends) begin
        crc_bytes_q <= crc_bytes_q + 2'd1;
        if (&crc_bytes_q) state_q <= LAST_BLOCK;
      end
      LAST_BLOCK: state_q <= ZERO;
      ZERO:       {state_q, position_q} <= {FETCH, 11'd0};
      FETCH:      state_q <= SEND;
      SEND:       if (ready) {state_q, position_q[10:3]} <= {sent ? IDLE : FETCH, place};
      default: begin
        {position_q, block_q, crc_bytes_q} <= 21'd0;
        crc_q   <= 32'hffffffff;
        state_q <= offered ? MESSAGE : IDLE;
      end
    endcase
    if (rst) state_q <= IDLE;
  end

`ifdef FORMAL
  // One place of the frame is followed, which may be any. The message and its CRC lie from place 1 on, between two
  // zeros. COBS puts the distance to the next zero in the place of each zero but the last.
  reg        f_started_q = 1'b0;
  reg [7:0]  f_followed_q, f_expected_q, f_sent_q, f_length_q, f_data_q;
  reg        f_builds_q, f_sends_q, f_awaits_zero_q, f_waited_q, f_fetched_q;
  reg [11:0] f_clocks_q;
  reg [6:0]  f_bits_q;
  reg [31:0] f_crc_q;  // as the standard has it: the highest power on the left
  reg [8*BYTES-1:0] f_message_q;

  wire [7:0]  f_length   = f_clocks_q == 0 ? length : f_length_q;
  wire [7:0]  f_last     = f_length + 8'd5;
  wire [8:0]  f_place    = f_clocks_q[11:3] + 1;
  wire        f_reads    = f_builds_q && (f_clocks_q == 0 || f_place <= f_length);
  wire        f_bit      = f_reads ? message[f_clocks_q[$clog2(8*BYTES)-1:0]] : !f_crc_q[31];
  wire        f_has_byte = f_place == f_last ? f_clocks_q[2:0] == 0 : f_clocks_q[2:0] == 7;
  wire [7:0]  f_byte     = f_place == f_last ? 8'd0 : {f_bit, f_bits_q};
  wire        f_is_built = f_place == f_last && f_clocks_q[2:0] == 1;
  wire [8*BYTES-1:0] f_told;

  genvar f_n;
  generate for (f_n = 0; f_n < BYTES; f_n = f_n + 1) assign f_told[8*f_n +: 8] = {8{f_n < f_length}}; endgenerate

  always @(posedge clk) begin
    f_started_q  <= 1'b1;
    f_followed_q <= f_followed_q;
    f_message_q  <= message;
    f_data_q     <= data;
    f_waited_q   <= valid && !ready && !rst;
    f_fetched_q  <= f_sends_q && !valid && !rst;
    if (f_builds_q) begin
      f_clocks_q <= f_clocks_q + 1;
      f_length_q <= f_length;
      f_bits_q   <= {f_bit, f_bits_q[6:1]};
      f_crc_q    <= f_crc_q << 1 ^ (f_reads && f_crc_q[31] != f_bit ? 32'h04c11db7 : 0);
      if (f_has_byte && f_place == f_followed_q) {f_expected_q, f_awaits_zero_q} <= {f_byte, f_byte == 0 && f_place != f_last};
      else if (f_has_byte && f_byte == 0 && f_awaits_zero_q) {f_expected_q, f_awaits_zero_q} <= {f_place[7:0] - f_followed_q, 1'b0};
      if (f_is_built) {f_builds_q, f_sends_q, f_sent_q} <= {2'b01, 8'd0};
      if (f_reads && changed) f_builds_q <= 1'b0;
    end
    if (valid && ready) f_sent_q <= f_sent_q + 1;
    if (sent) f_sends_q <= 1'b0;
    if (begins) {f_builds_q, f_awaits_zero_q, f_clocks_q, f_crc_q} <= {1'b1, f_followed_q == 0, 12'd0, 32'hffffffff};
    if (rst) {f_builds_q, f_sends_q} <= 2'b00;
  end

  always @* if (!f_started_q) assume (rst);
  always @* if (f_started_q && state_q == MESSAGE && !changed) begin
    assume (length >= 1 && length <= BYTES && length == f_length);
    if (f_clocks_q != 0) assume (((message ^ f_message_q) & f_told) == 0);
  end

  always @* if (f_started_q) begin
    assert (begins == (offered && !f_builds_q && !f_sends_q));
    assert (f_sends_q || !valid);
    if (f_waited_q || f_fetched_q) assert (valid);
    if (f_waited_q) assert (data == f_data_q);
    if (valid && f_sent_q == f_followed_q && f_followed_q <= f_last) begin
      assert (data == f_expected_q);
      assert (sent == (ready && f_followed_q == f_last));
    end
  end

  // What makes that inductive.
  wire [31:0] f_reflected;
  generate for (f_n = 0; f_n < 32; f_n = f_n + 1) assign f_reflected[f_n] = f_crc_q[31-f_n]; endgenerate
  wire f_is_closed = f_sends_q || f_is_built;
  wire f_is_placed = f_sends_q ? f_followed_q <= f_last : f_followed_q < f_place && !f_awaits_zero_q;

  always @* if (f_started_q) begin
    assert (!(f_builds_q && f_sends_q));
    if (f_sends_q) assert ((state_q == FETCH || valid) && position_q[10:3] == f_sent_q && f_clocks_q != 0);
    else if (!f_builds_q) assert (state_q == IDLE);
    else assert (state_q == (f_reads ? MESSAGE : f_place < f_last ? CRC : f_is_built ? ZERO : LAST_BLOCK));
    if (valid) assert (data == frame_q[f_sent_q]);
    if (f_builds_q && f_clocks_q != 0 || f_sends_q) assert (f_length >= 1 && f_length <= BYTES);
    if (f_builds_q) begin
      assert (f_clocks_q == 0 || f_clocks_q <= 8 * f_length + 33);
      assert (position_q == f_clocks_q - f_is_built);
      assert (crc_bytes_q == (f_reads ? 2'd0 : f_place[1:0] - f_length[1:0] - 2'd1));
      if (!f_is_closed) begin
        assert (crc_q == f_reflected && (low_bits_q ^ f_bits_q) >> 7 - f_clocks_q[2:0] == 0);
        assert (block_q < f_place && f_awaits_zero_q == (block_q == f_followed_q));
      end else assert (!f_awaits_zero_q && (f_followed_q != f_last || f_expected_q == 0));
    end
    if ((f_builds_q || f_sends_q) && f_is_placed) begin
      assert (frame_q[f_followed_q] == f_expected_q && (f_expected_q == 0) == (f_sends_q && f_followed_q == f_last));
    end
    cover (sent && f_followed_q == f_last);
    cover (f_reads && f_clocks_q > 0 && changed);
  end
`endif
endmodule
