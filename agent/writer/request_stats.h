/* Writes the exact sums of each name's requests. */
#ifndef AGENT_WRITER_REQUEST_STATS_H
#define AGENT_WRITER_REQUEST_STATS_H

#include "agent/writer/request_records.h"

/* Takes the sums since the last call, which was at `from_ns`, and keeps the slowest in `records`.
 */
void request_stats_write(struct timeline *timeline, struct request_records *records,
                         int64_t from_ns, int64_t to_ns);

/* Of the sums that are still to be taken, and of the names. */
size_t request_stats_memory_bytes(void);

/* Frees both, once the recording is over. */
void request_stats_clear(void);

#endif
