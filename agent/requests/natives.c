#include "agent/requests/natives.h"

#include "agent/core/handler/clock.h"
#include "agent/core/log.h"
#include "agent/hotspot/jvm.h"
#include "agent/requests/meter.h"
#include "agent/requests/names.h"
#include "agent/requests/retransform.h"
#include "agent/requests/tally.h"
#include "agent/requests/targets.h"
#include "agent/threads/threads.h"

#define CAVEAT_SIZE 512

static jfieldID accessible_field;

/* A thread without a slot is not followed: its requests have a latency and no more. */
static jlong JNICALL start_meter(JNIEnv *env, jclass class, jlong context)
{
    (void)class;
    struct thread_slot *slot = threads_current(env);
    return slot != NULL ? meter_start(slot, (uint64_t)context) : clock_now();
}

static void JNICALL stop_meter(JNIEnv *env, jclass class, jlongArray readings)
{
    (void)class;
    struct thread_slot *slot = threads_current(env);
    struct meter_usage usage =
        slot != NULL ? meter_stop(slot) : (struct meter_usage){.end_ns = clock_now()};
    const jlong values[] = {usage.end_ns, usage.length_ns, usage.cpu_ns, usage.allocated_bytes,
                            usage.was_sampled};
    (*env)->SetLongArrayRegion(env, readings, 0, sizeof values / sizeof values[0], values);
}

static void JNICALL finish_request(JNIEnv *env, jclass class, jlong context, jlong start_ns,
                                   jlong end_ns, jlong followed_ns, jlong cpu_ns,
                                   jlong allocated_bytes, jboolean is_error,
                                   jboolean is_asynchronous, jboolean was_sampled,
                                   jlong trace_id_high, jlong trace_id_low)
{
    (void)class;
    int64_t latency_ns = end_ns > start_ns ? end_ns - start_ns : 0;
    struct finished_request request = {
        .context = (uint64_t)context,
        .start_ns = start_ns,
        .latency_ns = latency_ns,
        .unfollowed_ns = latency_ns > followed_ns ? latency_ns - followed_ns : 0,
        .cpu_ns = cpu_ns,
        .allocated_bytes = allocated_bytes,
        .trace_id = {(uint64_t)trace_id_high, (uint64_t)trace_id_low},
        .is_error = is_error,
        .is_asynchronous = is_asynchronous,
    };
    const struct thread_slot *slot = is_asynchronous ? NULL : threads_current(env);
    if (slot != NULL) {
        request.thread_index = (uint16_t)(slot - thread_slots);
        request.thread_serial = slot->serial;
    }
    if (was_sampled) {
        struct event event = {.kind = EVENT_REQUEST_END, .extra_size = sizeof request};
        request.is_published = events_publish(&event, NULL, &request);
        if (!request.is_published && events_are_open()) {
            log_caveat("the buffer was full, so some sampled requests have no record of their own; "
                       "counts and latencies are still exact");
        }
    }
    tally_add(&request);
}

static void JNICALL define_name(JNIEnv *env, jclass class, jint number, jstring name)
{
    (void)class;
    char text[REQUEST_NAME_SIZE];
    if (jvm_copy_string(env, name, text, sizeof text)) {
        request_name_define((uint32_t)number, text);
    }
}

static void JNICALL define_labels(JNIEnv *env, jclass class, jint number, jint outer, jstring key,
                                  jstring value)
{
    (void)class;
    char key_text[REQUEST_NAME_SIZE];
    char value_text[REQUEST_NAME_SIZE];
    if (jvm_copy_string(env, key, key_text, sizeof key_text) &&
        jvm_copy_string(env, value, value_text, sizeof value_text)) {
        label_set_define((uint32_t)number,
                         (struct label_set){(uint32_t)outer, key_text, value_text});
    }
}

static void JNICALL make_accessible(JNIEnv *env, jclass class, jobject member)
{
    (void)class;
    (*env)->SetBooleanField(env, member, accessible_field, JNI_TRUE);
}

static void JNICALL follow_virtual_threads(JNIEnv *env, jclass class, jclass thread_class)
{
    (void)env, (void)class;
    targets_follow_virtual_threads(true);
    retransform_classes(&thread_class, 1);
}

static void JNICALL caveat(JNIEnv *env, jclass class, jstring sentence)
{
    (void)class;
    char text[CAVEAT_SIZE];
    if (jvm_copy_string(env, sentence, text, sizeof text)) {
        log_each_caveat("%s", text);
    }
}

bool natives_register(JNIEnv *env, jclass natives_class)
{
    static const JNINativeMethod methods[] = {
        {"startMeter", "(J)J", (void *)start_meter},
        {"stopMeter", "([J)V", (void *)stop_meter},
        {"finishRequest", "(JJJJJJZZZJJ)V", (void *)finish_request},
        {"defineName", "(ILjava/lang/String;)V", (void *)define_name},
        {"defineLabels", "(IILjava/lang/String;Ljava/lang/String;)V", (void *)define_labels},
        {"makeAccessible", "(Ljava/lang/reflect/AccessibleObject;)V", (void *)make_accessible},
        {"followVirtualThreads", "(Ljava/lang/Class;)V", (void *)follow_virtual_threads},
        {"caveat", "(Ljava/lang/String;)V", (void *)caveat},
    };
    jclass accessible = (*env)->FindClass(env, "java/lang/reflect/AccessibleObject");
    accessible_field =
        accessible != NULL ? (*env)->GetFieldID(env, accessible, "override", "Z") : NULL;
    return accessible_field != NULL &&
           (*env)->RegisterNatives(env, natives_class, methods,
                                   sizeof methods / sizeof methods[0]) == JNI_OK;
}
