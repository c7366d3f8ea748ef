#include "agent/hotspot/boot_class.h"

#include "agent/hotspot/jvm.h"
#include "agent/hotspot/vm_tables.h"

/* JNI's FindClass would initialize the class. */
static bool exists(JNIEnv *env, struct boot_class *class)
{
    if (!class->was_sought) {
        class->was_sought = true;
        jclass JNICALL (*find)(JNIEnv *, const char *) = vm_export("JVM_FindClassFromBootLoader");
        jclass found = find != NULL ? find(env, class->name) : NULL;
        if (!jvm_failed(env) && found != NULL) {
            class->class = (*env)->NewGlobalRef(env, found);
            (*env)->DeleteLocalRef(env, found);
        }
    }
    return class->class != NULL;
}

bool boot_class_is_ready(JNIEnv *env, struct boot_class *class)
{
    if (!class->is_initialized && exists(env, class)) {
        jint status = 0;
        (*jvm.jvmti)->GetClassStatus(jvm.jvmti, class->class, &status);
        class->is_initialized = (status & JVMTI_CLASS_STATUS_INITIALIZED) != 0;
    }
    return class->is_initialized;
}

bool boot_class_has_instance(JNIEnv *env, struct boot_class *class, jobject object)
{
    return object != NULL && exists(env, class) && (*env)->IsInstanceOf(env, object, class->class);
}

static jfieldID find_field(JNIEnv *env, struct boot_field *field, bool is_static)
{
    if (!field->was_sought && boot_class_is_ready(env, field->holder)) {
        field->was_sought = true;
        field->id = (is_static ? (*env)->GetStaticFieldID : (*env)->GetFieldID)(
            env, field->holder->class, field->name, field->signature);
        jvm_failed(env);
    }
    return field->id;
}

jfieldID boot_field_id(JNIEnv *env, struct boot_field *field)
{
    return find_field(env, field, false);
}

jobject boot_field_object(JNIEnv *env, struct boot_field *field, jobject object)
{
    jfieldID id =
        boot_class_has_instance(env, field->holder, object) ? boot_field_id(env, field) : NULL;
    return id != NULL ? (*env)->GetObjectField(env, object, id) : NULL;
}

jobject boot_field_static_object(JNIEnv *env, struct boot_field *field)
{
    jfieldID id = find_field(env, field, true);
    return id != NULL ? (*env)->GetStaticObjectField(env, field->holder->class, id) : NULL;
}
