/* Puts a wait for a monitor at the right place in a stack. Use inside fault_guard. */
#ifndef AGENT_HOTSPOT_HANDLER_MONITORS_H
#define AGENT_HOTSPOT_HANDLER_MONITORS_H

#include <stdbool.h>
#include <stdint.h>

#include "agent/core/handler/frames.h"
#include "agent/hotspot/handler/java_thread.h"

#define BYTECODE_MONITORENTER 0xC2

/* Whether `pc` is in the interpreter's code for the bytecode monitorenter. */
bool interpreter_is_entering_monitor(uintptr_t pc);

/*
 * The interpreter moves on to the next bytecode before it takes a monitor, and that bytecode is on
 * the line after the `synchronized`. Given a frame that is taking a monitor, this moves it back.
 */
void frame_rewind_to_monitor_enter(struct frame *frame);

/* Whether the frame is at a `synchronized` block's start or in Object.wait, where Java code waits.
 */
bool frame_uses_monitor(struct frame frame);

/*
 * A thread that needs a class which another is initializing waits inside the JVM, with no frame to
 * show it. This adds one above `list->frames[first]`, the thread's top Java frame.
 */
void monitors_mark_initialization_wait(struct frame_list *list, int first,
                                       const struct java_thread *thread);

/* The same for the stack of a thread that is known to wait on a monitor. */
void monitors_mark_unless_object_wait(struct frame_list *list, int first);

#endif
