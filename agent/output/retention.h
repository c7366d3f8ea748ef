/* Deletes old recordings of one service from a folder. */
#ifndef AGENT_OUTPUT_RETENTION_H
#define AGENT_OUTPUT_RETENTION_H

#include <stdint.h>

/* A limit of 0 is none. */
struct retention {
    const char *folder;
    const char *service;
    int64_t max_files; /* finished ones, plus one for the caller's open file */
    int64_t max_bytes; /* of finished and open files; the newest finished one is spared */
    int64_t oldest_epoch_ns;
};

/*
 * Deletes, oldest first, until the limits hold. A file is deleted only if it has a rotated name of
 * this service, the agent's header, and no writer. Returns 0, or the errno of the first failure.
 */
int retention_apply(const struct retention *retention);

#endif
