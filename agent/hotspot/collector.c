#include "agent/hotspot/collector.h"

#include <stdatomic.h>
#include <string.h>

#include "agent/hotspot/handler/layout.h"
#include "agent/hotspot/perf_counters.h"
#include "agent/hotspot/vm_tables.h"

#define SPACE_COUNT 3
#define SYNC_TIME_BITS 40
#define NO_CAUSE "No GC"

/* The JVM counts the pauses of up to three collectors. */
enum {
    YOUNG_COLLECTOR,
    OLD_COLLECTOR,
    CYCLE_COLLECTOR,
    COLLECTOR_COUNT
};

enum family {
    SERIAL,
    PARALLEL,
    CMS,
    G1,
    ZGC,
    SHENANDOAH,
    EPSILON,
    FAMILY_COUNT
};

static const struct {
    const char *flag;
    const char *name;
} families[FAMILY_COUNT] = {
    [SERIAL] = {"UseSerialGC", "Serial"},
    [PARALLEL] = {"UseParallelGC", "Parallel"},
    [CMS] = {"UseConcMarkSweepGC", "CMS"},
    [G1] = {"UseG1GC", "G1"},
    [ZGC] = {"UseZGC", "ZGC"},
    [SHENANDOAH] = {"UseShenandoahGC", "Shenandoah"},
    [EPSILON] = {"UseEpsilonGC", "Epsilon"},
};

static enum family family = FAMILY_COUNT;

static struct {
    const char *cause, *last_cause;
    const void *safepoints, *safepoint_sync_ticks;
    const void *invocations[COLLECTOR_COUNT];
    const void *capacity[GENERATION_COUNT];
    const void *used[GENERATION_COUNT][SPACE_COUNT];
} counters;

/* A space that is 0 here is known by its counter. */
static struct {
    uintptr_t address[GENERATION_COUNT][SPACE_COUNT];
    int bottom, top;
} spaces;

/* As the previous pause left them. */
static int64_t previous_invocations[COLLECTOR_COUNT];

/* Readings of the safepoint counters: from the previous pause, and from between two safepoints. */
static uint64_t safepoints_at_pause;
static _Atomic uint64_t safepoints_in_quiet;

static uintptr_t follow(uintptr_t object, const char *field_names)
{
    int offset = vm_field_offset(field_names);
    return object != 0 && offset != ABSENT ? load_word(object, offset) : 0;
}

/* The fields are static until JDK 26. */
static uintptr_t parallel_generation(uintptr_t heap, const char *field)
{
    return vm_static_address(field) != 0 ? vm_static_word(field) : follow(heap, field);
}

static void find_parallel_spaces(uintptr_t heap)
{
    uintptr_t young = parallel_generation(heap, "ParallelScavengeHeap::_young_gen");
    uintptr_t old = parallel_generation(heap, "ParallelScavengeHeap::_old_gen");
    spaces.address[0][0] = follow(young, "PSYoungGen::_eden_space");
    spaces.address[0][1] = follow(young, "PSYoungGen::_from_space");
    spaces.address[0][2] = follow(young, "PSYoungGen::_to_space");
    spaces.address[1][0] = follow(old, "PSOldGen::_object_space");
    spaces.bottom = vm_field_offset("MutableSpace::_bottom|ImmutableSpace::_bottom");
    spaces.top = vm_field_offset("MutableSpace::_top");
}

/* CMS has the same young generation. */
static void find_serial_spaces(uintptr_t heap)
{
    uintptr_t young =
        follow(heap, "SerialHeap::_young_gen|GenCollectedHeap::_young_gen|GenCollectedHeap::_gens");
    uintptr_t old =
        family == SERIAL ? follow(heap, "SerialHeap::_old_gen|GenCollectedHeap::_old_gen") : 0;
    spaces.address[0][0] = follow(young, "DefNewGeneration::_eden_space");
    spaces.address[0][1] = follow(young, "DefNewGeneration::_from_space");
    spaces.address[0][2] = follow(young, "DefNewGeneration::_to_space");
    spaces.address[1][0] = follow(old, "TenuredGeneration::_the_space");
    spaces.bottom = vm_field_offset("ContiguousSpace::_bottom|Space::_bottom");
    spaces.top = vm_field_offset("ContiguousSpace::_top");
}

/*
 * Between pauses only a periodic task updates these collectors' counters, and on JDK 20 it can give
 * one space's size to another. So the spaces themselves are read.
 */
static void find_spaces(void)
{
    uintptr_t heap = vm_static_word("Universe::_collectedHeap");
    if (family == PARALLEL) {
        find_parallel_spaces(heap);
    } else if (family == SERIAL || family == CMS) {
        find_serial_spaces(heap);
    }
    if (spaces.bottom == ABSENT || spaces.top == ABSENT) {
        memset(spaces.address, 0, sizeof spaces.address);
    }
}

/* The low bits of the number of safepoints, above the nanoseconds that reaching them took. */
static uint64_t read_safepoints(void)
{
    uint64_t count = (uint64_t)perf_counter_read(counters.safepoints);
    return (count << SYNC_TIME_BITS) + (uint64_t)perf_counter_read(counters.safepoint_sync_ticks);
}

static void remember_counters(void)
{
    safepoints_at_pause = read_safepoints();
    for (int i = 0; i < COLLECTOR_COUNT; i++) {
        previous_invocations[i] = perf_counter_read(counters.invocations[i]);
    }
}

void collector_watch_safepoints(JNIEnv *env)
{
    /* A JNI call waits for a safepoint that is under way, whose time is then added. */
    uint64_t reading = read_safepoints();
    (*env)->IsSameObject(env, NULL, NULL);
    if (reading == read_safepoints()) {
        atomic_store(&safepoints_in_quiet, reading);
    }
}

bool collector_open(void)
{
    for (family = 0; family < FAMILY_COUNT && !vm_flag_is_on(families[family].flag); family++) {
    }
    /* On a small machine JDK 8 runs the serial collector without setting its flag. */
    if (family == FAMILY_COUNT && layout.jdk_version == 8) {
        family = SERIAL;
    }
    counters.cause = perf_counter_find("sun.gc.cause");
    counters.last_cause = perf_counter_find("sun.gc.lastCause");
    counters.safepoints = perf_counter_find("sun.rt.safepoints");
    counters.safepoint_sync_ticks = perf_counter_find("sun.rt.safepointSyncTime");
    for (int i = 0; i < COLLECTOR_COUNT; i++) {
        counters.invocations[i] = perf_counter_find("sun.gc.collector.%d.invocations", i);
    }
    for (int i = 0; i < GENERATION_COUNT; i++) {
        counters.capacity[i] = perf_counter_find("sun.gc.generation.%d.capacity", i);
        for (int space = 0; space < SPACE_COUNT; space++) {
            counters.used[i][space] =
                perf_counter_find("sun.gc.generation.%d.space.%d.used", i, space);
        }
    }
    find_spaces();
    remember_counters();
    return counters.cause != NULL && counters.last_cause != NULL;
}

const char *collector_name(void)
{
    return family < FAMILY_COUNT ? families[family].name : NULL;
}

int64_t collector_max_heap_bytes(void)
{
    const int64_t *bytes = vm_flag("MaxHeapSize");
    return bytes != NULL ? *bytes : 0;
}

int64_t collector_region_bytes(void)
{
    const char *names = "G1HeapRegion::GrainBytes|HeapRegion::GrainBytes";
    return family == G1 ? (int64_t)vm_static_word(names) : 0;
}

static bool frees_between_pauses(void)
{
    return family == ZGC || family == SHENANDOAH;
}

bool collector_tells_collections(void)
{
    return counters.cause != NULL && !frees_between_pauses();
}

static int64_t used_bytes(int generation)
{
    int64_t used = 0;
    for (int space = 0; space < SPACE_COUNT; space++) {
        uintptr_t address = spaces.address[generation][space];
        used += address != 0
                    ? (int64_t)(load_word(address, spaces.top) - load_word(address, spaces.bottom))
                    : perf_counter_read(counters.used[generation][space]);
    }
    return used;
}

static void copy_cause(struct pause *pause, const char *cause)
{
    size_t length =
        cause == NULL || strcmp(cause, NO_CAUSE) == 0 ? 0 : strnlen(cause, PAUSE_CAUSE_SIZE - 1);
    memcpy(pause->cause, length > 0 ? cause : "", length);
    pause->cause[length] = '\0';
}

/* The JVM only sums these times, so one needs a reading from just before its safepoint. */
static int64_t time_to_safepoint(void)
{
    const uint64_t earlier[] = {safepoints_at_pause, atomic_load(&safepoints_in_quiet)};
    for (size_t i = 0; i < sizeof earlier / sizeof earlier[0]; i++) {
        uint64_t rise = read_safepoints() - earlier[i];
        if (rise >> SYNC_TIME_BITS == 1) {
            return (int64_t)(rise - (UINT64_C(1) << SYNC_TIME_BITS));
        }
    }
    return -1;
}

void collector_read_start(struct pause *pause)
{
    copy_cause(pause, counters.cause);
    pause->time_to_safepoint_ns = time_to_safepoint();
    pause->has_generations = counters.capacity[0] != NULL && !frees_between_pauses();
    for (int i = 0; i < GENERATION_COUNT; i++) {
        pause->generations[i].used_before = used_bytes(i);
    }
}

static bool has_run(int collector)
{
    return perf_counter_read(counters.invocations[collector]) > previous_invocations[collector];
}

static enum pause_kind pause_kind(const struct pause *pause)
{
    if (frees_between_pauses()) {
        return PAUSE_CYCLE;
    }
    /* JDK 8 counts CMS's two marking pauses as full collections. Only a real one empties eden. */
    bool is_cms_mark =
        family == CMS && layout.jdk_version == 8 &&
        (strncmp(pause->cause, "CMS", strlen("CMS")) == 0 || pause->cause[0] == '\0');
    if (has_run(OLD_COLLECTOR)) {
        return is_cms_mark ? PAUSE_CYCLE : PAUSE_FULL;
    }
    if (has_run(CYCLE_COLLECTOR)) {
        return PAUSE_CYCLE;
    }
    if (has_run(YOUNG_COLLECTOR)) {
        return PAUSE_YOUNG;
    }
    /* JDK 8 has no counter for G1's Remark. */
    return family == G1 && counters.cause != NULL ? PAUSE_CYCLE : PAUSE_UNKNOWN;
}

void collector_read_finish(struct pause *pause)
{
    /* These collectors set the cause after the pause has started, and clear it before its end. */
    if (pause->cause[0] == '\0' && (family == SERIAL || family == PARALLEL || family == CMS)) {
        copy_cause(pause, counters.last_cause);
    }
    pause->kind = pause_kind(pause);
    for (int i = 0; i < GENERATION_COUNT; i++) {
        pause->generations[i].used_after = used_bytes(i);
        pause->generations[i].committed = perf_counter_read(counters.capacity[i]);
    }
    remember_counters();
}
