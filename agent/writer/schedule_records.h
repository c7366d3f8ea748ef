/* Gathers how long threads have run and have waited for a processor, for one batch. */
#ifndef AGENT_WRITER_SCHEDULE_RECORDS_H
#define AGENT_WRITER_SCHEDULE_RECORDS_H

#include "agent/threads/handler/thread_slot.h"
#include "agent/writer/recording.h"

/* Each costs three system calls. */
#define MAX_SCHEDULE_RECORDS 128

/* The columns of a Records message. Starts as all zeroes. */
struct schedule_records {
    size_t count;
    int64_t last_start;
    int64_t start[MAX_SCHEDULE_RECORDS];
    uint64_t length[MAX_SCHEDULE_RECORDS];
    uint32_t thread_id[MAX_SCHEDULE_RECORDS];
    int64_t cpu[MAX_SCHEDULE_RECORDS];
    int64_t runnable[MAX_SCHEDULE_RECORDS];
};

/* Adds what the thread has done since `*last`, and moves that on. There must be room. */
void schedule_records_add(struct schedule_records *records, const struct recording *recording,
                          const struct thread_slot *slot, uint32_t thread_id,
                          struct schedule_reading *last);

/* Moves the records into the batch. */
void schedule_records_write(struct schedule_records *records, struct dictionary *dictionary);

#endif
