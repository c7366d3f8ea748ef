#include "agent/requests/bridge.h"

#include <pthread.h>
#include <stdio.h>

#include "agent/hotspot/jvm.h"
#include "agent/requests/embedded.h"
#include "agent/requests/natives.h"

/* For loading and one transformation, beside two for each trace. */
#define MAX_LOCAL_REFERENCES 64

/* Loading calls Java code, which may load a class that is to be changed, on the same thread. */
static pthread_mutex_t lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static jobject bridge;
static jmethodID start_method, stop_method, context_method, transform_method;
static char load_failure[BRIDGE_FAILURE_SIZE];
static int name_limit; /* 0 between recordings */

/* Clears the pending exception and describes it. Returns false if there is none. */
static bool take_exception(JNIEnv *env, char *out)
{
    if (!(*env)->ExceptionCheck(env)) {
        return false;
    }
    jthrowable thrown = (*env)->ExceptionOccurred(env);
    (*env)->ExceptionClear(env);
    jmethodID describe = (*env)->GetMethodID(env, (*env)->GetObjectClass(env, thrown), "toString",
                                             "()Ljava/lang/String;");
    jstring text = describe != NULL ? (*env)->CallObjectMethod(env, thrown, describe) : NULL;
    if (jvm_failed(env) || !jvm_copy_string(env, text, out, BRIDGE_FAILURE_SIZE)) {
        snprintf(out, BRIDGE_FAILURE_SIZE, "the JVM is out of memory or stack");
    }
    return true;
}

/* The helpers below do nothing, and return NULL, once an exception is pending. */

static jbyteArray new_bytes(JNIEnv *env, const void *bytes, jsize size)
{
    jbyteArray array = (*env)->ExceptionCheck(env) ? NULL : (*env)->NewByteArray(env, size);
    if (array != NULL) {
        (*env)->SetByteArrayRegion(env, array, 0, size, bytes);
    }
    return array;
}

static jstring new_string(JNIEnv *env, const char *text)
{
    return (*env)->ExceptionCheck(env) || text == NULL ? NULL : (*env)->NewStringUTF(env, text);
}

static jmethodID find_method(JNIEnv *env, jclass class, const char *name, const char *signature)
{
    return (*env)->ExceptionCheck(env) ? NULL : (*env)->GetMethodID(env, class, name, signature);
}

static jobject construct(JNIEnv *env, jclass class)
{
    jmethodID constructor = find_method(env, class, "<init>", "()V");
    return constructor != NULL ? (*env)->NewObject(env, class, constructor) : NULL;
}

static jclass define_boot_class(JNIEnv *env, const struct embedded_file *file)
{
    return (*env)->ExceptionCheck(env) ? NULL
                                       : (*env)->DefineClass(env, NULL, NULL, file->start,
                                                             (jsize)(file->end - file->start));
}

static void add_jar(JNIEnv *env, jclass class, jobject loader, const struct embedded_file *file)
{
    jmethodID add = find_method(env, class, "addJar", "([B)V");
    jbyteArray bytes = new_bytes(env, file->start, (jsize)(file->end - file->start));
    if (!(*env)->ExceptionCheck(env)) {
        (*env)->CallVoidMethod(env, loader, add, bytes);
    }
}

static jclass load_class(JNIEnv *env, jclass loader_class, jobject loader, const char *name)
{
    jmethodID load =
        find_method(env, loader_class, "loadClass", "(Ljava/lang/String;)Ljava/lang/Class;");
    jstring text = new_string(env, name);
    return text != NULL ? (*env)->CallObjectMethod(env, loader, load, text) : NULL;
}

/* Returns NULL with an exception pending. */
static jobject create_bridge(JNIEnv *env)
{
    define_boot_class(env, &embedded_token_class);
    define_boot_class(env, &embedded_hooks_class);
    jclass loader_class = define_boot_class(env, &embedded_loader_class);
    jobject loader = construct(env, loader_class);
    add_jar(env, loader_class, loader, &embedded_asm_jar);
    add_jar(env, loader_class, loader, &embedded_agent_jar);
    jclass natives = load_class(env, loader_class, loader, "jvmprof.requests.Natives");
    if ((*env)->ExceptionCheck(env) || !natives_register(env, natives)) {
        return NULL;
    }
    jclass class = load_class(env, loader_class, loader, "jvmprof.requests.Bridge");
    start_method = find_method(env, class, "start", "(I)V");
    stop_method = find_method(env, class, "stop", "()V");
    context_method = find_method(env, class, "sampleContext", "(Ljava/lang/Thread;)J");
    transform_method = find_method(env, class, "transform",
                                   "([BLjava/lang/String;Ljava/lang/String;[Ljava/lang/String;)[B");
    return construct(env, class);
}

/* It is tried once, as the boot loader's classes cannot be defined twice. */
static void load(JNIEnv *env)
{
    jobject created = create_bridge(env);
    if (!(*env)->ExceptionCheck(env) && name_limit > 0) {
        (*env)->CallVoidMethod(env, created, start_method, name_limit);
    }
    if (!take_exception(env, load_failure)) {
        bridge = (*env)->NewGlobalRef(env, created);
    }
}

static bool ensure_loaded(JNIEnv *env, char *failure)
{
    if (pthread_mutex_lock(&lock) != 0) {
        snprintf(failure, BRIDGE_FAILURE_SIZE, "the agent itself uses it");
        return false;
    }
    if (bridge == NULL && load_failure[0] == '\0') {
        load(env);
    }
    bool is_loaded = bridge != NULL;
    pthread_mutex_unlock(&lock);
    if (!is_loaded) {
        snprintf(failure, BRIDGE_FAILURE_SIZE, "the agent's Java code did not load: %.200s",
                 load_failure);
    }
    return is_loaded;
}

void bridge_start(JNIEnv *env, int max_names)
{
    pthread_mutex_lock(&lock);
    name_limit = max_names;
    if (bridge != NULL) {
        (*env)->CallVoidMethod(env, bridge, start_method, max_names);
        jvm_failed(env);
    }
    pthread_mutex_unlock(&lock);
}

void bridge_stop(JNIEnv *env)
{
    pthread_mutex_lock(&lock);
    name_limit = 0;
    if (bridge != NULL) {
        (*env)->CallVoidMethod(env, bridge, stop_method);
        jvm_failed(env);
    }
    pthread_mutex_unlock(&lock);
}

uint64_t bridge_sample_context(JNIEnv *env, jobject thread)
{
    pthread_mutex_lock(&lock);
    jobject loaded = bridge;
    pthread_mutex_unlock(&lock);
    if (loaded == NULL) {
        return 0;
    }
    jlong context = (*env)->CallLongMethod(env, loaded, context_method, thread);
    return jvm_failed(env) ? 0 : (uint64_t)context;
}

static jobjectArray new_strings(JNIEnv *env, const char *const *texts, int count)
{
    jstring empty = new_string(env, "");
    jobjectArray array =
        empty != NULL ? (*env)->NewObjectArray(env, count, (*env)->GetObjectClass(env, empty), NULL)
                      : NULL;
    for (int i = 0; array != NULL && i < count; i++) {
        jstring text = new_string(env, texts[i]);
        if (text != NULL) {
            (*env)->SetObjectArrayElement(env, array, i, text);
        }
    }
    return array;
}

bool bridge_transform(JNIEnv *env, struct transformation *transformation)
{
    (*env)->EnsureLocalCapacity(env, MAX_LOCAL_REFERENCES + 2 * transformation->trace_count);
    if (take_exception(env, transformation->failure) ||
        !ensure_loaded(env, transformation->failure)) {
        return false;
    }
    jbyteArray original =
        new_bytes(env, transformation->class_file, transformation->class_file_size);
    jstring name = new_string(env, transformation->class_name);
    jstring framework = new_string(env, transformation->framework);
    jobjectArray traces = new_strings(env, transformation->traces, transformation->trace_count);
    if (!(*env)->ExceptionCheck(env)) {
        transformation->changed = (*env)->CallObjectMethod(env, bridge, transform_method, original,
                                                           name, framework, traces);
    }
    if (take_exception(env, transformation->failure)) {
        return false;
    }
    for (int i = 0; i < transformation->trace_count; i++) {
        transformation->has_matched[i] = (*env)->GetObjectArrayElement(env, traces, i) != NULL;
    }
    return true;
}
