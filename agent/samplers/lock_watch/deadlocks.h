/* Finds cycles of threads that each wait for a lock which the next one holds. */
#ifndef AGENT_SAMPLERS_LOCK_WATCH_DEADLOCKS_H
#define AGENT_SAMPLERS_LOCK_WATCH_DEADLOCKS_H

#include "agent/samplers/lock_watch/waits.h"

/*
 * Calls `report` for each wait in a cycle that has stood unchanged for long enough, with the time
 * since when it has. One look proves nothing, as it reads the threads one after another.
 */
void deadlocks_find(struct lock_waits waits,
                    void (*report)(const struct lock_wait *wait, int64_t since_ns, int64_t now));

#endif
