/*
 * Notes in the recording that the JVM ran out of memory, which the application may well survive.
 * JVMTI has an event for that, but with it on, the JVM prints to the application's output.
 */
#include <time.h>

#include "agent/core/log.h"
#include "agent/hotspot/sudden_exit.h"
#include "agent/samplers/sampler.h"

static bool is_watching;

static void start(JNIEnv *env, const struct options *options)
{
    (void)env, (void)options;
    is_watching = !jvm_has_run_out_of_memory();
}

static void check(JNIEnv *env)
{
    (void)env;
    if (!is_watching || !jvm_has_run_out_of_memory()) {
        return;
    }
    is_watching = false;
    /* The time of day, as the note is repeated in each later file of a rotation. */
    char moment[32];
    struct tm fields;
    strftime(moment, sizeof moment, "%F %T UTC", gmtime_r(&(time_t){time(NULL)}, &fields));
    log_caveat("the JVM ran out of heap or metaspace, and threw its first OutOfMemoryError at %s",
               moment);
}

const struct sampler out_of_memory_sampler = {.start = start, .tick = check, .stop = check};
