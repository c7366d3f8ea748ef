/*
 * What every sample writes is kept apart by processor core, so that cores do not fight over a cache
 * line. A thread can move to another core at any moment, so the writes are atomic all the same.
 */
#ifndef AGENT_CORE_HANDLER_PER_CORE_H
#define AGENT_CORE_HANDLER_PER_CORE_H

#include <stdatomic.h>
#include <stdint.h>

#define CORE_PLACES 64
/* Two lines, as processors fetch them in pairs. */
#define CORE_PLACE_ALIGNMENT 128

/* The place of the core that runs the caller, below CORE_PLACES. Further cores share places. */
int core_place(void);

/* Lends out the numbers below CORE_PLACES. */
struct core_pool {
    struct {
        _Alignas(CORE_PLACE_ALIGNMENT) atomic_bool is_taken;
    } places[CORE_PLACES];
};

/* This core's number if it is free, or else another. Returns -1 if all are out. */
int core_pool_take(struct core_pool *pool);

void core_pool_give_back(struct core_pool *pool, int number);

struct core_sum {
    struct {
        _Alignas(CORE_PLACE_ALIGNMENT) _Atomic uint64_t value;
    } parts[CORE_PLACES];
};

void core_sum_add(struct core_sum *sum, uint64_t amount);

uint64_t core_sum_read(const struct core_sum *sum);

/* Reads the sum, and starts it again from 0. */
uint64_t core_sum_take(struct core_sum *sum);

#endif
