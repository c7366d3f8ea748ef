/*
 * Times every wait for a monitor or a java.util.concurrent lock. A wait is kept with a chance in
 * proportion to its length, and then stands for those that were not, so short waits add up.
 */
#include <stdio.h>
#include <string.h>

#include "agent/core/chance.h"
#include "agent/core/handler/clock.h"
#include "agent/core/log.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/park_hook.h"
#include "agent/samplers/lock_watch/waits.h"
#include "agent/samplers/lock_watch/watch.h"
#include "agent/samplers/own_stack.h"
#include "agent/samplers/sampler.h"
#include "agent/samplers/wall.h"
#include "agent/threads/threads.h"
#include "profile/java_names.h"
#include "profile/lock_classes.h"

#define CLASS_LOCK_SUFFIX ".class"
#define INITIALIZATION_LOCK "[class initialization]"
/* Each binding leaves a little code in the JVM, and the other agent may bind again too. */
#define MAX_PARK_REBINDS 4

static _Atomic int64_t interval_ns;
static int64_t started_ns;
static jfieldID park_blocker_field;
static bool watches_park;
static int park_rebinds;

static struct thread_slot *waiting_thread(JNIEnv *env)
{
    return atomic_load(&interval_ns) > 0 ? threads_current(env) : NULL;
}

/* Returns the thread's slot, and fills in `event`, if the wait that has just ended is kept. */
static struct thread_slot *sample_wait(JNIEnv *env, int64_t since_ns, struct event *event)
{
    int64_t interval = atomic_load(&interval_ns);
    struct thread_slot *slot = waiting_thread(env);
    int64_t counted_ns = lock_wait_end(slot);
    int64_t now = clock_now();
    if (counted_ns != 0) {
        /* The rest of a wait that was counted while it lasted. */
        *event = (struct event){
            .kind = EVENT_LOCK, .time_ns = now, .amount = (uint64_t)(now - counted_ns)};
        return slot;
    }
    int64_t length = now - (since_ns > started_ns ? since_ns : started_ns);
    length -= length % NS_PER_MICROSECOND;
    if (slot == NULL || slot->is_agent ||
        chance_uniform(&slot->random) * (double)interval >= (double)length) {
        return NULL;
    }
    *event =
        (struct event){.kind = EVENT_LOCK, .time_ns = now, .amount = (uint64_t)length, .count = 1};
    if (length < interval) {
        event->count = chance_round(&slot->random, (double)interval / (double)length);
    }
    return slot;
}

/* The name is the JVM's own or, if JVMTI gave it, a signature: "Ljava/lang/Class;". */
static bool is_named(const struct class_name *name, const char *wanted)
{
    size_t margin = name->length > 2 && name->text[name->length - 1] == ';' ? 1 : 0;
    return name->length == strlen(wanted) + 2 * margin &&
           memcmp(name->text + margin, wanted, strlen(wanted)) == 0;
}

static bool is_virtual(JNIEnv *env, jthread thread)
{
    struct class_name name;
    own_class_name(&name, (*env)->GetObjectClass(env, thread));
    return is_named(&name, "java/lang/VirtualThread");
}

static void name_class_lock(struct class_name *name, jclass class)
{
    struct class_name locked;
    own_class_name(&locked, class);
    size_t length = java_class_name(name->text, sizeof name->text - strlen(CLASS_LOCK_SUFFIX),
                                    locked.text, locked.length);
    memcpy(name->text + length, CLASS_LOCK_SUFFIX, sizeof CLASS_LOCK_SUFFIX);
    name->length = (uint16_t)(length + strlen(CLASS_LOCK_SUFFIX));
}

/* The JVM guards the linking and initializing of each class with an empty int[]. */
static void name_monitor(struct class_name *name, JNIEnv *env, const struct thread_slot *slot,
                         jobject monitor)
{
    own_class_name(name, (*env)->GetObjectClass(env, monitor));
    if (is_named(name, "java/lang/Class")) {
        name_class_lock(name, monitor);
    } else if (is_named(name, "[I") && (*env)->GetArrayLength(env, monitor) == 0 &&
               !own_stack_asked_for_monitor(slot)) {
        name->length = (uint16_t)snprintf(name->text, sizeof name->text, INITIALIZATION_LOCK);
    }
}

/* JVMTI's storage follows a virtual thread, which may get the monitor on another carrier. */
static void JNICALL on_monitor_wait(jvmtiEnv *jvmti, JNIEnv *env, jthread thread, jobject monitor)
{
    (void)thread;
    int64_t now = clock_now();
    (*jvmti)->SetThreadLocalStorage(jvmti, NULL, (void *)now);
    struct thread_slot *slot = waiting_thread(env);
    if (slot != NULL) {
        struct class_name name;
        name_monitor(&name, env, slot, monitor);
        lock_wait_begin(slot, now, &name);
    }
}

static void JNICALL on_monitor_entered(jvmtiEnv *jvmti, JNIEnv *env, jthread thread,
                                       jobject monitor)
{
    void *since = NULL;
    (*jvmti)->GetThreadLocalStorage(jvmti, NULL, &since);
    /*
     * With no start in this recording, a platform thread has waited since before it. But from JDK
     * 24 on, a virtual thread raises this event whenever it resumes from Object.wait.
     */
    if ((int64_t)since >= started_ns) {
        (*jvmti)->SetThreadLocalStorage(jvmti, NULL, NULL);
    } else if (is_virtual(env, thread)) {
        return;
    }
    struct event event;
    struct thread_slot *slot = sample_wait(env, (int64_t)since, &event);
    if (slot != NULL) {
        struct class_name name;
        name_monitor(&name, env, slot, monitor);
        own_stack_publish(slot, &event, 1, &name);
    }
}

/* Replaces the name of a lock's inner class by the lock's own. Returns false for other classes. */
static bool name_lock(struct class_name *name)
{
    const char *lock = lock_class_of(name->text, name->length);
    if (lock != NULL) {
        name->length = (uint16_t)snprintf(name->text, sizeof name->text, "%s", lock);
    }
    return lock != NULL;
}

static void JNICALL park(JNIEnv *env, jobject unsafe, jboolean is_absolute, jlong time)
{
    int64_t since_ns = clock_now();
    struct thread_slot *waiter = waiting_thread(env);
    lock_wait_begin(waiter, since_ns, NULL);
    wall_note_park(waiter);
    park_hook_call_next(env, unsafe, is_absolute, time);
    wall_note_return_from_park(waiting_thread(env));
    struct event event;
    struct thread_slot *slot = sample_wait(env, since_ns, &event);
    jthread thread = NULL;
    if (slot == NULL || (*env)->ExceptionCheck(env) ||
        (*jvm.jvmti)->GetCurrentThread(jvm.jvmti, &thread) != JVMTI_ERROR_NONE) {
        return;
    }
    jobject blocker = (*env)->GetObjectField(env, thread, park_blocker_field);
    if (blocker != NULL) {
        struct class_name name;
        own_class_name(&name, (*env)->GetObjectClass(env, blocker));
        if (name_lock(&name)) {
            own_stack_publish(slot, &event, 1, &name);
        }
    }
}

static void add_callbacks(jvmtiEventCallbacks *callbacks)
{
    callbacks->MonitorContendedEnter = on_monitor_wait;
    callbacks->MonitorContendedEntered = on_monitor_entered;
}

static bool set_monitor_events(bool is_on)
{
    return jvm_set_event(JVMTI_EVENT_MONITOR_CONTENDED_ENTER, is_on) &&
           jvm_set_event(JVMTI_EVENT_MONITOR_CONTENDED_ENTERED, is_on);
}

static void start(JNIEnv *env, const struct options *options)
{
    if (options->lock_interval_ns == 0) {
        return;
    }
    started_ns = clock_now();
    atomic_store(&interval_ns, options->lock_interval_ns);
    if (!jvm_add_capabilities((jvmtiCapabilities){.can_generate_monitor_events = 1}) ||
        !set_monitor_events(true)) {
        log_warning("waits for monitors are not recorded, as the JVM does not report them");
    }
    jclass thread_class = (*env)->FindClass(env, "java/lang/Thread");
    park_blocker_field = (*env)->GetFieldID(env, thread_class, "parkBlocker", "Ljava/lang/Object;");
    park_rebinds = 0;
    watches_park = !jvm_failed(env) && park_hook_install(env, park);
    if (!watches_park) {
        log_warning("waits for java.util.concurrent locks are not recorded, as Unsafe.park could "
                    "not be hooked");
    }
    lock_watch_start(env, started_ns);
}

/* async-profiler's lock mode binds Unsafe.park too, and neither calls our function nor restores it.
 */
static void keep_park_hook(JNIEnv *env)
{
    if (!watches_park || !park_hook_is_displaced(env)) {
        return;
    }
    watches_park = park_rebinds++ < MAX_PARK_REBINDS && park_hook_install(env, park);
    if (watches_park) {
        log_caveat("another agent took over Unsafe.park for a moment, so waits for "
                   "java.util.concurrent locks that began then may be missing");
    } else {
        log_warning("another agent has taken over Unsafe.park, so waits for java.util.concurrent "
                    "locks may be missing from now on");
    }
}

static void tick(JNIEnv *env)
{
    keep_park_hook(env);
    lock_watch_tick(env);
}

static void stop(JNIEnv *env)
{
    keep_park_hook(env);
    lock_watch_stop(env);
    watches_park = false;
    if (atomic_exchange(&interval_ns, 0) > 0) {
        set_monitor_events(false);
    }
}

const struct sampler lock_sampler = {
    .add_callbacks = add_callbacks, .start = start, .tick = tick, .stop = stop};
