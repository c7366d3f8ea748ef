/*
 * Wall and lock time of the virtual threads that are on no carrier. At uneven steps, a thread of
 * its own looks at a random sample of them. It starts once the application has virtual threads.
 */
#include <pthread.h>
#include <string.h>

#include "agent/core/chance.h"
#include "agent/core/handler/alarm.h"
#include "agent/core/handler/clock.h"
#include "agent/core/log.h"
#include "agent/hotspot/jvm.h"
#include "agent/samplers/handler/capture.h"
#include "agent/samplers/own_stack.h"
#include "agent/samplers/running.h"
#include "agent/samplers/sampler.h"
#include "agent/samplers/virtual/census.h"
#include "agent/samplers/virtual/unmounted.h"
#include "agent/threads/threads.h"
#include "profile/lock_classes.h"

#define THREAD_NAME "jvmprof virtual"
#define FIRST_JDK 21
#define INTERVAL_WITHOUT_WALL_NS (50 * NS_PER_MILLISECOND)
/* Rounds take at most 5% of one processor. */
#define GAP_PER_COST 20

static bool is_wanted, is_running, records_locks;
static pthread_t sampler_thread;
static struct alarm stop_alarm;
static jobject system_group;
/* The time that the present round stands for. */
static int64_t round_end_ns, round_length_ns;

static void publish(struct event event, const struct frame_list *stack, const char *class_name)
{
    event.depth = (uint16_t)stack->count;
    event.extra_size = (uint16_t)strlen(class_name);
    if (events_publish(&event, stack->frames, class_name)) {
        return;
    }
    struct frame full = frame_marker(MARKER_BUFFER_FULL);
    event.depth = 1;
    if (!events_publish(&event, &full, class_name) && events_are_open()) {
        log_caveat("the buffer was full, so some waits of virtual threads are missing");
    }
}

/* The lock that a thread waits for, or NULL. The JVM itself reports the waits for monitors. */
static const char *awaited_lock(JNIEnv *env, jobject blocker)
{
    if (blocker == NULL) {
        return NULL;
    }
    struct class_name name;
    own_class_name(&name, (*env)->GetObjectClass(env, blocker));
    return lock_class_of(name.text, name.length);
}

static void sample_thread(JNIEnv *env, jthread thread, uint64_t weight)
{
    struct frame_list list;
    if (!capture_begin(&list)) {
        return;
    }
    struct unmounted_thread seen = unmounted_read(env, thread, list);
    struct event event = {.kind = EVENT_WALL,
                          .detail = (uint8_t)seen.state,
                          .context = seen.context,
                          .time_ns = round_end_ns,
                          .amount = (uint64_t)round_length_ns,
                          .count = weight};
    if (seen.state != UNMOUNTED_NOT && running.wall_interval_ns > 0) {
        publish(event, &seen.stack, "");
    }
    const char *lock = records_locks ? awaited_lock(env, seen.blocker) : NULL;
    if (lock != NULL) {
        log_caveat("virtual threads that wait for a java.util.concurrent lock are sampled, so the "
                   "time of those waits is known, but not their number or length");
        event.kind = EVENT_LOCK;
        publish(event, &seen.stack, lock);
    }
    capture_end(&list, 0);
}

static void sample_until_stopped(JNIEnv *env)
{
    struct census census = {.env = env, .visit = sample_thread, .random = chance_seed(FIRST_JDK)};
    int64_t interval_ns =
        running.wall_interval_ns > 0 ? running.wall_interval_ns : INTERVAL_WITHOUT_WALL_NS;
    int64_t cpu_ns = 0;
    for (int64_t next_ns = 0; !alarm_wait(&stop_alarm, next_ns);) {
        round_length_ns = (clock_now() - round_end_ns) / NS_PER_MILLISECOND * NS_PER_MILLISECOND;
        round_end_ns += round_length_ns;
        if (round_length_ns > 0) {
            census_take(&census);
        }
        int64_t cost_ns = clock_read(CLOCK_THREAD_CPUTIME_ID) - cpu_ns;
        cpu_ns += cost_ns;
        core_sum_add(&capture_counters.spent_ns, (uint64_t)cost_ns);
        int64_t gap_ns =
            cost_ns * GAP_PER_COST > interval_ns ? cost_ns * GAP_PER_COST : interval_ns;
        next_ns = clock_now() + (int64_t)((double)gap_ns * (0.5 + chance_uniform(&census.random)));
    }
    census_release(&census);
}

static void *run(void *unused)
{
    pthread_setname_np(pthread_self(), THREAD_NAME);
    threads_declare_agent();
    JNIEnv *env = NULL;
    JavaVMAttachArgs arguments = {JNI_VERSION_1_6, THREAD_NAME, system_group};
    if ((*jvm.vm)->AttachCurrentThreadAsDaemon(jvm.vm, (void **)&env, &arguments) != JNI_OK) {
        log_warning("the waits of virtual threads are not seen, as the JVM refused their sampler");
        return unused;
    }
    if (unmounted_prepare(env)) {
        sample_until_stopped(env);
    } else {
        log_warning("the waits of virtual threads are not seen, as the agent does not understand "
                    "this JDK's VirtualThread");
    }
    (*jvm.vm)->DetachCurrentThread(jvm.vm);
    return unused;
}

static void start(JNIEnv *env, const struct options *options)
{
    system_group = jvm_system_group(env);
    records_locks = options->lock_interval_ns > 0;
    is_wanted = jvm.jdk_version >= FIRST_JDK && (running.wall_interval_ns > 0 || records_locks);
    alarm_reset(&stop_alarm);
}

static void tick(JNIEnv *env)
{
    if (!is_wanted || !boot_class_is_ready(env, &virtual_thread_class)) {
        return;
    }
    is_wanted = false;
    round_end_ns = clock_now();
    int error = pthread_create(&sampler_thread, NULL, run, NULL);
    is_running = error == 0;
    if (!is_running) {
        log_warning("the waits of virtual threads are not seen, as their sampler did not start: %s",
                    strerror(error));
    }
}

static void stop(JNIEnv *env)
{
    (void)env;
    is_wanted = false;
    if (is_running) {
        alarm_ring(&stop_alarm);
        pthread_join(sampler_thread, NULL);
        is_running = false;
    }
}

const struct sampler virtual_thread_sampler = {.start = start, .tick = tick, .stop = stop};
