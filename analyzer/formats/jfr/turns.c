#include "analyzer/formats/jfr/turns.h"

#include <sched.h>

#define MAX_THREADS 8

static size_t count_threads(size_t item_count)
{
    cpu_set_t cpus;
    size_t count = sched_getaffinity(0, sizeof(cpus), &cpus) == 0 ? (size_t)CPU_COUNT(&cpus) : 1;

    count = count < MAX_THREADS ? count : MAX_THREADS;
    return count < item_count ? count : item_count;
}

void turns_run(void *(*work)(void *turns), void *context, size_t item_count)
{
    struct turns turns = {
        .context = context,
        .count = item_count,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .merged = PTHREAD_COND_INITIALIZER,
    };
    size_t thread_count = count_threads(item_count);
    pthread_t helpers[MAX_THREADS];
    size_t started = 0;

    while (started + 1 < thread_count &&
           pthread_create(&helpers[started], NULL, work, &turns) == 0) {
        started++;
    }
    work(&turns);
    while (started > 0) {
        pthread_join(helpers[--started], NULL);
    }
}

bool turns_take(struct turns *turns, size_t *item)
{
    *item = atomic_fetch_add(&turns->next_to_take, 1);
    return *item < turns->count;
}

void turns_wait(struct turns *turns, size_t item)
{
    pthread_mutex_lock(&turns->lock);
    while (turns->next_to_merge != item) {
        pthread_cond_wait(&turns->merged, &turns->lock);
    }
}

void turns_pass(struct turns *turns)
{
    turns->next_to_merge++;
    pthread_cond_broadcast(&turns->merged);
    pthread_mutex_unlock(&turns->lock);
}
