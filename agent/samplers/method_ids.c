/*
 * A walker can name only methods that have a jmethodID, and cannot make one in a signal handler.
 * So each class gets its ids when it is loaded. The JVM never frees them, hence the limit.
 */
#include "agent/samplers/method_ids.h"

#include <stdatomic.h>

#include "agent/core/handler/clock.h"
#include "agent/core/log.h"
#include "agent/hotspot/continuations.h"
#include "agent/hotspot/jvm.h"
#include "agent/samplers/sampler.h"

/* The JVM keeps 16 bytes an id, so this spends at most half as much again as the agent itself. */
#define MEMORY_LIMIT_BYTES_PER_ID 32

#define FIRST_SEARCH_GAP_NS (100 * MILLISECOND_NS)
#define LONGEST_SEARCH_GAP_NS (600 * SECOND_NS)

static _Atomic int64_t ids_left;
static int64_t next_search_ns;
static int64_t search_gap_ns;

/* Returns how many methods the class has. */
static jint make_ids(jvmtiEnv *jvmti, jclass class)
{
    jint count = 0;
    jmethodID *methods = NULL;
    if ((*jvmti)->GetClassMethods(jvmti, class, &count, &methods) != JVMTI_ERROR_NONE) {
        return 0;
    }
    jvm_free(methods);
    continuations_note_class(jvmti, class);
    return count;
}

static jint make_ids_within_limit(jvmtiEnv *jvmti, jclass class)
{
    jint count =
        atomic_load_explicit(&ids_left, memory_order_relaxed) < 0 ? 0 : make_ids(jvmti, class);
    if (count > 0 && atomic_fetch_sub(&ids_left, count) < count) {
        log_warning("the limit on method ids is reached: methods of classes loaded from now on are "
                    "shown as [method without id]; a larger memlimit raises it");
    }
    return count;
}

static void for_loaded_classes(JNIEnv *env, jint (*make)(jvmtiEnv *, jclass))
{
    jint count = 0;
    jclass *classes = NULL;
    (*env)->PushLocalFrame(env, 1);
    if ((*jvm.jvmti)->GetLoadedClasses(jvm.jvmti, &count, &classes) == JVMTI_ERROR_NONE) {
        for (jint i = 0; i < count; i++) {
            make(jvm.jvmti, classes[i]);
        }
        jvm_free(classes);
    }
    (*env)->PopLocalFrame(env, NULL);
}

/*
 * The JVM keeps quiet about some classes, such as those that JDK 21 loads while a virtual thread
 * parks. They are few, and are not counted. A redefined method never gets an id, hence the gaps.
 */
void method_ids_make_missing(JNIEnv *env)
{
    if (clock_now() >= next_search_ns && atomic_load(&ids_left) >= 0) {
        for_loaded_classes(env, make_ids);
        next_search_ns = clock_now() + search_gap_ns;
        search_gap_ns *= search_gap_ns < LONGEST_SEARCH_GAP_NS ? 2 : 1;
    }
}

/* AsyncGetCallTrace refuses to work unless this event is on. */
static void JNICALL on_class_load(jvmtiEnv *jvmti, JNIEnv *env, jthread thread, jclass class)
{
    (void)jvmti, (void)env, (void)thread, (void)class;
}

static void JNICALL on_class_prepare(jvmtiEnv *jvmti, JNIEnv *env, jthread thread, jclass class)
{
    (void)env, (void)thread;
    make_ids_within_limit(jvmti, class);
}

static void add_callbacks(jvmtiEventCallbacks *callbacks)
{
    callbacks->ClassLoad = on_class_load;
    callbacks->ClassPrepare = on_class_prepare;
}

static void start(JNIEnv *env, struct options *options)
{
    atomic_store(&ids_left, options->memory_limit_bytes / MEMORY_LIMIT_BYTES_PER_ID);
    jvm_set_event(JVMTI_EVENT_CLASS_LOAD, true);
    jvm_set_event(JVMTI_EVENT_CLASS_PREPARE, true);
    for_loaded_classes(env, make_ids_within_limit);
    next_search_ns = 0;
    search_gap_ns = FIRST_SEARCH_GAP_NS;
}

static void stop(JNIEnv *env)
{
    (void)env;
    jvm_set_event(JVMTI_EVENT_CLASS_PREPARE, false);
    jvm_set_event(JVMTI_EVENT_CLASS_LOAD, false);
}

const struct sampler method_id_sampler = {
    .add_callbacks = add_callbacks, .start = start, .stop = stop};
