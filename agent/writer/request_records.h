/* Gathers the single requests that a batch keeps, and writes them as Records. */
#ifndef AGENT_WRITER_REQUEST_RECORDS_H
#define AGENT_WRITER_REQUEST_RECORDS_H

#include "agent/requests/tally.h"
#include "agent/writer/timeline.h"

/* Starts as all zeroes. */
struct request_records {
    struct kept_request *kept;
    size_t count;
    size_t capacity;
    struct account account;
};

void request_records_keep(struct request_records *records, struct timeline *timeline,
                          const struct finished_request *request);

/* Moves them into the batch. */
void request_records_write(struct request_records *records, struct recording *recording);

void request_records_clear(struct request_records *records);

#endif
