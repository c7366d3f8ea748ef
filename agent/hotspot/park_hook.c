#include "agent/hotspot/park_hook.h"

#include "agent/hotspot/handler/layout.h"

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

park_function *park_original;

static park_function *park_hook;
static jmethodID bind_method;
static bool is_installed;

static jclass find_unsafe(JNIEnv *env)
{
    return (*env)->FindClass(env, layout.jdk_version == 8 ? "sun/misc/Unsafe"
                                                          : "jdk/internal/misc/Unsafe");
}

static void JNICALL bind(JNIEnv *env, jclass binder, jint depth)
{
    if (depth > 1) {
        (*env)->CallStaticVoidMethod(env, binder, bind_method, depth - 1);
        return;
    }
    JNINativeMethod park = {"park", "(ZJ)V", (void *)park_hook};
    is_installed = (*env)->RegisterNatives(env, find_unsafe(env), &park, 1) == JNI_OK;
}

/* A native method's function is kept right after its Method. */
static bool find_original(JNIEnv *env)
{
    jclass unsafe = layout.knows_methods ? find_unsafe(env) : NULL;
    jmethodID park = unsafe != NULL ? (*env)->GetMethodID(env, unsafe, "park", "(ZJ)V") : NULL;
    if (park != NULL) {
        park_original =
            (park_function *)load_word(load_word((uintptr_t)park, 0), layout.method.size);
    }
    return park_original != NULL;
}

static void bind_through_boot_class(JNIEnv *env)
{
    jclass binder =
        (*env)->DefineClass(env, NULL, NULL, (const jbyte *)binder_class, sizeof binder_class - 1);
    JNINativeMethod method = {"bind", "(I)V", (void *)bind};
    if (binder != NULL && (*env)->RegisterNatives(env, binder, &method, 1) == JNI_OK) {
        bind_method = (*env)->GetStaticMethodID(env, binder, method.name, method.signature);
        (*env)->CallStaticVoidMethod(env, binder, bind_method, 2);
    }
}

bool park_hook_install(JNIEnv *env, park_function *hook)
{
    if (park_hook == NULL && find_original(env)) {
        park_hook = hook;
        bind_through_boot_class(env);
    }
    if ((*env)->ExceptionCheck(env)) {
        (*env)->ExceptionClear(env);
    }
    return is_installed;
}
