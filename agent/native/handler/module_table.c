#include "agent/native/handler/module_table.h"

#include <stdatomic.h>

#include "agent/core/handler/fault.h"

#define MAX_ATTEMPTS 4

struct table {
    size_t count;
    struct module_range ranges[MODULE_TABLE_CAPACITY];
};

/* With two tables a reader never waits, even if its signal interrupted the publisher. */
static struct table tables[2];
static atomic_uint generation;

struct module_range *module_table_draft(void)
{
    /* Whoever reads a part of the draft must also see that this table has been replaced. */
    atomic_thread_fence(memory_order_release);
    return tables[(atomic_load(&generation) + 1) % 2].ranges;
}

void module_table_publish(size_t count)
{
    tables[(atomic_load(&generation) + 1) % 2].count = count;
    atomic_fetch_add(&generation, 1);
}

static bool search(const struct table *table, uintptr_t pc, struct module_range *out)
{
    size_t low = 0;
    size_t high = table->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (pc < table->ranges[middle].start) {
            high = middle;
        } else if (pc >= table->ranges[middle].end) {
            low = middle + 1;
        } else {
            *out = table->ranges[middle];
            return true;
        }
    }
    return false;
}

static bool is_still_loaded(const struct module_range *range)
{
    uint64_t mark = 0;
    return range->mark_address == 0 ||
           (fault_copy(&mark, range->mark_address, sizeof mark) && mark == range->mark);
}

bool module_table_find(uintptr_t pc, struct module_range *out)
{
    for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        unsigned seen = atomic_load_explicit(&generation, memory_order_acquire);
        bool found = search(&tables[seen % 2], pc, out);
        atomic_thread_fence(memory_order_acquire);
        if (atomic_load_explicit(&generation, memory_order_relaxed) == seen) {
            return found && is_still_loaded(out);
        }
    }
    return false;
}
