/*
 * A walker can name only methods that have a jmethodID, and cannot make one in a signal handler.
 * So each class gets its ids when it is loaded. The JVM never frees them, hence the limit. Past it,
 * a class gets them once it is seen in samples, from an allowance that slowly refills.
 */
#include "agent/samplers/method_ids.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "agent/core/handler/clock.h"
#include "agent/core/log.h"
#include "agent/hotspot/continuations.h"
#include "agent/hotspot/handler/layout.h"
#include "agent/hotspot/handler/unnamed_classes.h"
#include "agent/hotspot/id_blocks.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/objects.h"
#include "agent/samplers/sampler.h"

/* The JVM keeps 16 bytes an id, so this spends at most half as much again as the agent itself. */
#define MEMORY_LIMIT_BYTES_PER_ID 32
/* The allowance holds an eighth of the limit, and its refill costs at most 14 MB a day. */
#define LIMIT_PER_ALLOWANCE 8
#define REFILL_NS_PER_ID (100 * NS_PER_MILLISECOND)

#define MIN_SEARCH_GAP_NS (100 * NS_PER_MILLISECOND)
#define MAX_SEARCH_GAP_NS (10 * NS_PER_SECOND)
/* Searches take at most 1% of one processor. */
#define SEARCH_GAP_PER_COST 100

/* A class that samples were in. */
struct wanted_class {
    struct unnamed_class seen; /* first, so that either type can be compared */
    jclass class;              /* NULL if it is no longer loaded */
};

static _Atomic int64_t ids_left;

/* These belong to the writer thread. */
static int64_t allowance, max_allowance, refilled_ns;
static int64_t next_search_ns, search_gap_ns;

/* Returns how many methods the class has, or 0 if it is an array or is not prepared yet. */
static jint make_ids(jclass class)
{
    jvmtiEnv *jvmti = jvm.jvmti;
    jint status = 0;
    (*jvmti)->GetClassStatus(jvmti, class, &status);
    if ((status & JVMTI_CLASS_STATUS_PREPARED) == 0) {
        return 0;
    }
    id_blocks_make_room(class);
    jint count = 0;
    jmethodID *methods = NULL;
    if ((*jvmti)->GetClassMethods(jvmti, class, &count, &methods) != JVMTI_ERROR_NONE) {
        return 0;
    }
    jvm_free(methods);
    class_note_methods(class);
    continuations_note_class(jvmti, class);
    return count;
}

static void make_ids_within_limit(jclass class)
{
    if (atomic_load_explicit(&ids_left, memory_order_relaxed) < 0) {
        continuations_note_class(jvm.jvmti, class);
        return;
    }
    jint count = make_ids(class);
    if (count > 0 && atomic_fetch_sub(&ids_left, count) < count) {
        log_warning(
            "the limit on method ids is reached: in classes loaded from now on, %s shown as "
            "[method without id]; a larger memlimit raises the limit",
            layout.knows_frames ? "the first samples are" : "methods are");
    }
}

/* Opens a frame of local references, which release_classes closes. */
static jint get_loaded_classes(JNIEnv *env, jclass **classes)
{
    jint count = 0;
    *classes = NULL;
    (*env)->PushLocalFrame(env, 1);
    return (*jvm.jvmti)->GetLoadedClasses(jvm.jvmti, &count, classes) == JVMTI_ERROR_NONE ? count
                                                                                          : 0;
}

static void release_classes(JNIEnv *env, jclass *classes)
{
    jvm_free(classes);
    (*env)->PopLocalFrame(env, NULL);
}

static int by_address(const void *first, const void *second)
{
    const struct unnamed_class *left = first;
    const struct unnamed_class *right = second;
    return (left->klass > right->klass) - (left->klass < right->klass);
}

static int most_frames_first(const void *first, const void *second)
{
    const struct unnamed_class *left = first;
    const struct unnamed_class *right = second;
    return (left->frames < right->frames) - (left->frames > right->frames);
}

static void refill_allowance(void)
{
    int64_t earned = (clock_now() - refilled_ns) / REFILL_NS_PER_ID;
    refilled_ns += earned * REFILL_NS_PER_ID;
    allowance = allowance + earned < max_allowance ? allowance + earned : max_allowance;
}

/* Returns whether the most sampled class differs from the last search's. */
static bool make_ids_for_sampled(const jclass *classes, jint class_count)
{
    static uintptr_t last_klass;
    struct unnamed_class seen[MAX_UNNAMED_CLASSES];
    struct wanted_class wanted[MAX_UNNAMED_CLASSES] = {0};
    size_t count = (size_t)unnamed_classes_take(seen);
    for (size_t i = 0; i < count; i++) {
        wanted[i].seen = seen[i];
    }
    qsort(wanted, count, sizeof *wanted, by_address);
    for (jint i = 0; i < class_count; i++) {
        struct unnamed_class key = {.klass = class_klass_unchecked(classes[i])};
        struct wanted_class *match = bsearch(&key, wanted, count, sizeof *wanted, by_address);
        if (match != NULL) {
            match->class = classes[i];
        }
    }
    qsort(wanted, count, sizeof *wanted, most_frames_first);
    refill_allowance();
    for (size_t i = 0; i < count && allowance > 0; i++) {
        allowance -= wanted[i].class != NULL ? make_ids(wanted[i].class) : 0;
    }
    bool is_new = count > 0 && wanted[0].seen.klass != last_klass;
    last_klass = count > 0 ? wanted[0].seen.klass : last_klass;
    return is_new;
}

/*
 * Below the limit, this is for the few classes that the JVM does not announce, such as those that
 * JDK 21 loads while a virtual thread parks. Searches that find nothing new become rarer.
 */
void method_ids_make_missing(JNIEnv *env)
{
    bool is_within_limit = atomic_load(&ids_left) >= 0;
    if (clock_now() < next_search_ns || (!layout.knows_frames && !is_within_limit)) {
        return;
    }
    int64_t cpu_before_ns = clock_read(CLOCK_THREAD_CPUTIME_ID);
    jclass *classes = NULL;
    jint count = get_loaded_classes(env, &classes);
    bool has_found_new = false;
    if (is_within_limit) {
        for (jint i = 0; i < count; i++) {
            make_ids(classes[i]);
        }
    } else {
        has_found_new = make_ids_for_sampled(classes, count);
    }
    release_classes(env, classes);

    search_gap_ns = has_found_new ? MIN_SEARCH_GAP_NS : search_gap_ns;
    int64_t paid_ns = (clock_read(CLOCK_THREAD_CPUTIME_ID) - cpu_before_ns) * SEARCH_GAP_PER_COST;
    next_search_ns = clock_now() + (paid_ns > search_gap_ns ? paid_ns : search_gap_ns);
    search_gap_ns = 2 * search_gap_ns < MAX_SEARCH_GAP_NS ? 2 * search_gap_ns : MAX_SEARCH_GAP_NS;
}

/* AsyncGetCallTrace refuses to work unless this event is on. */
static void JNICALL on_class_load(jvmtiEnv *jvmti, JNIEnv *env, jthread thread, jclass class)
{
    (void)jvmti, (void)env, (void)thread, (void)class;
}

static void JNICALL on_class_prepare(jvmtiEnv *jvmti, JNIEnv *env, jthread thread, jclass class)
{
    (void)jvmti, (void)env, (void)thread;
    make_ids_within_limit(class);
}

static void add_callbacks(jvmtiEventCallbacks *callbacks)
{
    callbacks->ClassLoad = on_class_load;
    callbacks->ClassPrepare = on_class_prepare;
}

static void start(JNIEnv *env, const struct options *options)
{
    int64_t limit = options->memory_limit_bytes / MEMORY_LIMIT_BYTES_PER_ID;
    atomic_store(&ids_left, limit);
    allowance = max_allowance = limit / LIMIT_PER_ALLOWANCE;
    refilled_ns = clock_now();
    if (!id_blocks_learn(env)) {
        log_warning("class loading is slow in loaders with thousands of classes, as the agent does "
                    "not understand how this JDK 8 keeps its method ids");
    }
    jvm_set_event(JVMTI_EVENT_CLASS_LOAD, true);
    jvm_set_event(JVMTI_EVENT_CLASS_PREPARE, true);
    jclass *classes = NULL;
    jint count = get_loaded_classes(env, &classes);
    for (jint i = 0; i < count; i++) {
        make_ids_within_limit(classes[i]);
    }
    release_classes(env, classes);
    next_search_ns = 0;
    search_gap_ns = MIN_SEARCH_GAP_NS;
}

static void stop(JNIEnv *env)
{
    (void)env;
    jvm_set_event(JVMTI_EVENT_CLASS_PREPARE, false);
    jvm_set_event(JVMTI_EVENT_CLASS_LOAD, false);
}

const struct sampler method_id_sampler = {
    .add_callbacks = add_callbacks, .start = start, .stop = stop};
