/* What `jvmprof record` was asked for, and the two ways to get it. */
#ifndef ANALYZER_JVM_RECORD_H
#define ANALYZER_JVM_RECORD_H

#include "base/error.h"

#include <limits.h>
#include <stdint.h>
#include <sys/types.h>

enum {
    RECORD_OPTIONS_SIZE = 4 * PATH_MAX
};

struct record_request {
    char output[PATH_MAX]; /* absolute */
    bool is_folder;
    int64_t duration_ns;               /* 0: until Ctrl-C or the JVM's end */
    char options[RECORD_OPTIONS_SIZE]; /* for the agent; each ends with a comma */
};

/* Adds "NAME=VALUE," to the options, or with a NULL name just "VALUE,". */
bool record_add_option(struct record_request *request, const char *name, const char *value,
                       struct error *error);

/* The same for a path in which the agent must not expand '%'. It may hold no comma. */
bool record_add_path(struct record_request *request, const char *name, const char *path,
                     struct error *error);

/*
 * Opens the output file for reading and writing, creating it but not emptying it. Fails if a JVM is
 * writing it. Give the descriptor to record_close_output, which removes a file that stayed empty.
 */
int record_open_output(const struct record_request *request, struct error *error);
void record_close_output(const struct record_request *request, int file);

/* Whether an agent holds its lock on the file. */
bool record_is_being_written(int file);

/*
 * Runs `words` with the agent, and passes signals on. Sets `exit_code` once the program has run, to
 * its own or to 128 plus the signal that ended it. Returns whether there is a new recording.
 */
bool record_launched(struct record_request *request, char **words, int *exit_code,
                     struct error *error);

/* Records a running JVM until the time is up, a signal comes or the JVM ends. */
bool record_attached(struct record_request *request, pid_t pid, struct error *error);

#endif
