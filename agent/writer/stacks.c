#include "agent/writer/stacks.h"

void stacks_refresh(struct stacks *stacks, struct stack *stack)
{
    uint32_t file_number = stacks->symbolizer->dictionary->file_number;
    if (stack->file_number == file_number) {
        return;
    }
    size_t size = 0;
    const struct frame *frames = table_key(stack, &size);
    stack->file_number = file_number;
    stack->depth = (uint16_t)(size / sizeof *frames);
    stack->markers = 0;
    frame_symbols_prefetch(&stacks->symbolizer->frames, frames, stack->depth);
    for (int i = stack->depth; i-- > 0;) {
        struct symbol symbol = symbolizer_frame(stacks->symbolizer, frames[i]);
        stack->locations[i] = symbol.location;
        stack->markers |= symbol.marker != MARKER_NONE ? UINT32_C(1) << symbol.marker : 0;
    }
}

static struct stack *intern(struct stacks *stacks, const struct frame *frames, size_t depth)
{
    struct stack *stack = table_get(&stacks->table, frames, depth * sizeof *frames,
                                    sizeof *stack + depth * sizeof stack->locations[0]);
    stack->was_used = true;
    stacks_refresh(stacks, stack);
    return stack;
}

struct stack *stacks_marker(struct stacks *stacks, enum marker marker)
{
    struct frame frame = frame_marker(marker);
    return intern(stacks, &frame, 1);
}

struct stack *stacks_intern(struct stacks *stacks, const struct frame *frames, int depth)
{
    if (depth == 0) {
        return intern(stacks, &(struct frame){.kind = FRAME_STUB}, 1);
    }
    if (stacks->table.account.bytes > stacks->limit_bytes &&
        table_find(&stacks->table, frames, (size_t)depth * sizeof *frames) == NULL) {
        return stacks_marker(stacks, MARKER_MEMORY_LIMIT);
    }
    return intern(stacks, frames, (size_t)depth);
}

static bool is_worth_keeping(void *value, void *is_short_of_memory)
{
    struct stack *stack = value;
    bool is_kept = stack->holders > 0 || (stack->was_used && !*(bool *)is_short_of_memory);
    stack->was_used = false;
    return is_kept;
}

void stacks_drop_unused(struct stacks *stacks)
{
    bool is_short_of_memory = stacks->table.account.bytes > stacks->limit_bytes / 8;
    table_filter(&stacks->table, is_worth_keeping, &is_short_of_memory);
}
