/* One recording, from its options to its closed file. There is at most one at a time. */
#ifndef AGENT_SESSION_H
#define AGENT_SESSION_H

#include <jni.h>
#include <stdbool.h>

#include "agent/options/options.h"

bool session_is_active(void);

/* Takes a copy of `options` and opens the output. Returns false, having logged why, if it cannot.
 */
bool session_prepare(const struct options *options, bool is_attached);

/* Starts the samplers and the writer thread, on a Java thread. Returns false as above. */
bool session_start(JNIEnv *env);

/* For the end of the process: ends the recording, and waits a bounded time for its file to close.
 */
void session_end(void);

#endif
