/* A set of byte strings, numbered from 0 in the order in which they were first added. */
#ifndef BASE_INTERNER_H
#define BASE_INTERNER_H

#include "base/arena.h"
#include "base/array.h"

#include <stdint.h>

#define NO_ID UINT32_MAX

struct interned {
    const void *bytes; /* aligned, followed by a zero byte, and never moved */
    uint32_t size;
};

/* Starts zeroed. */
struct interner {
    ARRAY(struct interned) keys; /* by id */
    struct interner_slot *slots;
    size_t slot_count;
    struct arena storage;
};

/* Returns the key's id, after adding a copy if it is new; NO_ID if memory ran out. A struct that
 * is used as a key must have no padding. */
uint32_t interner_add(struct interner *set, const void *key, size_t size);

/* Calls interner_add for each key. It is faster for a large set, as the keys wait for memory
 * together. They need not be aligned or end with a zero byte. */
void interner_add_all(struct interner *set, const struct interned *keys, size_t count,
                      uint32_t *ids);

/* Returns the key's id, or NO_ID. */
uint32_t interner_find(const struct interner *set, const void *key, size_t size);

void interner_release(struct interner *set);

#endif
