{%- let address = format!("[{}:0]", self.store.get("ADDRESS_BITS") - 1) %}
{%- let word = format!("[{}:0]", self.store.get("WIDTH") - 1) %}
  output reg  {{ address }} followed,
  input  wire {{ address }} read_address, write_address,
  input  wire       write,
  input  wire {{ word }} write_value,
  output wire {{ word }} read_value, expected,
  output wire [1:0] differing,
  output wire       differs
);
  {{ self.instance() }} (
    .clk(clk), .read_address(read_address), .read_value(read_value),
    .write(write), .write_address(write_address), .write_value(write_value)
  );
{{ self.cells() }}
  wire {{ word }} stored = cells[followed];

  reg begun_q;
  reg {{ word }} value_q;
  assign expected = begun_q ? value_q : stored;

  always @(posedge clk) begin
    followed <= followed;
    begun_q  <= 1'b1;
    value_q  <= write && write_address == followed ? write_value : expected;
  end

  wire at_power_up = !begun_q;
  wire assumed     = followed < {{ store.get("DEPTH") }};
  wire answers     = read_address != followed || read_value == expected;
  wire holds       = stored == expected;
