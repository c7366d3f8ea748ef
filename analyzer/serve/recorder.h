/* The Record button: runs `jvmprof record` beside the server, one recording at a time. */
#ifndef ANALYZER_SERVE_RECORDER_H
#define ANALYZER_SERVE_RECORDER_H

#include "base/error.h"

#include <limits.h>
#include <sys/types.h>

/* Starts zeroed. */
struct recorder {
    pid_t target;
    pid_t child;               /* 0 while nothing is being recorded */
    char folder[PATH_MAX / 2]; /* private, and removed with the recorder */
    char path[PATH_MAX];       /* of the latest recording that has begun; "" before the first */
    char next_path[PATH_MAX];  /* of one that was started and has no data yet; or "" */
    char log_path[PATH_MAX];
    char failure[ERROR_TEXT_SIZE]; /* why the latest recording failed, or "" */
    unsigned started_count;
    unsigned begun_count;
};

/* Fails if there is no such process. */
bool recorder_open(struct recorder *recorder, pid_t target, struct error *error);

/* Stops a recording, waits for it, and removes the files. Safe if it was never opened. */
void recorder_close(struct recorder *recorder);

/* Starts a recording into `next_path`. `duration` is as --for takes it. */
bool recorder_start(struct recorder *recorder, const char *duration, struct error *error);

/* Says that the file at `next_path` has data, so that it replaces the recording before. */
void recorder_keep_next(struct recorder *recorder);

/* Removes that file, after its recording has ended without data. */
void recorder_drop_next(struct recorder *recorder);

/* Asks a recording to end now. */
void recorder_stop(const struct recorder *recorder);

/* Notices that a recording has ended. */
void recorder_poll(struct recorder *recorder);

#endif
