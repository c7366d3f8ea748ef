#include "agent/hotspot/handler/monitors.h"

#include "agent/hotspot/handler/layout.h"
#include "agent/hotspot/handler/method.h"

bool interpreter_is_entering_monitor(uintptr_t pc)
{
    return pc >= layout.code.monitor_enter_start && pc < layout.code.monitor_enter_end;
}

/* 0 if it is no Java frame, or its Method is not known. */
static uintptr_t method_of(struct frame frame)
{
    return frame.kind == FRAME_JAVA ? method_of_id(frame.id) : 0;
}

static bool is_monitor_enter(struct frame frame, int32_t bci)
{
    uintptr_t method = method_of(frame);
    return method != 0 && method_bytecode(method, bci) == BYTECODE_MONITORENTER;
}

static bool is_object_wait(struct frame frame)
{
    uintptr_t method = method_of(frame);
    return method != 0 && (method_has_name(method, "wait") || method_has_name(method, "wait0"));
}

void frame_rewind_to_monitor_enter(struct frame *frame)
{
    if (!is_monitor_enter(*frame, frame->detail) && is_monitor_enter(*frame, frame->detail - 1)) {
        frame->detail--;
    }
}

bool frame_uses_monitor(struct frame frame)
{
    return is_monitor_enter(frame, frame.detail) || is_object_wait(frame);
}

void monitors_mark_unless_object_wait(struct frame_list *list, int first)
{
    if (first >= list->count || list->count >= list->capacity ||
        method_of(list->frames[first]) == 0 || is_object_wait(list->frames[first])) {
        return;
    }
    struct frame carried = {.kind = FRAME_STUB, .id = STUB_CLASS_INITIALIZATION};
    for (int i = first; i < list->count; i++) {
        struct frame displaced = list->frames[i];
        list->frames[i] = carried;
        carried = displaced;
    }
    list->frames[list->count++] = carried;
}

void monitors_mark_initialization_wait(struct frame_list *list, int first,
                                       const struct java_thread *thread)
{
    if (layout.thread.waiting_monitor != ABSENT &&
        load_word(thread->address, layout.thread.waiting_monitor) != 0) {
        monitors_mark_unless_object_wait(list, first);
    }
}
