/* An agent that stands in for another profiler, which binds its own function to Unsafe.park. */
#include <jvmti.h>
#include <stdatomic.h>

#define MAX_BINDINGS 4096

typedef void JNICALL park_function(JNIEnv *env, jobject unsafe, jboolean is_absolute, jlong time);

static struct {
    jmethodID method;
    park_function *function;
} bindings[MAX_BINDINGS];
static atomic_int binding_count;

static jmethodID park_method;
static park_function *_Atomic next_park;
static atomic_long calls;

static void JNICALL on_bind(jvmtiEnv *jvmti, JNIEnv *env, jthread thread, jmethodID method,
                            void *function, void **replacement)
{
    (void)jvmti, (void)env, (void)thread, (void)replacement;
    int index = atomic_fetch_add(&binding_count, 1) % MAX_BINDINGS;
    bindings[index].function = (park_function *)function;
    bindings[index].method = method;
}

/* The first function that was bound to park is the JVM's own, and the last is in force. */
static park_function *bound_to_park(jboolean wants_last)
{
    park_function *found = NULL;
    for (int i = 0; i < MAX_BINDINGS; i++) {
        if (bindings[i].method == park_method && (found == NULL || wants_last)) {
            found = bindings[i].function;
        }
    }
    return found;
}

static void JNICALL park(JNIEnv *env, jobject unsafe, jboolean is_absolute, jlong time)
{
    atomic_fetch_add(&calls, 1);
    atomic_load (&next_park)(env, unsafe, is_absolute, time);
}

JNIEXPORT void JNICALL Java_testapps_ParkOwner_take(JNIEnv *env, jclass class, jclass unsafe,
                                                    jboolean calls_displaced)
{
    (void)class;
    JNINativeMethod method = {"park", "(ZJ)V", (void *)park};
    park_method = (*env)->GetMethodID(env, unsafe, method.name, method.signature);
    atomic_store(&next_park, bound_to_park(calls_displaced));
    (*env)->RegisterNatives(env, unsafe, &method, 1);
}

JNIEXPORT jboolean JNICALL Java_testapps_ParkOwner_isOwner(JNIEnv *env, jclass class)
{
    (void)env, (void)class;
    return bound_to_park(JNI_TRUE) == park;
}

JNIEXPORT jlong JNICALL Java_testapps_ParkOwner_calls(JNIEnv *env, jclass class)
{
    (void)env, (void)class;
    return atomic_load(&calls);
}

// NOLINTNEXTLINE(readability-non-const-parameter)
JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    (void)options, (void)reserved;
    jvmtiEnv *jvmti = NULL;
    (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2);
    (*jvmti)->AddCapabilities(jvmti,
                              &(jvmtiCapabilities){.can_generate_native_method_bind_events = 1});
    jvmtiEventCallbacks callbacks = {.NativeMethodBind = on_bind};
    (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks);
    return (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_NATIVE_METHOD_BIND,
                                              NULL) == JVMTI_ERROR_NONE
               ? JNI_OK
               : JNI_ERR;
}
