/*
 * Which classes of java.util.concurrent are locks. A thread that parks on one of these is waiting
 * for a lock. One that parks on anything else, such as a condition or a queue, has nothing to do.
 */
#ifndef PROFILE_LOCK_CLASSES_H
#define PROFILE_LOCK_CLASSES_H

#include <stdbool.h>
#include <stddef.h>

/*
 * Returns the name of the lock, with dots, if `name` is a lock or one of its inner classes; else
 * NULL. `name` has `length` bytes, and is written with dots, with slashes, or as "La/B;".
 */
const char *lock_class_of(const char *name, size_t length);

/* Whether lock_class_of knows this name, which ends with a NUL. */
bool is_lock_class(const char *name);

#endif
