#include "agent/hotspot/allocator_hook.h"

#include "agent/hotspot/code_patch.h"
#include "agent/hotspot/handler/layout.h"
#include "agent/hotspot/vm_tables.h"

/* The two functions through which the allocator tells Flight Recorder, whether it runs or not. */
enum {
    IN_NEW_TLAB,
    OUTSIDE_TLAB,
    HOOK_COUNT
};

typedef void in_new_tlab_function(uintptr_t klass, void *object, size_t tlab_bytes,
                                  size_t object_bytes, uintptr_t thread);
typedef void outside_tlab_function(uintptr_t klass, void *object, size_t object_bytes,
                                   uintptr_t thread);

static uintptr_t functions[HOOK_COUNT];
static struct code_patch patches[HOOK_COUNT];
static tlab_miss_listener *miss_listener;
static bool is_installed;

static void report(uintptr_t klass, size_t tlab_bytes, size_t object_bytes, uintptr_t thread)
{
    JNIEnv *env = (JNIEnv *)(thread + (uintptr_t)layout.thread.env);
    miss_listener(&(struct tlab_miss){env, thread, klass, object_bytes, tlab_bytes});
}

static void on_new_tlab(uintptr_t klass, void *object, size_t tlab_bytes, size_t object_bytes,
                        uintptr_t thread)
{
    report(klass, tlab_bytes, object_bytes, thread);
    in_new_tlab_function *original = (in_new_tlab_function *)patches[IN_NEW_TLAB].detour.original;
    original(klass, object, tlab_bytes, object_bytes, thread);
}

static void on_outside_tlab(uintptr_t klass, void *object, size_t object_bytes, uintptr_t thread)
{
    report(klass, 0, object_bytes, thread);
    outside_tlab_function *original =
        (outside_tlab_function *)patches[OUTSIDE_TLAB].detour.original;
    original(klass, object, object_bytes, thread);
}

/* The names reach into the parameter lists, since other builds have other parameters. */
static bool find_functions(void)
{
    static const char *const in_jdk_8[HOOK_COUNT] = {
        "_ZN11AllocTracer33send_allocation_in_new_tlab_eventE11KlassHandleP8HeapWordmmP6Thread",
        "_ZN11AllocTracer34send_allocation_outside_tlab_eventE11KlassHandleP8HeapWordmP6Thread",
    };
    static const char *const later[HOOK_COUNT] = {
        "_ZN11AllocTracer27send_allocation_in_new_tlabEP5KlassP",
        "_ZN11AllocTracer28send_allocation_outside_tlabEP5KlassP",
    };
    vm_symbols_find(layout.jdk_version == 8 ? in_jdk_8 : later, functions, HOOK_COUNT);
    return functions[IN_NEW_TLAB] != 0 && functions[OUTSIDE_TLAB] != 0;
}

/* With this flag of JDK 8, C1's stubs take memory from eden without calling the allocator. */
void allocator_hook_prepare(void)
{
    bool *refills_in_stubs = vm_flag("FastTLABRefill");
    if (refills_in_stubs != NULL) {
        *refills_in_stubs = false;
    }
}

const char *allocator_hook_install(jvmtiEnv *jvmti, tlab_miss_listener *listener)
{
    if (is_installed) {
        return NULL;
    }
    if (!layout.knows_frames || !layout.knows_tlab) {
        return "the agent does not understand this JVM";
    }
    if (!find_functions()) {
        return "this libjvm has no AllocTracer symbols; install the JDK's debug symbols";
    }
    miss_listener = listener;
    patches[IN_NEW_TLAB] =
        (struct code_patch){.function = functions[IN_NEW_TLAB], .hook = (uintptr_t)on_new_tlab};
    patches[OUTSIDE_TLAB] = (struct code_patch){.function = functions[OUTSIDE_TLAB],
                                                .hook = (uintptr_t)on_outside_tlab};
    enum patch_outcome outcome = code_patch_apply(jvmti, patches, HOOK_COUNT);
    if (outcome == PATCH_UNKNOWN_CODE) {
        return "the JVM's allocator cannot be patched, or another agent has patched it";
    }
    is_installed = outcome == PATCH_APPLIED;
    return is_installed ? NULL : "the system forbids changing the JVM's code";
}
