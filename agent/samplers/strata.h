/*
 * Stratified sampling along a count of bytes: each stretch of one interval, or stratum, holds one
 * point at a random place. No pattern in a program can keep step with such points. Their number in
 * any set of objects varies less than that of a Poisson process.
 */
#ifndef AGENT_SAMPLERS_STRATA_H
#define AGENT_SAMPLERS_STRATA_H

#include <stdint.h>

#include "agent/threads/handler/thread_slot.h"

/* Moves on to `position`, and returns the number of points on the way. A step back starts anew, as
 * does a `strata` that is all zero. */
uint64_t strata_advance(struct strata *strata, uint64_t *random, uint64_t interval,
                        uint64_t position);

/* If the last `bytes` before the position hold a point, the chance of that. Otherwise 0. */
double strata_chance(const struct strata *strata, uint64_t interval, uint64_t bytes);

#endif
