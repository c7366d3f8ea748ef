/*
 * smaps would give the same sums, but takes many times as long, holds the process's mapping lock
 * meanwhile, and cannot tell apart what the kernel has merged into one mapping.
 */
#include "agent/footprint/mappings.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "agent/footprint/pages.h"
#include "base/array.h"

/* A private mapping of a file that is larger than this holds data, and is no library. */
#define MAX_LIBRARY_BYTES ((uintptr_t)512 << 20)
#define READ_BUFFER_BYTES 4096
#define FIELDS_BEFORE_NAME 4 /* permissions, offset, device and inode */

struct scan {
    const struct known_range *range, *ranges_end; /* those that end after the last mapping */
    bool has_glibc_malloc;
    ARRAY(struct mapping) libraries; /* without their names */
    bool has_all_libraries;
    struct mapping_sums *sums;
};

bool mapping_parse(const char *line, struct mapping *mapping)
{
    char *at = NULL;
    mapping->start = strtoull(line, &at, 16);
    if (*at != '-') {
        return false;
    }
    mapping->end = strtoull(at + 1, &at, 16);
    if (*at != ' ' || strcspn(at + 1, " ") != strlen("rwxp")) {
        return false;
    }
    mapping->is_readable = at[1] == 'r';
    mapping->is_writable = at[2] == 'w';
    mapping->is_shared = at[4] == 's';
    for (int i = 0; i < FIELDS_BEFORE_NAME; i++) {
        at += strspn(at, " ");
        at += strcspn(at, " ");
    }
    mapping->name = at + strspn(at, " ");
    return mapping->start < mapping->end && (mapping->start | mapping->end) % PAGE_BYTES == 0;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static void add_unknown(struct scan *scan, const struct mapping *mapping, uintptr_t start,
                        uintptr_t end)
{
    if (start < end) {
        scan->sums->parts[PART_MMAP] += scan->has_glibc_malloc && mapping->is_writable
                                            ? glibc_blocks_find(start, end, &scan->sums->glibc)
                                            : pages_resident_bytes(start, end);
    }
}

static void add_anonymous(struct scan *scan, const struct mapping *mapping)
{
    uintptr_t at = mapping->start;
    for (; scan->range < scan->ranges_end; scan->range++) {
        const struct known_range *range = scan->range;
        bool goes_on = range->end > mapping->end;
        if (range->start >= mapping->end || (goes_on && range->start == 0)) {
            break;
        }
        if (range->end > at) {
            uintptr_t start = range->start > at ? range->start : at;
            add_unknown(scan, mapping, at, start);
            at = goes_on ? mapping->end : range->end;
            scan->sums->parts[range->part] += pages_resident_bytes(start, at);
        }
        if (goes_on) {
            break;
        }
    }
    add_unknown(scan, mapping, at, mapping->end);
}

/* The files that the JVM itself maps shared: its classes, its counters, and JDK 8's jars. */
static bool is_of_jdk(const struct mapping *mapping)
{
    const char *base = strrchr(mapping->name, '/');
    const char *extension = strrchr(base, '.');
    return strcmp(base, "/modules") == 0 || strstr(mapping->name, "/hsperfdata_") != NULL ||
           strcmp(base, "/gconv-modules.cache") == 0 ||
           (extension != NULL && strcmp(extension, ".jar") == 0);
}

static void add_file(struct scan *scan, const struct mapping *mapping)
{
    if (strstr(mapping->name, "/memfd:java_heap") != NULL) {
        scan->sums->has_shared_heap = true;
    } else if (mapping->end - mapping->start > MAX_LIBRARY_BYTES ||
               (mapping->is_shared && !is_of_jdk(mapping))) {
        scan->sums->has_mapped_files = true;
    } else {
        struct mapping unnamed = *mapping;
        unnamed.name = NULL;
        scan->has_all_libraries &= ARRAY_APPEND(&scan->libraries, unnamed);
    }
}

static void add_mapping(struct scan *scan, const struct mapping *mapping)
{
    const char *name = mapping->name;
    struct mapping_sums *sums = scan->sums;
    if (strcmp(name, "[heap]") == 0 && scan->has_glibc_malloc) {
        glibc_blocks_add_arena(mapping->start, mapping->end, mapping->end - mapping->start,
                               &sums->glibc);
    } else if (starts_with(name, "[stack")) {
        sums->parts[PART_THREAD_STACKS] += pages_resident_bytes(mapping->start, mapping->end);
    } else if (name[0] == '\0' || strcmp(name, "[heap]") == 0 || starts_with(name, "[anon:") ||
               starts_with(name, "/anon_hugepage")) {
        add_anonymous(scan, mapping);
    } else if (name[0] == '/') {
        add_file(scan, mapping);
    }
}

/* Without other mapped files, all that the process shares is libraries, and need not be counted. */
static void count_libraries(const struct scan *scan, struct library_pages *sum)
{
    bool shares_more = scan->sums->has_mapped_files || scan->sums->has_shared_heap;
    uintptr_t mapped_bytes = 0;
    for (size_t i = 0; i < scan->libraries.count; i++) {
        mapped_bytes += scan->libraries.items[i].end - scan->libraries.items[i].start;
    }
    if (mapped_bytes == sum->mapped_bytes && shares_more == (sum->shared_bytes >= 0)) {
        return;
    }
    *sum = (struct library_pages){.mapped_bytes = mapped_bytes};
    int pagemap = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
    bool is_read = pagemap >= 0 && scan->has_all_libraries;
    for (size_t i = 0; is_read && i < scan->libraries.count; i++) {
        const struct mapping *library = &scan->libraries.items[i];
        struct file_pages pages = {0, 0};
        if (library->is_writable || shares_more) {
            is_read = pages_add_of_file(pagemap, library->start, library->end, &pages);
        }
        sum->copied_bytes += library->is_writable ? pages.copied_bytes : 0;
        sum->shared_bytes += pages.shared_bytes;
    }
    if (!is_read || !shares_more) {
        sum->shared_bytes = -1;
    }
    if (pagemap >= 0) {
        close(pagemap);
    }
}

static int compare_ends(const void *first, const void *second)
{
    uintptr_t first_end = ((const struct known_range *)first)->end;
    uintptr_t second_end = ((const struct known_range *)second)->end;
    return (first_end > second_end) - (first_end < second_end);
}

bool mappings_add_up(struct known_range *ranges, size_t range_count, bool has_glibc_malloc,
                     struct mapping_sums *sums, struct library_pages *libraries)
{
    FILE *file = fopen("/proc/self/maps", "re");
    if (file == NULL) {
        return false;
    }
    char buffer[READ_BUFFER_BYTES];
    setvbuf(file, buffer, _IOFBF, sizeof buffer);
    qsort(ranges, range_count, sizeof *ranges, compare_ends);
    *sums = (struct mapping_sums){.has_shared_heap = false};
    struct scan scan = {ranges, ranges + range_count, has_glibc_malloc, .has_all_libraries = true,
                        .sums = sums};
    char *line = NULL;
    size_t capacity = 0;
    uintptr_t done = 0;
    while (getline(&line, &capacity, file) > 0) {
        line[strcspn(line, "\n")] = '\0';
        struct mapping mapping;
        /* A mapping that grows between two reads of the file is listed again. */
        if (mapping_parse(line, &mapping) && mapping.is_readable && mapping.end > done) {
            mapping.start = mapping.start > done ? mapping.start : done;
            done = mapping.end;
            add_mapping(&scan, &mapping);
        }
    }
    bool is_whole = feof(file) != 0;
    free(line);
    fclose(file);
    count_libraries(&scan, libraries);
    free(scan.libraries.items);
    return is_whole;
}
