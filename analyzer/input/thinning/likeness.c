#include "analyzer/input/thinning/likeness.h"

#include "analyzer/engine/select/pools.h"

#include <stdlib.h>
#include <string.h>

/* A key has the stack in its upper half, and these parts in its lower. */
enum {
    SIDE_BITS = 2,
    PLACEMENT_BITS = 2,
    SIZE_BITS = 3,
    CLASS_BITS = 32 - SIDE_BITS - PLACEMENT_BITS - SIZE_BITS,
};

#define EXTEND_WITH_ZEROS(array, length)                                                           \
    (ARRAY_RESERVE(array, length) &&                                                               \
     (memset((array)->items + (array)->count, 0, ((length) - (array)->count) * sizeof(uint32_t)),  \
      (array)->count = (length)))

bool likeness_turn_to(struct likeness *likeness, enum event_kind kind)
{
    const struct model *model = likeness->model;
    for (int sum = 0; sum < SUM_KIND_COUNT; sum++) {
        likeness->cursors[sum] = cursor_for_weighing(model, kind, sum);
    }
    likeness->sizes = namer_of_sizes(model, kind);
    return EXTEND_WITH_ZEROS(&likeness->class_of_context, model->contexts.keys.count) &&
           EXTEND_WITH_ZEROS(&likeness->pool_of_thread, model->threads.count);
}

static uint32_t pool_of(struct likeness *likeness, uint32_t id)
{
    uint32_t *known = &likeness->pool_of_thread.items[id];
    if (!*known) {
        const struct thread *thread = &likeness->model->threads.items[id];
        struct arena scratch = {0};
        const char *pool =
            arena_format(&scratch, "%u %d %s", thread->process, thread->is_java,
                         name_pool(&scratch, model_text(likeness->model, thread->name)));
        *known = 1 + interner_add(&likeness->pools, pool, strlen(pool));
        likeness->model->failed |= scratch.failed || !*known;
        arena_release(&scratch);
    }
    return *known - 1;
}

/* Numbers the contexts without regard to which thread of a pool they have. */
static uint32_t class_of(struct likeness *likeness, uint32_t id)
{
    uint32_t *known = &likeness->class_of_context.items[id];
    if (!*known && !likeness->plan->keeps_threads) {
        const struct context *context = model_context_at(likeness->model, id);
        struct label_list list;
        list.thread = pool_of(likeness, context->thread);
        list.count = context->label_count;
        size_t size = list.count * sizeof(struct label);
        memcpy(list.items, context->labels, size);
        *known = 1 + interner_add(&likeness->classes, &list, sizeof *context + size);
        likeness->model->failed |= !*known;
    }
    return likeness->plan->keeps_threads ? id : *known - 1;
}

static struct span span_of(const struct cursor *cursor, size_t event)
{
    if (cursor->span_interval_ns > 0) {
        return wall_event_span(cursor->events, event);
    }
    int64_t time_ns = cursor->events->time_ns[event];
    return cursor->has_waits ? lock_event_span(cursor->events, event)
                             : (struct span){time_ns, time_ns};
}

uint64_t likeness_key(struct likeness *likeness, size_t event)
{
    const struct events *events = likeness->cursors->events;
    uint32_t class = class_of(likeness, events->context[event]);
    int side = side_of_window(likeness->plan->window, span_of(likeness->cursors, event));
    if (side < 0 || class >= 1U << CLASS_BITS) {
        return UNIQUE_KEY;
    }
    size_t size = 0;
    if (events->unit == UNIT_BYTES) {
        struct sample sample = {
            .index = event, .context = model_context_at(likeness->model, events->context[event])};
        size = BY_SIZE.range_of(&likeness->sizes, &sample) << PLACEMENT_BITS |
               BY_PLACEMENT.range_of(&likeness->sizes, &sample);
    }
    uint32_t rest = class << (SIZE_BITS + PLACEMENT_BITS) | (uint32_t)size;
    return key_of_pair(events->stack[event], rest << SIDE_BITS | (uint32_t)side);
}

struct group likeness_group(const struct likeness *likeness, size_t event, uint64_t key)
{
    const struct events *events = likeness->cursors->events;
    struct span span = span_of(likeness->cursors, event);
    struct group group = {
        .key = key,
        .event = {.time_ns = events->time_ns[event],
                  .value = events->value[event],
                  .count = events->count[event],
                  .stack = events->stack[event],
                  .context = events->context[event]},
        .merged = {.length_ns = span.end_ns - span.start_ns,
                   .members = events->merged ? events->merged[event].members : 1},
    };
    for (int sum = group.event.count > 0 ? SUM_OF_COUNTS : SUM_OF_VALUES; sum >= 0; sum--) {
        struct sample sample = {.index = event, .samples = events->samples[event]};
        cursor_weigh(&likeness->cursors[sum], &sample);
        group.variances[sum] = sample.variance;
        group.arrival_variances[sum] = sample.arrival_variance;
        group.event.samples = sample.samples;
    }
    return group;
}

void likeness_release(struct likeness *likeness)
{
    free(likeness->class_of_context.items);
    free(likeness->pool_of_thread.items);
    interner_release(&likeness->classes);
    interner_release(&likeness->pools);
}
