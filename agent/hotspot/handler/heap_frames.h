/*
 * A virtual thread that resumes gets only its newest frames back on the stack. The rest stay in
 * StackChunk objects on the heap until it returns to them. Use inside fault_guard.
 */
#ifndef AGENT_HOTSPOT_HANDLER_HEAP_FRAMES_H
#define AGENT_HOTSPOT_HANDLER_HEAP_FRAMES_H

#include <stdatomic.h>
#include <stdbool.h>

#include "agent/core/handler/frames.h"
#include "agent/hotspot/handler/java_thread.h"

/* Filled in by hotspot/continuations.c. */
struct chunk_layout {
    _Atomic bool is_known;
    int continuation, tail, parent, sp, size, stack;
    int bottom, argument_size; /* a JVM has one of these, and the other is 0 */
    uintptr_t root_method;     /* the jmethodID of Continuation.enter */
    bool has_narrow_references;
    uintptr_t narrow_base;
    int narrow_shift;
    uintptr_t colour_bad_mask, colour_shift; /* generational ZGC's variables, or 0 */
};

extern struct chunk_layout chunk_layout;

/* Adds the frames that the thread's virtual thread has on the heap. Returns why it stopped short.
 */
enum marker heap_frames_add(struct frame_list *list, const struct java_thread *thread);

/* Adds the frames of the StackChunk at this address. Needs chunk_layout.is_known. */
enum marker heap_frames_add_chunk(struct frame_list *list, uintptr_t chunk);

/* Whether the blob has the stubs that "thaw" frames: move them from the heap to the stack. */
bool heap_frames_is_thaw_stub(uintptr_t blob);

#endif
