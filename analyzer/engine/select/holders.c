#include "analyzer/engine/select/holders.h"

#include "analyzer/engine/select/pools.h"
#include "analyzer/engine/select/sites.h"

#include <stdlib.h>
#include <string.h>

/* A holder that was seen longer before or after a wait says nothing about it. */
#define MAX_DISTANCE_NS (10 * NS_PER_SECOND)
/* Multiples of this spread evenly between 0 and 1. */
#define GOLDEN_FRACTION 0.6180339887498949
#define ANY_THREAD NO_ID

enum {
    MAX_CANDIDATES = 16
};

/* Each sample of a waiter is listed twice: under its thread, and under ANY_THREAD. */
struct sighting {
    struct place {
        uint32_t process, lock_class, frame, thread;
    } place;
    int64_t time_ns;
    uint32_t holder; /* as holders_find returns it */
};

struct holders {
    const struct view *view;
    const uint8_t *ownerships;
    uint32_t *own_frames; /* by stack: the frame plus one, once it is known */
    const char **thread_names;
    struct sighting *sightings;
    size_t count;
    bool names_each_wait; /* as JFR does, with a sighting at the wait's start and no stack */
};

static const struct record *holder_record(const struct model *model, size_t holder)
{
    return &model->records[RECORD_LOCK_HOLDER].items[holder - 1];
}

static uint32_t holder_thread(const struct model *model, size_t holder)
{
    return model_context_at(model, holder_record(model, holder)->context)->thread;
}

static struct place place_of(const struct holders *holders, uint32_t context_id, uint32_t stack)
{
    const struct model *model = holders->view->model;
    const struct context *context = model_context_at(model, context_id);
    if (!holders->own_frames[stack]) {
        holders->own_frames[stack] =
            1 + site_own_frame(model_stack_at(model, stack), holders->ownerships);
    }
    return (struct place){model->threads.items[context->thread].process,
                          context_label(context, KEY_CLASS), holders->own_frames[stack],
                          context->thread};
}

static int compare_sightings(const void *left_pointer, const void *right_pointer)
{
    const struct sighting *left = left_pointer;
    const struct sighting *right = right_pointer;
    int order = memcmp(&left->place, &right->place, sizeof left->place);
    return order ? order : COMPARE(left->time_ns, right->time_ns);
}

/* A waiter and its holder have the same start. `first` is the first holder that is no earlier. */
static uint32_t holder_of_waiter(const struct model *model, const struct record *waiter,
                                 uint32_t process, size_t first)
{
    for (size_t holder = first + 1;
         holder <= model->records[RECORD_LOCK_HOLDER].count && holder <= first + MAX_CANDIDATES &&
         holder_record(model, holder)->start_ns == waiter->start_ns;
         holder++) {
        const struct thread *thread = &model->threads.items[holder_thread(model, holder)];
        if (thread->process == process && thread->os_id == waiter->numbers[WAITER_HOLDER]) {
            return (uint32_t)holder;
        }
    }
    return 0;
}

static void list_sightings(struct holders *holders)
{
    const struct model *model = holders->view->model;
    size_t first = 0;
    for (size_t i = 0; i < model->records[RECORD_LOCK_WAITER].count; i++) {
        const struct record *waiter = &model->records[RECORD_LOCK_WAITER].items[i];
        while (first < model->records[RECORD_LOCK_HOLDER].count &&
               holder_record(model, first + 1)->start_ns < waiter->start_ns) {
            first++;
        }
        struct sighting sighting = {.place = place_of(holders, waiter->context, waiter->stack),
                                    .time_ns = waiter->start_ns};
        sighting.holder = holder_of_waiter(model, waiter, sighting.place.process, first);
        if (sighting.holder) {
            holders->names_each_wait |= holder_record(model, sighting.holder)->stack == 0;
            holders->sightings[holders->count++] = sighting;
            sighting.place.thread = ANY_THREAD;
            holders->sightings[holders->count++] = sighting;
        }
    }
    array_sort(holders->sightings, holders->count, sizeof(struct sighting), compare_sightings);
}

/* A thread keeps its own name unless another of its pool held a lock too. */
static void name_threads(struct holders *holders, struct arena *arena)
{
    const struct model *model = holders->view->model;
    const char **names = holders->thread_names;
    uint32_t *first_of_pool = ARENA_NEW(arena, uint32_t, model->threads.count);
    struct interner pools = {0};
    for (size_t i = 1; !arena->failed && i <= model->records[RECORD_LOCK_HOLDER].count; i++) {
        uint32_t thread = holder_thread(model, i);
        if (names[thread]) {
            continue;
        }
        names[thread] = model_text(model, model->threads.items[thread].name);
        const char *pool = name_pool(arena, names[thread]);
        size_t known = pools.keys.count;
        uint32_t id = interner_add(&pools, pool, strlen(pool));
        if (id == NO_ID) {
            arena->failed = true;
        } else if (id == known) {
            first_of_pool[id] = thread;
        } else if (strcmp(names[first_of_pool[id]], names[thread]) != 0) {
            names[first_of_pool[id]] = names[thread] = pool;
        }
    }
    interner_release(&pools);
}

const struct holders *holders_of(const struct view *view, struct arena *arena)
{
    const struct model *model = view->model;
    struct holders *holders = ARENA_NEW(arena, struct holders, 1);
    if (!holders) {
        return NULL;
    }
    *holders = (struct holders){
        .view = view,
        .ownerships = site_ownerships(model, arena),
        .own_frames = ARENA_NEW(arena, uint32_t, model->stacks.keys.count),
        .thread_names = ARENA_NEW(arena, const char *, model->threads.count),
        .sightings =
            ARENA_NEW(arena, struct sighting, 2 * model->records[RECORD_LOCK_WAITER].count),
    };
    if (!arena->failed) {
        list_sightings(holders);
        name_threads(holders, arena);
    }
    return arena->failed ? NULL : holders;
}

/* The sighting at the key's place that is nearest in time, and whose holder is not the waiter. */
static const struct sighting *nearest(const struct holders *holders, const struct sighting *key,
                                      uint32_t waiter)
{
    size_t low = 0;
    for (size_t high = holders->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare_sightings(&holders->sightings[middle], key) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    const struct sighting *best = NULL;
    int64_t best_ns = MAX_DISTANCE_NS;
    for (size_t i = low > MAX_CANDIDATES ? low - MAX_CANDIDATES : 0;
         i < holders->count && i < low + MAX_CANDIDATES; i++) {
        const struct sighting *each = &holders->sightings[i];
        int64_t distance_ns = llabs(each->time_ns - key->time_ns);
        if (distance_ns < best_ns && memcmp(&each->place, &key->place, sizeof key->place) == 0 &&
            holder_thread(holders->view->model, each->holder) != waiter) {
            best = each;
            best_ns = distance_ns;
        }
    }
    return best;
}

size_t holders_find(const struct holders *holders, size_t event)
{
    const struct events *events = &holders->view->model->events[EVENT_LOCK];
    struct span wait = lock_event_span(events, event);
    /* Holders change during a long wait, so each event asks about another moment of its own. */
    double turns = (double)event * GOLDEN_FRACTION;
    double offset_ns = (turns - (double)(int64_t)turns) * (double)(wait.end_ns - wait.start_ns);
    struct sighting key = {.place = place_of(holders, events->context[event], events->stack[event]),
                           .time_ns = wait.start_ns + (int64_t)offset_ns};
    uint32_t waiter = key.place.thread;
    if (holders->names_each_wait) {
        struct sighting start = {key.place, wait.start_ns, 0};
        const struct sighting *own = nearest(holders, &start, waiter);
        if (own && own->time_ns == wait.start_ns) {
            return own->holder;
        }
    }
    const struct sighting *found = nearest(holders, &key, waiter);
    if (!found || found->time_ns < wait.start_ns || found->time_ns > wait.end_ns) {
        key.place.thread = ANY_THREAD;
        found = nearest(holders, &key, waiter);
    }
    return found ? found->holder : 0;
}

const char *holders_name(const struct holders *holders, size_t holder, struct arena *arena)
{
    if (holder == 0) {
        return "";
    }
    const struct model *model = holders->view->model;
    uint32_t stack_id = holder_record(model, holder)->stack;
    if (stack_id == 0) {
        return holders->thread_names[holder_thread(model, holder)];
    }
    struct stack stack = view_stack(holders->view, stack_id);
    stack = stack.depth > 0 ? stack : model_stack_at(model, stack_id);
    return arena_format(arena, "%s at %s", holders->thread_names[holder_thread(model, holder)],
                        site_frame_name(model, site_own_frame(stack, holders->ownerships), arena));
}
