#include "agent/hotspot/allocator_hook.h"

#include <stdatomic.h>

#include "agent/hotspot/code_patch.h"
#include "agent/hotspot/handler/layout.h"
#include "agent/hotspot/refill_stubs.h"
#include "agent/hotspot/tlab_cut.h"
#include "agent/hotspot/vm_tables.h"

enum {
    /* Through these two the allocator tells Flight Recorder, whether that runs or not. */
    IN_NEW_TLAB,
    OUTSIDE_TLAB,
    TRACER_COUNT,
    /* With these three, JDK 8's TLABs are cut. */
    SLOW_PATH = TRACER_COUNT,
    FILL_WITH_OBJECT,
    SET_UP_TLAB,
    FUNCTION_COUNT
};

typedef void in_new_tlab_function(uintptr_t klass, void *object, size_t tlab_bytes,
                                  size_t object_bytes, uintptr_t thread);
typedef void outside_tlab_function(uintptr_t klass, void *object, size_t object_bytes,
                                   uintptr_t thread);
typedef void *slow_path_function(uintptr_t klass, uintptr_t thread, size_t object_words);

static uintptr_t functions[FUNCTION_COUNT];
static struct code_patch patches[SLOW_PATH + 1];
static tlab_miss_listener *miss_listener;
static bool is_installed;
static atomic_bool cuts_tlabs;

static void report(struct tlab_miss miss)
{
    miss.env = (JNIEnv *)(miss.thread + (uintptr_t)layout.thread.env);
    size_t bytes_to_cut = miss_listener(&miss);
    if (bytes_to_cut != TLAB_NO_CUT) {
        tlab_cut(miss.thread, bytes_to_cut);
    }
}

/* JDK 8 calls it for an object that does not fit. With NULL, the object goes outside the TLAB. */
static void *on_slow_path(uintptr_t klass, uintptr_t thread, size_t object_words)
{
    size_t bytes = object_words * sizeof(uintptr_t);
    tlab_cut_undo(thread);
    void *object = tlab_allocate(thread, bytes);
    if (object == NULL) {
        slow_path_function *original = (slow_path_function *)patches[SLOW_PATH].detour.original;
        object = original(klass, thread, object_words);
    }
    if (object != NULL) {
        report((struct tlab_miss){.thread = thread, .klass = klass, .object_bytes = bytes});
    }
    return object;
}

static void on_new_tlab(uintptr_t klass, void *object, size_t tlab_bytes, size_t object_bytes,
                        uintptr_t thread)
{
    if (allocator_hook_can_cut_tlabs()) {
        /* Zulu calls this after the slow path, and takes the size from the TLAB's end. */
        tlab_bytes += tlab_cut_hidden_bytes();
    } else {
        report((struct tlab_miss){NULL, thread, klass, object_bytes, false, tlab_bytes});
    }
    in_new_tlab_function *original = (in_new_tlab_function *)patches[IN_NEW_TLAB].detour.original;
    original(klass, object, tlab_bytes, object_bytes, thread);
}

static void on_outside_tlab(uintptr_t klass, void *object, size_t object_bytes, uintptr_t thread)
{
    report((struct tlab_miss){NULL, thread, klass, object_bytes, true, 0});
    outside_tlab_function *original =
        (outside_tlab_function *)patches[OUTSIDE_TLAB].detour.original;
    original(klass, object, object_bytes, thread);
}

/* The names reach into the parameter lists, since other builds have other parameters. */
static bool find_functions(void)
{
    static const char *const in_jdk_8[FUNCTION_COUNT] = {
        "_ZN11AllocTracer33send_allocation_in_new_tlab_eventE11KlassHandleP8HeapWordmmP6Thread",
        "_ZN11AllocTracer34send_allocation_outside_tlab_eventE11KlassHandleP8HeapWordmP6Thread",
        "_ZN13CollectedHeap23allocate_from_tlab_slowE11KlassHandleP6Threadm",
        "_ZN13CollectedHeap16fill_with_objectEP8HeapWordmb",
        "_ZN22ThreadLocalAllocBuffer4fillEP8HeapWordS1_m",
    };
    static const char *const later[TRACER_COUNT] = {
        "_ZN11AllocTracer27send_allocation_in_new_tlabEP5KlassP",
        "_ZN11AllocTracer28send_allocation_outside_tlabEP5KlassP",
    };
    bool is_jdk_8 = layout.jdk_version == 8;
    vm_symbols_find(is_jdk_8 ? in_jdk_8 : later, functions,
                    is_jdk_8 ? FUNCTION_COUNT : TRACER_COUNT);
    return functions[IN_NEW_TLAB] != 0 && functions[OUTSIDE_TLAB] != 0;
}

/* C1's stubs would throw away the rest of a TLAB that is cut, and so bring more collections. */
static bool hook_slow_path(jvmtiEnv *jvmti)
{
    refill_stubs_bypass(jvmti);
    patches[SLOW_PATH] =
        (struct code_patch){.function = functions[SLOW_PATH], .hook = (uintptr_t)on_slow_path};
    return functions[SLOW_PATH] != 0 && !refill_stubs_are_in_use() &&
           tlab_cut_open(functions[FILL_WITH_OBJECT], functions[SET_UP_TLAB]) &&
           code_patch_apply(jvmti, &patches[SLOW_PATH], 1) == PATCH_APPLIED;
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
    enum patch_outcome outcome = code_patch_apply(jvmti, patches, TRACER_COUNT);
    if (outcome == PATCH_UNKNOWN_CODE) {
        return "the JVM's allocator cannot be patched, or another agent has patched it";
    }
    is_installed = outcome == PATCH_APPLIED;
    atomic_store(&cuts_tlabs, is_installed && hook_slow_path(jvmti));
    return is_installed ? NULL : "the system forbids changing the JVM's code";
}

bool allocator_hook_can_cut_tlabs(void)
{
    return atomic_load_explicit(&cuts_tlabs, memory_order_acquire);
}
