/*
 * Notices the ends of a process that JVMTI does not announce: a JVM whose heap is too full for it
 * to shut down, exit() in native code, and -XX:+ExitOnOutOfMemoryError or CrashOnOutOfMemoryError.
 */
#ifndef AGENT_HOTSPOT_SUDDEN_EXIT_H
#define AGENT_HOTSPOT_SUDDEN_EXIT_H

#include <stdbool.h>

/*
 * Runs on the thread that is ending the process. It must not call the JVM, and may wait only for a
 * bounded time. `flag` is the JVM's option that ends it for lack of memory, or NULL.
 */
typedef void sudden_exit_listener(const char *flag);

/* Sets the listener, once and for good. It also runs after an orderly shutdown. */
void sudden_exit_watch(sudden_exit_listener *listener);

/*
 * Whether the JVM has ever thrown an OutOfMemoryError for its heap or metaspace. False before
 * sudden_exit_watch, and if libjvm has no symbols.
 */
bool jvm_has_run_out_of_memory(void);

#endif
