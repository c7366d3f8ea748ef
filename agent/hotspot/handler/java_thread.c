#include "agent/hotspot/handler/java_thread.h"

#include "agent/hotspot/handler/layout.h"

struct layout layout;

struct java_thread java_thread_of(JNIEnv *env)
{
    struct java_thread thread = {.env = env};
    if (layout.knows_threads) {
        thread.address = (uintptr_t)env - (uintptr_t)layout.thread.env;
        thread.stack_end = load_word(thread.address, layout.thread.stack_base);
        thread.stack_start = thread.stack_end - load_word(thread.address, layout.thread.stack_size);
    }
    return thread;
}

void java_thread_prefetch(const struct java_thread *thread)
{
    __builtin_prefetch((const char *)thread->address + layout.thread.state);
    __builtin_prefetch((const char *)thread->address + layout.thread.anchor + layout.anchor.sp);
}

enum java_state java_thread_state(const struct java_thread *thread)
{
    int state = load_int(thread->address, layout.thread.state);
    if (state == layout.thread.in_java) {
        return JAVA_STATE_JAVA;
    }
    if (state == layout.thread.in_native) {
        return JAVA_STATE_NATIVE;
    }
    return state == layout.thread.blocked ? JAVA_STATE_BLOCKED : JAVA_STATE_OTHER;
}

uintptr_t java_thread_last_sp(const struct java_thread *thread)
{
    return load_word(thread->address, layout.thread.anchor + layout.anchor.sp);
}

bool java_thread_awaits_monitor(const struct java_thread *thread)
{
    return load_word(thread->address, layout.thread.pending_monitor) != 0;
}

bool java_thread_is_deoptimizing(const struct java_thread *thread)
{
    return load_word(thread->address, layout.thread.deoptimization) != 0;
}

bool java_thread_is_carrier(const struct java_thread *thread)
{
    if (layout.thread.virtual_object == ABSENT) {
        return false;
    }
    uintptr_t platform = load_word(thread->address, layout.thread.platform_object);
    uintptr_t current = load_word(thread->address, layout.thread.virtual_object);
    return platform != 0 && current != 0 && load_word(platform, 0) != load_word(current, 0);
}

struct machine_frame java_anchor_frame(uintptr_t anchor)
{
    struct machine_frame frame = {
        .sp = load_word(anchor, layout.anchor.sp),
        .fp = load_word(anchor, layout.anchor.fp),
        .pc = load_word(anchor, layout.anchor.pc),
    };
    /* To save a store, most calls into the JVM leave the pc where the call instruction put it. */
    if (frame.sp != 0 && frame.pc == 0) {
        frame.pc = load_return_address(frame.sp);
    }
    return frame;
}
