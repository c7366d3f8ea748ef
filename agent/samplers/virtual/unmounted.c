#include "agent/samplers/virtual/unmounted.h"

#include "agent/core/handler/fault.h"
#include "agent/hotspot/handler/heap_frames.h"
#include "agent/hotspot/handler/layout.h"
#include "agent/hotspot/handler/monitors.h"
#include "agent/hotspot/jvm.h"
#include "agent/requests/bridge.h"
#include "agent/samplers/jvmti_stack.h"
#include "base/array.h"

#define MAX_STATES 32
#define SUSPENDED_BIT (1 << 8)
#define MAX_ATTEMPTS 3
#define MAX_CHUNKS 256
/* The methods that tell why a thread parks are this near to the leaf. */
#define MAX_TELLING_DEPTH 10
#define CHUNK "jdk/internal/vm/StackChunk"
#define CONTINUATION "jdk/internal/vm/Continuation"

struct boot_class virtual_thread_class = {.name = "java/lang/VirtualThread"};
static struct boot_class continuation_class = {.name = CONTINUATION};
static struct boot_class chunk_class = {.name = CHUNK};
static struct boot_class poller_class = {.name = "sun/nio/ch/Poller"};

static struct boot_field state_field = {&virtual_thread_class, "state", .signature = "I"};
static struct boot_field blocker_field = {&virtual_thread_class, "parkBlocker",
                                          .signature = "Ljava/lang/Object;"};
static struct boot_field continuation_field = {&virtual_thread_class, "cont",
                                               .signature = "L" CONTINUATION ";"};
static struct boot_field tail_field = {&continuation_class, "tail", .signature = "L" CHUNK ";"};
static struct boot_field parent_field = {&chunk_class, "parent", .signature = "L" CHUNK ";"};

static enum unmounted_state states[MAX_STATES];
static jmethodID yield_method, sleep_method, poll_method, select_method;

struct chunk_walk {
    struct frame_list *list;
    uintptr_t chunk;
    enum marker result;
};

/* The numbers, and which states there are, differ between JDKs. */
static void learn_states(JNIEnv *env)
{
    static const struct {
        const char *name;
        enum unmounted_state state;
    } names[] = {
        {"STARTED", UNMOUNTED_RUNNABLE},   {"RUNNABLE", UNMOUNTED_RUNNABLE},
        {"UNPARKED", UNMOUNTED_RUNNABLE},  {"YIELDED", UNMOUNTED_RUNNABLE},
        {"UNBLOCKED", UNMOUNTED_RUNNABLE}, {"BLOCKED", UNMOUNTED_BLOCKED},
        {"WAIT", UNMOUNTED_WAITING},       {"TIMED_WAIT", UNMOUNTED_WAITING},
        {"PARKED", UNMOUNTED_PARKED},      {"TIMED_PARKED", UNMOUNTED_PARKED},
    };
    jclass class = virtual_thread_class.class;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        jfieldID field = (*env)->GetStaticFieldID(env, class, names[i].name, "I");
        jint number = jvm_failed(env) ? -1 : (*env)->GetStaticIntField(env, class, field);
        if (number >= 0 && number < MAX_STATES) {
            states[number] = names[i].state;
        }
    }
}

bool unmounted_prepare(JNIEnv *env)
{
    learn_states(env);
    jclass class = virtual_thread_class.class;
    yield_method = (*env)->GetMethodID(env, class, "yieldContinuation", "()Z");
    jvm_failed(env);
    sleep_method = (*env)->GetMethodID(env, class, "sleepNanos", "(J)V");
    return !jvm_failed(env) && boot_field_id(env, &state_field) != NULL;
}

static void learn_poller(JNIEnv *env)
{
    if (!poller_class.is_initialized && boot_class_is_ready(env, &poller_class)) {
        poll_method = (*env)->GetStaticMethodID(env, poller_class.class, "poll",
                                                "(IIJLjava/util/function/BooleanSupplier;)V");
        jvm_failed(env);
        select_method = (*env)->GetStaticMethodID(env, poller_class.class, "pollSelector", "(IJ)V");
        jvm_failed(env);
    }
}

/* JNI reads even a volatile field in no order. The fences keep a walk between two readings. */
static enum unmounted_state read_state(JNIEnv *env, jthread thread)
{
    atomic_thread_fence(memory_order_acquire);
    jint number = (*env)->GetIntField(env, thread, state_field.id) & ~SUSPENDED_BIT;
    atomic_thread_fence(memory_order_acquire);
    return number >= 0 && number < MAX_STATES ? states[number] : UNMOUNTED_NOT;
}

static void walk_chunk(void *argument)
{
    struct chunk_walk *walk = argument;
    walk->result = heap_frames_add_chunk(walk->list, walk->chunk);
}

/* JNI gives references that are up to date. One that has changed after the walk was moved by a GC.
 */
static enum marker walk_chunks(JNIEnv *env, jthread thread, struct frame_list *list)
{
    jobject continuation = boot_field_object(env, &continuation_field, thread);
    jobject chunk = boot_field_object(env, &tail_field, continuation);
    for (int i = 0; chunk != NULL && i < MAX_CHUNKS; i++) {
        struct chunk_walk walk = {list, load_word((uintptr_t)chunk, 0), MARKER_FRAMES_ON_HEAP};
        fault_guard(walk_chunk, &walk);
        atomic_thread_fence(memory_order_acquire);
        jobject parent = boot_field_object(env, &parent_field, chunk);
        if (load_word((uintptr_t)chunk, 0) != walk.chunk) {
            return MARKER_FRAMES_ON_HEAP;
        }
        if (walk.result != MARKER_NONE) {
            return walk.result;
        }
        (*env)->DeleteLocalRef(env, chunk);
        chunk = parent;
    }
    return chunk == NULL ? MARKER_NONE : MARKER_TRUNCATED;
}

/* JVMTI is the second choice, as it holds up every switch in the JVM while it walks. */
static bool read_stack(JNIEnv *env, jthread thread, struct frame_list *list)
{
    if (!atomic_load(&chunk_layout.is_known)) {
        jvmti_stack_capture(list, thread);
        return true;
    }
    enum marker result = walk_chunks(env, thread, list);
    bool is_sound = result == MARKER_NONE || result == MARKER_TRUNCATED;
    list->count = is_sound ? list->count : 0;
    frame_list_end(list, result);
    return is_sound;
}

/* The position of `method` near the leaf, or -1. */
static int find_frame(const struct frame_list *list, jmethodID method)
{
    for (int i = 0; i < list->count && i < MAX_TELLING_DEPTH; i++) {
        if (list->frames[i].kind == FRAME_JAVA && list->frames[i].id == (uintptr_t)method) {
            return i;
        }
    }
    return -1;
}

/* The JVM unmounted the thread: at a monitor, or from JDK 26 to wait for a static initializer. */
static void place_wait(void *argument)
{
    struct unmounted_thread *seen = argument;
    if (seen->state == UNMOUNTED_WAITING) {
        monitors_mark_unless_object_wait(&seen->stack, 0);
    } else {
        frame_rewind_to_monitor_enter(&seen->stack.frames[0]);
    }
}

/* Tells the kinds of parking apart, and drops the frames of the switch itself. */
static void refine(JNIEnv *env, struct unmounted_thread *seen)
{
    struct frame_list *stack = &seen->stack;
    if (stack->count == 0) {
        frame_list_add(stack, (struct frame){.kind = FRAME_STUB, .id = STUB_NOT_STARTED});
    }
    learn_poller(env);
    if (seen->state == UNMOUNTED_PARKED && find_frame(stack, sleep_method) >= 0) {
        seen->state = UNMOUNTED_SLEEPING;
    } else if (seen->state == UNMOUNTED_PARKED &&
               (find_frame(stack, poll_method) >= 0 || find_frame(stack, select_method) >= 0)) {
        seen->state = UNMOUNTED_IO;
    }
    int switch_frames = find_frame(stack, yield_method) + 1;
    if (switch_frames == 0 && stack->count > 0 && layout.knows_methods) {
        fault_guard(place_wait, seen);
    }
    stack->frames += switch_frames;
    stack->count -= switch_frames;
}

struct unmounted_thread unmounted_read(JNIEnv *env, jthread thread, struct frame_list list)
{
    struct unmounted_thread seen = {.state = UNMOUNTED_NOT};
    for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        seen = (struct unmounted_thread){.state = read_state(env, thread), .stack = list};
        if (seen.state == UNMOUNTED_NOT) {
            return seen;
        }
        seen.blocker = boot_field_object(env, &blocker_field, thread);
        bool is_sound = read_stack(env, thread, &seen.stack);
        if (is_sound && read_state(env, thread) == seen.state) {
            break;
        }
        seen.stack.count = 0;
        frame_list_end(&seen.stack, MARKER_FRAMES_ON_HEAP);
    }
    seen.context = bridge_sample_context(env, thread);
    refine(env, &seen);
    return seen;
}
