/* Hears of every allocation that does not fit into its thread's TLAB, by patching the JVM. */
#ifndef AGENT_HOTSPOT_ALLOCATOR_HOOK_H
#define AGENT_HOTSPOT_ALLOCATOR_HOOK_H

#include <jvmti.h>
#include <stddef.h>
#include <stdint.h>

struct tlab_miss {
    JNIEnv *env;
    uintptr_t thread;
    uintptr_t klass;
    size_t object_bytes;
    size_t new_tlab_bytes; /* 0 if the object went outside */
};

/* Runs inside the JVM with an unfinished object: any JNI or JVMTI call could corrupt the heap. */
typedef void tlab_miss_listener(const struct tlab_miss *miss);

/* Makes all code take the hooked path. It has effect only before the compilers have started. */
void allocator_hook_prepare(void);

/* Installs the hook, once and for good. Returns NULL, or why it cannot. */
const char *allocator_hook_install(jvmtiEnv *jvmti, tlab_miss_listener *listener);

#endif
