/* What the samplers know of one thread. Slots are static, so a late signal finds valid memory. */
#ifndef AGENT_THREADS_HANDLER_THREAD_SLOT_H
#define AGENT_THREADS_HANDLER_THREAD_SLOT_H

#include <jni.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "agent/core/handler/events.h"
#include "agent/hotspot/handler/java_thread.h"
#include "agent/hotspot/handler/pc_cache.h"

#define MAX_THREADS 32768
#define CACHE_LINE_BYTES 64

enum slot_state {
    SLOT_FREE,
    SLOT_LIVE,
    SLOT_ENDED, /* until the writer has read its last events */
};

/* How the CPU sampler learns of a thread's CPU time. */
enum cpu_source {
    CPU_SOURCE_NONE,
    CPU_SOURCE_TIMER,
    CPU_SOURCE_PERF_EVENT,
    CPU_SOURCE_CLOCK, /* read from outside, as the thread cannot take a signal */
};

/* The weight of events that found no room in the buffer. */
struct overflow {
    _Atomic uint64_t total;
    _Atomic uint64_t count;
};

/* What the wall sampler last saw of a thread that was not running. */
struct idle_mark {
    bool is_idle;
    int java_state;
    uintptr_t java_sp;
    int64_t cpu_ns;
    int64_t since_ns;
    uint64_t context;
    uint64_t park_count;
};

/* Where the allocator hook last gave out the bytes that a thread put inside its TLABs. */
struct tlab_mark {
    uint64_t counted_bytes;
    uint64_t room_bytes;
};

/* Where to sample, among all the bytes that a thread allocates; see samplers/strata.h. */
struct strata {
    uint64_t position;
    uint64_t next_point; /* the first from `position` on */
    uint64_t after_last; /* one more than the last point before it; 0 if there is none */
};

/* The object that the JVM's allocation sampler picked last. */
struct pick_mark {
    uint64_t end_bytes; /* of all that the thread has allocated */
    double carry;       /* in intervals; see jdk11_sampler.c */
};

/* Tells one call from Java code into the JVM's allocator from the next. */
struct allocator_call {
    uintptr_t java_sp;
    uintptr_t tlab_top;
};

/* Ties a CPU sample to an allocation callback; see own_cost.h. */
struct cost_mark {
    struct allocator_call picked, sampled;
    uint64_t sample_ns;
    volatile bool is_timed; /* the callback is in the part that a clock covers */
};

/* See samplers/handler/back_off.h. */
struct back_off {
    int64_t last_walk_ns;
    _Atomic int64_t rest_end_ns;
    _Atomic int64_t deferred_cpu_ns; /* of signals during a rest: the next sample stands for it */
};

/* The state of requests/meter.c. */
struct request_meter {
    int64_t time_ns, cpu_ns; /* the thread's CPU time at one moment */
    int64_t clock_read_ns;   /* when its CPU clock was last read */
    int64_t start_ns;        /* 0 while the meter is stopped */
    int64_t start_cpu_ns;
    uint64_t start_bytes, bytes_memo;
};

/* A thread's counts in the kernel's scheduler. */
struct schedule_reading {
    int64_t time_ns; /* 0 if they are not known */
    int64_t cpu_ns;
    int64_t runnable_ns;
};

/* The park, or the wait for a monitor, that a thread is in; see lock_watch/waits.h. */
struct wait_mark {
    _Atomic int64_t start_ns; /* 0 if there is none */
    _Atomic int64_t uncounted_ns;
    _Atomic bool is_park;
    int64_t idle_start_ns; /* of a park that the writer has found to be for no lock */
};

struct thread_slot {
    /* The wall sampler reads these two cache lines, up to `serial`, for every thread each time. */
    _Alignas(CACHE_LINE_BYTES) _Atomic int state;
    pid_t tid;
    /* These three are set for Java threads only. */
    struct java_thread java;
    jobject thread_object;
    bool is_agent;
    _Atomic uint64_t context;    /* what it works for: see request_context.h */
    _Atomic uint64_t park_count; /* of its entries to Unsafe.park and its returns: odd inside */
    struct idle_mark idle;

    uint64_t serial; /* differs between the threads that use a slot in turn */
    int64_t start_ns;
    int64_t end_ns;

    enum cpu_source cpu_source;
    int cpu_handle;                 /* the timer's id, or the perf event's descriptor */
    _Atomic int64_t cpu_counted_ns; /* the reading of its CPU clock that samples have covered */
    _Atomic int64_t wall_request_ns;
    struct back_off back_off;
    struct schedule_reading schedule_at_start, schedule_at_end;
    struct wait_mark wait;
    _Atomic int64_t holder_request_ns; /* it holds a lock that others wait for, and owes a sample */

    _Atomic uint64_t sampled_request; /* the id of the last request that a sample fell in */

    /* Used by the thread itself. */
    struct request_meter meter;
    int64_t last_perf_signal_ns;
    uint64_t perf_signals;
    uintptr_t root_method;
    uint64_t random;
    struct tlab_mark tlab;
    struct strata points;
    int last_alloc_depth;
    struct pc_hints hints;
    struct pick_mark pick;
    struct cost_mark cost;
    uint32_t picks, doubtful_picks;

    _Atomic uint64_t overflowed_events;
    /* The time and the struct wall_state of the first wall event that was lost. */
    _Atomic int64_t wall_overflow_ns;
    _Atomic int64_t wall_overflow_activity;
    _Atomic uintptr_t wall_overflow_method;
    struct overflow overflow[EVENT_KIND_COUNT];
};

extern struct thread_slot thread_slots[MAX_THREADS];

/*
 * Publishes `event` as the thread's, with `frames`. If the buffer is full it keeps the weight in
 * the slot and returns false.
 */
bool thread_slot_publish(struct thread_slot *slot, struct event *event,
                         const struct frame_list *frames, const void *extra);

/* Whether any slot has kept the weight of an event since the last call. */
bool thread_slots_take_overflow_flag(void);

/* Reads the thread's context for a sample, and so marks its request as one to keep. */
uint64_t thread_slot_sample_context(struct thread_slot *slot);

/* Like thread_slot_publish, for another thread than the caller: the event has its context. */
bool thread_slot_publish_other(struct thread_slot *slot, struct event *event,
                               const struct frame_list *frames, const void *extra);

/* Publishes an event that has no weight, and so is simply lost if the buffer is full. */
bool thread_slot_publish_record(const struct thread_slot *slot, struct event *event,
                                const struct frame_list *frames, const void *extra);

/* Like thread_slot_publish, with a stack of one marker. */
bool thread_slot_publish_marker(struct thread_slot *slot, struct event *event, enum marker marker);

#endif
