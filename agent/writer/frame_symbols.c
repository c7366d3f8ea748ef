#include "agent/writer/frame_symbols.h"

#define FIRST_CAPACITY 256
#define MULTIPLIER UINT64_C(0x9e3779b97f4a7c15)

struct frame_symbol {
    struct frame frame;
    struct symbol symbol;
};

static size_t first_place(const struct frame_symbols *symbols, struct frame frame)
{
    uint64_t hash = (frame.id * MULTIPLIER + (uint32_t)frame.detail) * MULTIPLIER;
    return (hash >> 32) & (symbols->capacity - 1);
}

/* The frame's entry, or the empty one where it belongs. */
static struct frame_symbol *entry_of(const struct frame_symbols *symbols, struct frame frame)
{
    for (size_t place = first_place(symbols, frame);; place++) {
        struct frame_symbol *entry = &symbols->entries[place & (symbols->capacity - 1)];
        if (entry->symbol.location == 0 ||
            (entry->frame.id == frame.id && entry->frame.detail == frame.detail &&
             entry->frame.kind == frame.kind)) {
            return entry;
        }
    }
}

void frame_symbols_prefetch(const struct frame_symbols *symbols, const struct frame *frames,
                            size_t count)
{
    for (size_t i = 0; i < count && symbols->count > 0; i++) {
        __builtin_prefetch(&symbols->entries[first_place(symbols, frames[i])]);
    }
}

struct symbol frame_symbols_find(const struct frame_symbols *symbols, struct frame frame)
{
    return symbols->count > 0 ? entry_of(symbols, frame)->symbol : (struct symbol){0};
}

static void grow(struct frame_symbols *symbols)
{
    struct frame_symbol *old = symbols->entries;
    size_t old_capacity = symbols->capacity;
    size_t capacity = old_capacity > 0 ? 2 * old_capacity : FIRST_CAPACITY;
    symbols->entries = memory_allocate(&symbols->account, capacity * sizeof *old);
    symbols->capacity = capacity;
    for (size_t i = 0; i < old_capacity; i++) {
        if (old[i].symbol.location != 0) {
            *entry_of(symbols, old[i].frame) = old[i];
        }
    }
    memory_free(&symbols->account, old);
}

void frame_symbols_add(struct frame_symbols *symbols, struct frame frame, struct symbol symbol)
{
    if (symbols->count >= symbols->capacity - symbols->capacity / 4) {
        grow(symbols);
    }
    *entry_of(symbols, frame) = (struct frame_symbol){frame, symbol};
    symbols->count++;
}

void frame_symbols_clear(struct frame_symbols *symbols)
{
    memory_free(&symbols->account, symbols->entries);
    *symbols = (struct frame_symbols){0};
}
