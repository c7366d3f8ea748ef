#include "agent/writer/thread_names.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "agent/hotspot/jvm.h"
#include "agent/native/native.h"

#define KERNEL_NAME_LENGTH 15
#define ABBREVIATION_HEAD 7
#define ROOT_FRAMES_SEARCHED 8

static bool read_java_name(char name[THREAD_NAME_SIZE], JNIEnv *env, jobject thread)
{
    jvmtiThreadInfo info;
    if ((*jvm.jvmti)->GetThreadInfo(jvm.jvmti, thread, &info) != JVMTI_ERROR_NONE) {
        return false;
    }
    snprintf(name, THREAD_NAME_SIZE, "%s", info.name);
    jvm_free(info.name);
    (*env)->DeleteLocalRef(env, info.thread_group);
    (*env)->DeleteLocalRef(env, info.context_class_loader);
    return true;
}

/* The kernel keeps 15 bytes of a name. JDK 26 cuts out the middle instead: "C2 Comp..hread0". */
static bool is_short_for(const char *name, const char *whole_name)
{
    return strncmp(name, whole_name, KERNEL_NAME_LENGTH) == 0 ||
           (strncmp(name, whole_name, ABBREVIATION_HEAD) == 0 &&
            strncmp(name + ABBREVIATION_HEAD, "..", strlen("..")) == 0 &&
            strstr(name + ABBREVIATION_HEAD, "read") != NULL);
}

/* These are the JVM's longer names, which all end in "Thread" and perhaps a number. */
static void complete_name(char name[THREAD_NAME_SIZE])
{
    static const char *const whole_names[] = {
        "C1 CompilerThread",
        "C2 CompilerThread",
        "VM Periodic Task Thread",
        "Monitor Deflation Thread",
    };
    for (size_t i = 0; i < sizeof whole_names / sizeof whole_names[0]; i++) {
        if (is_short_for(name, whole_names[i])) {
            snprintf(name, THREAD_NAME_SIZE, "%s", whole_names[i]);
        }
    }
}

static bool read_kernel_name(char name[THREAD_NAME_SIZE], pid_t tid)
{
    char text[64];
    snprintf(text, sizeof text, "/proc/self/task/%d/comm", tid);
    int file = open(text, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        return false;
    }
    ssize_t length = read(file, text, sizeof text);
    close(file);
    if (length > 1) {
        snprintf(name, THREAD_NAME_SIZE, "%.*s", (int)length - 1, text);
        complete_name(name);
    }
    return length > 1;
}

bool thread_name_read(char name[THREAD_NAME_SIZE], JNIEnv *env, const struct thread_slot *slot)
{
    return slot->thread_object != NULL ? read_java_name(name, env, slot->thread_object)
                                       : read_kernel_name(name, slot->tid);
}

bool thread_name_infer(char name[THREAD_NAME_SIZE], const struct frame *frames, int depth)
{
    static const struct {
        const char *symbol_part;
        const char *name;
    } roles[] = {
        {"compiler_thread_loop", "CompilerThread"},
        {"GCTaskThread", "GC Thread"},
        {"GangWorker", "GC Thread"},
        {"ConcurrentMark", "GC Marker"},
        {"ConcurrentG1Refine", "G1 Refine"},
        {"VMThread", "VM Thread"},
        {"WatcherThread", "VM Periodic Task Thread"},
        {"ServiceThread", "Service Thread"},
    };
    for (int i = depth - 1; i >= 0 && i >= depth - ROOT_FRAMES_SEARCHED; i--) {
        struct native_frame native;
        if (frames[i].kind != FRAME_NATIVE ||
            !native_frame_describe((uint32_t)frames[i].detail, frames[i].id, &native) ||
            native.function == NULL) {
            continue;
        }
        for (size_t role = 0; role < sizeof roles / sizeof roles[0]; role++) {
            if (strstr(native.function, roles[role].symbol_part) != NULL) {
                snprintf(name, THREAD_NAME_SIZE, "%s", roles[role].name);
                return true;
            }
        }
    }
    return false;
}
