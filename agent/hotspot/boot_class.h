/* Finds the JDK's own classes and their members, but never runs a static initializer early. */
#ifndef AGENT_HOTSPOT_BOOT_CLASS_H
#define AGENT_HOTSPOT_BOOT_CLASS_H

#include <jni.h>
#include <stdbool.h>

/* Starts with only `name`, such as "java/lang/Thread". For one thread at a time. */
struct boot_class {
    const char *name;
    jclass class; /* a global reference, kept for good; NULL if this JDK has no such class */
    bool was_sought;
    bool is_initialized;
};

/* Starts with only the first three. */
struct boot_field {
    struct boot_class *holder;
    const char *name;
    const char *signature;
    jfieldID id;
    bool was_sought;
};

/* Whether the class exists and the application has initialized it. */
bool boot_class_is_ready(JNIEnv *env, struct boot_class *class);

/* False for NULL. */
bool boot_class_has_instance(JNIEnv *env, struct boot_class *class, jobject object);

/* The id of an instance field, or NULL if there is none or its class is not ready yet. */
jfieldID boot_field_id(JNIEnv *env, struct boot_field *field);

/* A local reference to the field's value. NULL if `object` is no instance of the field's class. */
jobject boot_field_object(JNIEnv *env, struct boot_field *field, jobject object);

/* The same for a static field. */
jobject boot_field_static_object(JNIEnv *env, struct boot_field *field);

#endif
