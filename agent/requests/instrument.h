/* Has the entry points of requests changed: as their classes load, and in those that have. */
#ifndef AGENT_REQUESTS_INSTRUMENT_H
#define AGENT_REQUESTS_INSTRUMENT_H

#include <jvmti.h>

#include "agent/options/options.h"

void instrument_add_callbacks(jvmtiEventCallbacks *callbacks);

/* Asks for the right to change classes, which at launch spares a later loss of compiled code. */
void instrument_prepare(const struct options *options);

/* `options` must last until the stop. Returns whether requests are being found. */
bool instrument_start(JNIEnv *env, const struct options *options);

/* Leaves the hooks idle, and warns of each trace= that found no method. */
void instrument_stop(JNIEnv *env);

#endif
