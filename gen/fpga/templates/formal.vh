// {{ self::signature() }}
//
// Paste or include this in the module that has the signals.

{{ name }}_formal u_{{ name }}_formal (
{%- for (port, signal) in connections %}
  .{{ port }}({{ signal }}){% if !loop.last %},{% endif %}
{%- endfor %}
);
