// {{ signature }}
//
// {{ name }}: a distributed monitor that takes an event on every clock where `en` is high, from the first after reset.
// Each lane has a module that sees its own inputs, and those of no lane if it needs them. A combiner gives the flags.
//
// Bit of `violated`, `satisfied` and `incomplete`:
{%- for property in properties %}
//   [{{ loop.index0 }}] {{ property }}
{%- endfor %}
//
// Bits for each event on each link, all of which are registered:
{%- for link in links %}
//   {{ link }}
{%- endfor %}
//
// The flags are sticky, and follow their event by {{ latency }} clocks. A verdict is never a false alarm; while
// `incomplete` is low, none has been missed. Each property's limits stand above its logic.

`default_nettype none

{{ top }}

// The modules below share this file so that it stands alone.
/* verilator lint_off DECLFILENAME */
{% for module in modules %}
{{ module }}
{% endfor %}
/* verilator lint_on DECLFILENAME */

`default_nettype wire
