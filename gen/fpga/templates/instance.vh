// {{ self::signature() }}
//
// Paste or include this in the module that has the signals. The flags follow their event by {{ monitor.latency }} clocks.

wire [{{ monitor.outputs[0].width - 1 }}:0] {{ monitor.name }}_violated, {{ monitor.name }}_satisfied, {{ monitor.name }}_incomplete;

/* verilator lint_off PINCONNECTEMPTY */
{{ monitor.name }} u_{{ monitor.name }} (
{%- for (port, signal) in connections %}
  .{{ port }}({{ signal }}),
{%- endfor %}
  // These explain a verdict, and cost nothing while they are unconnected.
{%- for port in self::details(monitor) %}
  .{{ port.name }}(),  // {{ self::shape(port) }}{{ port.comment }}
{%- endfor %}
  .violated({{ monitor.name }}_violated),
  .satisfied({{ monitor.name }}_satisfied),
  .incomplete({{ monitor.name }}_incomplete)
);
/* verilator lint_on PINCONNECTEMPTY */
