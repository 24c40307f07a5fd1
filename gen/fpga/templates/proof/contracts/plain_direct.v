{%- let bits = store.get("KEY_BITS") %}
{%- let ports = store.get("PORTS") %}
  output reg  [{{ bits - 1 }}:0] followed,
  input  wire [{{ ports * bits - 1 }}:0] keys,
  output wire [{{ ports - 1 }}:0] found,
  output reg        expected_q,
  input  wire       insert, remove, clear,
  output wire [1:0] differing,
  output wire       differs
);
  {{ self.instance() }} (.clk(clk), .keys(keys), .found(found), .insert(insert), .remove(remove), .clear(clear));
  (* hierconn *) wire [2**{{ bits }}-1:0] \u_store.used_q ;

  reg cleared_q;
  wire [{{ ports - 1 }}:0] here;
{%- for port in 0..ports %}
  assign here[{{ port }}] = keys[{{ port * bits }} +: {{ bits }}] == followed;
{%- endfor %}

  always @(posedge clk) begin
    followed   <= followed;
    cleared_q  <= cleared_q || clear;
    expected_q <= !clear && (expected_q ? !(remove && here[{{ store.get("REMOVER") }}]) : insert && here[0]);
  end

  wire at_power_up = !cleared_q;
  wire assumed     = 1'b1;
  wire answers     = !cleared_q || (found & here) == (expected_q ? here : 0);
  wire holds       = !cleared_q || \u_store.used_q [followed] == expected_q;
