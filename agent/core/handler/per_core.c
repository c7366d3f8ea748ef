#include "agent/core/handler/per_core.h"

#include <sched.h>
#include <stdbool.h>

int core_place(void)
{
    return (int)((unsigned)sched_getcpu() % CORE_PLACES);
}

int core_pool_take(struct core_pool *pool)
{
    int first = core_place();
    for (int i = 0; i < CORE_PLACES; i++) {
        int number = (first + i) % CORE_PLACES;
        atomic_bool *is_taken = &pool->places[number].is_taken;
        if (!atomic_load_explicit(is_taken, memory_order_relaxed) &&
            !atomic_exchange_explicit(is_taken, true, memory_order_acquire)) {
            return number;
        }
    }
    return -1;
}

void core_pool_give_back(struct core_pool *pool, int number)
{
    atomic_store_explicit(&pool->places[number].is_taken, false, memory_order_release);
}

void core_sum_add(struct core_sum *sum, uint64_t amount)
{
    atomic_fetch_add_explicit(&sum->parts[core_place()].value, amount, memory_order_relaxed);
}

uint64_t core_sum_read(const struct core_sum *sum)
{
    uint64_t total = 0;
    for (int i = 0; i < CORE_PLACES; i++) {
        total += atomic_load_explicit(&sum->parts[i].value, memory_order_relaxed);
    }
    return total;
}

uint64_t core_sum_take(struct core_sum *sum)
{
    uint64_t total = 0;
    for (int i = 0; i < CORE_PLACES; i++) {
        total += atomic_exchange_explicit(&sum->parts[i].value, 0, memory_order_relaxed);
    }
    return total;
}
