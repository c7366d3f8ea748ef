#include "agent/samplers/lock_watch/watch.h"

#include "agent/core/chance.h"
#include "agent/core/handler/clock.h"
#include "agent/core/handler/fault.h"
#include "agent/core/log.h"
#include "agent/hotspot/handler/layout.h"
#include "agent/hotspot/handler/monitors.h"
#include "agent/samplers/handler/capture.h"
#include "agent/samplers/jvmti_stack.h"
#include "agent/samplers/lock_watch/deadlocks.h"
#include "agent/samplers/signals.h"

#define PIECE_NS NS_PER_SECOND
#define DEADLOCK_REPORT_NS NS_PER_SECOND
#define MAX_WAITERS_PER_LOOK 8

struct position {
    const struct java_thread *thread;
    bool is_outside_java;
    uintptr_t java_sp;
};

static bool is_watching;
static uint64_t random_state;
static int64_t deadlock_reported_ns;

void lock_watch_start(JNIEnv *env, int64_t now)
{
    random_state = chance_seed((uint64_t)now);
    deadlock_reported_ns = 0;
    is_watching = lock_waits_prepare(env, now);
    if (!is_watching) {
        log_caveat("the holders of locks, deadlocks and waits that never end are not recorded, as "
                   "this JVM's threads are not understood");
    }
}

static void rewind_top_frame(void *frame)
{
    frame_rewind_to_monitor_enter(frame);
}

static void capture_stack(struct frame_list *list, const struct thread_slot *slot)
{
    if (layout.knows_frames) {
        capture_outside_java(list, &slot->java);
        return;
    }
    jvmti_stack_capture(list, slot->thread_object);
    const struct lock_wait *wait = lock_wait_of(slot);
    if (wait != NULL && wait->monitor != 0 && layout.knows_methods && list->count > 0) {
        fault_guard(rewind_top_frame, &list->frames[0]);
    }
}

/* A thread that has got its lock meanwhile has moved, and so its stack is worth nothing. */
static bool publish_record(const struct lock_wait *wait, enum record_kind kind, int64_t start_ns,
                           int64_t now)
{
    struct frame_list list;
    if (!capture_begin(&list)) {
        return false;
    }
    struct class_name name;
    lock_wait_name(wait, &name);
    capture_stack(&list, wait->slot);
    struct event event = {.kind = EVENT_LOCK_RECORD,
                          .detail = (uint8_t)kind,
                          .extra_size = name.length,
                          .time_ns = start_ns,
                          .amount = (uint64_t)(now - start_ns),
                          .count = (uint64_t)wait->holder->tid};
    bool is_published =
        lock_wait_goes_on(wait) && thread_slot_publish_record(wait->slot, &event, &list, name.text);
    capture_end(&list, 0);
    return is_published;
}

static void report_deadlocked(const struct lock_wait *wait, int64_t since_ns, int64_t now)
{
    deadlock_reported_ns = now;
    publish_record(wait, RECORD_DEADLOCK, since_ns, now);
}

static void read_position(void *argument)
{
    struct position *position = argument;
    enum java_state state = java_thread_state(position->thread);
    position->is_outside_java = state == JAVA_STATE_BLOCKED || state == JAVA_STATE_NATIVE;
    position->java_sp = java_thread_last_sp(position->thread);
}

/* As with wall samples, only a thread that runs Java code or the JVM's gets a signal. */
static void sample_holder(struct thread_slot *slot, int64_t now)
{
    struct position before = {.thread = &slot->java};
    struct position after = before;
    struct frame_list list;
    if (!fault_guard(read_position, &before)) {
        return;
    }
    if (!before.is_outside_java) {
        if (atomic_exchange(&slot->holder_request_ns, now) == 0) {
            signal_send(slot);
        }
    } else if (capture_begin(&list)) {
        capture_stack(&list, slot);
        if (fault_guard(read_position, &after) && after.is_outside_java &&
            after.java_sp == before.java_sp) {
            struct event event = {
                .kind = EVENT_LOCK_RECORD, .detail = RECORD_LOCK_HOLDER, .time_ns = now};
            thread_slot_publish_record(slot, &event, &list, NULL);
        }
        capture_end(&list, 0);
    }
}

/* Picks some of the waits that have a holder, each as likely as any other. */
static int pick_waits(struct lock_waits waits, const struct lock_wait *picked[MAX_WAITERS_PER_LOOK])
{
    int seen = 0;
    for (int i = 0; i < waits.count; i++) {
        if (waits.items[i]->holder == NULL) {
            continue;
        }
        int place =
            seen < MAX_WAITERS_PER_LOOK ? seen : (int)(chance_uniform(&random_state) * (seen + 1));
        if (place < MAX_WAITERS_PER_LOOK) {
            picked[place] = waits.items[i];
        }
        seen++;
    }
    return seen < MAX_WAITERS_PER_LOOK ? seen : MAX_WAITERS_PER_LOOK;
}

/* The holders come first, as they are the ones that move. */
static void sample_holders(struct lock_waits waits)
{
    const struct lock_wait *picked[MAX_WAITERS_PER_LOOK];
    int count = pick_waits(waits, picked);
    for (int i = 0; i < count; i++) {
        int earlier = 0;
        while (picked[earlier]->holder != picked[i]->holder) {
            earlier++;
        }
        if (earlier == i) {
            sample_holder(picked[i]->holder, waits.time_ns);
        }
    }
    for (int i = 0; i < count; i++) {
        publish_record(picked[i], RECORD_LOCK_WAITER, waits.time_ns, waits.time_ns);
    }
}

/* Only a wait's first piece counts as a wait. */
static void count_piece(const struct lock_wait *wait, int64_t since_ns, int64_t now)
{
    struct frame_list list;
    if (!capture_begin(&list)) {
        return;
    }
    struct class_name name;
    lock_wait_name(wait, &name);
    capture_stack(&list, wait->slot);
    struct event event = {.kind = EVENT_LOCK,
                          .extra_size = name.length,
                          .context = thread_slot_sample_context(wait->slot),
                          .time_ns = now,
                          .amount = (uint64_t)(now - since_ns),
                          .count = since_ns == wait->start_ns};
    if (lock_wait_take(wait, since_ns, now)) {
        thread_slot_publish_other(wait->slot, &event, &list, name.text);
    }
    capture_end(&list, 0);
}

static void look(JNIEnv *env, bool is_last)
{
    struct lock_waits waits = lock_waits_look(env);
    sample_holders(waits);
    if (is_last || waits.time_ns - deadlock_reported_ns >= DEADLOCK_REPORT_NS) {
        deadlocks_find(waits, report_deadlocked);
    }
    for (int i = 0; i < waits.count; i++) {
        int64_t since_ns = lock_wait_uncounted_since(waits.items[i]);
        if (since_ns != 0 &&
            waits.time_ns - since_ns >= (is_last ? NS_PER_MICROSECOND : PIECE_NS)) {
            count_piece(waits.items[i], since_ns, waits.time_ns);
        }
    }
}

void lock_watch_tick(JNIEnv *env)
{
    if (is_watching) {
        look(env, false);
    }
}

void lock_watch_stop(JNIEnv *env)
{
    if (is_watching) {
        look(env, true);
    }
    is_watching = false;
}
