/* Finds libjvmprof.so, and brings it into a running JVM. */
#ifndef ANALYZER_JVM_AGENT_LIBRARY_H
#define ANALYZER_JVM_AGENT_LIBRARY_H

#include "analyzer/jvm/attach.h"

#include <limits.h>

enum agent_start {
    AGENT_STARTED,
    AGENT_REFUSED,    /* it wrote the reason to its log */
    AGENT_NOT_LOADED, /* `error` has the reason */
};

/* The absolute path of the library: beside this program, or in ../lib/jvmprof from it. */
bool agent_library_find(char out[PATH_MAX], struct error *error);

/*
 * Starts the agent with `options`. A JVM that has a copy loaded keeps to that one. One that cannot
 * read ours gets a copy, at a path that is the same for every attach of this build.
 */
enum agent_start agent_library_start(struct attach_target *target, const char *options,
                                     struct error *error);

#endif
