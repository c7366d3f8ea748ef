#include "agent/samplers/wall_jvmti.h"

#include "agent/core/handler/fault.h"
#include "agent/hotspot/handler/layout.h"
#include "agent/hotspot/handler/monitors.h"
#include "agent/hotspot/jvm.h"
#include "agent/samplers/jvmti_stack.h"
#include "agent/threads/threads.h"

struct captured_stack {
    struct frame_list *list;
    const struct java_thread *thread;
};

static jobject system_group;
static JNIEnv *own_env;

void wall_jvmti_prepare(JNIEnv *env)
{
    system_group = jvm_system_group(env);
}

bool wall_jvmti_attach(const char *thread_name)
{
    threads_declare_agent();
    JavaVMAttachArgs arguments = {JNI_VERSION_1_6, (char *)thread_name, system_group};
    return (*jvm.vm)->AttachCurrentThreadAsDaemon(jvm.vm, (void **)&own_env, &arguments) == JNI_OK;
}

void wall_jvmti_detach(void)
{
    (*jvm.vm)->DetachCurrentThread(jvm.vm);
}

bool wall_jvmti_read_state(const struct thread_slot *slot, enum java_state *state,
                           bool *awaits_monitor)
{
    jthread thread = threads_object_of(own_env, slot);
    if (thread == NULL) {
        return false;
    }
    jint flags = 0;
    (*jvm.jvmti)->GetThreadState(jvm.jvmti, thread, &flags);
    (*own_env)->DeleteLocalRef(own_env, thread);
    /* A service thread that waits inside the JVM is "runnable" too, so that says little. */
    if ((flags & JVMTI_THREAD_STATE_IN_NATIVE) != 0) {
        *state = JAVA_STATE_NATIVE;
    } else {
        *state = (flags & JVMTI_THREAD_STATE_RUNNABLE) != 0 ? JAVA_STATE_OTHER : JAVA_STATE_BLOCKED;
    }
    *awaits_monitor = (flags & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER) != 0;
    return (flags & JVMTI_THREAD_STATE_ALIVE) != 0;
}

static void rewind_top_frame(void *frame)
{
    frame_rewind_to_monitor_enter(frame);
}

static void mark_initialization_wait(void *argument)
{
    const struct captured_stack *stack = argument;
    monitors_mark_initialization_wait(stack->list, 0, stack->thread);
}

void wall_jvmti_read_stack(const struct thread_slot *slot, struct frame_list *list)
{
    jthread thread = threads_object_of(own_env, slot);
    if (thread == NULL) {
        frame_list_end(list, MARKER_BROKEN);
        return;
    }
    jvmti_stack_capture(list, thread);
    jint flags = 0;
    (*jvm.jvmti)->GetThreadState(jvm.jvmti, thread, &flags);
    if ((flags & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER) != 0 && layout.knows_methods &&
        list->count > 0) {
        fault_guard(rewind_top_frame, &list->frames[0]);
    }
    if (layout.knows_threads && layout.knows_methods) {
        fault_guard(mark_initialization_wait, &(struct captured_stack){list, &slot->java});
    }
    (*own_env)->DeleteLocalRef(own_env, thread);
}
