/*
 * Keeps a thread running when its stack takes longer to walk than the sampling interval allows.
 * After such a walk the thread rests from samples for as long again, so it keeps half of its time.
 */
#ifndef AGENT_SAMPLERS_HANDLER_BACK_OFF_H
#define AGENT_SAMPLERS_HANDLER_BACK_OFF_H

#include "agent/threads/handler/thread_slot.h"

/* Takes the intervals of the two samplers that send signals, with 0 for one that is off. */
void back_off_configure(int64_t cpu_ns, int64_t wall_ns);

/* For the signal handler, after each walk. */
void back_off_note_walk(struct back_off *back_off, int64_t start_ns, int64_t end_ns);

/* Whether `time_ns` lies before the end of the thread's last rest. */
bool back_off_covers(const struct back_off *back_off, int64_t time_ns);

/* Whether threads have had to rest so often that it cannot be chance. */
bool back_off_is_common(void);

#endif
