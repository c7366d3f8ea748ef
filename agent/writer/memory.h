/*
 * The writer's memory. Each part counts its own, to keep to its share of `memlimit`. Allocation
 * never returns NULL: without memory, the writer's run is abandoned and the recording ends.
 */
#ifndef AGENT_WRITER_MEMORY_H
#define AGENT_WRITER_MEMORY_H

#include <stdbool.h>
#include <stddef.h>

/* The shares, as divisors of `memlimit`. The output's backlog takes another eighth, the names
 * of requests a sixteenth, and the blocks of native memory a 40th. */
#define SHARE_OF_EVENT_BUFFER 8 /* there are two */
#define SHARE_OF_STACKS 4
#define SHARE_OF_LIVE_OBJECTS 16
#define SHARE_OF_NATIVE_SITES 128
#define SHARE_OF_DICTIONARY 8
#define SHARE_OF_SAMPLES 32
#define SHARE_OF_POOLS 64 /* a part of the dictionary's */
#define SHARE_OF_SAMPLED_REQUESTS 64

struct account {
    size_t bytes;
};

/* Runs work(argument), and returns false if it was abandoned for lack of memory. */
bool memory_run(void (*work)(void *), void *argument);

_Noreturn void memory_abandon(void);

/* Returns zeroed memory, to be freed with memory_free on the same account. */
void *memory_allocate(struct account *account, size_t size);

void memory_free(struct account *account, void *memory);

#endif
