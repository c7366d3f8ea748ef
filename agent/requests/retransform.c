#include "agent/requests/retransform.h"

#include <stdatomic.h>
#include <string.h>

#include "agent/core/log.h"
#include "agent/hotspot/jvm.h"

#define SHOWN_NAME_SIZE 256
/* Before this JDK, an attached agent's first change of a class may discard all compiled code. */
#define FIRST_JDK_THAT_KEEPS_CODE 23

static bool has_capability;
static atomic_bool may_discard_code;
static atomic_uint unchanged_count;

bool retransform_acquire(void)
{
    if (!has_capability) {
        jvmtiPhase phase = JVMTI_PHASE_LIVE;
        (*jvm.jvmti)->GetPhase(jvm.jvmti, &phase);
        has_capability = jvm_add_capabilities((jvmtiCapabilities){.can_retransform_classes = 1});
        may_discard_code =
            phase != JVMTI_PHASE_ONLOAD && jvm.jdk_version < FIRST_JDK_THAT_KEEPS_CODE;
    }
    return has_capability;
}

void retransform_report_unchanged(const char *class_name, const char *reason)
{
    char name[SHOWN_NAME_SIZE];
    size_t length = strnlen(class_name, sizeof name - 1);
    for (size_t i = 0; i < length; i++) {
        name[i] = (char)(class_name[i] == '/' ? '.' : class_name[i]);
    }
    name[length] = '\0';
    atomic_fetch_add(&unchanged_count, 1);
    log_each_caveat("the class %s could not be changed, so requests through it may be missing: %s",
                    name, reason);
}

const char *retransform_class_name(jclass class, char **signature)
{
    *signature = NULL;
    (*jvm.jvmti)->GetClassSignature(jvm.jvmti, class, signature, NULL);
    if (*signature == NULL || (*signature)[0] != 'L') {
        return "";
    }
    (*signature)[strlen(*signature) - 1] = '\0';
    return *signature + 1;
}

static void retransform_one(jclass class)
{
    jvmtiError error = (*jvm.jvmti)->RetransformClasses(jvm.jvmti, 1, &class);
    if (error != JVMTI_ERROR_NONE) {
        char *signature = NULL;
        char *error_name = NULL;
        (*jvm.jvmti)->GetErrorName(jvm.jvmti, error, &error_name);
        retransform_report_unchanged(retransform_class_name(class, &signature),
                                     error_name != NULL ? error_name : "refused");
        jvm_free(error_name);
        jvm_free(signature);
    }
}

/* All at once is one pause. If one class is refused none is changed, so then they go one by one. */
bool retransform_classes(const jclass *classes, jint count)
{
    unsigned unchanged_before = atomic_load(&unchanged_count);
    if (atomic_exchange(&may_discard_code, false)) {
        log_caveat("to find requests the agent changed loaded classes, for which this JDK may "
                   "discard all compiled code, once: the first seconds may show the compilers at "
                   "work; requests=off avoids that");
    }
    if (count == 1 || (*jvm.jvmti)->RetransformClasses(jvm.jvmti, count, classes) != 0) {
        for (jint i = 0; i < count; i++) {
            retransform_one(classes[i]);
        }
    }
    return atomic_load(&unchanged_count) == unchanged_before;
}
