/* Reads a field of one of HotSpot's objects, given its offset. */
#ifndef AGENT_HOTSPOT_HANDLER_FIELDS_H
#define AGENT_HOTSPOT_HANDLER_FIELDS_H

#include <stdint.h>

/* The offset, size or constant of a name that this JVM does not have. */
#define ABSENT (-1)

/* These may fault: use them inside fault_guard, unless the object is known to be alive. */

static inline uintptr_t load_word(uintptr_t object, int offset)
{
    return *(const volatile uintptr_t *)(object + (uintptr_t)offset);
}

static inline int32_t load_int(uintptr_t object, int offset)
{
    return *(const volatile int32_t *)(object + (uintptr_t)offset);
}

static inline uint16_t load_short(uintptr_t object, int offset)
{
    return *(const volatile uint16_t *)(object + (uintptr_t)offset);
}

static inline uint8_t load_byte(uintptr_t object, int offset)
{
    return *(const volatile uint8_t *)(object + (uintptr_t)offset);
}

#endif
