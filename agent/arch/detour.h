/* Machine code that diverts a function. These only compute bytes. */
#ifndef AGENT_ARCH_DETOUR_H
#define AGENT_ARCH_DETOUR_H

#include <stdbool.h>
#include <stdint.h>

#include "agent/arch/processor.h"

#define DETOUR_ISLAND_BYTES 64

struct detour {
    detour_word first_word; /* stored over the function's first bytes, this diverts it */
    uintptr_t original;     /* calling this runs the function as it was */
};

/*
 * Fills `island`, which is within DETOUR_REACH_BYTES of `function`, with the code that leads to
 * `hook` and back. Returns false if the function's first instructions cannot be moved.
 */
bool arch_detour_build(struct detour *detour, uintptr_t function, uintptr_t hook, uint8_t *island);

#endif
