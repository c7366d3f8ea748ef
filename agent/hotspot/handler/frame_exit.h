/*
 * Finds the caller of generated code that was stopped at any instruction, where its frame may be
 * half built, half dropped, or absent. It follows the code to a point where the JVM defines the
 * frame, and so never searches the stack. Use inside fault_guard.
 */
#ifndef AGENT_HOTSPOT_HANDLER_FRAME_EXIT_H
#define AGENT_HOTSPOT_HANDLER_FRAME_EXIT_H

#include <stdbool.h>

#include "agent/arch/machine_frame.h"
#include "agent/core/handler/frames.h"
#include "agent/hotspot/handler/java_thread.h"

struct frame_exit {
    struct machine_frame next; /* the caller, or where the code is about to jump */
    bool is_jump;
    bool is_complete; /* the frame was whole as it stood */
    bool has_method;  /* an interpreted frame: `method` describes it */
    struct frame method;
};

/*
 * `blob` holds the frame's pc, or is 0 for the interpreter. `context` is the ucontext_t that has
 * the frame's other registers, or NULL. Returns false if no way out is found.
 */
bool frame_exit_find(struct frame_exit *exit, const struct java_thread *thread,
                     const struct machine_frame *frame, uintptr_t blob, const void *context);

#endif
