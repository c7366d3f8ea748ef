#include "agent/hotspot/sampler_hook.h"

#include "agent/hotspot/code_patch.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/objects.h"
#include "agent/hotspot/vm_tables.h"

/* The start of a thread's ThreadHeapSampler. The JVM shortens the TLAB by what it finds here. */
struct heap_sampler {
    size_t bytes_until_sample;
};

typedef void check_function(struct heap_sampler *sampler, void *object, size_t object_bytes,
                            size_t earlier_bytes);

static struct code_patch patch;
static sample_chooser *choose;

static void on_check(struct heap_sampler *sampler, void *object, size_t object_bytes,
                     size_t earlier_bytes)
{
    check_function *original = (check_function *)patch.detour.original;
    JNIEnv *env = NULL;
    struct sample_choice choice;
    /* For a JNI version, GetEnv only reads the current thread, and cannot reach a safepoint. */
    if ((*jvm.vm)->GetEnv(jvm.vm, (void **)&env, JNI_VERSION_1_6) != JNI_OK ||
        !choose(env, object_bytes, &choice)) {
        original(sampler, object, object_bytes, earlier_bytes);
        return;
    }
    if (choice.is_picked) {
        sampler->bytes_until_sample = 0;
        original(sampler, object, object_bytes, 0);
    }
    sampler->bytes_until_sample = choice.bytes_to_next;
    /* After an object that went outside the TLAB, JDK 11 would set no point in it. */
    tlab_set_sample_point(env, choice.bytes_to_next);
}

bool sampler_hook_install(jvmtiEnv *jvmti, sample_chooser *chooser)
{
    static const char *const name = "_ZN17ThreadHeapSampler18check_for_samplingEP7oopDescmm";
    static bool is_installed;
    if (choose == NULL) {
        choose = chooser;
        patch.hook = (uintptr_t)on_check;
        vm_symbols_find(&name, &patch.function, 1);
        is_installed = patch.function != 0 && code_patch_apply(jvmti, &patch, 1) == PATCH_APPLIED;
    }
    return is_installed;
}
