/* {{ api.signature }} */

/* {{ api.name }}: a monitor of fixed size, for C11 and C++11. Link with lib{{ api.name }}.a. It allocates nothing.
 * No pointer may be null, and calls on one monitor must not overlap. */

#ifndef TWINWATCH_{{ api.name }}_H
#define TWINWATCH_{{ api.name }}_H

#include <stdalign.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The bit of each property in the masks. */
{%- for property in api.properties %}
#define {{ api.name }}_MASK_{{ property }} (UINT64_C(1) << {{ loop.index0 }})
{%- endfor %}

/* The state of a monitor. Make it static: it may be large. */
typedef struct {
    alignas(16) unsigned char opaque[{{ api.bytes }}];
} {{ api.name }}_monitor;

/* The inputs of one event. Bits above an input's width are ignored; an array has its least significant word first. */
typedef struct {
{%- for member in api.event %}
    {{ member.declaration }}; /* {{ member.field.comment }} */
{%- else %}
    bool unused;
{%- endfor %}
} {{ api.name }}_event;

/* What the monitor has found so far. A bit that is set stays set. */
typedef struct {
    uint64_t violated;
    uint64_t satisfied;
    uint64_t incomplete; /* A verdict may have been missed. */
} {{ api.name }}_flags;

/* Why the flags are as they are. A field is 0 until its flag is set. */
typedef struct {
{%- for member in api.witness %}
    {{ member.declaration }}; /* {{ member.field.comment.replace("*/", "* /").replace("/*", "/ *") }} */
{%- endfor %}
} {{ api.name }}_witness;

/* Makes a monitor that has seen no event. Call it before anything else. */
void {{ api.name }}_init({{ api.name }}_monitor *monitor);

/* Takes one event, and returns the flags after it. */
{{ api.name }}_flags {{ api.name }}_step({{ api.name }}_monitor *monitor, const {{ api.name }}_event *event);

/* Tells the monitor that the caller missed an event. */
void {{ api.name }}_lost({{ api.name }}_monitor *monitor);

{{ api.name }}_flags {{ api.name }}_read_flags(const {{ api.name }}_monitor *monitor);

{{ api.name }}_witness {{ api.name }}_read_witness(const {{ api.name }}_monitor *monitor);

#ifdef __cplusplus
}
#endif

#endif
