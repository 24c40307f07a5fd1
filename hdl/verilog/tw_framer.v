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
endmodule
