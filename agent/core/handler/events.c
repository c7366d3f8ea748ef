#include "agent/core/handler/events.h"

#include <stdatomic.h>
#include <string.h>

#include "agent/core/handler/clock.h"
#include "agent/core/handler/per_core.h"

#define STATE_SECOND 1U
#define STATE_OPEN 2U
#define PAUSE_SHARE 16
#define CACHE_LINE_BYTES 64
/* A lane takes room for up to this many events at once. */
#define EVENTS_PER_BLOCK 32
/* Room that lanes hold unused counts as pressure, so it is at most an eighth of a buffer. */
#define MAX_BLOCK_SHARE ((size_t)8 * CORE_PLACES)

struct queued_event {
    struct queued_event *next;
    int64_t queued_ns;
    struct event event;
};

/* Offsets in a buffer. */
struct room {
    _Alignas(uint64_t) uint32_t start;
    uint32_t end;
};

/* One core's part of a buffer. */
struct lane {
    _Alignas(CORE_PLACE_ALIGNMENT) atomic_int publishers;
    _Atomic struct room room;
    struct queued_event *_Atomic newest;
};

struct buffer {
    struct lane lanes[CORE_PLACES];
    atomic_size_t claimed;
};

static atomic_uint state; /* whether events are taken, and into which buffer */
static struct buffer buffers[2];
static uint8_t *storage[2];
static size_t buffer_capacity;

/* The buffer that the writer has switched away from, until it is complete. */
static struct buffer *collecting;

static size_t queued_size(const struct event *event)
{
    size_t alignment = _Alignof(struct event);
    size_t extra = (event->extra_size + alignment - 1) / alignment * alignment;
    return sizeof(struct queued_event) + event->depth * sizeof(struct frame) + extra;
}

static void prefetch(const void *start, size_t bytes)
{
    for (size_t offset = 0; offset < bytes + CACHE_LINE_BYTES; offset += CACHE_LINE_BYTES) {
        __builtin_prefetch((const char *)start + offset);
    }
}

void events_open(uint8_t *first, uint8_t *second, size_t capacity)
{
    storage[0] = first;
    storage[1] = second;
    buffer_capacity = capacity;
    atomic_fetch_or(&state, STATE_OPEN);
}

void events_close(void)
{
    atomic_fetch_and(&state, ~STATE_OPEN);
}

bool events_are_open(void)
{
    return (atomic_load_explicit(&state, memory_order_acquire) & STATE_OPEN) != 0;
}

static size_t room_for_samples(void)
{
    return buffer_capacity - buffer_capacity / PAUSE_SHARE;
}

int events_pressure(void)
{
    unsigned side = atomic_load_explicit(&state, memory_order_relaxed) & STATE_SECOND;
    size_t claimed = atomic_load_explicit(&buffers[side].claimed, memory_order_relaxed);
    size_t room = room_for_samples();
    int halvings = 0;
    for (size_t part = room / 2; part > 0 && claimed + part > room; part /= 2) {
        halvings++;
    }
    return halvings;
}

void events_expect(int depth)
{
    unsigned side = atomic_load_explicit(&state, memory_order_relaxed) & STATE_SECOND;
    struct room room =
        atomic_load_explicit(&buffers[side].lanes[core_place()].room, memory_order_relaxed);
    prefetch(storage[side] + room.start, queued_size(&(struct event){.depth = (uint16_t)depth}));
}

/* Returns empty room if `size` bytes do not fit under `limit`. */
static struct room claim_block(struct buffer *buffer, size_t size, size_t limit)
{
    size_t count = buffer_capacity / MAX_BLOCK_SHARE / size;
    size_t wanted = size * (count < EVENTS_PER_BLOCK ? count : EVENTS_PER_BLOCK);
    size_t start = atomic_load(&buffer->claimed);
    size_t end = 0;
    do {
        end = start + (wanted > size && start + wanted <= room_for_samples() ? wanted : size);
        if (end > limit) {
            return (struct room){0, 0};
        }
    } while (!atomic_compare_exchange_weak(&buffer->claimed, &start, end));
    return (struct room){(uint32_t)start, (uint32_t)end};
}

static struct queued_event *claim(struct buffer *buffer, struct lane *lane, size_t size,
                                  size_t limit)
{
    struct room old = atomic_load(&lane->room);
    while (old.end - old.start >= size) {
        struct room rest = {old.start + (uint32_t)size, old.end};
        if (atomic_compare_exchange_weak(&lane->room, &old, rest)) {
            return (struct queued_event *)(storage[buffer - buffers] + old.start);
        }
    }
    struct room block = claim_block(buffer, size, limit);
    if (block.end == 0) {
        return NULL;
    }
    struct room rest = {block.start + (uint32_t)size, block.end};
    if (rest.end - rest.start > old.end - old.start) {
        atomic_compare_exchange_strong(&lane->room, &old, rest);
    }
    return (struct queued_event *)(storage[buffer - buffers] + block.start);
}

/* Returns the present buffer, which is not collected until the caller leaves its lane, or NULL. */
static struct buffer *enter_lane(int place)
{
    for (unsigned seen = atomic_load(&state); (seen & STATE_OPEN) != 0;) {
        struct buffer *buffer = &buffers[seen & STATE_SECOND];
        atomic_fetch_add(&buffer->lanes[place].publishers, 1);
        unsigned again = atomic_load(&state);
        if (again == seen) {
            return buffer;
        }
        atomic_fetch_sub(&buffer->lanes[place].publishers, 1);
        seen = again;
    }
    return NULL;
}

bool events_publish(const struct event *event, const struct frame *frames, const void *extra)
{
    int place = core_place();
    struct buffer *buffer = enter_lane(place);
    if (buffer == NULL) {
        return false;
    }
    struct lane *lane = &buffer->lanes[place];
    size_t limit = event->kind == EVENT_GC_PAUSE ? buffer_capacity : room_for_samples();
    struct queued_event *queued = claim(buffer, lane, queued_size(event), limit);
    if (queued != NULL) {
        queued->event = *event;
        if (event->depth > 0) {
            memcpy((void *)event_frames(&queued->event), frames, event->depth * sizeof *frames);
        }
        if (event->extra_size > 0) {
            memcpy((void *)event_extra(&queued->event), extra, event->extra_size);
        }
        queued->queued_ns = clock_now();
        queued->next = atomic_exchange(&lane->newest, queued);
    }
    atomic_fetch_sub(&lane->publishers, 1);
    return queued != NULL;
}

/* Empties the lane, and returns its events with the oldest first. */
static struct queued_event *take_lane(struct lane *lane)
{
    struct queued_event *oldest = NULL;
    atomic_store(&lane->room, ((struct room){0, 0}));
    for (struct queued_event *each = atomic_exchange(&lane->newest, NULL); each != NULL;) {
        struct queued_event *older = each->next;
        each->next = oldest;
        oldest = each;
        each = older;
    }
    return oldest;
}

static struct queued_event *merge(struct queued_event *left, struct queued_event *right)
{
    struct queued_event *first = NULL;
    struct queued_event **link = &first;
    while (left != NULL && right != NULL) {
        struct queued_event **earlier = left->queued_ns <= right->queued_ns ? &left : &right;
        *link = *earlier;
        link = &(*earlier)->next;
        *earlier = *link;
    }
    *link = left != NULL ? left : right;
    return first;
}

bool events_collect(struct event_run *run)
{
    if (collecting == NULL) {
        collecting = &buffers[atomic_fetch_xor(&state, STATE_SECOND) & STATE_SECOND];
    }
    for (int i = 0; i < CORE_PLACES; i++) {
        if (atomic_load(&collecting->lanes[i].publishers) != 0) {
            return false;
        }
    }
    struct queued_event *lists[CORE_PLACES];
    for (int i = 0; i < CORE_PLACES; i++) {
        lists[i] = take_lane(&collecting->lanes[i]);
    }
    for (int half = CORE_PLACES / 2; half > 0; half /= 2) {
        for (int i = 0; i < half; i++) {
            lists[i] = merge(lists[i], lists[i + half]);
        }
    }
    *run = (struct event_run){lists[0], atomic_exchange(&collecting->claimed, 0)};
    collecting = NULL;
    return true;
}

bool events_are_collecting(void)
{
    return collecting != NULL;
}

const struct event *event_run_next(struct event_run *run)
{
    const struct queued_event *queued = run->next;
    if (queued == NULL) {
        return NULL;
    }
    run->next = queued->next;
    if (run->next != NULL) {
        prefetch(run->next, queued_size(&run->next->event));
    }
    return &queued->event;
}
