/* Keeps each distinct stack once, and names its frames as soon as it is seen. */
#ifndef AGENT_WRITER_STACKS_H
#define AGENT_WRITER_STACKS_H

#include "agent/writer/samples.h"
#include "agent/writer/symbolizer.h"

struct stack {
    struct sample_hint latest;
    uint32_t holders; /* while any, the stack outlives stacks_drop_unused and the file */
    uint32_t
        site_holders[2]; /* those of them that are sites of the live heap, and of native memory */
    uint32_t file_number;
    uint32_t markers; /* a bit for each enum marker in it */
    uint16_t depth;
    bool was_used;
    uint32_t locations[];
};

struct stacks {
    struct table table;
    struct symbolizer *symbolizer;
    size_t limit_bytes;
};

static inline size_t stack_memory_bytes(const struct stack *stack)
{
    return sizeof *stack + stack->depth * (sizeof(struct frame) + sizeof stack->locations[0]);
}

/* Past the limit of memory, a new stack becomes [memory limit]. */
struct stack *stacks_intern(struct stacks *stacks, const struct frame *frames, int depth);

struct stack *stacks_marker(struct stacks *stacks, enum marker marker);

/* Brings the locations of a held stack up to date with the file. */
void stacks_refresh(struct stacks *stacks, struct stack *stack);

/* Drops stacks that nobody holds: those unused since the last call, or all if memory is short. */
void stacks_drop_unused(struct stacks *stacks);

#endif
