/* A JVM that is not HotSpot: it loads the agent named on its command line, and prints the result.
 */
#include <dlfcn.h>
#include <jvmti.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef jvmtiError (*any_function)(void);

static union {
    struct jvmtiInterface_1_ named;
    any_function all[sizeof(struct jvmtiInterface_1_) / sizeof(any_function)];
} functions;
static jvmtiEnv environment = &functions.named;

static jvmtiError not_available(void)
{
    return JVMTI_ERROR_NOT_AVAILABLE;
}

static jvmtiError get_system_property(jvmtiEnv *jvmti, const char *name, char **value)
{
    (void)jvmti;
    if (strcmp(name, "java.vm.name") != 0) {
        return JVMTI_ERROR_NOT_AVAILABLE;
    }
    *value = strdup("Eclipse OpenJ9 VM");
    return JVMTI_ERROR_NONE;
}

static jvmtiError deallocate(jvmtiEnv *jvmti, unsigned char *memory)
{
    (void)jvmti;
    free(memory);
    return JVMTI_ERROR_NONE;
}

static jint get_env(JavaVM *vm, void **result, jint version)
{
    (void)vm;
    if ((version & JVMTI_VERSION_MASK_INTERFACE_TYPE) != JVMTI_VERSION_INTERFACE_JVMTI) {
        return JNI_EDETACHED;
    }
    *result = &environment;
    return JNI_OK;
}

int main(int count, char **arguments)
{
    for (size_t i = 0; i < sizeof functions.all / sizeof(any_function); i++) {
        functions.all[i] = not_available;
    }
    functions.named.GetSystemProperty = get_system_property;
    functions.named.Deallocate = deallocate;

    void *agent = count == 2 ? dlopen(arguments[1], RTLD_NOW) : NULL;
    if (!agent) {
        fprintf(stderr, "%s\n", count == 2 ? dlerror() : "usage: foreign_jvm AGENT");
        return EXIT_FAILURE;
    }
    static const struct JNIInvokeInterface_ invocation = {.GetEnv = get_env};
    static JavaVM vm = &invocation;
    jint (*on_load)(JavaVM *, char *, void *) =
        (jint(*)(JavaVM *, char *, void *))dlsym(agent, "Agent_OnLoad");
    printf("@ result %d\n", on_load(&vm, NULL, NULL));
    return EXIT_SUCCESS;
}
