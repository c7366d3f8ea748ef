#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <unistd.h>

#include "agent/core/chance.h"
#include "agent/core/handler/clock.h"
#include "agent/samplers/thread_finder.h"
#include "agent/threads/threads.h"

#define CROWD 200
#define CHANGES 20000

struct worker {
    pthread_t thread;
    pid_t tid;
    sem_t started, released;
};

static void a_set_agrees_with_an_array(void **state)
{
    (void)state;
    static struct slot_set set;
    static bool is_member[MAX_THREADS];
    static struct thread_slot *listed[MAX_THREADS];
    uint64_t random = 1;
    for (int i = 0; i < CHANGES; i++) {
        int index = i < 2 ? i * (MAX_THREADS - 1) : (int)(chance_uniform(&random) * MAX_THREADS);
        is_member[index] = i < 2 || chance_uniform(&random) < 0.5;
        (is_member[index] ? slot_set_add : slot_set_remove)(&set, &thread_slots[index]);
    }
    int count = slot_set_list(&set, listed);
    int seen = 0;
    const struct thread_slot *slot = NULL;
    for (int i = 0; i < MAX_THREADS; i++) {
        if (is_member[i]) {
            slot = slot_set_next(&set, slot);
            assert_ptr_equal(slot, &thread_slots[i]);
            assert_ptr_equal(listed[seen++], slot);
        }
    }
    assert_null(slot_set_next(&set, slot));
    assert_int_equal(count, seen);
}

static void *wait_for_release(void *argument)
{
    struct worker *worker = argument;
    worker->tid = gettid();
    sem_post(&worker->started);
    sem_wait(&worker->released);
    return NULL;
}

static void start_worker(struct worker *worker)
{
    sem_init(&worker->started, 0, 0);
    sem_init(&worker->released, 0, 0);
    assert_int_equal(pthread_create(&worker->thread, NULL, wait_for_release, worker), 0);
    sem_wait(&worker->started);
}

/* The kernel forgets a thread a moment after it can be joined. */
static void end_worker(struct worker *worker)
{
    sem_post(&worker->released);
    pthread_join(worker->thread, NULL);
    while (clock_read(clock_of_thread(worker->tid)) >= 0) {
        sched_yield();
    }
}

static bool is_live(const struct worker *worker)
{
    return threads_find_without_lock(worker->tid) != NULL;
}

static void release_ended(void)
{
    FOR_EACH_SLOT (slot, threads_ended()) {
        threads_release(NULL, slot);
    }
}

static void threads_are_found_in_a_crowd(void **state)
{
    (void)state;
    static struct worker crowd[CROWD];
    struct worker first;
    struct worker second;
    threads_prepare();
    threads_set_accepting(true);
    for (int i = 0; i < CROWD; i++) {
        start_worker(&crowd[i]);
    }
    thread_finder_scan(true);
    start_worker(&first);
    thread_finder_scan(false);
    assert_true(is_live(&first));

    end_worker(&crowd[0]);
    thread_finder_scan(false);
    assert_false(is_live(&crowd[0]));
    release_ended();

    /* These two leave the number of threads as it was. */
    end_worker(&first);
    start_worker(&second);
    thread_finder_scan(true);
    assert_false(is_live(&first));
    assert_true(is_live(&second));

    end_worker(&second);
    for (int i = 1; i < CROWD; i++) {
        assert_true(is_live(&crowd[i]));
        end_worker(&crowd[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_set_agrees_with_an_array),
                                       cmocka_unit_test(threads_are_found_in_a_crowd)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
