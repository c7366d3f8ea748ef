/* The kinds of timed record: things that have a start and a length, and are kept one by one. A
 * new kind is a constant here and a row in record_kinds.c. */
#ifndef PROFILE_RECORD_KINDS_H
#define PROFILE_RECORD_KINDS_H

#include <stdbool.h>

enum record_kind {
    /* Any stop of the application; one for a collection contains its pause. Its thread and stack,
     * if it has any, are those of the last thread to stop. */
    RECORD_SAFEPOINT,
    RECORD_REQUEST,
    RECORD_SCHEDULE, /* the kernel's count of a thread's time on a processor and waiting for one */
    RECORD_LOCK_WAITER, /* a sample of a thread that waits for a lock */
    RECORD_LOCK_HOLDER, /* a sample, with the same start, of the thread that holds it */
    RECORD_DEADLOCK,    /* one thread of a cycle; written again each second, from the same start */
    RECORD_KIND_COUNT,
};

#define MAX_RECORD_NUMBERS 2

/* Positions among a record's numbers. */
enum {
    SAFEPOINT_TIME_TO_REACH = 0,
    SAFEPOINT_TIME_TO_LEAVE = 1,
    REQUEST_CPU = 0,
    REQUEST_ALLOC = 1,
    SCHEDULE_CPU = 0,
    SCHEDULE_RUNNABLE = 1,
    WAITER_HOLDER = 0, /* of a deadlock too */
};

/* What differs from one record to the next is a column. What many share is a label. */
struct record_kind_description {
    const char *name;                               /* Records.kind */
    const char *number_columns[MAX_RECORD_NUMBERS]; /* NULL where there is none */
    const char *text_column;                        /* or NULL */
    bool is_detail; /* there are many, and a reader skips them with the samples of their time */
};

extern const struct record_kind_description RECORD_KINDS[RECORD_KIND_COUNT];

#endif
