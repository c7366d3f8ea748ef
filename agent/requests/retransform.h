/* Sends loaded classes through the JVM's class file hook again. */
#ifndef AGENT_REQUESTS_RETRANSFORM_H
#define AGENT_REQUESTS_RETRANSFORM_H

#include <jni.h>
#include <stdbool.h>

/* Asks the JVM for the right to, once, and tells whether the agent has it. */
bool retransform_acquire(void);

/* Returns false if a class could not be changed. It stays as it is, and is named in a warning. */
bool retransform_classes(const jclass *classes, jint count);

void retransform_report_unchanged(const char *class_name, const char *reason);

/* Returns the name as a class file has it, inside `*signature`, which is for jvm_free. */
const char *retransform_class_name(jclass class, char **signature);

#endif
