#include "analyzer/engine/reports/questions/stacks.h"

#include "analyzer/engine/select/sites.h"

static bool is_in_focus(const struct view *view, const bool *focus, uint32_t frame)
{
    return focus && focus[model_frame_at(view->model, frame)->function];
}

void stacks_cut(struct view *view, const bool *focus, bool keeps_callers, struct arena *arena)
{
    struct stack *stacks = ARENA_NEW(arena, struct stack, view->model->stacks.keys.count);
    for (uint32_t id = 0; stacks && id < view->model->stacks.keys.count; id++) {
        struct stack stack = view_stack(view, id);
        while (stack.depth > 0 &&
               !is_in_focus(view, focus, stack.frames[keeps_callers ? 0 : stack.depth - 1])) {
            stack.frames += keeps_callers;
            stack.depth--;
        }
        stacks[id] = stack;
    }
    view->stacks = stacks;
}

void stacks_fold(struct view *view, const bool *focus, struct arena *arena)
{
    const uint8_t *ownerships = site_ownerships(view->model, arena);
    struct stack *stacks = ARENA_NEW(arena, struct stack, view->model->stacks.keys.count);
    for (uint32_t id = 0; !arena->failed && id < view->model->stacks.keys.count; id++) {
        struct stack stack = view_stack(view, id);
        uint32_t *frames = ARENA_NEW(arena, uint32_t, stack.depth);
        size_t depth = 0;
        for (size_t i = 0; frames && i < stack.depth; i++) {
            uint32_t frame = stack.frames[i];
            if (i + 1 == stack.depth || ownerships[frame] >= OWNED_BY_USER ||
                ownerships[stack.frames[i + 1]] >= OWNED_BY_USER ||
                is_in_focus(view, focus, frame)) {
                frames[depth++] = frame;
            }
        }
        stacks[id] = (struct stack){frames, depth};
    }
    view->stacks = stacks;
}
