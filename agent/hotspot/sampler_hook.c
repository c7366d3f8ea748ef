#include "agent/hotspot/sampler_hook.h"

#include <stdatomic.h>

#include "agent/hotspot/jvm.h"
#include "agent/hotspot/objects.h"

/* The last JDK whose sampler is known to start as `struct heap_sampler` does. */
#define LAST_KNOWN_JDK 27
#define FIRST_JDK_WITH_SAMPLE_FUNCTION 25

/* The start of a thread's ThreadHeapSampler. The JVM shortens the TLAB by what it finds here. */
struct heap_sampler {
    size_t bytes_until_sample;
};

typedef void check_function(struct heap_sampler *sampler, void *object, size_t object_bytes,
                            size_t earlier_bytes);
typedef void sample_function(struct heap_sampler *sampler, void *object, void *tlab_top);

static struct named_patch named;
static sample_chooser *choose;

/* Both lie in the thread. For a JNI version, GetEnv cannot reach a safepoint. */
static JNIEnv *env_of(struct heap_sampler *sampler)
{
    static _Atomic uintptr_t known_distance;
    uintptr_t distance = atomic_load_explicit(&known_distance, memory_order_relaxed);
    JNIEnv *env = (JNIEnv *)((uintptr_t)sampler + distance);
    if (distance == 0) {
        if ((*jvm.vm)->GetEnv(jvm.vm, (void **)&env, JNI_VERSION_1_6) != JNI_OK) {
            return NULL;
        }
        atomic_store(&known_distance, (uintptr_t)env - (uintptr_t)sampler);
    }
    return env;
}

/* Is called for every object that does not fit into its TLAB, to decide whether to report it. */
static void on_check(struct heap_sampler *sampler, void *object, size_t object_bytes,
                     size_t earlier_bytes)
{
    check_function *original = (check_function *)named.patch.detour.original;
    struct sample_choice choice;
    JNIEnv *env = env_of(sampler);
    if (env == NULL || !choose(env, &choice)) {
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

/* Is called once a point is reached. It reports the object, and starts the JVM's count anew. */
static void on_sample(struct heap_sampler *sampler, void *object, void *tlab_top)
{
    ((sample_function *)named.patch.detour.original)(sampler, object, tlab_top);
    struct sample_choice choice;
    JNIEnv *env = env_of(sampler);
    if (env != NULL && choose(env, &choice)) {
        sampler->bytes_until_sample = choice.bytes_to_next;
    }
}

struct named_patch *sampler_hook_patch(sample_chooser *chooser)
{
    choose = chooser;
    if (jvm.jdk_version < FIRST_JDK_WITH_SAMPLE_FUNCTION) {
        named.symbol = "_ZN17ThreadHeapSampler18check_for_samplingEP7oopDescmm";
        named.patch.hook = (uintptr_t)on_check;
    } else if (jvm.jdk_version <= LAST_KNOWN_JDK) {
        named.symbol = "_ZN17ThreadHeapSampler6sampleEP7oopDescPP12HeapWordImpl";
        named.patch.hook = (uintptr_t)on_sample;
    }
    return &named;
}
