/*
 * Times every wait for a monitor or a java.util.concurrent lock. A wait is kept with a chance in
 * proportion to its length, and then stands for those that were not, so short waits add up.
 */
#include <string.h>

#include "agent/core/chance.h"
#include "agent/core/handler/clock.h"
#include "agent/core/log.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/park_hook.h"
#include "agent/samplers/own_stack.h"
#include "agent/samplers/sampler.h"
#include "agent/threads/threads.h"

/* A park on anything else, such as a condition or a queue, is a thread with nothing to do. */
static const char *const lock_classes[] = {
    "java/util/concurrent/locks/ReentrantLock",
    "java/util/concurrent/locks/ReentrantReadWriteLock",
    "java/util/concurrent/locks/StampedLock",
    "java/util/concurrent/Semaphore",
};

static _Atomic int64_t interval_ns;
static int64_t started_ns;
static jfieldID park_blocker_field;

/* Returns the thread's slot, and fills in `event`, if the wait that has just ended is kept. */
static struct thread_slot *sample_wait(JNIEnv *env, int64_t since_ns, struct event *event)
{
    int64_t interval = atomic_load(&interval_ns);
    struct thread_slot *slot = interval > 0 ? threads_current(env) : NULL;
    int64_t now = clock_now();
    int64_t length = now - (since_ns > started_ns ? since_ns : started_ns);
    length -= length % MICROSECOND_NS;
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

/* JVMTI's storage follows a virtual thread, which may get the monitor on another carrier. */
static void JNICALL on_monitor_wait(jvmtiEnv *jvmti, JNIEnv *env, jthread thread, jobject monitor)
{
    (void)env, (void)thread, (void)monitor;
    (*jvmti)->SetThreadLocalStorage(jvmti, NULL, (void *)clock_now());
}

static void JNICALL on_monitor_entered(jvmtiEnv *jvmti, JNIEnv *env, jthread thread,
                                       jobject monitor)
{
    (void)thread;
    void *since = NULL;
    (*jvmti)->GetThreadLocalStorage(jvmti, NULL, &since);
    struct event event;
    struct thread_slot *slot = sample_wait(env, (int64_t)since, &event);
    if (slot != NULL) {
        struct class_name name;
        own_class_name(&name, (*env)->GetObjectClass(env, monitor));
        own_stack_publish(slot, &event, 1, &name);
    }
}

/* Replaces the name of a lock's inner class by the lock's own. Returns false for other classes. */
static bool name_lock(struct class_name *name)
{
    for (size_t i = 0; i < sizeof lock_classes / sizeof lock_classes[0]; i++) {
        size_t length = strlen(lock_classes[i]);
        if (memmem(name->text, name->length, lock_classes[i], length) != NULL) {
            memcpy(name->text, lock_classes[i], length);
            name->length = (uint16_t)length;
            return true;
        }
    }
    return false;
}

static void JNICALL park(JNIEnv *env, jobject unsafe, jboolean is_absolute, jlong time)
{
    int64_t since_ns = clock_now();
    park_original(env, unsafe, is_absolute, time);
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

static void start(JNIEnv *env, struct options *options)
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
    if (jvm_failed(env) || !park_hook_install(env, park)) {
        log_warning("waits for java.util.concurrent locks are not recorded, as Unsafe.park could "
                    "not be hooked");
    }
}

static void stop(JNIEnv *env)
{
    (void)env;
    if (atomic_exchange(&interval_ns, 0) > 0) {
        set_monitor_events(false);
    }
}

const struct sampler lock_sampler = {.add_callbacks = add_callbacks, .start = start, .stop = stop};
