#include "analyzer/formats/jfr/pipeline.h"

#include "analyzer/formats/jfr/turns.h"

struct pipeline {
    struct merge *merge;
    const struct chunk_job *jobs;
    unsigned wanted_events;
};

static void *work(void *argument)
{
    struct turns *turns = argument;
    const struct pipeline *pipeline = turns->context;
    struct decoded_chunk decoded;

    for (size_t i; turns_take(turns, &i);) {
        decode_chunk(&decoded, &pipeline->jobs[i], pipeline->wanted_events);
        turns_wait(turns, i);
        merge_chunk(pipeline->merge, &decoded, &pipeline->jobs[i]);
        turns_pass(turns);
        decoded_chunk_release(&decoded, &pipeline->jobs[i]);
    }
    return NULL;
}

void pipeline_run(struct merge *merge, const struct chunk_job *jobs, size_t job_count)
{
    turns_run(work, &(struct pipeline){merge, jobs, merge->model->wanted_events}, job_count);
}
