// The first clock brings an event, no event or a reset, to a monitor in any state. The pipeline goes on with any
// events, until a later reset ends the comparison. The last clock compares what was sampled with the circuit's meaning.
{%- let last = self.last_clock() %}
{%- let count = self.subjects().len() %}
module {{ monitor.name }}_step (
  input  wire clk,
  input  wire rst,
  input  wire en,
{%- for port in monitor.inputs %}
  input  wire {{ self::shape(port) }}{{ port.name }},
{%- endfor %}
{%- for (path, width) in probes %}
  output wire [{{ width - 1 }}:0] \monitor.{{ path }} ,
{%- endfor %}
{%- for check in checks %}
  output wire [{{ check.width - 1 }}:0] \found{{ loop.index0 }}.{{ check.subject }} , \expected{{ loop.index0 }}.{{ check.subject }} ,
{%- endfor %}
  output wire [{{ count - 1 }}:0] differing,
  output wire differs
);
  reg [{{ last }}:0] clock_q = 1;  // one-hot
  reg [{{ last }}:0] resets_q = 0;
  reg happens;
  wire after_reset = resets_q == 1;

  always @(posedge clk) begin
    clock_q  <= clock_q << 1;
    resets_q <= resets_q | (rst ? clock_q : 0);
    if (clock_q[0]) happens <= en;
  end
{%- for port in monitor.inputs %}
  reg [{{ port.width - 1 }}:0] event_{{ port.name }};
  always @(posedge clk) if (clock_q[0]) event_{{ port.name }} <= {{ port.name }};
{%- endfor %}

  {{ monitor.name }} u_monitor ({% for port in monitor.inputs %}.{{ port.name }}({{ port.name }}), {% endfor %}.clk(clk), .rst(rst), .en(en));
{%- for (path, width) in probes %}
  (* hierconn *) wire [{{ width - 1 }}:0] \u_monitor.{{ path }} ;
  assign \monitor.{{ path }} = \u_monitor.{{ path }} ;
{%- endfor %}
{% for sample in samples %}
  reg [{{ sample.width - 1 }}:0] sample{{ loop.index0 }}_q;
  always @(posedge clk) if (clock_q[{{ sample.clock }}]) sample{{ loop.index0 }}_q <= \u_monitor.{{ sample.path }} ;
{%- endfor %}

  // One step of the circuit. `nN` is the node %N of `twinwatch check --circuit`.
{{ meaning }}
  // It starts from what the monitor's registers hold and its stores answer, when the event comes to them.
{%- for (wire, value) in givens %}
  assign {{ wire }} = {{ value }};
{%- endfor %}
{% for check in checks %}
{%- let index = loop.index0 %}
{%- let found = format!("\\found{}.{} ", index, check.subject) %}
{%- let expected = format!("\\expected{}.{} ", index, check.subject) %}
  assign {{ found }}= {{ check.found }};
  assign {{ expected }}= {{ check.expected }};
  assign differing[{{ loop.index0 }}] = clock_q[{{ last }}] && !resets_q[{{ check.clocks.max(1) - 1 }}:0] && ({{ check.when }}) && {{ found }}!= {{ expected }};
{%- endfor %}

  reg [{{ count - 1 }}:{{ checks.len() }}] failed_q = 0;
  assign differing[{{ count - 1 }}:{{ checks.len() }}] = failed_q;
  always @(posedge clk) begin
{%- for rest in rests %}
    if (after_reset && clock_q[{{ rest.sample.clock }}:0]{% if rest.sample.is_pin %} && !rst{% endif %} && \u_monitor.{{ rest.sample.path }} != {{ rest.value }}) failed_q[{{ checks.len() + loop.index0 }}] <= 1'b1;
{%- endfor %}
{%- for (_, condition) in invariants %}
    if (clock_q[0] && !({{ condition }})) failed_q[{{ checks.len() + rests.len() + loop.index0 }}] <= 1'b1;
{%- endfor %}
  end

  assign differs = clock_q[{{ last }}] && |differing;
{% include "proof/assertion.v" %}
endmodule
