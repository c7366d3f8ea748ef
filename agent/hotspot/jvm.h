/* The agent's one connection to the JVM, which lasts as long as the process. */
#ifndef AGENT_HOTSPOT_JVM_H
#define AGENT_HOTSPOT_JVM_H

#include <jvmti.h>
#include <stdbool.h>

struct jvm {
    JavaVM *vm;
    jvmtiEnv *jvmti;
    int jdk_version;
};

extern struct jvm jvm;

/* Connects, once. Returns false if the JVM is not HotSpot. */
bool jvm_connect(JavaVM *vm, const jvmtiEventCallbacks *callbacks);

bool jvm_add_capabilities(jvmtiCapabilities capabilities);

/* Switches an event on or off for all threads. */
bool jvm_set_event(jvmtiEvent event, bool is_on);

/* The JVM's own thread group, whose threads an application does not count. May be NULL. */
jthreadGroup jvm_system_group(JNIEnv *env);

/* Frees what a JVMTI function allocated; NULL is allowed. */
void jvm_free(void *memory);

/* Clears a pending exception, and tells whether there was one. */
bool jvm_failed(JNIEnv *env);

/* Copies a Java string as modified UTF-8. Returns false if it is null. */
bool jvm_copy_string(JNIEnv *env, jstring string, char *out, size_t capacity);

#endif
