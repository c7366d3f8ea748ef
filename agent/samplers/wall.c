/*
 * Looks at every Java thread once an interval. A thread that runs Java code is signalled. Any other
 * is walked from here, so no signal ever interrupts a wait: its CPU clock, read before and after,
 * proves that the stack stood still. While that clock stands, the thread needs no new event.
 *
 * A thread that has long been parked is not looked at, as it reports its own return.
 */
#include "agent/samplers/wall.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "agent/core/chance.h"
#include "agent/core/handler/alarm.h"
#include "agent/core/handler/clock.h"
#include "agent/core/handler/fault.h"
#include "agent/core/log.h"
#include "agent/core/small_file.h"
#include "agent/hotspot/handler/layout.h"
#include "agent/samplers/handler/back_off.h"
#include "agent/samplers/handler/capture.h"
#include "agent/samplers/running.h"
#include "agent/samplers/sampler.h"
#include "agent/samplers/signals.h"
#include "agent/samplers/wall_jvmti.h"
#include "agent/threads/schedule.h"
#include "agent/threads/threads.h"

/* Reading a clock is a system call. Threads that have long been idle share this many a tick. */
#define IDLE_CLOCKS_PER_TICK 128
#define LONG_IDLE_NS NS_PER_SECOND
#define RESEND_AFTER_NS NS_PER_SECOND
#define MAX_ATTEMPTS 3
/* In threads: how far ahead of its use their memory is fetched. */
#define PREFETCH_DISTANCE 8
#define THREAD_NAME "jvmprof wall"

/* What can be seen of a thread without a system call. */
struct glance {
    struct java_thread thread;
    enum java_state state;
    uintptr_t java_sp;
    bool reads_monitor; /* set by the caller: the next field costs another cache line */
    bool awaits_monitor;
};

/* One look at the first `count` threads of to_visit. */
struct round {
    unsigned tick;
    unsigned turns; /* a thread's clock is read once in so many ticks */
    int64_t now;
    int count;
    int next;
};

static pthread_t sampler_thread;
static bool is_running;
static struct alarm stop_alarm;
static int64_t interval_ns;
static _Atomic int64_t used_cpu_ns;
static struct slot_set watched_slots;
static struct thread_slot *to_visit[MAX_THREADS];

int64_t wall_sampler_cpu_ns(void)
{
    return atomic_load(&used_cpu_ns);
}

static bool is_in_park(uint64_t park_count)
{
    return park_count % 2 == 1;
}

void wall_note_park(struct thread_slot *slot)
{
    if (slot != NULL) {
        uint64_t count = atomic_load_explicit(&slot->park_count, memory_order_relaxed);
        atomic_store_explicit(&slot->park_count, count + 1, memory_order_release);
    }
}

/* A park that began before the recording was not counted. */
void wall_note_return_from_park(struct thread_slot *slot)
{
    if (slot != NULL && is_in_park(atomic_load(&slot->park_count))) {
        atomic_fetch_add(&slot->park_count, 1);
        slot_set_add(&watched_slots, slot);
    }
}

/* The fences keep a walk's reads between those of the glances before and after it. */
static void read_glance(void *argument)
{
    struct glance *glance = argument;
    atomic_thread_fence(memory_order_acquire);
    glance->state = java_thread_state(&glance->thread);
    atomic_thread_fence(memory_order_acquire);
    glance->java_sp = java_thread_last_sp(&glance->thread);
    glance->awaits_monitor = glance->reads_monitor && glance->state == JAVA_STATE_BLOCKED &&
                             java_thread_awaits_monitor(&glance->thread);
    atomic_thread_fence(memory_order_acquire);
}

/* Returns false if the thread is gone. */
static bool take_glance(const struct thread_slot *slot, struct glance *glance)
{
    glance->thread = slot->java;
    return layout.knows_threads
               ? fault_guard(read_glance, glance)
               : wall_jvmti_read_state(slot, &glance->state, &glance->awaits_monitor);
}

/* Tells a thread that waits for a processor from one that sleeps in the kernel. */
static bool is_runnable(pid_t tid)
{
    char path[64];
    char text[64];
    snprintf(path, sizeof path, "/proc/self/task/%d/stat", tid);
    small_file_read(path, text, sizeof text);
    const char *name_end = strrchr(text, ')');
    return name_end != NULL && strncmp(name_end, ") R", strlen(") R")) == 0;
}

static enum activity activity_of(const struct thread_slot *slot, const struct glance *glance)
{
    if (glance->state == JAVA_STATE_NATIVE) {
        return is_runnable(slot->tid) ? ACTIVITY_RUNNING : ACTIVITY_SYSTEM_CALL;
    }
    return glance->awaits_monitor ? ACTIVITY_MONITOR : ACTIVITY_STOPPED;
}

/* Returns false if the thread moved meanwhile. */
static bool sample_from_here(struct thread_slot *slot, const struct glance *before, int64_t cpu_ns,
                             int64_t now)
{
    struct frame_list list;
    if (!capture_begin(&list)) {
        return false;
    }
    uint64_t context = thread_slot_sample_context(slot);
    uint64_t park_count = atomic_load(&slot->park_count);
    if (layout.knows_frames) {
        capture_outside_java(&list, &before->thread);
    } else {
        wall_jvmti_read_stack(slot, &list);
    }
    struct glance after = {.reads_monitor = true};
    bool is_in_same_call = take_glance(slot, &after) && after.state == before->state &&
                           after.java_sp == before->java_sp;
    bool stood_still = is_in_same_call && clock_read(clock_of_thread(slot->tid)) == cpu_ns;
    /* Busy native code is not signalled either, as it may be about to wait. */
    bool is_valid =
        stood_still || (is_in_same_call && after.state == JAVA_STATE_NATIVE &&
                        (list.count == 0 || list.frames[list.count - 1].kind != FRAME_MARKER));
    if (is_valid) {
        struct event event = {.kind = EVENT_WALL, .context = context, .time_ns = now, .count = 1};
        event.detail = stood_still ? activity_of(slot, &after) : ACTIVITY_RUNNING;
        atomic_store(&slot->wall_request_ns, 0);
        bool is_published = thread_slot_publish_other(slot, &event, &list, NULL);
        slot->idle = (struct idle_mark){.is_idle = stood_still && is_published,
                                        .java_state = after.state,
                                        .java_sp = after.java_sp,
                                        .cpu_ns = cpu_ns,
                                        .since_ns = now,
                                        .context = context,
                                        .park_count = park_count};
    }
    capture_end(&list, 0);
    return is_valid;
}

/*
 * A thread that waits for a processor keeps its request, and its stack, until it runs. One that was
 * resting from samples has to be asked again.
 */
static void request_sample(struct thread_slot *slot, int64_t now)
{
    int64_t pending = atomic_load(&slot->wall_request_ns);
    if (pending == 0 || now - pending > RESEND_AFTER_NS ||
        back_off_covers(&slot->back_off, pending)) {
        atomic_store(&slot->wall_request_ns, pending != 0 ? pending : now);
        signal_send(slot);
    }
}

/* The kernel has the say where the thread's state in the JVM is not known exactly. */
static bool runs_java_or_jvm_code(const struct thread_slot *slot, const struct glance *glance)
{
    if (glance->state == JAVA_STATE_NATIVE || glance->state == JAVA_STATE_BLOCKED) {
        return false;
    }
    return layout.knows_threads || is_runnable(slot->tid);
}

static bool looks_idle(const struct thread_slot *slot, enum java_state state, uintptr_t java_sp)
{
    const struct idle_mark *idle = &slot->idle;
    return idle->is_idle && (int)state == idle->java_state && java_sp == idle->java_sp &&
           atomic_load(&slot->context) == idle->context &&
           atomic_load(&slot->park_count) == idle->park_count;
}

/* Whether it is enough that the thread looks idle, or its clock has to prove it. */
static bool is_glance_enough(const struct round *round, const struct thread_slot *slot)
{
    return round->now - slot->idle.since_ns > LONG_IDLE_NS &&
           (round->tick + (unsigned)(slot - thread_slots)) % round->turns != 0;
}

/* Returns false, to be called again, if the thread went from one wait to another meanwhile. */
static bool visit(const struct round *round, struct thread_slot *slot)
{
    struct glance glance = {.reads_monitor = false};
    if (!take_glance(slot, &glance)) {
        return true;
    }
    struct idle_mark *idle = &slot->idle;
    bool seems_idle = looks_idle(slot, glance.state, glance.java_sp);
    if (seems_idle && is_glance_enough(round, slot)) {
        return true;
    }
    idle->is_idle = false;
    if (!runs_java_or_jvm_code(slot, &glance)) {
        int64_t cpu_ns = clock_read(clock_of_thread(slot->tid));
        idle->is_idle = seems_idle && cpu_ns == idle->cpu_ns;
        if (idle->is_idle || cpu_ns < 0 || sample_from_here(slot, &glance, cpu_ns, round->now)) {
            return true;
        }
        if (!is_runnable(slot->tid)) {
            return false;
        }
    }
    request_sample(slot, round->now);
    return true;
}

static bool is_in_same_park(const struct thread_slot *slot)
{
    const struct idle_mark *idle = &slot->idle;
    return idle->is_idle && idle->java_state == JAVA_STATE_BLOCKED &&
           is_in_park(idle->park_count) && atomic_load(&slot->park_count) == idle->park_count;
}

static bool needs_watching(const struct thread_slot *slot, int64_t now)
{
    return atomic_load(&slot->state) == SLOT_LIVE && slot->java.env != NULL && !slot->is_agent &&
           !(is_in_same_park(slot) && now - slot->idle.since_ns > LONG_IDLE_NS);
}

static void watch(const struct round *round, struct thread_slot *slot)
{
    if (!needs_watching(slot, round->now)) {
        slot_set_remove(&watched_slots, slot);
        if (needs_watching(slot, round->now)) {
            slot_set_add(&watched_slots, slot);
        }
        return;
    }
    for (int attempt = 0; attempt < MAX_ATTEMPTS && !is_in_same_park(slot); attempt++) {
        if (visit(round, slot)) {
            break;
        }
    }
}

/* With thousands of threads, nearly all the time of a glance is spent waiting for memory. */
static void prefetch_ahead(int position, int count)
{
    if (position + 2 * PREFETCH_DISTANCE < count) {
        const struct thread_slot *slot = to_visit[position + 2 * PREFETCH_DISTANCE];
        __builtin_prefetch(slot);
        __builtin_prefetch(&slot->idle);
        java_thread_prefetch(&to_visit[position + PREFETCH_DISTANCE]->java);
    }
}

/* Moves on to the next thread that needs more than a glance, under one guard for all. */
static void skip_idle_threads(void *argument)
{
    struct round *round = argument;
    for (; round->next < round->count; round->next++) {
        prefetch_ahead(round->next, round->count);
        const struct thread_slot *slot = to_visit[round->next];
        if (!slot->idle.is_idle || is_in_park(slot->idle.park_count) ||
            !is_glance_enough(round, slot) ||
            !looks_idle(slot, java_thread_state(&slot->java), java_thread_last_sp(&slot->java))) {
            return;
        }
    }
}

static void visit_all(unsigned tick)
{
    int count = slot_set_list(&watched_slots, to_visit);
    struct round round = {tick, 1 + (unsigned)count / IDLE_CLOCKS_PER_TICK, clock_now(), count, 0};
    while (round.next < count) {
        watch(&round, to_visit[round.next++]);
        if (layout.knows_threads && round.turns > 1) {
            fault_guard(skip_idle_threads, &round);
        }
    }
}

static void sample_until_stopped(void)
{
    uint64_t random = chance_seed(0);
    int64_t next = 0;
    for (unsigned tick = 0; !alarm_wait(&stop_alarm, next); tick++) {
        visit_all(tick);
        atomic_store(&used_cpu_ns, clock_read(CLOCK_THREAD_CPUTIME_ID));
        /* Uneven steps cannot fall into rhythm with the application's timers. */
        next = clock_now() + (int64_t)((double)interval_ns * (0.5 + chance_uniform(&random)));
    }
}

static void *run(void *unused)
{
    pthread_setname_np(pthread_self(), THREAD_NAME);
    if (layout.knows_frames) {
        sample_until_stopped();
    } else if (wall_jvmti_attach(THREAD_NAME)) {
        sample_until_stopped();
        wall_jvmti_detach();
    } else {
        log_warning("wall time has no stacks, as the JVM refused the wall sampler's thread");
    }
    return unused;
}

static void on_thread_start(struct thread_slot *slot, int64_t cpu_ns)
{
    (void)cpu_ns;
    slot_set_add(&watched_slots, slot);
}

static void on_thread_end(struct thread_slot *slot, int64_t cpu_ns)
{
    (void)cpu_ns;
    slot_set_remove(&watched_slots, slot);
}

static void prepare(const struct options *options)
{
    static struct thread_listener listener = {.on_start = on_thread_start, .on_end = on_thread_end};
    threads_listen(&listener);
    schedule_follow_threads(options->wall_interval_ns > 0);
}

static void start(JNIEnv *env, const struct options *options)
{
    (void)options;
    wall_jvmti_prepare(env);
    interval_ns = running.wall_interval_ns;
    atomic_store(&used_cpu_ns, 0);
    alarm_reset(&stop_alarm);
    int error = interval_ns > 0 ? pthread_create(&sampler_thread, NULL, run, NULL) : 0;
    is_running = interval_ns > 0 && error == 0;
    if (error != 0) {
        log_warning("wall time is off, as its thread did not start: %s", strerror(error));
        running.wall_interval_ns = 0;
    }
}

static void stop(JNIEnv *env)
{
    (void)env;
    if (is_running) {
        alarm_ring(&stop_alarm);
        pthread_join(sampler_thread, NULL);
        is_running = false;
    }
}

const struct sampler wall_sampler = {.prepare = prepare, .start = start, .stop = stop};
