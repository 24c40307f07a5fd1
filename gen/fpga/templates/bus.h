/* {{ self::signature() }}
 *
 * The registers of the monitor {{ block.monitor.name }}. Offsets are in bytes, and registers have 32 bits. A wider value
 * takes several, least significant first; it is fixed while its flag is set, so it cannot tear.
 */
#ifndef {{ upper }}_TWINWATCH_H
#define {{ upper }}_TWINWATCH_H

#include <stdint.h>

#define {{ upper }}_SPAN {{ "{:#x}"|format(4u64 << block.word_bits()) }}u /* the bytes that the block decodes */
#define {{ upper }}_EXPECTED_ID {{ "{:#010x}"|format(block.id) }}u
{% for (name, word, comment) in self::FIXED %}
#define {{ upper }}_REG_{{ name }} {{ "{:#04x}"|format(4 * word) }}u /* {{ comment }} */
{%- endfor %}
{% for field in block.fields %}
#define {{ upper }}_REG_{{ field.name }} {{ "{:#04x}"|format(4 * field.word) }}u /* {{ field.port.width }} bits{% if field.port.signed %}, signed{% endif %}: {{ field.port.comment.replace("*/", "* /").replace("/*", "/ *") }} */
{%- endfor %}

/* The bit of each property. */
{%- for property in block.plan.properties %}
#define {{ upper }}_PROPERTY_{{ property.name.to_uppercase() }} {{ loop.index0 }}u
{%- endfor %}

/* The bits of IRQ_FLAGS. */
#define {{ upper }}_FLAG_VIOLATED 1u
#define {{ upper }}_FLAG_SATISFIED 2u
#define {{ upper }}_FLAG_INCOMPLETE 4u

/* The values of a reason. */
{%- for reason in Reason::ALL %}
#define {{ upper }}_REASON_{{ reason.name().to_uppercase() }} {{ loop.index }}u
{%- endfor %}

static inline uint32_t {{ block.monitor.name }}_read(const volatile void *base, uint32_t offset) {
  return ((const volatile uint32_t *)base)[offset / 4];
}

/* For a mask, an event's number, or any value of 33 to 64 bits. */
static inline uint64_t {{ block.monitor.name }}_read64(const volatile void *base, uint32_t offset) {
  return (uint64_t){{ block.monitor.name }}_read(base, offset + 4) << 32 | {{ block.monitor.name }}_read(base, offset);
}

/* The property forgets its flags, its witness and all that it has stored. The write ends when it has. */
static inline void {{ block.monitor.name }}_rearm(volatile void *base, uint32_t property) {
  ((volatile uint32_t *)base)[{{ upper }}_REG_REARM / 4 + property / 32] = (uint32_t)1 << property % 32;
}

#endif
