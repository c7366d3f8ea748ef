#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <pthread.h>
#include <sched.h>

#include "agent/core/handler/clock.h"
#include "agent/core/handler/per_core.h"
#include "agent/threads/handler/thread_slot.h"

#define THREADS 4
#define EVENTS_EACH 20000
#define BUFFER_BYTES 262144
#define MOST_FRAMES 7
#define SHARED_CORES 3

static _Alignas(struct event) uint8_t buffers[2][BUFFER_BYTES];
static atomic_int finished;
static _Thread_local int pretended_core;

/* Takes the place of libc's, so that any machine has many cores. */
int sched_getcpu(void)
{
    return pretended_core;
}

static void *publish(void *slot)
{
    struct frame frames[MOST_FRAMES];
    for (uint64_t amount = 1; amount <= EVENTS_EACH; amount++) {
        pretended_core = (int)(amount % SHARED_CORES);
        struct frame_list list = {frames, 0, (int)(amount % MOST_FRAMES)};
        while (frame_list_add(&list, frame_java(amount, list.count))) {
        }
        struct event event = {.kind = EVENT_CPU, .amount = amount, .count = 1};
        if (!thread_slot_publish(slot, &event, &list, NULL)) {
            sched_yield();
        }
    }
    finished++;
    return NULL;
}

static void collect(uint64_t totals[THREADS])
{
    struct event_run run;
    while (!events_collect(&run)) {
        sched_yield();
    }
    for (const struct event *event; (event = event_run_next(&run)) != NULL;) {
        assert_int_equal(event->depth, event->amount % MOST_FRAMES);
        for (int i = 0; i < event->depth; i++) {
            assert_int_equal(event_frames(event)[i].id, event->amount);
        }
        totals[event->thread_index] += event->amount;
    }
}

static void every_weight_arrives_whole_or_is_counted(void **state)
{
    (void)state;
    pthread_t threads[THREADS];
    uint64_t totals[THREADS] = {0};
    events_open(buffers[0], buffers[1], BUFFER_BYTES);
    for (int i = 0; i < THREADS; i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, publish, &thread_slots[i]), 0);
    }
    while (finished < THREADS) {
        collect(totals);
        sched_yield();
    }
    collect(totals);
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        assert_int_equal(totals[i] + thread_slots[i].overflow[EVENT_CPU].total,
                         (uint64_t)EVENTS_EACH * (EVENTS_EACH + 1) / 2);
    }
}

static void events_keep_their_order_when_their_thread_changes_cores(void **state)
{
    (void)state;
    const uint64_t count = 500;
    const int cores_per_move = 37;
    events_open(buffers[0], buffers[1], BUFFER_BYTES);
    for (uint64_t amount = 0; amount < count; amount++) {
        pretended_core += cores_per_move;
        assert_true(events_publish(&(struct event){.amount = amount}, NULL, NULL));
        for (int64_t now = clock_now(); clock_now() == now;) { /* a real move takes time too */
        }
    }
    struct event_run run;
    assert_true(events_collect(&run));
    for (uint64_t amount = 0; amount < count; amount++) {
        assert_int_equal(event_run_next(&run)->amount, amount);
    }
    assert_null(event_run_next(&run));
}

static void one_event_on_each_of_many_cores_is_no_flood(void **state)
{
    (void)state;
    events_open(buffers[0], buffers[1], BUFFER_BYTES);
    for (pretended_core = 0; pretended_core < CORE_PLACES; pretended_core++) {
        assert_true(events_publish(&(struct event){.kind = EVENT_CPU}, NULL, NULL));
    }
    assert_int_equal(events_pressure(), 0);
    struct event_run run;
    assert_true(events_collect(&run));
    assert_true(run.bytes <= BUFFER_BYTES / 8);
}

static void a_full_buffer_still_takes_a_pause(void **state)
{
    (void)state;
    events_open(buffers[0], buffers[1], BUFFER_BYTES);
    while (events_publish(&(struct event){.kind = EVENT_CPU}, NULL, NULL)) {
    }
    assert_true(events_publish(&(struct event){.kind = EVENT_GC_PAUSE}, NULL, NULL));
    events_close();
    assert_false(events_publish(&(struct event){.kind = EVENT_GC_PAUSE}, NULL, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_weight_arrives_whole_or_is_counted),
        cmocka_unit_test(events_keep_their_order_when_their_thread_changes_cores),
        cmocka_unit_test(one_event_on_each_of_many_cores_is_no_flood),
        cmocka_unit_test(a_full_buffer_still_takes_a_pause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
