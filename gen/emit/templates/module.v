module {{ name }} (
{%- for port in ports %}
  {{ port }}
{%- endfor %}
);
{%- for line in body %}
{% if !line.is_empty() %}  {{ line }}{% endif %}
{%- endfor %}
endmodule
{%- if !modules.is_empty() %}

{% if is_top %}// The modules below share this file so that it stands alone.
/* verilator lint_off DECLFILENAME */{% endif %}
{% for module in modules %}
{{ module }}
{%- endfor %}
{% if is_top %}/* verilator lint_on DECLFILENAME */{% endif %}
{%- endif %}
