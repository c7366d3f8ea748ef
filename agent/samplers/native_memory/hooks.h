/* The functions that stand in for malloc, mmap and their families. They stay valid for good. */
#ifndef AGENT_SAMPLERS_NATIVE_MEMORY_HOOKS_H
#define AGENT_SAMPLERS_NATIVE_MEMORY_HOOKS_H

#include <stddef.h>

/* The functions of a family must come from one allocator. */
enum hook_family {
    FAMILY_MALLOC,
    FAMILY_NEW, /* the operators of C++ */
    FAMILY_MMAP,
    FAMILY_COUNT,
};

struct hook {
    const char *name;
    enum hook_family family;
    void *replacement;
    void *original; /* NULL if the function is not hooked in this process */
};

/* Finds the originals. Call it before any hook is put in place. */
void hooks_prepare(void);

/* The hook for a function that is hooked in this process, or NULL. */
const struct hook *hooks_find(const char *name);

#endif
