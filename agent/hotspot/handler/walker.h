/* Walks a Java thread's stack from HotSpot's own structures. Use inside fault_guard. */
#ifndef AGENT_HOTSPOT_HANDLER_WALKER_H
#define AGENT_HOTSPOT_HANDLER_WALKER_H

#include <stdbool.h>

#include "agent/arch/machine_frame.h"
#include "agent/core/handler/frames.h"
#include "agent/hotspot/handler/java_thread.h"
#include "agent/hotspot/handler/pc_cache.h"

/* How much is known of a frame's state. */
enum frame_state {
    FRAME_INTERRUPTED, /* at any instruction */
    FRAME_LEAF_CALL,   /* at a call to native code or a stub, perhaps with registers pushed */
    FRAME_WALKABLE,    /* at a call from where the JVM itself could walk it */
};

struct walk {
    const struct java_thread *thread;
    struct frame_list *list;
    struct machine_frame frame;
    enum frame_state frame_state;
    const void *context;    /* the ucontext_t of `frame`, or NULL */
    int proven_count;       /* frames that are right even if the walk breaks later */
    struct pc_hints *hints; /* the walk adds to them, unless this is NULL */
};

/* Places the walk at the thread's last Java frame. Returns false if the JVM has not saved one. */
bool walk_start_at_anchor(struct walk *walk);

/* Whether the frame stands as AsyncGetCallTrace assumes, so that its answer can be trusted. */
bool walk_is_at_whole_frame(const struct walk *walk);

/*
 * Adds frames up to the thread's first, and returns MARKER_NONE. Otherwise it returns why it
 * stopped, and leaves only frames that are proven.
 */
enum marker walk_to_root(struct walk *walk);

#endif
