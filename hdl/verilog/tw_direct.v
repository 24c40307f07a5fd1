// A set of small keys, with one lookup on every clock. The key comes a clock early; then `found`
// says whether it is in the set, and `insert` adds it. One clock of `clear` empties the set.
//
// A RAM cannot be cleared in one clock. So the bits of a large set lie in rows of a RAM, and a
// flip-flop for each row says whether the row has been written since the last `clear`.
module tw_direct #(
  parameter KEY_BITS = 8
) (
  input  wire                clk,
  input  wire                clear,
  input  wire [KEY_BITS-1:0] early_key,
  output wire                found,
  input  wire                insert
);
  localparam COLUMN_BITS = KEY_BITS > 10 ? KEY_BITS / 2 - 1 : 4;

  reg [KEY_BITS-1:0] key_q;
  always @(posedge clk) key_q <= early_key;

  generate
    if (KEY_BITS <= 5) begin : g_flip_flops
      reg [2**KEY_BITS-1:0] used_q;

      assign found = used_q[key_q];
      always @(posedge clk) begin
        if (clear) used_q <= {2**KEY_BITS{1'b0}};
        else if (insert) used_q[key_q] <= 1'b1;
      end
    end else begin : g_rows
      localparam ROW_BITS = KEY_BITS - COLUMN_BITS;
      localparam COLUMNS  = 2**COLUMN_BITS;

      reg  [2**ROW_BITS-1:0] written_q;
      reg                    row_written_q;
      wire [ROW_BITS-1:0]    early_row = early_key[KEY_BITS-1:COLUMN_BITS];
      wire [ROW_BITS-1:0]    row       = key_q[KEY_BITS-1:COLUMN_BITS];
      wire [COLUMN_BITS-1:0] column    = key_q[COLUMN_BITS-1:0];
      wire [COLUMNS-1:0]     stored;
      wire [COLUMNS-1:0]     used      = row_written_q ? stored : {COLUMNS{1'b0}};

      tw_memory #(.WIDTH(COLUMNS), .DEPTH(2**ROW_BITS), .ADDRESS_BITS(ROW_BITS)) u_rows (
        .clk(clk), .early_address(early_row), .old(stored), .write(insert),
        .value(used | {{COLUMNS-1{1'b0}}, 1'b1} << column)
      );

      assign found = used[column];
      always @(posedge clk) begin
        row_written_q <= !clear && (written_q[early_row] || insert && early_row == row);
        if (clear) written_q <= {2**ROW_BITS{1'b0}};
        else if (insert) written_q[row] <= 1'b1;
      end
    end
  endgenerate

`ifdef FORMAL
  // One key, which may be any, is followed from the first `clear` on.
  (* anyconst *) reg [KEY_BITS-1:0] f_key;
  reg f_cleared_q = 1'b0, f_held_q;

  always @(posedge clk) begin
    f_cleared_q <= f_cleared_q || clear;
    f_held_q    <= !clear && (f_held_q || insert && key_q == f_key);
  end

  always @* if (f_cleared_q && key_q == f_key) begin
    assert (found == f_held_q);
    cover (found && clear);
    cover (!found && insert);
  end
`endif
endmodule
