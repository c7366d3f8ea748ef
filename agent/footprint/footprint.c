#include "agent/footprint/footprint.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/core/handler/clock.h"
#include "agent/core/handler/fault.h"
#include "agent/core/log.h"
#include "agent/core/small_file.h"
#include "agent/footprint/allocator.h"
#include "agent/footprint/mappings.h"
#include "agent/footprint/pace.h"
#include "agent/footprint/pages.h"
#include "agent/hotspot/jvm_memory.h"
#include "agent/threads/threads.h"
#include "base/array.h"

#define MAX_STATUS_SIZE 4096
#define MEMINFO_HEAD_SIZE 256
#define KIBIBYTE 1024
/* The parts may exceed the whole by an eighth and this much, as they are not read at one moment. */
#define MAX_EXCESS_BYTES ((int64_t)16 << 20)
/* A size is steady while it moves by less than this share of itself, within these bounds. */
#define SHARE_OF_TOLERANCE 128
#define MIN_TOLERANCE_BYTES ((int64_t)256 << 10)
#define MAX_TOLERANCE_BYTES ((int64_t)2 << 20)
/* What adds up to a steady size is looked at this seldom. */
#define MAX_SCAN_AGE_NS (10 * NS_PER_SECOND)

/* The kernel's counts, in bytes. */
struct totals {
    int64_t resident;
    int64_t shared; /* files and shared memory */
    int64_t shared_memory;
    int64_t swap;
};

/* One of the kernel's counts, when its parts were last looked at. */
struct look {
    int64_t time_ns, bytes;
};

/* The last look at the mappings. */
static struct {
    bool is_whole, has_metaspace;
    struct look resident, shared;
    struct mapping_sums sums;
    struct library_pages libraries;
} scan;

static enum allocator allocator;
static struct pace pace;
static ARRAY(struct known_range) ranges;
static bool has_all_ranges;
static bool can_list_pages;

static int64_t smaller(int64_t first, int64_t second)
{
    return first < second ? first : second;
}

static int64_t at_least_zero(int64_t bytes)
{
    return bytes > 0 ? bytes : 0;
}

/* The size in a line such as "VmSwap:  12 kB", or -1. */
static int64_t size_after(const char *text, const char *key)
{
    const char *at = strstr(text, key);
    return at != NULL ? strtoll(at + strlen(key), NULL, 10) * KIBIBYTE : -1;
}

/* Before Linux 4.5 only statm has the shared bytes. */
static struct totals read_totals(void)
{
    struct totals totals = {-1, -1, -1, -1};
    char text[MAX_STATUS_SIZE];
    if (small_file_read("/proc/self/statm", text, sizeof text)) {
        char *at = text + strcspn(text, " ");
        totals.resident = strtoll(at, &at, 10) * (int64_t)PAGE_BYTES;
        totals.shared = strtoll(at, &at, 10) * (int64_t)PAGE_BYTES;
        small_file_read("/proc/self/status", text, sizeof text);
        totals.resident += at_least_zero(size_after(text, "\nHugetlbPages:"));
        totals.shared_memory = size_after(text, "\nRssShmem:");
        totals.swap = size_after(text, "\nVmSwap:");
    }
    return totals;
}

static void add_range(uintptr_t start, uintptr_t end, enum memory_part part)
{
    struct known_range range = {start - start % PAGE_BYTES, page_above(end), part};
    has_all_ranges &= start >= end || ARRAY_APPEND(&ranges, range);
}

/* A thread's list of robust mutexes lies in glibc's descriptor of it, at the top of its stack. */
static void add_stack(struct thread_slot *slot)
{
    uintptr_t list = 0;
    size_t size = 0;
    if (slot->java.stack_end != 0) {
        add_range(slot->java.stack_start, slot->java.stack_end, PART_THREAD_STACKS);
    } else if (slot->tid != getpid() &&
               syscall(SYS_get_robust_list, slot->tid, &list, &size) == 0) {
        add_range(0, list, PART_THREAD_STACKS);
    }
}

/* Moves up to `bytes` from one part to another. */
static void move(int64_t *parts, enum memory_part from, enum memory_part to, int64_t bytes)
{
    parts[to] = bytes < 0 ? -1 : smaller(bytes, parts[from]);
    parts[from] -= at_least_zero(parts[to]);
}

static void split_malloc(const struct glibc_blocks *glibc, struct footprint *footprint)
{
    int64_t *parts = footprint->parts;
    int64_t used = -1;
    int64_t held = -1;
    if (allocator == ALLOCATOR_GLIBC) {
        int64_t age_ns = 0;
        int64_t free_bytes = allocator_glibc_free_bytes(glibc, clock_now(), &age_ns);
        footprint->malloc_free_age_ns = age_ns > 0 ? age_ns : -1;
        parts[PART_MALLOC] = glibc->arena_resident_bytes + glibc->large_resident_bytes;
        /* The pages of an arena that are not resident are taken to be free ones. */
        int64_t absent = at_least_zero(glibc->arena_bytes - glibc->arena_resident_bytes);
        move(parts, PART_MALLOC, PART_MALLOC_FREE,
             free_bytes < 0
                 ? -1
                 : smaller(at_least_zero(free_bytes - absent), glibc->arena_resident_bytes));
    } else if (allocator_read_totals(&used, &held)) {
        move(parts, PART_MMAP, PART_MALLOC, held);
        move(parts, PART_MALLOC, PART_MALLOC_FREE, at_least_zero(parts[PART_MALLOC] - used));
    } else {
        parts[PART_MALLOC] = -1;
        parts[PART_MALLOC_FREE] = -1;
    }
}

static void split_shared(struct totals totals, int64_t *parts)
{
    const struct mapping_sums *sums = &scan.sums;
    int64_t shared = totals.shared;
    int64_t others =
        scan.libraries.shared_bytes < 0 ? -1 : at_least_zero(shared - scan.libraries.shared_bytes);
    if (sums->has_shared_heap) {
        int64_t heap = totals.shared_memory >= 0 ? totals.shared_memory : at_least_zero(others);
        heap = smaller(heap, others >= 0 ? others : shared);
        parts[PART_HEAP] += heap;
        shared -= heap;
        others -= others >= 0 ? heap : 0;
    }
    parts[PART_LIBRARIES] = shared + scan.libraries.copied_bytes;
    move(parts, PART_LIBRARIES, PART_MAPPED_FILES, sums->has_mapped_files ? others : 0);
}

/* mincore counts pages that were only read, and some sandboxes say that all pages are resident. */
static bool fit_parts(int64_t *parts, int64_t resident)
{
    int64_t excess = -resident;
    for (int part = 0; part < PART_COUNT; part++) {
        excess += at_least_zero(parts[part]);
    }
    int64_t cut = smaller(at_least_zero(excess), parts[PART_MMAP]);
    parts[PART_MMAP] -= cut;
    return excess - cut <= resident / 8 + MAX_EXCESS_BYTES;
}

/*
 * A page may be unmapped just before we read it. A library that has installed its handler over ours
 * may take that fault for a crash.
 */
static bool can_survive_faults(void)
{
    if (!fault_handlers_are_first()) {
        fault_handlers_return_to_front();
    }
    return fault_handlers_are_first();
}

static bool is_due(struct look last, int64_t bytes, int64_t now_ns)
{
    int64_t change = llabs(bytes - last.bytes);
    return now_ns - last.time_ns > MAX_SCAN_AGE_NS ||
           (change > MIN_TOLERANCE_BYTES &&
            change > smaller(bytes / SHARE_OF_TOLERANCE, MAX_TOLERANCE_BYTES));
}

/* Also reads the totals again, as close in time to the mappings as it can. */
static void scan_mappings(struct totals *totals, int64_t now_ns)
{
    free(scan.sums.glibc.arenas.items);
    scan.sums.glibc = (struct glibc_blocks){.lacks_arenas = false};
    if (!scan.is_whole || is_due(scan.shared, totals->shared, now_ns)) {
        scan.libraries.mapped_bytes = 0;
        scan.shared = (struct look){now_ns, totals->shared};
    }
    has_all_ranges = true;
    ranges.count = 0;
    scan.has_metaspace = jvm_memory_list(add_range);
    threads_for_each_live(add_stack);
    scan.is_whole =
        has_all_ranges && mappings_add_up(ranges.items, ranges.count, allocator == ALLOCATOR_GLIBC,
                                          &scan.sums, &scan.libraries);
    *totals = read_totals();
    scan.resident = (struct look){now_ns, totals->resident};
}

static bool read_parts(JNIEnv *env, struct footprint *footprint, struct totals *totals)
{
    int64_t now_ns = clock_now();
    if (!scan.is_whole || is_due(scan.resident, totals->resident, now_ns) ||
        is_due(scan.shared, totals->shared, now_ns)) {
        scan_mappings(totals, now_ns);
    }
    if (!scan.is_whole || totals->resident <= 0) {
        return false;
    }
    memcpy(footprint->parts, scan.sums.parts, sizeof scan.sums.parts);
    if (!scan.has_metaspace) {
        footprint->parts[PART_MMAP] += footprint->parts[PART_METASPACE];
        move(footprint->parts, PART_MMAP, PART_METASPACE, jvm_memory_metaspace_used_bytes());
    }
    split_malloc(&scan.sums.glibc, footprint);
    /* Direct buffers come from malloc, and are resident as they are filled with zeroes. */
    move(footprint->parts, footprint->parts[PART_MALLOC] >= 0 ? PART_MALLOC : PART_MMAP,
         PART_DIRECT_BUFFERS, jvm_memory_direct_bytes(env));
    footprint->parts[PART_JVM] = -1;
    split_shared(*totals, footprint->parts);
    return fit_parts(footprint->parts, totals->resident);
}

void footprint_start(JNIEnv *env)
{
    pace = (struct pace){.divisor = 500, .burst_ns = 20 * NS_PER_MILLISECOND};
    scan.is_whole = false;
    can_list_pages = pages_can_be_listed();
    if (!can_list_pages) {
        log_caveat("resident memory is not split into parts, as the page size is emulated");
    }
    allocator = allocator_find();
    jvm_memory_open(env);
    native_tracking_open();
}

void footprint_read(JNIEnv *env, struct footprint *footprint)
{
    struct totals totals = read_totals();
    bool has_parts = false;
    footprint->malloc_free_age_ns = -1;
    native_tracking_read(&footprint->tracking);
    int64_t now_ns = clock_now();
    if (can_list_pages && jvm_memory_is_known() && pace_allows(&pace, now_ns) &&
        can_survive_faults()) {
        int64_t before_ns = clock_read(CLOCK_THREAD_CPUTIME_ID);
        has_parts = read_parts(env, footprint, &totals);
        pace_spend(&pace, now_ns, clock_read(CLOCK_THREAD_CPUTIME_ID) - before_ns);
    }
    for (int part = 0; !has_parts && part < PART_COUNT; part++) {
        footprint->parts[part] = -1;
    }
    footprint->resident = totals.resident;
    footprint->swap = totals.swap;
    char text[MEMINFO_HEAD_SIZE];
    small_file_read("/proc/meminfo", text, sizeof text);
    footprint->host_available = size_after(text, "\nMemAvailable:");
}
