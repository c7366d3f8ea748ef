#include "agent/hotspot/walker_check.h"

#include "agent/core/embedded_file.h"
#include "agent/core/handler/clock.h"
#include "agent/core/handler/fault.h"
#include "agent/hotspot/handler/layout.h"
#include "agent/hotspot/handler/method.h"
#include "agent/hotspot/handler/walker.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/objects.h"
#include "agent/hotspot/vm_tables.h"

#define MAX_FRAMES 32
/* How often a round goes from native code back into Java. */
#define DEPTH 1
/* The first fills the walker's cache of compiled frames, and the second reads it. */
#define COMPILED_ROUNDS 2
/*
 * A compiler takes milliseconds. The limit is on this thread's CPU time, as on a starved machine
 * the compiler waits for a processor just as this thread does.
 */
#define MAX_CPU_NS NS_PER_SECOND

/* agent/hotspot/java.cmake defines the path. */
EMBED(embedded_probe_class, PROBE_CLASS);

struct own_walk {
    JNIEnv *env;
    struct frame_list list;
    bool is_whole;
};

static jmethodID outer_method;
static bool has_differed;

static void walk_own_stack(void *argument)
{
    struct own_walk *own = argument;
    struct java_thread thread = java_thread_of(own->env);
    struct walk walk = {.thread = &thread, .list = &own->list};
    own->is_whole = walk_start_at_anchor(&walk) && walk_to_root(&walk) == MARKER_NONE;
}

static bool stacks_agree(JNIEnv *env)
{
    /* JVMTI goes first, as it makes the jmethodIDs that the walker reads. */
    jvmtiFrameInfo expected[MAX_FRAMES];
    jint count = 0;
    (*jvm.jvmti)->GetStackTrace(jvm.jvmti, NULL, 0, MAX_FRAMES, expected, &count);
    struct frame frames[MAX_FRAMES + 1];
    struct own_walk own = {env, {frames, 0, MAX_FRAMES}, false};
    bool agree =
        fault_guard(walk_own_stack, &own) && own.is_whole && count > 0 && own.list.count == count;
    for (jint i = 0; agree && i < count; i++) {
        agree = frames[i].kind == FRAME_JAVA && frames[i].id == (uintptr_t)expected[i].method &&
                frames[i].detail == expected[i].location;
    }
    return agree;
}

static jint JNICALL descend(JNIEnv *env, jclass class, jint depth)
{
    if (depth > 0) {
        return (*env)->CallStaticIntMethod(env, class, outer_method, depth - 1);
    }
    has_differed = has_differed || !stacks_agree(env);
    return 0;
}

static jclass define_probe(JNIEnv *env)
{
    const struct embedded_file *file = &embedded_probe_class;
    jclass class =
        (*env)->DefineClass(env, NULL, NULL, file->start, (jsize)(file->end - file->start));
    if (jvm_failed(env)) {
        /* Another copy of the library has defined it. */
        class = (*env)->FindClass(env, "jvmprof/WalkerProbe");
    }
    JNINativeMethod native = {"descend", "(I)I", (void *)descend};
    if (class != NULL && (*env)->RegisterNatives(env, class, &native, 1) == JNI_OK) {
        outer_method = (*env)->GetStaticMethodID(env, class, "outer", "(I)I");
    }
    if (jvm_failed(env) || outer_method == NULL) {
        return NULL;
    }
    class_note_methods(class);
    return class;
}

static bool is_compiled(int code_field)
{
    uintptr_t method = method_of_id((uintptr_t)outer_method);
    uintptr_t code = 0;
    return method != 0 && code_field != ABSENT &&
           fault_copy(&code, method + (uintptr_t)code_field, sizeof code) && code != 0;
}

const char *walker_check(JNIEnv *env)
{
    const char *cannot_run = "the walker's check could not run";
    jclass probe = define_probe(env);
    if (probe == NULL) {
        return cannot_run;
    }
    int code_field = vm_field_offset("Method::_code");
    bool has_compiler = vm_flag_is_on("UseCompiler");
    int64_t deadline_ns = clock_read(CLOCK_THREAD_CPUTIME_ID) + MAX_CPU_NS;
    for (int rounds_left = COMPILED_ROUNDS; rounds_left > 0;) {
        if (!has_compiler || is_compiled(code_field)) {
            rounds_left--;
        } else if (clock_read(CLOCK_THREAD_CPUTIME_ID) > deadline_ns) {
            return "it did not compile the walker's check in time";
        }
        (*env)->CallStaticIntMethod(env, probe, outer_method, DEPTH);
        if (jvm_failed(env)) {
            return cannot_run;
        }
        if (has_differed) {
            return "the walker's stacks differ from the JVM's own";
        }
    }
    return NULL;
}
