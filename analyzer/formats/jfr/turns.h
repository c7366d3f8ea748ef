/* Work in two steps: threads prepare items at the same time, and take turns to merge them. */
#ifndef ANALYZER_FORMATS_JFR_TURNS_H
#define ANALYZER_FORMATS_JFR_TURNS_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

struct turns {
    void *context;
    size_t count;
    atomic_size_t next_to_take;
    size_t next_to_merge; /* under `lock` */
    pthread_mutex_t lock;
    pthread_cond_t merged;
};

/*
 * Runs `work` on up to one thread for each processor, this one among them, and waits for them. It
 * is given a struct turns, and calls turns_wait and turns_pass for all items or for none.
 */
void turns_run(void *(*work)(void *turns), void *context, size_t item_count);

/* Takes the next item. False if none is left. */
bool turns_take(struct turns *turns, size_t *item);

/* Returns once all earlier items are merged. No other thread merges until turns_pass. */
void turns_wait(struct turns *turns, size_t item);
void turns_pass(struct turns *turns);

#endif
