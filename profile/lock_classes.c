#include "profile/lock_classes.h"

#include "base/array.h"

#include <string.h>

static const char *const LOCK_CLASSES[] = {
    "java.util.concurrent.locks.ReentrantLock",
    "java.util.concurrent.locks.ReentrantReadWriteLock",
    "java.util.concurrent.locks.StampedLock",
    "java.util.concurrent.Semaphore",
};

static bool is_or_is_inside(const char *name, size_t length, const char *outer)
{
    size_t i = 0;
    while (i < length && outer[i] && (name[i] == '/' ? '.' : name[i]) == outer[i]) {
        i++;
    }
    return outer[i] == '\0' && (i == length || name[i] == '$');
}

const char *lock_class_of(const char *name, size_t length)
{
    if (length >= 2 && name[0] == 'L' && name[length - 1] == ';') {
        name++;
        length -= 2;
    }
    for (size_t i = 0; i < COUNT_OF(LOCK_CLASSES); i++) {
        if (is_or_is_inside(name, length, LOCK_CLASSES[i])) {
            return LOCK_CLASSES[i];
        }
    }
    return NULL;
}

bool is_lock_class(const char *name)
{
    return lock_class_of(name, strlen(name)) != NULL;
}
