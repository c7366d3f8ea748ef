#include "profile/memory_parts.h"

const struct memory_part_names MEMORY_PARTS[PART_COUNT] = {
    [PART_HEAP] = {"heap", "memory.heap_bytes"},
    [PART_METASPACE] = {"metaspace", "memory.metaspace_bytes"},
    [PART_CODE_CACHE] = {"code cache", "memory.code_cache_bytes"},
    [PART_THREAD_STACKS] = {"thread stacks", "memory.thread_stacks_bytes"},
    [PART_DIRECT_BUFFERS] = {"direct buffers", "memory.direct_buffers_bytes"},
    [PART_JVM] = {"JVM internal", "memory.jvm_bytes"},
    [PART_MALLOC] = {"malloc in use", "memory.malloc_bytes"},
    [PART_MALLOC_FREE] = {"malloc free", "memory.malloc_free_bytes"},
    [PART_MMAP] = {"anonymous mmap", "memory.mmap_bytes"},
    [PART_MAPPED_FILES] = {"mapped buffers", "memory.mapped_files_bytes"},
    [PART_LIBRARIES] = {"libraries", "memory.libraries_bytes"},
};
