<?xml version="1.0" encoding="UTF-8"?>
<!-- {{ summary.signature }} -->
<testsuites>
  <testsuite name="{{ summary.monitor }}" tests="{{ summary.outcomes.len() }}" failures="{{ failures }}" errors="{{ errors }}">
{%- for outcome in summary.outcomes %}
    <testcase classname="{{ summary.monitor }}" name="{{ outcome.name }}">
{%- match outcome.grade %}
{%- when Grade::Violated %}
      <failure type="violated" message="{{ outcome.headline }}">{{ outcome.details }}{% if let Some(scene) = outcome.scene %}{{ scene }}{% endif %}</failure>
{%- when Grade::Incomplete %}
      <error type="incomplete" message="{{ outcome.headline }}, but incomplete">{{ outcome.details }}</error>
{%- when Grade::Passed %}
      <system-out>{{ outcome.headline }}
{{ outcome.details }}</system-out>
{%- endmatch %}
    </testcase>
{%- endfor %}
    <system-out>{{ summary.subject }}</system-out>
  </testsuite>
</testsuites>
