/* An agent that only asks for JVMTI. What it costs, no profiler can avoid. */
#include <jvmti.h>

// NOLINTNEXTLINE(readability-non-const-parameter)
JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    (void)options, (void)reserved;
    void *jvmti = NULL;
    return (*vm)->GetEnv(vm, &jvmti, JVMTI_VERSION_1_2);
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *options, void *reserved)
{
    return Agent_OnLoad(vm, options, reserved);
}
