#include "analyzer/input/relay.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

struct run {
    struct relay relay;
    atomic_size_t slots_in_use;
    atomic_bool has_stopped;

    pthread_mutex_t taking;
    size_t taken_count;
    bool is_exhausted;

    pthread_mutex_t finishing;
    pthread_cond_t finished;
    size_t finished_count;
};

static bool take(struct run *run, size_t slot, size_t *turn)
{
    pthread_mutex_lock(&run->taking);
    run->is_exhausted =
        run->is_exhausted || run->has_stopped || !run->relay.take(run->relay.context, slot);
    bool has_job = !run->is_exhausted;
    *turn = run->taken_count++;
    pthread_mutex_unlock(&run->taking);
    return has_job;
}

static void *work(void *argument)
{
    struct run *run = argument;
    size_t slot = run->slots_in_use++;
    for (size_t turn; take(run, slot, &turn);) {
        run->relay.prepare(run->relay.context, slot);
        pthread_mutex_lock(&run->finishing);
        while (run->finished_count != turn) {
            pthread_cond_wait(&run->finished, &run->finishing);
        }
        run->has_stopped = run->has_stopped || !run->relay.finish(run->relay.context, slot);
        run->finished_count++;
        pthread_cond_broadcast(&run->finished);
        pthread_mutex_unlock(&run->finishing);
    }
    return NULL;
}

static size_t count_threads(size_t max_threads)
{
    cpu_set_t cpus;
    size_t count = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? (size_t)CPU_COUNT(&cpus) : 1;
    /* With one more, no core is idle while a thread waits for its turn. */
    count += count > 1;
    count = count < MAX_RELAY_THREADS ? count : MAX_RELAY_THREADS;
    return count < max_threads ? count : max_threads;
}

void relay_run(struct relay relay, size_t max_threads)
{
    struct run run = {.relay = relay,
                      .taking = PTHREAD_MUTEX_INITIALIZER,
                      .finishing = PTHREAD_MUTEX_INITIALIZER,
                      .finished = PTHREAD_COND_INITIALIZER};
    size_t thread_count = count_threads(max_threads);
    pthread_t helpers[MAX_RELAY_THREADS];
    size_t started = 0;
    while (started + 1 < thread_count && pthread_create(&helpers[started], NULL, work, &run) == 0) {
        started++;
    }
    work(&run);
    while (started > 0) {
        pthread_join(helpers[--started], NULL);
    }
}
