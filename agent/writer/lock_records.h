/* Writes what the looks at waits for locks have found: waiters, holders and deadlocks. */
#ifndef AGENT_WRITER_LOCK_RECORDS_H
#define AGENT_WRITER_LOCK_RECORDS_H

#include "agent/writer/timeline.h"

/* Adds an EVENT_LOCK_RECORD to the batch, unless the output is stalled. */
void lock_record_write(struct timeline *timeline, const struct event *event);

#endif
