#include "agent/hotspot/park_hook.h"

#include <pthread.h>
#include <stdatomic.h>

#include "agent/hotspot/handler/layout.h"
#include "agent/hotspot/handler/method.h"
#include "agent/hotspot/jvm.h"
#include "agent/hotspot/objects.h"

/*
 * The JVM prints a warning when a native method of the platform is bound again, unless two frames
 * of the boot loader's classes are on the stack. This class exists to supply them:
 *
 *     final class jvmprof.Binder { static native void bind(int depth); }
 */
static const char binder_class[] = "\xca\xfe\xba\xbe\0\0\0\x34" /* version 52 */
                                   "\0\x07"                     /* six constants */
                                   "\x01\0\x0e"
                                   "jvmprof/Binder"
                                   "\x07\0\x01"
                                   "\x01\0\x10"
                                   "java/lang/Object"
                                   "\x07\0\x03"
                                   "\x01\0\x04"
                                   "bind"
                                   "\x01\0\x04"
                                   "(I)V"
                                   "\0\x30\0\x02\0\x04" /* final; this class; its superclass */
                                   "\0\0\0\0"           /* no interfaces or fields */
                                   "\0\x01\x01\x08\0\x05\0\x06\0\0" /* the method */
                                   "\0\0";                          /* no attributes */

static park_function *park_hook;
static park_function *first_replaced;
static park_function *_Atomic last_replaced;
static pthread_key_t is_inside_hook;
static jclass binder, unsafe_class;
static jmethodID bind_method;
static jmethodID park_method;

void park_hook_call_next(JNIEnv *env, jobject unsafe, jboolean is_absolute, jlong time)
{
    atomic_load (&last_replaced)(env, unsafe, is_absolute, time);
}

/* An agent that has displaced us may call us in turn. That call must not go back to it. */
static void JNICALL enter_hook(JNIEnv *env, jobject unsafe, jboolean is_absolute, jlong time)
{
    if (atomic_load(&last_replaced) == first_replaced) {
        park_hook(env, unsafe, is_absolute, time);
        return;
    }
    if (pthread_getspecific(is_inside_hook) != NULL) {
        first_replaced(env, unsafe, is_absolute, time);
        return;
    }
    pthread_setspecific(is_inside_hook, &is_inside_hook);
    park_hook(env, unsafe, is_absolute, time);
    pthread_setspecific(is_inside_hook, NULL);
}

static jclass find_unsafe(JNIEnv *env)
{
    return (*env)->FindClass(env, layout.jdk_version == 8 ? "sun/misc/Unsafe"
                                                          : "jdk/internal/misc/Unsafe");
}

static void JNICALL bind(JNIEnv *env, jclass class, jint depth)
{
    if (depth > 1) {
        (*env)->CallStaticVoidMethod(env, class, bind_method, depth - 1);
        return;
    }
    JNINativeMethod park = {"park", "(ZJ)V", (void *)enter_hook};
    (*env)->RegisterNatives(env, find_unsafe(env), &park, 1);
}

/* A native method's function is kept right after its Method. Returns NULL if that is not found. */
static park_function *bound_function(JNIEnv *env)
{
    uintptr_t method = method_of_id((uintptr_t)park_method);
    if (method == 0) {
        jclass unsafe = (*env)->NewLocalRef(env, unsafe_class);
        class_note_methods(unsafe);
        (*env)->DeleteLocalRef(env, unsafe);
        method = method_of_id((uintptr_t)park_method);
    }
    return method != 0 ? (park_function *)load_word(method, layout.method.size) : NULL;
}

static bool prepare_binding(JNIEnv *env)
{
    jclass unsafe = layout.knows_methods ? find_unsafe(env) : NULL;
    park_method = unsafe != NULL ? (*env)->GetMethodID(env, unsafe, "park", "(ZJ)V") : NULL;
    if (park_method == NULL || pthread_key_create(&is_inside_hook, NULL) != 0) {
        return false;
    }
    jclass class =
        (*env)->DefineClass(env, NULL, NULL, (const jbyte *)binder_class, sizeof binder_class - 1);
    JNINativeMethod method = {"bind", "(I)V", (void *)bind};
    if (class == NULL || (*env)->RegisterNatives(env, class, &method, 1) != JNI_OK) {
        return false;
    }
    unsafe_class = (*env)->NewGlobalRef(env, unsafe);
    binder = (*env)->NewGlobalRef(env, class);
    bind_method = (*env)->GetStaticMethodID(env, class, method.name, method.signature);
    first_replaced = bound_function(env);
    return binder != NULL && bind_method != NULL && first_replaced != NULL;
}

bool park_hook_install(JNIEnv *env, park_function *hook)
{
    static bool can_bind;
    if (park_hook == NULL) {
        park_hook = hook;
        can_bind = prepare_binding(env);
    }
    park_function *bound = can_bind ? bound_function(env) : NULL;
    if (bound != NULL && bound != enter_hook) {
        atomic_store(&last_replaced, bound);
        (*env)->CallStaticVoidMethod(env, binder, bind_method, 2);
    }
    jvm_failed(env);
    return can_bind && bound_function(env) == enter_hook;
}

bool park_hook_is_displaced(JNIEnv *env)
{
    park_function *bound = bound_function(env);
    return bound != NULL && bound != enter_hook;
}
