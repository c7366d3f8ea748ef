/* Where the JVM keeps its heap, classes and code. Takes no lock, and allocates in no heap. */
#ifndef AGENT_HOTSPOT_JVM_MEMORY_H
#define AGENT_HOTSPOT_JVM_MEMORY_H

#include <jni.h>
#include <stdbool.h>
#include <stdint.h>

#include "profile/memory_parts.h"

/* Before the others. It may load one class of the JDK. */
void jvm_memory_open(JNIEnv *env);

/* Whether the heap and the code cache were found. */
bool jvm_memory_is_known(void);

/* Calls `add` with each reserved range. Returns false if some of the metaspace's are missing. */
bool jvm_memory_list(void (*add)(uintptr_t start, uintptr_t end, enum memory_part part));

/* As of the last collection, or -1. */
int64_t jvm_memory_metaspace_used_bytes(void);

/* The bytes behind all of ByteBuffer.allocateDirect's buffers, or -1. */
int64_t jvm_memory_direct_bytes(JNIEnv *env);

#endif
