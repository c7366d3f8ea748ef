#include "agent/requests/hooked.h"

#include "agent/hotspot/jvm.h"

/* Any class beyond these is changed anew by each recording. */
#define MAX_CLASSES 256

static struct {
    jweak class;
    jint change_count;
} hooked[MAX_CLASSES];
static int hooked_count;

/* How often the JVM has redefined the class, or -1 if it does not say. */
static jint change_count(JNIEnv *env, jclass class)
{
    jclass class_class = (*env)->GetObjectClass(env, class);
    jfieldID field = (*env)->GetFieldID(env, class_class, "classRedefinedCount", "I");
    jint count = jvm_failed(env) ? -1 : (*env)->GetIntField(env, class, field);
    (*env)->DeleteLocalRef(env, class_class);
    return count;
}

bool hooked_has(JNIEnv *env, jclass class)
{
    for (int i = 0; i < hooked_count; i++) {
        if ((*env)->IsSameObject(env, hooked[i].class, class)) {
            return hooked[i].change_count == change_count(env, class);
        }
    }
    return false;
}

void hooked_set(JNIEnv *env, const jclass *classes, jint count)
{
    while (hooked_count > 0) {
        (*env)->DeleteWeakGlobalRef(env, hooked[--hooked_count].class);
    }
    for (jint i = 0; i < count && hooked_count < MAX_CLASSES; i++) {
        jint changes = change_count(env, classes[i]);
        jweak class = changes > 0 ? (*env)->NewWeakGlobalRef(env, classes[i]) : NULL;
        if (!jvm_failed(env) && class != NULL) {
            hooked[hooked_count].class = class;
            hooked[hooked_count++].change_count = changes;
        }
    }
}
