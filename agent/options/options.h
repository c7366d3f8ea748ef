/* The agent's options: docs/agent.md lists them. */
#ifndef AGENT_OPTIONS_OPTIONS_H
#define AGENT_OPTIONS_OPTIONS_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define OPTIONS_DEFAULT_FILE "jvmprof-%p-%t.pb.gz"
#define OPTIONS_MAX_LABELS 32
#define OPTIONS_MAX_TRACES 32
#define OPTIONS_TEXT_SIZE 256
#define OPTIONS_MESSAGE_SIZE 1024

enum walker_choice {
    WALKER_ASGCT,
    WALKER_VM,
    WALKER_COMPARE, /* as WALKER_ASGCT, and counts where the two walkers differ */
};

struct option_label {
    char key[OPTIONS_TEXT_SIZE];
    char value[OPTIONS_TEXT_SIZE];
};

/* An interval, length or size of 0 is "off" or "no limit". An empty string was not given. */
struct options {
    bool enabled;
    int64_t cpu_interval_ns;
    int64_t wall_interval_ns; /* whole milliseconds */
    int64_t alloc_interval_bytes;
    int64_t native_interval_bytes;
    int64_t lock_interval_ns;
    bool live;
    bool gc;
    bool exceptions;
    bool native_frames;
    bool exact_tlab;
    enum walker_choice walker;
    int depth;
    int signal; /* 0: the first free one */
    int64_t memory_limit_bytes;
    int64_t delay_ns;
    int64_t duration_ns;

    bool requests;
    char traces[OPTIONS_MAX_TRACES][OPTIONS_TEXT_SIZE]; /* each a CLASS.METHOD, and no two alike */
    int trace_count;

    char file[PATH_MAX];
    char dir[PATH_MAX];
    int64_t rotate_ns;
    int64_t keep_ns;
    int64_t keep_files;
    int64_t max_size_bytes;
    char log[PATH_MAX];
    char owner[PATH_MAX]; /* the recording ends once nobody holds a flock on this file */

    char service[OPTIONS_TEXT_SIZE];
    char version[OPTIONS_TEXT_SIZE];
    struct option_label labels[OPTIONS_MAX_LABELS];
    int label_count;

    char warning[OPTIONS_MESSAGE_SIZE]; /* about flags that were accepted and have no effect */
    char error[OPTIONS_MESSAGE_SIZE];
};

#endif
