/* Works through a stream of jobs on all cores, with the result that one thread would give. */
#ifndef ANALYZER_INPUT_RELAY_H
#define ANALYZER_INPUT_RELAY_H

#include <stdbool.h>
#include <stddef.h>

enum {
    MAX_RELAY_THREADS = 16
};

/* Each thread has one job at a time, and passes it through these three steps. `slot`, which is
 * below MAX_RELAY_THREADS, tells the threads apart. */
struct relay {
    void *context;
    /* Gets the next job, in one thread at a time. False if there is none, and then it is not called
     * again. */
    bool (*take)(void *context, size_t slot);
    /* Runs beside all other steps. */
    void (*prepare)(void *context, size_t slot);
    /* Runs in one thread at a time, in the order of `take`. After a false, no more are finished. */
    bool (*finish)(void *context, size_t slot);
};

/* Returns when the jobs are done. It uses up to `max_threads`, one of which is the caller's. */
void relay_run(struct relay relay, size_t max_threads);

#endif
