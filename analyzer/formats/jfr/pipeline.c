#include "analyzer/formats/jfr/pipeline.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#define MAX_THREADS 8

struct pipeline {
    struct merge *merge;
    const struct chunk_job *jobs;
    size_t job_count;
    unsigned wanted_events;
    atomic_size_t next_to_decode;
    size_t next_to_merge; /* under `lock`, as is the model */
    pthread_mutex_t lock;
    pthread_cond_t merged;
};

static void *work(void *argument)
{
    struct pipeline *pipeline = argument;
    struct decoded_chunk decoded;

    for (size_t i; (i = atomic_fetch_add(&pipeline->next_to_decode, 1)) < pipeline->job_count;) {
        decode_chunk(&decoded, &pipeline->jobs[i], pipeline->wanted_events);
        pthread_mutex_lock(&pipeline->lock);
        while (pipeline->next_to_merge != i) {
            pthread_cond_wait(&pipeline->merged, &pipeline->lock);
        }
        merge_chunk(pipeline->merge, &decoded, &pipeline->jobs[i]);
        pipeline->next_to_merge++;
        pthread_cond_broadcast(&pipeline->merged);
        pthread_mutex_unlock(&pipeline->lock);
        decoded_chunk_release(&decoded, &pipeline->jobs[i]);
    }
    return NULL;
}

static size_t count_threads(size_t job_count)
{
    cpu_set_t cpus;
    size_t count = sched_getaffinity(0, sizeof(cpus), &cpus) == 0 ? (size_t)CPU_COUNT(&cpus) : 1;

    count = count < MAX_THREADS ? count : MAX_THREADS;
    return count < job_count ? count : job_count;
}

void pipeline_run(struct merge *merge, const struct chunk_job *jobs, size_t job_count)
{
    struct pipeline pipeline = {
        .merge = merge,
        .jobs = jobs,
        .job_count = job_count,
        .wanted_events = merge->model->wanted_events,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .merged = PTHREAD_COND_INITIALIZER,
    };
    size_t thread_count = count_threads(job_count);
    pthread_t helpers[MAX_THREADS];
    size_t started = 0;

    while (started + 1 < thread_count &&
           pthread_create(&helpers[started], NULL, work, &pipeline) == 0) {
        started++;
    }
    work(&pipeline);
    while (started > 0) {
        pthread_join(helpers[--started], NULL);
    }
}
