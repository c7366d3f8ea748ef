/* Gives a chunk's stacks their ids in the model. */
#include <stdlib.h>

#include "analyzer/formats/jfr/merge.h"
#include "analyzer/formats/jfr/turns.h"
#include "profile/format.h"

#define STACKS_PER_PART 4096 /* so that a part's frames stay in the processor's cache */
#define STACKS_PER_CALL 64

/* Turns the part's places of frames into the model's ids. */
static bool convert_frames(struct merge *merge, struct stack_part *part)
{
    if (part->failed || !ARRAY_RESERVE(&part->frame_ids, part->frames.count)) {
        return false;
    }
    for (size_t i = part->frame_ids.count; i < part->frames.count; i++) {
        part->frame_ids.items[part->frame_ids.count++] = merge_frame(merge, &part->frames.items[i]);
    }
    uint32_t *frames = part->stack_frames.items;
    const uint32_t *ids = part->frame_ids.items;
    for (size_t i = 0; i < part->stack_frames.count; i++) {
        frames[i] = frames[i] == TRUNCATED_FRAME
                        ? model_marker_frame(merge->model, TRUNCATED_FRAME_NAME)
                        : ids[frames[i]];
    }
    return true;
}

static void merge_part(struct merge *merge, struct stack_part *part)
{
    if (!convert_frames(merge, part)) {
        merge->model->failed = true;
        return;
    }
    const uint32_t *next = part->stack_frames.items;
    for (size_t i = part->first; i < part->end;) {
        struct interned keys[STACKS_PER_CALL];
        size_t positions[STACKS_PER_CALL];
        uint32_t ids[STACKS_PER_CALL];
        size_t count = 0;
        for (; i < part->end && count < STACKS_PER_CALL; i++) {
            size_t depth = merge->decoded->stacks[i].depth;
            if (depth > 0) {
                positions[count] = i;
                keys[count++] = (struct interned){next, (uint32_t)(depth * sizeof(*next))};
                next += depth;
            }
        }
        model_stacks(merge->model, keys, count, ids);
        for (size_t j = 0; j < count; j++) {
            merge->stacks[positions[j]] = ids[j];
        }
    }
}

static void *work(void *argument)
{
    struct turns *turns = argument;
    struct merge *merge = turns->context;
    size_t stack_count = merge->decoded->stack_count;
    struct stack_part part = {0};

    for (size_t i; turns_take(turns, &i);) {
        size_t end = (i + 1) * STACKS_PER_PART;
        decode_stack_part(merge->decoded, &part, i * STACKS_PER_PART,
                          end < stack_count ? end : stack_count);
        turns_wait(turns, i);
        merge_part(merge, &part);
        turns_pass(turns);
    }
    stack_part_release(&part);
    return NULL;
}

void merge_stacks(struct merge *merge)
{
    struct decoded_chunk *decoded = merge->decoded;

    merge->stacks = calloc(decoded->stack_count + 1, sizeof(*merge->stacks));
    if (!merge->stacks) {
        merge->model->failed = true;
    } else if (decoded->defers_stacks) {
        turns_run(work, merge, (decoded->stack_count + STACKS_PER_PART - 1) / STACKS_PER_PART);
    } else {
        merge_part(merge, &decoded->all_stacks);
    }
}
