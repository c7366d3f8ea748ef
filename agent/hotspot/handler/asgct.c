#include "agent/hotspot/handler/asgct.h"

#include "agent/hotspot/handler/layout.h"

#define FAILED_IN_GC (-2)
#define FAILED_IN_DEOPTIMIZATION (-9)

struct call_trace {
    JNIEnv *env;
    jint frame_count; /* negative on failure */
    struct frame *frames;
};

typedef void async_get_call_trace(struct call_trace *trace, jint depth, const void *context);

static async_get_call_trace *get_call_trace;

void asgct_bind(void *function)
{
    get_call_trace = (async_get_call_trace *)function;
}

enum marker asgct_add_frames(struct frame_list *list, JNIEnv *env, const void *context)
{
    /* Asking for one frame more than fits tells a cut stack from one that just fits. */
    int room = list->capacity - list->count;
    struct call_trace trace = {.env = env, .frames = &list->frames[list->count]};
    get_call_trace(&trace, room + 1, context);
    if (trace.frame_count == FAILED_IN_GC) {
        return MARKER_IN_GC;
    }
    if (trace.frame_count < 0) {
        return trace.frame_count == FAILED_IN_DEOPTIMIZATION ? MARKER_DEOPTIMIZING : MARKER_BROKEN;
    }
    int count = trace.frame_count > room ? room : trace.frame_count;
    for (int i = 0; i < count; i++) {
        if (trace.frames[i].id == 0 && layout.knows_frames) {
            return MARKER_NO_METHOD_ID; /* our walker can tell which class needs ids */
        }
        trace.frames[i] = frame_java(trace.frames[i].id, trace.frames[i].detail);
    }
    list->count += count;
    return trace.frame_count > room ? MARKER_TRUNCATED : MARKER_NONE;
}
