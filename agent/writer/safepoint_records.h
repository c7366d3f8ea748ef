/* Writes a record for each safepoint, with the thread that held it up if one did. */
#ifndef AGENT_WRITER_SAFEPOINT_RECORDS_H
#define AGENT_WRITER_SAFEPOINT_RECORDS_H

#include "agent/writer/timeline.h"

struct late_sighting {
    struct event event;
    struct stack *stack; /* held; or NULL */
};

/* The last two times that a thread was seen to be late. Starts as all zeroes. */
struct late_thread {
    struct late_sighting last, before_last;
};

/* Takes an EVENT_LATE_THREAD. */
void safepoint_records_note_late(struct late_thread *late, struct timeline *timeline,
                                 const struct event *event);

/* A late thread may end before the JVM has left its safepoint. Call this before
 * timeline_close_ended, which then leaves that thread for a later turn. */
void safepoint_records_keep_threads(const struct late_thread *late, struct timeline *timeline);

/* Takes an EVENT_SAFEPOINT. */
void safepoint_records_write(struct late_thread *late, struct timeline *timeline,
                             const struct event *event);

#endif
