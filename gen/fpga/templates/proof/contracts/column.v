{%- let key = format!("[{}:0]", self.store.get("KEY_BITS") - 1) %}
{%- let slot = format!("[{}:0]", self.store.get("SLOT_BITS") - 1) %}
{%- let word = format!("[{}:0]", self.store.get("WIDTH") - 1) %}
  output reg  {{ key }} followed_key,
  output reg  {{ slot }} followed,
  input  wire {{ key }} read_key, write_key,
  input  wire {{ slot }} hint, write_slot,
  input  wire       write,
  input  wire {{ word }} write_value,
  input  wire       leaves,  // the table drops the followed key
  output wire {{ word }} read_value,
  output reg  {{ word }} found_q, expected_q,
  output wire [1:0] differing,
  output wire       differs
);
  {{ self.instance() }} (
    .clk(clk), .read_key(read_key), .write_key(write_key), .hint(hint), .read_value(read_value),
    .write(write), .write_value(write_value), .write_slot(write_slot)
  );
  (* hierconn *) wire {{ slot }} \u_store.u_ram.followed = followed;
  (* hierconn *) wire {{ word }} \u_store.u_ram.cell_q ;

  // The meaning takes an event in the clock of its `write_slot`. `held_q` says that the key is in the followed slot,
  // which for the event that is just giving its keys is how things stood before the last three.
  reg [2:0] begun_q, reads_q, writes_q;
  reg       held_q, write_q;
  reg {{ word }} value_q, answer_q;
  wire writes_key = &begun_q && write_q && writes_q[2];

  always @(posedge clk) begin
    {followed_key, followed} <= {followed_key, followed};
    begun_q  <= {begun_q, 1'b1};
    reads_q  <= {reads_q, read_key == followed_key && (!held_q || hint == followed)};
    writes_q <= {writes_q, write_key == followed_key};
    {write_q, value_q}  <= {write, write_value};
    {found_q, answer_q} <= {answer_q, read_value};
    held_q <= !leaves && (writes_key ? write_slot == followed : held_q && !(write_q && write_slot == followed));
    if (writes_key) expected_q <= value_q;
  end

  wire at_power_up = begun_q == 0 && !held_q;
  wire assumed     = 1'b1;
  wire answers     = !(held_q && reads_q[2]) || found_q == expected_q;
  wire holds       = !held_q || &begun_q && \u_store.u_ram.cell_q == expected_q;
