/* The names of recordings. Functions that write a path return false if it passes PATH_MAX. */
#ifndef AGENT_OUTPUT_FILE_NAMES_H
#define AGENT_OUTPUT_FILE_NAMES_H

#include <stdbool.h>
#include <stdint.h>

#include "agent/options/options.h"

/* `pattern` with %p as the process id, %t as the time in UTC, and %% as %. */
bool file_name_expand(char out[PATH_MAX], const char *pattern, int64_t epoch_ns);

/* Puts "-NUMBER" before the extensions of `path`. */
bool file_name_number(char out[PATH_MAX], const char *path, unsigned number);

/* FOLDER/SERVICE-TIME-PID-SEQUENCE.pb.gz. A service's names sort from oldest to newest. */
bool file_name_rotated(char out[PATH_MAX], const char *folder, const char *service,
                       int64_t epoch_ns, unsigned sequence);

/* Whether file_name_rotated could have given this last part of a path, for any process. */
bool file_name_is_rotated(const char *name, const char *service);

#endif
