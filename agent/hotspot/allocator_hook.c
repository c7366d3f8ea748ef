#include "agent/hotspot/allocator_hook.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "agent/arch/detour.h"
#include "agent/hotspot/handler/layout.h"
#include "agent/hotspot/vm_tables.h"

#define ISLAND_SEARCH_STEP ((uintptr_t)1 << 20)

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
static struct detour detours[HOOK_COUNT];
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
    in_new_tlab_function *original = (in_new_tlab_function *)detours[IN_NEW_TLAB].original;
    original(klass, object, tlab_bytes, object_bytes, thread);
}

static void on_outside_tlab(uintptr_t klass, void *object, size_t object_bytes, uintptr_t thread)
{
    report(klass, 0, object_bytes, thread);
    outside_tlab_function *original = (outside_tlab_function *)detours[OUTSIDE_TLAB].original;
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

static bool is_in_reach(uintptr_t island)
{
    return island - functions[0] + DETOUR_REACH_BYTES < 2 * DETOUR_REACH_BYTES;
}

static uint8_t *map_island(size_t page)
{
    uintptr_t hint = functions[0] & ~(page - 1);
    for (; is_in_reach(hint); hint -= ISLAND_SEARCH_STEP) {
        void *island =
            mmap((void *)hint, page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (island == MAP_FAILED) {
            return NULL;
        }
        if (is_in_reach((uintptr_t)island)) {
            return island;
        }
        munmap(island, page);
    }
    return NULL;
}

static bool build_detours(size_t page)
{
    uint8_t *island = map_island(page);
    if (island == NULL) {
        return false;
    }
    bool is_built = arch_detour_build(&detours[IN_NEW_TLAB], functions[IN_NEW_TLAB],
                                      (uintptr_t)on_new_tlab, island) &&
                    arch_detour_build(&detours[OUTSIDE_TLAB], functions[OUTSIDE_TLAB],
                                      (uintptr_t)on_outside_tlab, island + DETOUR_ISLAND_BYTES) &&
                    mprotect(island, page, PROT_READ | PROT_EXEC) == 0;
    if (!is_built) {
        munmap(island, page);
    }
    return is_built;
}

static bool protect_functions(size_t page, int protection)
{
    bool is_done = true;
    for (int i = 0; i < HOOK_COUNT; i++) {
        is_done = mprotect((void *)(functions[i] & ~(page - 1)), page, protection) == 0 && is_done;
    }
    return is_done;
}

/*
 * A heap walk reports its first root inside a safepoint, where no thread can be in the middle of
 * the instructions that are replaced. Ending the walk there makes it a very short pause.
 */
static jvmtiIterationControl JNICALL patch_at_safepoint(jvmtiHeapRootKind kind, jlong class_tag,
                                                        jlong size, jlong *tag, void *data)
{
    (void)kind, (void)class_tag, (void)size, (void)tag, (void)data;
    for (int i = 0; i < HOOK_COUNT; i++) {
        atomic_store((_Atomic uint64_t *)functions[i], detours[i].first_word);
    }
    is_installed = true;
    return JVMTI_ITERATION_ABORT;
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
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    if (!build_detours(page)) {
        return "the JVM's allocator cannot be patched, or another agent has patched it";
    }
    miss_listener = listener;
    jvmtiCapabilities tagging = {.can_tag_objects = 1};
    if (protect_functions(page, PROT_READ | PROT_WRITE | PROT_EXEC) &&
        (*jvmti)->AddCapabilities(jvmti, &tagging) == JVMTI_ERROR_NONE) {
        (*jvmti)->IterateOverReachableObjects(jvmti, patch_at_safepoint, NULL, NULL, NULL);
    }
    protect_functions(page, PROT_READ | PROT_EXEC);
    return is_installed ? NULL : "the system forbids changing the JVM's code";
}
