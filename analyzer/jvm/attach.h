/*
 * HotSpot's attach protocol, for a JVM of any user and in any mount or PID namespace that the
 * caller has the right to reach. Nothing here prints.
 */
#ifndef ANALYZER_JVM_ATTACH_H
#define ANALYZER_JVM_ATTACH_H

#include "base/error.h"

#include <stddef.h>
#include <sys/types.h>

#define ATTACH_MAX_ARGUMENTS 3

struct attach_target;

/*
 * Checks that `pid` is a HotSpot JVM that can attach, and starts its attach listener if needed. No
 * other process is ever signalled. Returns NULL with `error` set.
 */
struct attach_target *attach_open(pid_t pid, struct error *error);

/*
 * Runs one of the JVM's attach commands, such as "dumpheap" with a path and "-live", and waits for
 * it without a time limit. `arguments` ends with NULL. Returns the JVM's output, which the caller
 * frees, or NULL with `error` set if the command was refused, the JVM ended or a signal came.
 */
char *attach_run(struct attach_target *target, const char *command, const char *const *arguments,
                 struct error *error);

/*
 * The path, as the JVM sees it, of `name` in a private scratch folder in its /tmp. The JVM may
 * create that file. Returns false with `error` set if the folder cannot be made.
 */
bool attach_scratch_path(struct attach_target *target, const char *name, char *out, size_t capacity,
                         struct error *error);

/*
 * Opens a regular file in the scratch folder with the `flags` of open(2), under the JVM user's
 * rights and following no link. The descriptor outlives the target. Returns -1 with `error` set.
 */
int attach_scratch_open(struct attach_target *target, const char *name, int flags,
                        struct error *error);

/* Joins the lines of a command's output in place, for a message. Returns `output`. */
char *attach_one_line(char *output);

/* Whether the JVM finds our open `file` at the absolute `path`, and may open it with `flags`. */
bool attach_shares_file(const struct attach_target *target, int file, const char *path, int flags);

/* Whether the JVM has not ended. */
bool attach_is_alive(const struct attach_target *target);

/* Removes the scratch folder with its files, and frees the target. `target` may be NULL. */
void attach_close(struct attach_target *target);

#endif
