#include "agent/requests/names.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

struct text_table {
    void *_Atomic entries[MAX_REQUEST_NAMES + 1];
};

static struct text_table names, label_sets;
static atomic_size_t memory_bytes;

/* Takes `entry` over. */
static void put(struct text_table *table, uint32_t number, void *entry, size_t size)
{
    if (entry != NULL && number <= MAX_REQUEST_NAMES &&
        atomic_compare_exchange_strong(&table->entries[number], &(void *){NULL}, entry)) {
        atomic_fetch_add(&memory_bytes, size);
    } else {
        free(entry);
    }
}

static const void *get(struct text_table *table, uint32_t number)
{
    return number <= MAX_REQUEST_NAMES ? atomic_load(&table->entries[number]) : NULL;
}

void request_name_define(uint32_t number, const char *name)
{
    put(&names, number, strdup(name), strlen(name) + 1);
}

void label_set_define(uint32_t number, struct label_set set)
{
    size_t key_size = strlen(set.key) + 1;
    size_t value_size = strlen(set.value) + 1;
    size_t size = sizeof set + key_size + value_size;
    struct label_set *copy = set.outer < number ? malloc(size) : NULL;
    if (copy != NULL) {
        char *text = (char *)(copy + 1);
        copy->outer = set.outer;
        copy->key = memcpy(text, set.key, key_size);
        copy->value = memcpy(text + key_size, set.value, value_size);
    }
    put(&label_sets, number, copy, size);
}

const char *request_name(uint32_t number)
{
    return get(&names, number);
}

const struct label_set *label_set_at(uint32_t number)
{
    return get(&label_sets, number);
}

size_t request_names_memory_bytes(void)
{
    return atomic_load(&memory_bytes);
}

void request_names_clear(void)
{
    if (atomic_exchange(&memory_bytes, 0) == 0) {
        return;
    }
    for (int i = 0; i <= MAX_REQUEST_NAMES; i++) {
        free(atomic_exchange(&names.entries[i], NULL));
        free(atomic_exchange(&label_sets.entries[i], NULL));
    }
}
