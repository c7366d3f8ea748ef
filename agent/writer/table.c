#include "agent/writer/table.h"

#include <string.h>

#define FIRST_BUCKET_COUNT 64
#define WORD sizeof(uint64_t)
#define MULTIPLIER UINT64_C(0x9e3779b97f4a7c15)

/* Lies between its key, padded to a whole word, and its value. */
struct table_entry {
    struct table_entry *next;
    uint32_t hash;
    uint32_t key_size;
};

static size_t padded(size_t size)
{
    return (size + WORD - 1) / WORD * WORD;
}

static void *key_of(const struct table_entry *entry)
{
    return (char *)entry - padded(entry->key_size);
}

static uint64_t mix(uint64_t hash, const uint8_t *bytes, size_t size)
{
    uint64_t word = 0;
    memcpy(&word, bytes, size);
    return ((hash << 23 | hash >> 41) ^ word) * MULTIPLIER;
}

/* Two lanes, as a stack's key is long and each multiplication waits for the one before. */
static uint32_t hash_bytes(const uint8_t *bytes, size_t size)
{
    uint64_t even = size;
    uint64_t odd = MULTIPLIER;
    for (; size >= 2 * WORD; size -= 2 * WORD, bytes += 2 * WORD) {
        even = mix(even, bytes, WORD);
        odd = mix(odd, bytes + WORD, WORD);
    }
    if (size >= WORD) {
        odd = mix(odd, bytes, WORD);
    }
    even = mix(even, bytes + size / WORD * WORD, size % WORD);
    return (uint32_t)(mix(even, (const uint8_t *)&odd, WORD) >> 32);
}

static void *find(const struct table *table, uint32_t hash, const void *key, size_t key_size)
{
    struct table_entry *entry =
        table->bucket_count > 0 ? table->buckets[hash & (table->bucket_count - 1)] : NULL;
    for (; entry != NULL; entry = entry->next) {
        if (entry->hash == hash && entry->key_size == key_size &&
            memcmp(key_of(entry), key, key_size) == 0) {
            return entry + 1;
        }
    }
    return NULL;
}

void *table_find(const struct table *table, const void *key, size_t key_size)
{
    return find(table, hash_bytes(key, key_size), key, key_size);
}

static void link_entry(struct table *table, struct table_entry *entry)
{
    struct table_entry **bucket = &table->buckets[entry->hash & (table->bucket_count - 1)];
    entry->next = *bucket;
    *bucket = entry;
}

static void grow(struct table *table)
{
    struct table_entry **old = table->buckets;
    size_t old_count = table->bucket_count;
    size_t count = old_count > 0 ? 2 * old_count : FIRST_BUCKET_COUNT;
    table->buckets = memory_allocate(&table->account, count * sizeof(struct table_entry *));
    table->bucket_count = count;
    for (size_t i = 0; i < old_count; i++) {
        while (old[i] != NULL) {
            struct table_entry *entry = old[i];
            old[i] = entry->next;
            link_entry(table, entry);
        }
    }
    memory_free(&table->account, old);
}

void *table_get(struct table *table, const void *key, size_t key_size, size_t value_size)
{
    uint32_t hash = hash_bytes(key, key_size);
    void *value = find(table, hash, key, key_size);
    if (value != NULL) {
        return value;
    }
    if (table->count >= table->bucket_count) {
        grow(table);
    }
    size_t size = padded(key_size) + sizeof(struct table_entry) + value_size;
    char *memory = memory_allocate(&table->account, size);
    memcpy(memory, key, key_size);
    struct table_entry *entry = (struct table_entry *)(memory + padded(key_size));
    entry->hash = hash;
    entry->key_size = (uint32_t)key_size;
    link_entry(table, entry);
    table->count++;
    return entry + 1;
}

const void *table_key(const void *value, size_t *key_size)
{
    const struct table_entry *entry = (const struct table_entry *)value - 1;
    *key_size = entry->key_size;
    return key_of(entry);
}

void table_filter(struct table *table, bool (*visit)(void *value, void *context), void *context)
{
    for (size_t i = 0; i < table->bucket_count; i++) {
        for (struct table_entry **link = &table->buckets[i]; *link != NULL;) {
            struct table_entry *entry = *link;
            if (visit != NULL && visit(entry + 1, context)) {
                link = &entry->next;
            } else {
                *link = entry->next;
                table->count--;
                memory_free(&table->account, key_of(entry));
            }
        }
    }
}

void table_clear(struct table *table)
{
    table_filter(table, NULL, NULL);
    memory_free(&table->account, table->buckets);
    *table = (struct table){0};
}
