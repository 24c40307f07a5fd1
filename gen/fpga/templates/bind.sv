// {{ self::signature() }}
//
// Add this file and {{ monitor.name }}.v to a simulation. It puts the monitor into `{{ target }}` and prints
// each verdict with its witness, {{ monitor.latency }} clocks after the event. Events count from 0 after each reset.
// With TWINWATCH_FATAL defined, a violation also ends the simulation with an error.

`default_nettype none

module {{ monitor.name }}_bind (
{%- for port in monitor.inputs %}
  input wire {{ self::shape(port) }}{{ port.name }},
{%- endfor %}
  input wire clk,
  input wire rst,
  input wire en
);
  wire [{{ plan.properties.len() - 1 }}:0] violated, satisfied, incomplete;
{%- for port in self::details(monitor) %}
  wire {{ self::shape(port) }}out_{{ port.name }};
{%- endfor %}

  {{ monitor.name }} u_monitor (
{%- for port in monitor.inputs %}
    .{{ port.name }}({{ port.name }}),
{%- endfor %}
{%- for port in self::details(monitor) %}
    .{{ port.name }}(out_{{ port.name }}),
{%- endfor %}
    .clk(clk), .rst(rst), .en(en), .violated(violated), .satisfied(satisfied), .incomplete(incomplete)
  );

  function automatic string reason(input logic [2:0] code);
    case (code)
{%- for reason in Reason::ALL %}
      3'd{{ loop.index }}: return "{{ reason.name() }}";
{%- endfor %}
      default: return "unknown";
    endcase
  endfunction

  logic was_reset_q = 1'b0, told_unknown_q = 1'b0;
  logic [{{ plan.properties.len() - 1 }}:0] decided_q, incomplete_q;

  always @(posedge clk) begin
    if (rst) was_reset_q <= 1'b1;
    decided_q    <= violated | satisfied;
    incomplete_q <= incomplete;
    if (was_reset_q && !told_unknown_q && $isunknown({en{% for port in monitor.inputs %}, {{ port.name }}{% endfor %}}) && en !== 1'b0 && !rst) begin
      told_unknown_q <= 1'b1;
      $display("%m: an input is x or z, so a verdict may be missed");
    end
  end
{%- for property in plan.properties %}
{%- let bit = loop.index0 %}

  always @(posedge clk) if (was_reset_q) begin
    if (incomplete[{{ bit }}] && incomplete_q[{{ bit }}] !== 1'b1)
      $display("%m: {{ property.name }} is incomplete (%s)", reason({{ self.net(property.readout.reason) }}));
    if ((violated[{{ bit }}] || satisfied[{{ bit }}]) && decided_q[{{ bit }}] !== 1'b1) begin
      if (violated[{{ bit }}]) $display("%m: {{ property.name }} is violated at event %0d", {{ self.net(property.readout.event) }});
      else $display("%m: {{ property.name }} is satisfied at event %0d", {{ self.net(property.readout.event) }});
{%- for line in self.witness(property) %}
      {{ line }}
{%- endfor %}
`ifdef TWINWATCH_FATAL
      if (violated[{{ bit }}]) $fatal(1, "{{ property.name }} is violated");
`endif
    end
  end
{%- endfor %}

  final begin
    if (!was_reset_q) $display("%m: the monitor was never reset, so it has checked nothing");
{%- for property in plan.properties %}
    if (was_reset_q && !(violated[{{ loop.index0 }}] || satisfied[{{ loop.index0 }}] || incomplete[{{ loop.index0 }}])) $display("%m: {{ property.name }} is pending");
{%- endfor %}
  end
endmodule

`default_nettype wire

bind {{ target }} {{ monitor.name }}_bind u_{{ monitor.name }}_bind (
{%- for (port, signal) in connections %}
  .{{ port }}({{ signal }}){% if !loop.last %},{% endif %}
{%- endfor %}
);
