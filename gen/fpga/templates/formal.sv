// {{ self::signature() }}
//
// The properties of {{ name }} for a formal tool. Read this file with your design, and include {{ name }}_formal.vh there.
//
// A statement fails two clocks after its event. Only what a finite trace can show is checked: an `eventually` with no
// bound fails no assertion. Where a property's monitor runs out of room, `..._is_complete` fails.
// The tool must honour initial values. Then the first clock is an event too, and no reset is needed.

`default_nettype none

module {{ name }}_formal (
{%- for port in plain.inputs %}
  input wire {{ self::shape(port) }}{{ port.name }},
{%- endfor %}
  input wire clk,
  input wire rst,
  input wire en
);
  // Each event waits a clock, so that the monitor can be reset before the first.
  reg started_q = 1'b0, rst_q = 1'b1, en_q;
{%- for port in plain.inputs %}
  reg {{ self::shape(port) }}held_{{ port.name }};
{%- endfor %}

  always @(posedge clk) begin
    {started_q, rst_q, en_q} <= {1'b1, rst, en};
{%- for port in plain.inputs %}
    held_{{ port.name }} <= {{ port.name }};
{%- endfor %}
  end

  // verilator lint_off UNUSEDSIGNAL
  wire [{{ statements.len() - 1 }}:0] violated, incomplete;
  // verilator lint_on UNUSEDSIGNAL

  /* verilator lint_off PINCONNECTEMPTY */
  {{ plain.name }} u_monitor (
{%- for port in plain.inputs %}
    .{{ port.name }}(held_{{ port.name }}),
{%- endfor %}
{%- for port in self::details(plain) %}
    .{{ port.name }}(),
{%- endfor %}
    .clk(clk), .rst(rst_q), .en(en_q), .violated(violated), .satisfied(), .incomplete(incomplete)
  );
  /* verilator lint_on PINCONNECTEMPTY */

  always @* if (started_q) begin
{%- for it in statements %}
{%- if it.purpose != Use::LeftOut %}
    {{ it.holds }}: {% if it.purpose == Use::Assumed %}assume{% else %}assert{% endif %} (!violated[{{ it.bit }}]);
    {{ it.complete }}: assert (!incomplete[{{ it.bit }}]);
{%- endif %}
{%- endfor %}
  end
endmodule

/* verilator lint_off DECLFILENAME */
{{ plain.file.text }}
