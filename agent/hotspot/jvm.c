#include "agent/hotspot/jvm.h"

#include <stdio.h>

#include "agent/hotspot/hotspot.h"

struct jvm jvm;

/* JVMTI's major version has been the JDK's since 9. */
static int jdk_version(jvmtiEnv *jvmti)
{
    jint version = 0;
    (*jvmti)->GetVersionNumber(jvmti, &version);
    int major = (version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR;
    return major < 9 ? 8 : major;
}

bool jvm_connect(JavaVM *vm, const jvmtiEventCallbacks *callbacks)
{
    if (jvm.jvmti != NULL) {
        return true;
    }
    jvmtiEnv *jvmti = NULL;
    if (!hotspot_open(vm) || (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) != JNI_OK) {
        return false;
    }
    jvm = (struct jvm){vm, jvmti, jdk_version(jvmti)};
    (*jvmti)->SetEventCallbacks(jvmti, callbacks, sizeof *callbacks);
    /* HotSpot always keeps what these read, and runs the same code with and without them. */
    jvm_add_capabilities((jvmtiCapabilities){.can_get_line_numbers = 1,
                                             .can_get_source_file_name = 1,
                                             .can_get_bytecodes = 1,
                                             .can_get_constant_pool = 1});
    /* For Kotlin's inlined lines. It is granted only at launch. */
    jvm_add_capabilities((jvmtiCapabilities){.can_get_source_debug_extension = 1});
    return true;
}

bool jvm_add_capabilities(jvmtiCapabilities capabilities)
{
    return (*jvm.jvmti)->AddCapabilities(jvm.jvmti, &capabilities) == JVMTI_ERROR_NONE;
}

bool jvm_set_event(jvmtiEvent event, bool is_on)
{
    jvmtiEventMode mode = is_on ? JVMTI_ENABLE : JVMTI_DISABLE;
    return (*jvm.jvmti)->SetEventNotificationMode(jvm.jvmti, mode, event, NULL) == JVMTI_ERROR_NONE;
}

jthreadGroup jvm_system_group(JNIEnv *env)
{
    static jthreadGroup group;
    jint count = 0;
    jthreadGroup *groups = NULL;
    if (group == NULL &&
        (*jvm.jvmti)->GetTopThreadGroups(jvm.jvmti, &count, &groups) == JVMTI_ERROR_NONE) {
        group = count > 0 ? (*env)->NewGlobalRef(env, groups[0]) : NULL;
        jvm_free(groups);
    }
    return group;
}

void jvm_free(void *memory)
{
    (*jvm.jvmti)->Deallocate(jvm.jvmti, memory);
}

bool jvm_failed(JNIEnv *env)
{
    bool has_failed = (*env)->ExceptionCheck(env);
    if (has_failed) {
        (*env)->ExceptionClear(env);
    }
    return has_failed;
}

bool jvm_copy_string(JNIEnv *env, jstring string, char *out, size_t capacity)
{
    const char *text = string != NULL ? (*env)->GetStringUTFChars(env, string, NULL) : NULL;
    if (text == NULL) {
        jvm_failed(env);
        return false;
    }
    snprintf(out, capacity, "%s", text);
    (*env)->ReleaseStringUTFChars(env, string, text);
    return true;
}
