/* A stack as the samplers capture it: identities only, leaf first. The writer finds the names. */
#ifndef AGENT_CORE_HANDLER_FRAMES_H
#define AGENT_CORE_HANDLER_FRAMES_H

#include <stdbool.h>
#include <stdint.h>

#define BCI_UNKNOWN (-1)

enum frame_kind {
    FRAME_JAVA,   /* id: a jmethodID; detail: the bytecode index */
    FRAME_NATIVE, /* id: a pc; detail: its module */
    FRAME_STUB,   /* id: a pc in the code cache, or an enum pseudo_stub */
    FRAME_MARKER, /* detail: an enum marker */
};

/* Frames that stand for no code. */
enum pseudo_stub {
    STUB_NO_JAVA_FRAMES,
    STUB_CLASS_INITIALIZATION, /* the thread waits while another initializes a class */
    STUB_NOT_STARTED,          /* a virtual thread waits for its first carrier */
};

/* Why a stack, or a part of it, is missing. docs/accuracy.md explains each. */
enum marker {
    MARKER_NONE,
    MARKER_TRUNCATED,
    MARKER_BROKEN,
    MARKER_FAULT,
    MARKER_DEOPTIMIZING,
    MARKER_IN_GC,
    MARKER_UNKNOWN_NATIVE,
    MARKER_FRAMES_ON_HEAP,
    MARKER_NO_METHOD_ID,
    MARKER_UNLOADED,
    MARKER_SAMPLER_BUSY,
    MARKER_BUFFER_FULL,
    MARKER_MEMORY_LIMIT,
    MARKER_WRITE_FAILED,
    MARKER_SMALL_STACK,
    MARKER_SIGNAL_BLOCKED,
    MARKER_BEFORE_SAMPLING,
    MARKER_AFTER_SAMPLING,
    MARKER_TOO_SHORT,
    MARKER_COUNT,
};

/* Laid out as AsyncGetCallTrace's frame, with `kind` in its padding. */
struct frame {
    int32_t detail;
    int32_t kind;
    uintptr_t id;
};

/* There is room for one frame past `capacity`, so that a marker always fits. */
struct frame_list {
    struct frame *frames;
    int count;
    int capacity;
};

static inline struct frame frame_marker(enum marker marker)
{
    return (struct frame){.detail = (int32_t)marker, .kind = FRAME_MARKER};
}

static inline struct frame frame_java(uintptr_t method_id, int32_t bci)
{
    if (method_id == 0) {
        return frame_marker(MARKER_NO_METHOD_ID);
    }
    return (struct frame){
        .detail = bci < 0 ? BCI_UNKNOWN : bci, .kind = FRAME_JAVA, .id = method_id};
}

/* Returns false if the list is full. */
static inline bool frame_list_add(struct frame_list *list, struct frame frame)
{
    if (list->count >= list->capacity) {
        return false;
    }
    list->frames[list->count++] = frame;
    return true;
}

/* Ends the list with `marker`, unless that is MARKER_NONE. */
static inline void frame_list_end(struct frame_list *list, enum marker marker)
{
    if (marker != MARKER_NONE) {
        list->frames[list->count++] = frame_marker(marker);
    }
}

#endif
