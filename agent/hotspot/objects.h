/*
 * Reads objects, classes and TLABs without calling the JVM. For the thread that holds them, and by
 * local references only: a global one may have a tag in its low bits.
 */
#ifndef AGENT_HOTSPOT_OBJECTS_H
#define AGENT_HOTSPOT_OBJECTS_H

#include <jni.h>
#include <stddef.h>
#include <stdint.h>

#include "agent/core/handler/events.h"

#define CLASS_NAME_SIZE 512

/* As the JVM spells it, cut to fit, with no NUL at its end. */
struct class_name {
    uint16_t length;
    char text[CLASS_NAME_SIZE];
};

struct tlab_usage {
    uint64_t allocated_bytes; /* by the thread in its life, inside and outside TLABs */
    uint64_t free_bytes;
};

/* Where the object that `env`'s thread has just allocated lies. A GC may soon move it. */
enum tlab_side object_tlab_side(JNIEnv *env, jobject object);

/* Shortens the TLAB to `bytes` ahead, as the JVM's sampler does, unless it ends before that. */
void tlab_set_sample_point(JNIEnv *env, size_t bytes);

/* Needs layout.knows_tlab. */
struct tlab_usage thread_tlab_usage(uintptr_t thread);

/* The same for `env`'s thread. */
struct tlab_usage own_tlab_usage(JNIEnv *env);

/* The JVM's Klass for a class, or 0 if it has none, or that cannot be proven. */
uintptr_t class_klass(jclass class);

/* The same without the proof: if a GC got in the way it is any number. Only for comparing. */
uintptr_t class_klass_unchecked(jclass class);

/* Lets method_of_id find the class's methods. Call it after their jmethodIDs were made. */
void class_note_methods(jclass class);

/* Copies the name of a Klass. Needs layout.knows_classes. */
void klass_copy_name(struct class_name *name, uintptr_t klass);

/* Copies the name of a class. Returns false if a GC got in the way or the JVM is not understood. */
bool class_copy_name(struct class_name *name, jclass class);

#endif
