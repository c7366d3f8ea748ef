#include "agent/hotspot/attaching_threads.h"

#include <stdatomic.h>

#include "agent/hotspot/handler/layout.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/vm_tables.h"

#define FIRST_AFFECTED_JDK 20
#define LAST_AFFECTED_JDK 21

typedef void setup_function(void *collector);

static struct named_patch named;
static atomic_int object_from_env; /* where a thread's handle of its Thread is; 0 until known */

static bool lacks_thread_object(void)
{
    int offset = atomic_load_explicit(&object_from_env, memory_order_relaxed);
    JNIEnv *env = NULL;
    return offset != 0 && (*jvm.vm)->GetEnv(jvm.vm, (void **)&env, JNI_VERSION_1_6) == JNI_OK &&
           *(const uintptr_t *)((const char *)env + offset) == 0;
}

/* A collector that is not set up gets no events, and has nothing to undo. */
static void on_setup(void *collector)
{
    if (!lacks_thread_object()) {
        ((setup_function *)named.patch.detour.original)(collector);
    }
}

struct named_patch *attaching_threads_patch(void)
{
    if (jvm.jdk_version >= FIRST_AFFECTED_JDK && jvm.jdk_version <= LAST_AFFECTED_JDK) {
        named.symbol = "_ZN19JvmtiEventCollector24setup_jvmti_thread_stateEv";
        named.patch.hook = (uintptr_t)on_setup;
    }
    return &named;
}

void attaching_threads_learn(void)
{
    int object = layout.knows_threads ? vm_field_offset("JavaThread::_threadObj") : ABSENT;
    if (object != ABSENT) {
        atomic_store(&object_from_env, object - layout.thread.env);
    }
}
