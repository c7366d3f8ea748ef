/*
 * Carries events from any thread to the writer. Samplers fill one of two buffers without locks
 * while the writer reads the other. Each is handed to the cores in blocks from its start, so only
 * what a burst needs becomes resident. The writer gets the events in the order of publishing.
 */
#ifndef AGENT_CORE_HANDLER_EVENTS_H
#define AGENT_CORE_HANDLER_EVENTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "agent/core/handler/frames.h"
#include "profile/event_kinds.h"
#include "profile/record_kinds.h"

/* An event that is no sample: a sampled request has ended. Its extra is a finished_request. */
#define EVENT_REQUEST_END EVENT_KIND_COUNT
/* Nor are these: a safepoint has ended, with a struct safepoint; a thread is holding one up. */
#define EVENT_SAFEPOINT (EVENT_KIND_COUNT + 1)
#define EVENT_LATE_THREAD (EVENT_KIND_COUNT + 2)

/* No sample either. Its detail is a record_kind, its amount the record's length, and its count the
 * tid of the lock's holder. */
#define EVENT_LOCK_RECORD (EVENT_KIND_COUNT + 3)

/* Event.detail of EVENT_CPU is an enum tier. This is that of EVENT_ALLOC. */
enum tlab_side {
    TLAB_UNKNOWN,
    TLAB_INSIDE,
    TLAB_OUTSIDE,
    TLAB_UNCOUNTED, /* another event counts these bytes; this one is for the live heap */
};

/* Event.detail of EVENT_WALL. */
enum activity {
    ACTIVITY_RUNNING,
    ACTIVITY_MONITOR,
    ACTIVITY_SYSTEM_CALL,
    ACTIVITY_STOPPED, /* inside the JVM; the leaf method tells why */
};

/*
 * Followed by `depth` frames, then by `extra_size` bytes: a class name, or a struct pause. An
 * EVENT_WALL says that the thread has this stack from now until its next one.
 */
struct event {
    uint8_t kind;
    uint8_t detail;
    uint16_t depth;
    uint16_t extra_size;
    uint16_t thread_index;
    uint64_t thread_serial;
    uint64_t context; /* see request_context.h */
    int64_t time_ns;
    uint64_t amount;
    uint64_t count;
    union {
        void *object; /* of EVENT_ALLOC: a weak reference that the writer takes over, or NULL */
        struct {
            uint32_t index, serial;
        } block; /* of EVENT_NATIVE_ALLOC: see native_memory/blocks.h */
    };
};

/* A later piece of a long wait has a count of 0, as it is no further wait. */
static inline uint64_t event_total(uint64_t amount, uint64_t count)
{
    return count > 0 ? amount * count : amount;
}

struct event_run {
    const struct queued_event *next; /* NULL at the end */
    size_t bytes;
};

/* Takes events into two buffers of `capacity` bytes, which must stay mapped for good. */
void events_open(uint8_t *first, uint8_t *second, size_t capacity);

/* Takes no more. What was taken can still be collected. */
void events_close(void);

bool events_are_open(void);

/* How often the room in the present buffer has halved: 0 while more than half is free. */
int events_pressure(void);

/* Starts to bring the room for this core's next event, of about `depth` frames, into the cache. */
void events_expect(int depth);

/* Copies an event in. Returns false if there is no room; pauses have some of their own. */
bool events_publish(const struct event *event, const struct frame *frames, const void *extra);

/*
 * Switches buffers and gives the filled one, valid until the next call. Returns false, to be called
 * again, while a sampler is still copying into it.
 */
bool events_collect(struct event_run *run);

/* Whether the last events_collect returned false, so that the next will not switch buffers. */
bool events_are_collecting(void);

/* The next event of a run, or NULL. */
const struct event *event_run_next(struct event_run *run);

static inline const struct frame *event_frames(const struct event *event)
{
    return (const struct frame *)(event + 1);
}

/* What decides the state of a wall event's thread. It is kept even if the stack is dropped. */
struct wall_state {
    enum activity activity;
    uintptr_t leaf_method; /* a jmethodID, or 0 if the leaf is not a known Java method */
};

static inline struct wall_state wall_state_of(const struct event *event, const struct frame *frames)
{
    bool has_java_leaf = event->depth > 0 && frames[0].kind == FRAME_JAVA;
    return (struct wall_state){event->detail, has_java_leaf ? frames[0].id : 0};
}

static inline const void *event_extra(const struct event *event)
{
    return event_frames(event) + event->depth;
}

#endif
