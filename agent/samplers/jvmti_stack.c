#include "agent/samplers/jvmti_stack.h"

#include "agent/hotspot/jvm.h"

_Static_assert(sizeof(jvmtiFrameInfo) == sizeof(struct frame), "frames are converted in place");

void jvmti_stack_capture(struct frame_list *list, jthread thread)
{
    jint count = 0;
    jvmtiFrameInfo *frames = (jvmtiFrameInfo *)list->frames;
    if ((*jvm.jvmti)->GetStackTrace(jvm.jvmti, thread, 0, list->capacity + 1, frames, &count) !=
        JVMTI_ERROR_NONE) {
        frame_list_end(list, MARKER_BROKEN);
        return;
    }
    for (jint i = 0; i < count; i++) {
        if (!frame_list_add(list,
                            frame_java((uintptr_t)frames[i].method, (int32_t)frames[i].location))) {
            frame_list_end(list, MARKER_TRUNCATED);
        }
    }
}
