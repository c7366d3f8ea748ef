/* Reads the stubs in which code from JDK 8's C1 compiler gets a new TLAB. This only computes bytes.
 */
#ifndef AGENT_ARCH_REFILL_STUB_H
#define AGENT_ARCH_REFILL_STUB_H

#include <stdbool.h>
#include <stdint.h>

#include "agent/arch/processor.h"

/* Stored at `address`, which may be unaligned, the word makes the stub call the JVM instead. */
struct refill_bypass {
    uintptr_t address;
    detour_word word;
};

/*
 * The stub's code lies between `start` and `end`. `top_offset` and `end_offset` are those of a
 * TLAB's fields in its thread. Returns false if the code is not as expected.
 */
bool arch_find_refill_bypass(struct refill_bypass *bypass, uintptr_t start, uintptr_t end,
                             int top_offset, int end_offset);

#endif
