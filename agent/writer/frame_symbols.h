/*
 * Remembers the symbol of each frame. Every frame of a new stack is looked up, and the application
 * has pushed the table out of the processor's caches since the last tick. So entries lie in one
 * array, where those of a whole stack can be fetched at once.
 */
#ifndef AGENT_WRITER_FRAME_SYMBOLS_H
#define AGENT_WRITER_FRAME_SYMBOLS_H

#include "agent/core/handler/frames.h"
#include "agent/writer/memory.h"

struct symbol {
    uint32_t location; /* never 0 */
    uint8_t marker;    /* an enum marker */
    uint8_t wait;      /* an enum wait_kind */
};

/* Starts as all zeroes. */
struct frame_symbols {
    struct frame_symbol *entries;
    size_t capacity; /* a power of two */
    size_t count;
    struct account account;
};

/* Has the processor fetch what frame_symbols_find will need for these frames. */
void frame_symbols_prefetch(const struct frame_symbols *symbols, const struct frame *frames,
                            size_t count);

/* The symbol's location is 0 if the frame has not been added. */
struct symbol frame_symbols_find(const struct frame_symbols *symbols, struct frame frame);

/* The frame must be new. */
void frame_symbols_add(struct frame_symbols *symbols, struct frame frame, struct symbol symbol);

void frame_symbols_clear(struct frame_symbols *symbols);

#endif
