#ifndef AGENT_WRITER_CLASS_ORIGIN_H
#define AGENT_WRITER_CLASS_ORIGIN_H

#include <jni.h>
#include <stddef.h>

/*
 * Writes the jar, folder or module that `class` came from, or "" if it was made in memory.
 * `signature` is the class's JVMTI signature. Reads fields and runs no Java code, so no security
 * manager or class loader of the application is asked. Leaves local references to the caller.
 */
void class_origin(char *out, size_t capacity, JNIEnv *env, jclass class, const char *signature);

#endif
