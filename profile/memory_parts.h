/* The parts of a process's resident memory. No byte is in two of them. Each is a gauge. */
#ifndef PROFILE_MEMORY_PARTS_H
#define PROFILE_MEMORY_PARTS_H

enum memory_part {
    PART_HEAP,
    PART_METASPACE,
    PART_CODE_CACHE,
    PART_THREAD_STACKS,
    PART_DIRECT_BUFFERS,
    PART_JVM,    /* only from JFR: the rest of what Native Memory Tracking counts */
    PART_MALLOC, /* in use, without direct buffers */
    PART_MALLOC_FREE,
    PART_MMAP, /* anonymous mappings that are none of the above */
    PART_MAPPED_FILES,
    PART_LIBRARIES, /* with the JDK's own mapped files */
    PART_COUNT
};

struct memory_part_names {
    const char *name;
    const char *gauge;
};

extern const struct memory_part_names MEMORY_PARTS[PART_COUNT];

#endif
