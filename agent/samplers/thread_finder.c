#include "agent/samplers/thread_finder.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/core/handler/fault.h"
#include "agent/core/log.h"
#include "agent/hotspot/hotspot.h"
#include "agent/hotspot/jvm.h"
#include "agent/samplers/cpu.h"
#include "agent/samplers/sampler.h"
#include "agent/samplers/signals.h"
#include "agent/threads/threads.h"

#define TASKS "/proc/self/task"

static void scan(bool are_new)
{
    DIR *tasks = opendir(TASKS);
    if (tasks == NULL) {
        log_caveat("GC, compiler and native threads may be missing, as " TASKS
                   " could not be read");
        return;
    }
    threads_begin_scan();
    for (const struct dirent *task; (task = readdir(tasks)) != NULL;) {
        pid_t tid = (pid_t)strtol(task->d_name, NULL, 10);
        if (tid > 0) {
            threads_note_task(tid, are_new);
        }
    }
    closedir(tasks);
    threads_end_scan();
}

void thread_finder_scan(bool is_thorough)
{
    if (!signal_is_still_ours()) {
        cpu_stop_all();
    }
    fault_handlers_return_to_front();
    /* The directory has a link for each thread, and two of its own. */
    struct stat tasks;
    if (is_thorough || stat(TASKS, &tasks) != 0 ||
        (int)tasks.st_nlink - 2 != threads_listed_count()) {
        scan(true);
    }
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
    scan(false);
}

static void stop(JNIEnv *env)
{
    (void)env;
    set_accepting(false);
}

const struct sampler thread_sampler = {
    .add_callbacks = add_callbacks, .prepare = prepare, .start = start, .stop = stop};
