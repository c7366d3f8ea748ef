/* Another process, and its view of the file system, which may be a hostile container's. */
#ifndef ANALYZER_JVM_PROCESS_H
#define ANALYZER_JVM_PROCESS_H

#include "base/error.h"

#include <stdint.h>
#include <sys/types.h>

struct process {
    pid_t pid;
    int folder; /* its /proc folder, which stays tied to it even if the pid is reused */
    char name[32];
    char state;
    pid_t inner_pid; /* in its own PID namespace */
    uid_t uid;       /* effective */
    gid_t gid;
    long thread_count;
    bool catches_quit;
    int64_t age_ns;
};

/* On success, call process_close. */
bool process_open(struct process *process, pid_t pid, struct error *error);

/* Reads the fields again. False if the process has ended. */
bool process_refresh(struct process *process);

bool process_signal(const struct process *process, int number);

/*
 * Reads up to 16 MiB of a file in its /proc folder, or with process_read_file of any open file,
 * which it closes. The caller frees the text, which has a NUL added. NULL with errno on failure.
 */
char *process_read(const struct process *process, const char *name, size_t *size);
char *process_read_file(int file, size_t *size);

/*
 * Between these two calls, root acts with the process's user and group and no more, so that a link
 * which that user planted leads nowhere new. They do nothing for other callers, and do not nest.
 */
void process_borrow_rights(const struct process *process);
void process_return_rights(void);

/*
 * Opens the folder or regular file that the process would find at `path`, with its rights. With
 * O_DIRECTORY, the result is only good for the *at calls. Returns -1 with errno on failure.
 */
int process_open_path(const struct process *process, const char *path, int flags);

/* Turns an O_PATH descriptor of a regular file into one with `flags`. Closes `handle`. */
int process_reopen_regular(int handle, int flags);

void process_close(struct process *process);

#endif
