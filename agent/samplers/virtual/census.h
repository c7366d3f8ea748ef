/*
 * Picks virtual threads at random from the sets in which the JDK keeps them for its thread dumps.
 * So it needs no hook where they start or switch, and finds those from before an attach too.
 */
#ifndef AGENT_SAMPLERS_VIRTUAL_CENSUS_H
#define AGENT_SAMPLERS_VIRTUAL_CENSUS_H

#include <jvmti.h>
#include <stdbool.h>
#include <stdint.h>

#define MAX_LARGE_SETS 32

/* `thread` stands for `weight` threads. Local references that it leaves are freed. */
typedef void census_visitor(JNIEnv *env, jthread thread, uint64_t weight);

/* Starts as all zeroes, but for the first three. */
struct census {
    JNIEnv *env;
    census_visitor *visit;
    uint64_t random;
    uint64_t weight;     /* that a picked thread should have */
    uint64_t picked;     /* in this round */
    uint64_t population; /* the sum of their weights */
    /* Sets that every round looks into, so that they are not left to chance among small ones. */
    jweak large_sets[MAX_LARGE_SETS];
    int large_count, earlier_large_count;
    int depth;
};

/* Visits about a hundred threads, or all if there are fewer. */
void census_take(struct census *census);

void census_release(struct census *census);

#endif
