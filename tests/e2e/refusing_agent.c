/* An agent that makes the JVM refuse daemon threads, while the working folder has a file "refuse".
 */
#include <jvmti.h>
#include <unistd.h>

static const struct JNIInvokeInterface_ *original;

static jint JNICALL attach(JavaVM *vm, void **env, void *arguments)
{
    return access("refuse", F_OK) == 0 ? JNI_ENOMEM
                                       : original->AttachCurrentThreadAsDaemon(vm, env, arguments);
}

// NOLINTNEXTLINE(readability-non-const-parameter)
JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    (void)options, (void)reserved;
    static struct JNIInvokeInterface_ changed;
    original = *vm;
    changed = *original;
    changed.AttachCurrentThreadAsDaemon = attach;
    *vm = &changed;
    return JNI_OK;
}
