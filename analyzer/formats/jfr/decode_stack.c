#include <limits.h>

#include "analyzer/formats/jfr/decode.h"
#include "jfr/plan.h"

enum slot {
    SLOT_METHOD,
    SLOT_LINE,
    SLOT_FRAME_TYPE,
    SLOT_COUNT,
};

/* Returns the frame's place in `decoded->frames`. Frames differ by method and line only. */
static uint32_t add_frame(struct decoded_chunk *decoded, const struct jfr_plan *plan,
                          const struct jfr_pool *methods, const struct jfr_slots *slots)
{
    int32_t line = (int32_t)slots->values[SLOT_LINE];
    uint32_t known_line = line > 0 ? (uint32_t)line : 0;
    uint64_t method = key_index_find(&methods->keys, slots->values[SLOT_METHOD]);
    uint64_t key = method << (sizeof(known_line) * CHAR_BIT) | known_line;
    uint32_t position = key_index_find(&decoded->frame_keys, key);

    if (position != NO_POSITION) {
        return position;
    }
    const struct jfr_chunk *chunk = &decoded->chunk;
    struct raw_frame frame = {
        jfr_value_of_key(chunk, plan->fields[SLOT_METHOD], slots->values[SLOT_METHOD]),
        jfr_value_of_key(chunk, plan->fields[SLOT_FRAME_TYPE], slots->values[SLOT_FRAME_TYPE]),
        known_line,
    };
    position = key_index_add(&decoded->frame_keys, key);
    decoded->failed |= position == NO_POSITION || !ARRAY_APPEND(&decoded->frames, frame);
    return position;
}

static void add_frames(struct decoded_chunk *decoded, struct jfr_value first, size_t depth,
                       struct raw_stack *stack)
{
    static const char *const names[SLOT_COUNT] = {"method", "lineNumber", "type"};
    struct jfr_slots slots = {0};
    struct jfr_plan plan;

    jfr_plan_init(&plan, first.type, names, SLOT_COUNT);
    if (!plan.fields[SLOT_METHOD]) {
        return;
    }
    const struct jfr_pool *methods =
        &decoded->chunk.pools[plan.fields[SLOT_METHOD]->type->position];
    for (size_t i = 0; i < depth && !decoded->failed; i++) {
        jfr_plan_read(&plan, &first.bytes, &slots);
        jfr_plan_skip_rest(&plan, &first.bytes);
        if (i == 0) {
            stack->leaf_type = jfr_value_of_key(&decoded->chunk, plan.fields[SLOT_FRAME_TYPE],
                                                slots.values[SLOT_FRAME_TYPE]);
        }
        decoded->stack_frames.items[decoded->stack_frames.count++] =
            add_frame(decoded, &plan, methods, &slots);
    }
}

static bool add_stack(struct decoded_chunk *decoded, struct jfr_value trace)
{
    size_t depth;
    struct jfr_value first = jfr_value_array(trace, "frames", &depth);
    bool is_truncated = depth > MAX_STACK_DEPTH || jfr_value_integer(trace, "truncated", 0);
    struct raw_stack stack = {.first = decoded->stack_frames.count};

    depth = depth < MAX_STACK_DEPTH ? depth : MAX_STACK_DEPTH;
    if (!ARRAY_RESERVE(&decoded->stack_frames, stack.first + depth + 1)) {
        return false;
    }
    if (depth > 0) {
        add_frames(decoded, first, depth, &stack);
    }
    if (is_truncated) {
        decoded->stack_frames.items[decoded->stack_frames.count++] = TRUNCATED_FRAME;
    }
    stack.depth = decoded->stack_frames.count - stack.first;
    return ARRAY_APPEND(&decoded->stacks, stack);
}

uint32_t decode_stack(struct decoded_chunk *decoded, const struct jfr_field *field, uint64_t key)
{
    struct jfr_constant *constant =
        field && field->is_pooled ? jfr_pool_find(&decoded->chunk.pools[field->type->position], key)
                                  : NULL;

    if (!constant) {
        return NO_ID;
    }
    if (constant->memo == 0) {
        decoded->failed |= !add_stack(decoded, jfr_value_of_key(&decoded->chunk, field, key));
        constant->memo = (uint32_t)decoded->stacks.count;
    }
    return constant->memo - 1;
}
