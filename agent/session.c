#include "agent/session.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include "agent/core/handler/alarm.h"
#include "agent/core/handler/clock.h"
#include "agent/core/log.h"
#include "agent/hotspot/attaching_threads.h"
#include "agent/hotspot/collector.h"
#include "agent/hotspot/hotspot.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/sudden_exit.h"
#include "agent/native/native.h"
#include "agent/samplers/handler/capture.h"
#include "agent/samplers/handler/native_walk.h"
#include "agent/samplers/sampler.h"
#include "agent/samplers/thread_finder.h"
#include "agent/threads/threads.h"
#include "agent/writer/memory.h"
#include "agent/writer/writer.h"

#define WRITER_NAME "jvmprof writer"
#define TICK_NS (100 * NS_PER_MILLISECOND)
#define TICKS_PER_THOROUGH_SCAN 20
#define MAX_EXIT_WAIT_NS (3 * NS_PER_SECOND)
#define MAX_CLOSING_WAIT_NS NS_PER_SECOND
#define MAX_EVENT_BUFFER_BYTES ((size_t)128 << 20)
#define SHARED_BYTES (2 * MAX_EVENT_BUFFER_BYTES + CAPTURE_STORAGE_BYTES)

static struct {
    atomic_bool has_begun, is_closing;
    bool has_writer_thread, is_sampling;
    struct options options;
    struct output *output;
    struct writer_start start;
    struct writer *writer;
    /* They ring in this order. */
    struct alarm attached_alarm, started_alarm, stop_alarm, done_alarm;
    jobject system_group;
} session;

/* What signal handlers write to. It is never unmapped, as one may run after its recording's end. */
static uint8_t *shared;

bool session_is_active(void)
{
    /* A command that sees the file closed may attach again at once. */
    int64_t deadline_ns = session.is_closing ? clock_now() + MAX_CLOSING_WAIT_NS : 0;
    return session.has_begun && !alarm_wait(&session.done_alarm, deadline_ns);
}

static bool map_shared_memory(void)
{
    if (shared == NULL) {
        int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
        void *memory = mmap(NULL, SHARED_BYTES, PROT_READ | PROT_WRITE, flags, -1, 0);
        if (memory == MAP_FAILED) {
            log_message("cannot reserve memory for samples: %s", strerror(errno));
            return false;
        }
        madvise(memory, SHARED_BYTES, MADV_NOHUGEPAGE);
        shared = memory;
    }
    return true;
}

bool session_prepare(const struct options *options, bool is_attached)
{
    session.options = *options;
    session.start.is_attached = is_attached;
    log_open(options->log);
    if (options->warning[0] != '\0') {
        log_message("%s", options->warning);
    }
    session.output = map_shared_memory() ? output_create(&session.options) : NULL;
    if (session.output == NULL) {
        return false;
    }
    if (!output_begin(session.output, clock_read(CLOCK_REALTIME) + options->delay_ns)) {
        output_destroy(session.output);
        return false;
    }
    alarm_reset(&session.attached_alarm);
    alarm_reset(&session.started_alarm);
    alarm_reset(&session.stop_alarm);
    alarm_reset(&session.done_alarm);
    samplers_prepare(&session.options);
    atomic_store(&session.is_closing, false);
    atomic_store(&session.has_begun, true);
    return true;
}

static void start_sampling(JNIEnv *env)
{
    const struct options *options = &session.options;
    bool has_unwinder = native_unwinder_load();
    if (!has_unwinder && options->native_frames) {
        log_warning("native frames are off, as libunwind is not installed");
    }
    native_modules_refresh();
    native_walk_report_to(&session.stop_alarm);
    if (session.start.is_attached) {
        log_caveat(
            "the agent was attached to a running JVM: in code that was compiled before, CPU "
            "time goes to the nearest safepoint's line and inlined method, and the live heap "
            "has only objects allocated since");
    }
    size_t buffer_bytes = (size_t)options->memory_limit_bytes / SHARE_OF_EVENT_BUFFER;
    capture_configure((struct frame *)(shared + 2 * MAX_EVENT_BUFFER_BYTES), options, has_unwinder);
    events_open(shared, shared + MAX_EVENT_BUFFER_BYTES,
                buffer_bytes < MAX_EVENT_BUFFER_BYTES ? buffer_bytes : MAX_EVENT_BUFFER_BYTES);
    session.start.time_ns = clock_now();
    session.start.epoch_ns = clock_read(CLOCK_REALTIME);
    session.start.process_cpu_ns = clock_read(CLOCK_PROCESS_CPUTIME_ID);
    samplers_start(env, options);
    session.is_sampling = true;
}

static void stop_sampling(JNIEnv *env)
{
    samplers_stop(env);
    events_close();
    if (session.is_sampling && session.options.walker == WALKER_COMPARE) {
        log_message("walkers agreed on %" PRIu64 " stacks and differed on %" PRIu64,
                    atomic_load(&capture_counters.walkers_agreed),
                    atomic_load(&capture_counters.walkers_differed));
    }
    session.is_sampling = false;
}

/* A lock dies with its holder, and can be seen across PID namespaces. */
static bool has_lost_owner(void)
{
    if (session.options.owner[0] == '\0') {
        return false;
    }
    int file = open(session.options.owner, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) {
        return errno == ENOENT;
    }
    bool is_unlocked = flock(file, LOCK_SH | LOCK_NB) == 0;
    close(file);
    return is_unlocked;
}

/* Returns false if the recording is to end instead. */
static bool wait_until(int64_t deadline_ns)
{
    do {
        int64_t next_ns = clock_now() + TICK_NS;
        if (alarm_wait(&session.stop_alarm, next_ns < deadline_ns ? next_ns : deadline_ns) ||
            has_lost_owner()) {
            return false;
        }
        native_modules_refresh();
    } while (clock_now() < deadline_ns);
    return true;
}

static void record(void *argument)
{
    JNIEnv *env = argument;
    int64_t start_ns = session.start.time_ns;
    int64_t end_ns =
        session.options.duration_ns > 0 ? start_ns + session.options.duration_ns : INT64_MAX;
    for (unsigned tick = 1;; tick++) {
        thread_finder_scan(tick % TICKS_PER_THOROUGH_SCAN == 0);
        samplers_tick(env);
        writer_tick(session.writer);
        collector_watch_safepoints(env);
        int64_t next_ns = start_ns + ((clock_now() - start_ns) / TICK_NS + 1) * TICK_NS;
        if (!wait_until(next_ns < end_ns ? next_ns : end_ns) || next_ns >= end_ns) {
            break;
        }
    }
    stop_sampling(env);
    writer_finish(session.writer);
}

static void run_attached(JNIEnv *env)
{
    if (!session.is_sampling) {
        /* A recording that ends within its delay still leaves a valid file. */
        wait_until(clock_now() + session.options.delay_ns);
        start_sampling(env);
    }
    session.writer = writer_create(env, &session.options, session.output, &session.start);
    if (session.writer == NULL || !memory_run(record, env)) {
        log_message("the recording has stopped, as the process is out of memory");
        stop_sampling(env);
    }
    if (session.writer != NULL) {
        writer_destroy(session.writer);
    }
    threads_release_all(env);
    madvise(shared, SHARED_BYTES, MADV_DONTNEED);
}

static void close_session(void)
{
    atomic_store(&session.is_closing, true);
    if (!output_finish(session.output)) {
        log_message("the end of the recording could not be written to %s",
                    output_path(session.output));
    }
    output_destroy(session.output);
    alarm_ring(&session.done_alarm);
}

static void *run_writer_thread(void *unused)
{
    pthread_setname_np(pthread_self(), WRITER_NAME);
    threads_declare_agent();
    JNIEnv *env = NULL;
    JavaVMAttachArgs arguments = {JNI_VERSION_1_6, WRITER_NAME, session.system_group};
    bool is_attached =
        (*jvm.vm)->AttachCurrentThreadAsDaemon(jvm.vm, (void **)&env, &arguments) == JNI_OK;
    session.has_writer_thread = is_attached;
    alarm_ring(&session.attached_alarm);
    if (is_attached) {
        alarm_wait(&session.started_alarm, INT64_MAX);
        run_attached(env);
        (*jvm.vm)->DetachCurrentThread(jvm.vm);
        close_session();
    }
    return unused;
}

/* Only a thread that the JVM knows can stop the samplers, so they wait until there is one. */
static bool start_writer_thread(void)
{
    pthread_t thread;
    int error = pthread_create(&thread, NULL, run_writer_thread, NULL);
    if (error != 0) {
        log_message("nothing is recorded, as the agent's thread did not start: %s",
                    strerror(error));
        return false;
    }
    pthread_detach(thread);
    alarm_wait(&session.attached_alarm, INT64_MAX);
    if (!session.has_writer_thread) {
        log_message("nothing is recorded, as the JVM refused the agent's thread");
    }
    return session.has_writer_thread;
}

static void on_sudden_exit(const char *flag)
{
    if (flag != NULL) {
        log_caveat("the JVM ended on an OutOfMemoryError, as -XX:+%s asks", flag);
    }
    session_end();
}

bool session_start(JNIEnv *env)
{
    jthread current = NULL;
    (*env)->PushLocalFrame(env, 32);
    (*jvm.jvmti)->GetCurrentThread(jvm.jvmti, &current);
    hotspot_learn(env, current, jvm.jdk_version);
    attaching_threads_learn();
    sudden_exit_watch(on_sudden_exit);
    session.system_group = jvm_system_group(env);
    bool has_writer = start_writer_thread();
    if (!has_writer) {
        stop_sampling(env);
        close_session();
    } else if (session.options.delay_ns == 0) {
        start_sampling(env);
    }
    alarm_ring(&session.started_alarm);
    (*env)->PopLocalFrame(env, NULL);
    return has_writer;
}

void session_end(void)
{
    /* An exit may come through here twice, and both calls share one deadline. */
    static _Atomic int64_t deadline_ns;
    bool is_first =
        atomic_compare_exchange_strong(&deadline_ns, &(int64_t){0}, clock_now() + MAX_EXIT_WAIT_NS);
    alarm_ring(&session.stop_alarm);
    if (session.has_begun && !alarm_wait(&session.done_alarm, deadline_ns) && is_first) {
        log_message("the JVM exits without the end of the recording, as writing it takes too long");
    }
}
