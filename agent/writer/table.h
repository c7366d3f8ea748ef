/* A hash table from a run of bytes to a value of fixed size. Values do not move. */
#ifndef AGENT_WRITER_TABLE_H
#define AGENT_WRITER_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "agent/writer/memory.h"

struct table_entry;

/* Starts as all zeroes. A key that is a struct must have no padding. */
struct table {
    struct table_entry **buckets;
    size_t bucket_count;
    size_t count;
    struct account account;
};

/* The key's value, or NULL. */
void *table_find(const struct table *table, const void *key, size_t key_size);

/* The key's value, which is `value_size` zeroes if the key is new. */
void *table_get(struct table *table, const void *key, size_t key_size, size_t value_size);

/* The table's copy of the key of `value`. */
const void *table_key(const void *value, size_t *key_size);

/* Calls `visit` on every value, and drops those for which it returns false. */
void table_filter(struct table *table, bool (*visit)(void *value, void *context), void *context);

/* Frees everything, and leaves an empty table. */
void table_clear(struct table *table);

#endif
