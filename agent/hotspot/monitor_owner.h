/*
 * Reads from the JVM's memory which monitor a thread waits for, and who owns it. Nothing here stops
 * a thread or calls the JVM, so an answer may be out of date at once.
 */
#ifndef AGENT_HOTSPOT_MONITOR_OWNER_H
#define AGENT_HOTSPOT_MONITOR_OWNER_H

#include <stdbool.h>
#include <stdint.h>

#include "agent/hotspot/handler/java_thread.h"

/* What a monitor says of its owner. Both are 0 if it has none, or if that could not be read. */
struct monitor_owner {
    uintptr_t word;   /* a thread, an address in its stack or its id, depending on the JDK */
    uintptr_t object; /* set instead where only the owner knows that it has locked this object */
};

/* Before any other call. Returns false if this JVM does not describe its monitors. */
bool monitor_owner_look_up(void);

/* The monitor that the thread is blocked on, or 0. Needs layout.knows_threads. */
uintptr_t monitor_awaited_by(const struct java_thread *thread);

struct monitor_owner monitor_owner_read(uintptr_t monitor);

bool monitor_owner_is(struct monitor_owner owner, const struct java_thread *thread);

#endif
