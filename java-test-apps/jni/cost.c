/* The native half of testapps.Cost: a precise process clock, and a profiler that does nothing. */
#include <fcntl.h>
#include <jni.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define NANOS_PER_SECOND 1000000000LL

static void on_signal(int number)
{
    (void)number;
}

JNIEXPORT jlong JNICALL Java_testapps_Cost_processCpu(JNIEnv *jni, jclass type)
{
    (void)jni;
    (void)type;
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return now.tv_sec * NANOS_PER_SECOND + now.tv_nsec;
}

JNIEXPORT void JNICALL Java_testapps_Cost_startEmptyHandler(JNIEnv *jni, jclass type,
                                                            jlong interval_ns)
{
    (void)type;
    struct perf_event_attr timer = {
        .size = sizeof timer,
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_CPU_CLOCK,
        .sample_period = (unsigned long)interval_ns,
        .exclude_kernel = 1,
    };
    int descriptor = (int)syscall(SYS_perf_event_open, &timer, 0, -1, -1, 0);
    if (descriptor < 0) {
        (*jni)->ThrowNew(jni, (*jni)->FindClass(jni, "java/lang/IllegalStateException"),
                         "perf events are not allowed: see kernel.perf_event_paranoid");
        return;
    }
    signal(SIGPROF, on_signal);
    fcntl(descriptor, F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, gettid()});
    fcntl(descriptor, F_SETSIG, SIGPROF);
    fcntl(descriptor, F_SETFL, O_ASYNC);
}
