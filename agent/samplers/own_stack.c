#include "agent/samplers/own_stack.h"

#include <string.h>

#include "agent/hotspot/handler/layout.h"
#include "agent/hotspot/handler/monitors.h"
#include "agent/hotspot/jvm.h"
#include "agent/samplers/handler/capture.h"
#include "agent/samplers/jvmti_stack.h"

void own_class_name(struct class_name *name, jclass class)
{
    if (class_copy_name(name, class)) {
        return;
    }
    char *signature = NULL;
    (*jvm.jvmti)->GetClassSignature(jvm.jvmti, class, &signature, NULL);
    name->length = signature != NULL ? (uint16_t)strnlen(signature, CLASS_NAME_SIZE) : 0;
    memcpy(name->text, signature != NULL ? signature : "", name->length);
    jvm_free(signature);
}

/* The methods on the calling thread's own stack cannot be unloaded, so they are safe to read. */
static void capture(struct frame_list *list, const struct thread_slot *slot, bool has_waited)
{
    if (layout.knows_frames) {
        capture_outside_java(list, &slot->java);
        return;
    }
    jvmti_stack_capture(list, NULL);
    if (has_waited && layout.knows_methods && list->count > 0) {
        frame_rewind_to_monitor_enter(&list->frames[0]);
    }
}

void own_stack_capture(struct frame_list *list, const struct thread_slot *slot)
{
    capture(list, slot, false);
}

bool own_stack_asked_for_monitor(const struct thread_slot *slot)
{
    struct frame frames[2];
    struct frame_list top = {frames, 0, 1};
    capture(&top, slot, true);
    return !layout.knows_methods || top.count == 0 || frames[0].kind == FRAME_MARKER ||
           frame_uses_monitor(frames[0]);
}

bool own_stack_publish(struct thread_slot *slot, struct event *events, int count,
                       const struct class_name *name)
{
    struct frame busy = frame_marker(MARKER_SAMPLER_BUSY);
    struct frame_list list = {&busy, 1, 1};
    bool has_list = capture_begin(&list);
    if (has_list && layout.knows_frames) {
        capture_own(&list, slot);
    } else if (has_list) {
        capture(&list, slot, events[0].kind == EVENT_LOCK);
    }
    bool is_published = false;
    for (int i = 0; i < count; i++) {
        events[i].extra_size = name->length;
        is_published = thread_slot_publish(slot, &events[i], &list, name->text);
    }
    if (has_list) {
        capture_end(&list, events[0].time_ns);
    }
    return is_published;
}
