/* Hears of every allocation that does not fit into its thread's TLAB, by patching the JVM. */
#ifndef AGENT_HOTSPOT_ALLOCATOR_HOOK_H
#define AGENT_HOTSPOT_ALLOCATOR_HOOK_H

#include <jvmti.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct tlab_miss {
    JNIEnv *env;
    uintptr_t thread;
    uintptr_t klass;
    size_t object_bytes;
    bool is_outside;
    size_t new_tlab_bytes; /* of an object inside, where TLABs cannot be cut */
};

#define TLAB_NO_CUT SIZE_MAX

/*
 * Runs inside the JVM with an unfinished object: any JNI or JVMTI call could corrupt the heap.
 * Where TLABs can be cut, the object is already in the thread's count of bytes, and the listener
 * also hears of the first object that reaches beyond the number of bytes that it returns.
 */
typedef size_t tlab_miss_listener(const struct tlab_miss *miss);

/* Installs the hook, once and for good. Returns NULL, or why it cannot. */
const char *allocator_hook_install(jvmtiEnv *jvmti, tlab_miss_listener *listener);

/* Only on JDK 8, and only if all code takes the hooked path. It is known once that is installed. */
bool allocator_hook_can_cut_tlabs(void);

#endif
