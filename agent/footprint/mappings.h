/* Goes through the process's mappings, and adds up their resident bytes by what they hold. */
#ifndef AGENT_FOOTPRINT_MAPPINGS_H
#define AGENT_FOOTPRINT_MAPPINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "agent/footprint/glibc_blocks.h"
#include "profile/memory_parts.h"

/* Anonymous memory whose owner is known. It starts and ends on a page. */
struct known_range {
    uintptr_t start; /* 0 for the start of the mapping that it ends in */
    uintptr_t end;
    enum memory_part part;
};

struct mapping_sums {
    int64_t parts[PART_COUNT]; /* of the known ranges, and the rest as PART_MMAP */
    struct glibc_blocks glibc;
    bool has_shared_heap;  /* as ZGC's is */
    bool has_mapped_files; /* other than libraries */
};

/* Counting these takes as long as all the rest, and they seldom change. */
struct library_pages {
    uintptr_t mapped_bytes; /* of the libraries that were counted; 0 to have them counted again */
    int64_t copied_bytes;   /* which the kernel counts as anonymous */
    int64_t shared_bytes;   /* -1 unless there are other shared mappings, and the kernel tells */
};

struct mapping {
    uintptr_t start, end;
    bool is_readable, is_writable, is_shared;
    const char *name; /* in the line; empty if there is none */
};

/* Parses a line of /proc/PID/maps, without its end. */
bool mapping_parse(const char *line, struct mapping *mapping);

/*
 * Sorts `ranges`, and keeps `libraries` while the same ones are mapped. Returns false if the
 * mappings cannot be read.
 */
bool mappings_add_up(struct known_range *ranges, size_t range_count, bool has_glibc_malloc,
                     struct mapping_sums *sums, struct library_pages *libraries);

#endif
