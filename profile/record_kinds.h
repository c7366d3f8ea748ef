/* The kinds of timed record: things that have a start and a length, and are kept one by one. A
 * new kind is a constant here and a row in record_kinds.c. */
#ifndef PROFILE_RECORD_KINDS_H
#define PROFILE_RECORD_KINDS_H

enum record_kind {
    /* Any stop of the application; one for a collection contains its pause. Its thread and stack,
     * if it has any, are those of the last thread to stop. */
    RECORD_SAFEPOINT,
    RECORD_REQUEST,
    RECORD_KIND_COUNT,
};

#define MAX_RECORD_NUMBERS 2

/* Positions among a record's numbers. */
enum {
    SAFEPOINT_TIME_TO_REACH = 0,
    SAFEPOINT_TIME_TO_LEAVE = 1,
    REQUEST_CPU = 0,
    REQUEST_ALLOC = 1,
};

/* What differs from one record to the next is a column. What many share is a label. */
struct record_kind_description {
    const char *name;                               /* Records.kind */
    const char *number_columns[MAX_RECORD_NUMBERS]; /* NULL where there is none */
    const char *text_column;                        /* or NULL */
};

extern const struct record_kind_description RECORD_KINDS[RECORD_KIND_COUNT];

#endif
