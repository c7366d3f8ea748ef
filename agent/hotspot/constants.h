/*
 * Reads single entries of a class's constant pool where the JVM keeps them. JVMTI only gives a
 * whole pool, which it takes tens of microseconds to rebuild.
 */
#ifndef AGENT_HOTSPOT_CONSTANTS_H
#define AGENT_HOTSPOT_CONSTANTS_H

#include <jni.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct constant_text {
    const char *start;
    size_t length;
};

/* An entry of a pool, with the tag and the fields that it has in a class file. */
struct constant {
    uint8_t tag;               /* 0 if there is no such entry */
    uint16_t first, second;    /* indexes of other entries; `first` is a method handle's kind */
    struct constant_text text; /* of a Utf8 or a String */
    uint64_t bits;             /* of a number */
};

struct loaded_pool {
    uintptr_t address; /* 0 if the method's pool is not found */
    size_t count;
};

/* Whether this JVM's entries are understood. Those of JDK 8 are not. */
bool constants_look_up(void);

struct loaded_pool constants_of_method(jmethodID method);

/* Use it, and the text that it gives, inside fault_guard: a redefinition may free the pool. */
struct constant constants_read(struct loaded_pool pool, size_t index);

#endif
