#include "agent/samplers/thread_finder.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/core/handler/clock.h"
#include "agent/core/handler/fault.h"
#include "agent/core/log.h"
#include "agent/footprint/pace.h"
#include "agent/hotspot/hotspot.h"
#include "agent/hotspot/jvm.h"
#include "agent/samplers/cpu.h"
#include "agent/samplers/sampler.h"
#include "agent/samplers/signals.h"
#include "agent/threads/threads.h"

#define TASKS "/proc/self/task"
/* "." and ".." come before the threads, and the directory has a link for each entry. */
#define OTHER_ENTRIES 2
/* For threads that start while the list is read. */
#define EXTRA_NEWEST_THREADS 64
/* Listing a thread takes about a microsecond, so routine scans take a 4,000th of a processor. */
#define SCAN_PERIOD_PER_THREAD_NS (4 * NS_PER_MILLISECOND)

static int64_t scanned_ns;
static struct pace pace;      /* of the scans that are not routine */
static uint64_t added_before; /* threads_added_count at the last look */

/* Notes the threads after the `skipped` oldest. Returns false if they cannot be listed. */
static bool note_tasks(long skipped, bool are_new)
{
    DIR *tasks = opendir(TASKS);
    if (tasks == NULL) {
        log_caveat("GC, compiler and native threads may be missing, as " TASKS
                   " could not be read");
        return false;
    }
    if (skipped > 0) {
        seekdir(tasks, OTHER_ENTRIES + skipped);
    }
    for (const struct dirent *task; (task = readdir(tasks)) != NULL;) {
        pid_t tid = (pid_t)strtol(task->d_name, NULL, 10);
        if (tid > 0) {
            threads_note_task(tid, are_new);
        }
    }
    closedir(tasks);
    return true;
}

static void scan_all(bool are_new)
{
    threads_begin_scan();
    if (note_tasks(0, are_new)) {
        threads_end_scan();
    }
}

/* Negative if it is not known. */
static int count_tasks(void)
{
    struct stat tasks;
    return stat(TASKS, &tasks) == 0 ? (int)tasks.st_nlink - OTHER_ENTRIES : -1;
}

/*
 * Tries to explain the kernel's number of threads without listing them all. Linux lists threads in
 * the order of their start, so one that is not known is among the newest.
 */
static bool account_for_tasks(long added_lately)
{
    int known = threads_count_existing();
    int count = count_tasks();
    if (count <= known) {
        return count == known || count_tasks() == threads_count_existing();
    }
    note_tasks(known - added_lately - EXTRA_NEWEST_THREADS, true);
    known = threads_count_existing();
    return count_tasks() == known;
}

static void find_threads(bool is_thorough)
{
    int64_t now = clock_now();
    uint64_t added = threads_added_count();
    long added_lately = (long)(added - added_before);
    added_before = added;
    if (is_thorough && now - scanned_ns >= threads_listed_count() * SCAN_PERIOD_PER_THREAD_NS) {
        scan_all(true);
        scanned_ns = now;
    } else if ((is_thorough || count_tasks() != threads_listed_count()) &&
               !account_for_tasks(added_lately) && pace_allows(&pace, now)) {
        int64_t before_ns = clock_read(CLOCK_THREAD_CPUTIME_ID);
        scan_all(true);
        pace_spend(&pace, now, clock_read(CLOCK_THREAD_CPUTIME_ID) - before_ns);
    }
}

void thread_finder_scan(bool is_thorough)
{
    if (!signal_is_still_ours()) {
        cpu_stop_all();
    }
    fault_handlers_return_to_front();
    find_threads(is_thorough);
    cpu_check_native_threads(is_thorough);
}

static void JNICALL on_thread_start(jvmtiEnv *jvmti, JNIEnv *env, jthread thread)
{
    (void)jvmti;
    threads_add_java(env, thread, gettid(), java_thread_of(env), true);
}

static void JNICALL on_thread_end(jvmtiEnv *jvmti, JNIEnv *env, jthread thread)
{
    (void)jvmti, (void)thread;
    threads_end_current(env);
}

static void read_java_thread(void *thread)
{
    *(struct java_thread *)thread = java_thread_of(((struct java_thread *)thread)->env);
}

static void add_running_java_threads(JNIEnv *env)
{
    jthread current = NULL;
    (*jvm.jvmti)->GetCurrentThread(jvm.jvmti, &current);
    threads_add_java(env, current, gettid(), java_thread_of(env), false);

    jint count = 0;
    jthread *threads = NULL;
    (*env)->PushLocalFrame(env, 1);
    if ((*jvm.jvmti)->GetAllThreads(jvm.jvmti, &count, &threads) == JVMTI_ERROR_NONE) {
        /* In a frame of their own, or -Xcheck:jni counts the references above at each call. */
        (*env)->PushLocalFrame(env, 1);
        for (jint i = 0; i < count; i++) {
            struct java_thread java = {0};
            pid_t tid = 0;
            if (hotspot_identify_thread(env, threads[i], &java.env, &tid) && tid > 0 &&
                fault_guard(read_java_thread, &java)) {
                threads_add_java(env, threads[i], tid, java, false);
            }
        }
        (*env)->PopLocalFrame(env, NULL);
        jvm_free(threads);
    }
    (*env)->PopLocalFrame(env, NULL);
}

static void add_callbacks(jvmtiEventCallbacks *callbacks)
{
    callbacks->ThreadStart = on_thread_start;
    callbacks->ThreadEnd = on_thread_end;
}

static void set_accepting(bool value)
{
    threads_set_accepting(value);
    jvm_set_event(JVMTI_EVENT_THREAD_END, value);
    jvm_set_event(JVMTI_EVENT_THREAD_START, value);
}

static void prepare(const struct options *options)
{
    (void)options;
    threads_prepare();
}

static void start(JNIEnv *env, const struct options *options)
{
    (void)options;
    set_accepting(true);
    add_running_java_threads(env);
    scan_all(false);
    scanned_ns = clock_now();
    pace = (struct pace){.divisor = 100, .burst_ns = 50 * NS_PER_MILLISECOND};
}

static void stop(JNIEnv *env)
{
    (void)env;
    set_accepting(false);
}

const struct sampler thread_sampler = {
    .add_callbacks = add_callbacks, .prepare = prepare, .start = start, .stop = stop};
