#include "analyzer/engine/reports/memory/leak.h"

#include <math.h>

#define MIN_READINGS 4
#define MIN_RISE_BYTES 32e6
#define MIN_SHARE_OF_RESIDENT 0.02
/* Of the rise: what comes in the second half, what is left at the end, and the largest step. */
#define MIN_LATE_SHARE 0.25
#define MIN_KEPT_SHARE 0.9
#define MAX_STEP_SHARE 0.6
/* The whole window is judged, then its last half, and then its last quarter. */
#define STRETCH_COUNT 3

/*
 * The parts that can leak, and how many bytes each may grow for a byte that another part grows. A
 * JVM that warms up loads classes and compiles them, and its compilers work in malloc's memory. The
 * collector's tables grow with the heap. Files are left out, as the kernel can take them back.
 */
static const struct suspect {
    int part;
    double per_code_cache, per_metaspace, per_heap;
} SUSPECTS[] = {
    {PART_METASPACE, 8, 0, 0}, {PART_THREAD_STACKS, 1, 0, 0}, {PART_DIRECT_BUFFERS, 0, 0, 0},
    {PART_JVM, 4, 1, 0.1},     {PART_MALLOC, 4, 1, 0.05},     {PART_MALLOC_FREE, 8, 1, 0.05},
    {PART_MMAP, 0, 0, 0.1},    {PART_UNEXPLAINED, 4, 1, 0.1},
};

static double rise_since(struct level level, int64_t start_ns)
{
    return fmax(0, level_rise(level_since(level, start_ns)));
}

static double fall_since(struct level level, int64_t start_ns)
{
    return fmax(0, -level_rise(level_since(level, start_ns)));
}

static double least_rise(const struct memory_levels *levels, const struct suspect *suspect,
                         int64_t start_ns)
{
    double heap_rise = fmax(rise_since(levels->parts[PART_HEAP], start_ns),
                            rise_since(levels->heap_committed, start_ns));
    double bytes = fmax(MIN_RISE_BYTES, MIN_SHARE_OF_RESIDENT * level_last(levels->resident)) +
                   suspect->per_code_cache * rise_since(levels->parts[PART_CODE_CACHE], start_ns) +
                   suspect->per_metaspace * rise_since(levels->parts[PART_METASPACE], start_ns) +
                   suspect->per_heap * heap_rise;
    /* Blocks that are freed only move into this part, and the process does not grow by them. */
    if (suspect->part == PART_MALLOC_FREE) {
        bytes += fall_since(levels->parts[PART_MALLOC], start_ns) +
                 fall_since(levels->parts[PART_DIRECT_BUFFERS], start_ns);
    }
    /* The rest also grows as committed pages are touched, and with the parts that are not known. */
    if (suspect->part == PART_UNEXPLAINED && levels->parts_are_committed) {
        bytes += level_peak(levels->parts[PART_HEAP]); /* NAN if unknown, which no rise reaches */
    }
    return bytes;
}

static struct level level_until(struct level level, int64_t time_ns)
{
    while (level.count > 0 && level.readings[level.count - 1].time_ns > time_ns) {
        level.count--;
    }
    return level;
}

/* Rises count from the earlier peaks, so that a level which drops now and then has none. */
static bool keeps_growing(struct level whole, struct level stretch, double least_bytes)
{
    int64_t start_ns = stretch.readings[0].time_ns;
    int64_t middle_ns = start_ns + (stretch.readings[stretch.count - 1].time_ns - start_ns) / 2;
    double base = level_peak(level_until(whole, start_ns));
    double rise = level_last(stretch) - base;
    double largest_step = 0;
    for (size_t i = 1; i < stretch.count; i++) {
        largest_step =
            fmax(largest_step, (double)(stretch.readings[i].value - stretch.readings[i - 1].value));
    }
    return rise >= least_bytes && largest_step <= MAX_STEP_SHARE * rise &&
           rise >= MIN_KEPT_SHARE * (level_peak(stretch) - base) &&
           level_last(stretch) - level_peak(level_until(whole, middle_ns)) >= MIN_LATE_SHARE * rise;
}

static bool judge(const struct memory_levels *levels, const struct suspect *suspect,
                  struct leak *leak)
{
    struct level whole = levels->parts[suspect->part];
    for (int i = 0; i < STRETCH_COUNT && whole.count > 0; i++) {
        int64_t end_ns = whole.readings[whole.count - 1].time_ns;
        int64_t start_ns = end_ns - ((end_ns - whole.readings[0].time_ns) >> i);
        struct level stretch = level_since(whole, start_ns);
        double rate = level_bytes_per_second(stretch);
        if (stretch.count >= MIN_READINGS && rate > 0 &&
            keeps_growing(whole, stretch, least_rise(levels, suspect, start_ns))) {
            *leak = (struct leak){suspect->part, stretch, rate};
            return true;
        }
    }
    return false;
}

static double room_left(const struct memory_levels *levels)
{
    if (isnan(levels->limit_bytes)) {
        return level_last(levels->host_available);
    }
    double used = level_last(levels->cgroup_used.count ? levels->cgroup_used : levels->resident);
    return used > levels->limit_bytes ? 0 : levels->limit_bytes - used;
}

static int compare_leaks(const void *left_item, const void *right_item)
{
    const struct leak *left = left_item;
    const struct leak *right = right_item;
    int order = COMPARE(level_rise(right->level), level_rise(left->level));
    return order ? order : COMPARE(left->part, right->part);
}

struct leaks leaks_find(const struct memory_levels *levels)
{
    struct leaks leaks = {.time_left_ns = NAN};
    for (size_t i = 0; i < COUNT_OF(SUSPECTS); i++) {
        if (judge(levels, &SUSPECTS[i], &leaks.items[leaks.count])) {
            leaks.bytes_per_second += leaks.items[leaks.count++].bytes_per_second;
            leaks.time_left_ns = round(room_left(levels) / leaks.bytes_per_second) * NS_PER_SECOND;
        }
    }
    array_sort(leaks.items, leaks.count, sizeof *leaks.items, compare_leaks);
    return leaks;
}

bool leak_can_be_found(const struct memory_levels *levels)
{
    return levels->parts[PART_UNEXPLAINED].count >= MIN_READINGS ||
           levels->parts[PART_DIRECT_BUFFERS].count >= MIN_READINGS;
}

static struct quantity_text size_text(double bytes)
{
    return quantity_format(bytes, UNIT_BYTES);
}

/* In the largest unit of which it is at least two. */
static const char *rough_time_text(double seconds, struct arena *arena)
{
    static const struct {
        double seconds;
        const char *name;
    } UNITS[] = {{86400, "days"}, {3600, "hours"}, {60, "minutes"}, {1, "seconds"}};
    for (size_t i = 0; i < COUNT_OF(UNITS); i++) {
        if (seconds >= 2 * UNITS[i].seconds) {
            return arena_format(arena, "in %.0f %s", seconds / UNITS[i].seconds, UNITS[i].name);
        }
    }
    return "at any moment";
}

static const char *limit_text(const struct leaks *leaks, const struct memory_levels *levels,
                              struct arena *arena)
{
    if (isnan(leaks->time_left_ns)) {
        return "The input does not give a limit.";
    }
    const char *when = rough_time_text(leaks->time_left_ns / NS_PER_SECOND, arena);
    if (isnan(levels->limit_bytes)) {
        return arena_format(arena,
                            "There is no cgroup limit. At that rate the host's available %s would "
                            "be used up %s.",
                            size_text(level_last(levels->host_available)).text, when);
    }
    return arena_format(arena, "At that rate the cgroup's limit of %s would be reached %s.",
                        size_text(levels->limit_bytes).text, when);
}

/* The JVM counts direct buffers too, which are a part of their own. */
static const char *tracking_text(const struct leak *leak, const struct memory_levels *levels,
                                 struct arena *arena)
{
    int64_t start_ns = leak->level.readings[0].time_ns;
    if (levels->category_count == 0 || (leak->part != PART_MALLOC && leak->part != PART_JVM)) {
        return "";
    }
    double tracked_rise = -rise_since(levels->parts[PART_DIRECT_BUFFERS], start_ns);
    const struct level *most = levels->categories;
    for (size_t i = 0; i < levels->category_count; i++) {
        double rise = rise_since(levels->categories[i], start_ns);
        tracked_rise += rise;
        most = rise > rise_since(*most, start_ns) ? &levels->categories[i] : most;
    }
    if (2 * tracked_rise < level_rise(leak->level)) {
        return arena_format(arena,
                            " Native Memory Tracking does not see the growth of '%s', so a native "
                            "library causes it.",
                            leak->level.name);
    }
    return arena_format(arena, " In Native Memory Tracking, '%s' grew most, by %s.", most->name,
                        size_text(rise_since(*most, start_ns)).text);
}

const char *leaks_text(const struct leaks *leaks, const struct memory_levels *levels,
                       struct arena *arena)
{
    const char *sizes = "";
    const char *tracking = "";
    for (size_t i = 0; i < leaks->count; i++) {
        const struct leak *leak = &leaks->items[i];
        sizes = arena_format(
            arena, "%s%s grew from %s to %s, at %s/s. ", sizes,
            leaks->count > 1 ? arena_format(arena, "'%s'", leak->level.name) : "It",
            size_text(level_first(leak->level)).text, size_text(level_last(leak->level)).text,
            size_text(leak->bytes_per_second).text);
        tracking = arena_format(arena, "%s%s", tracking, tracking_text(leak, levels, arena));
    }
    if (leaks->count > 1) {
        sizes = arena_format(arena, "%sTogether that is %s/s. ", sizes,
                             size_text(leaks->bytes_per_second).text);
    }
    return arena_format(arena, "%s%s%s", sizes, limit_text(leaks, levels, arena), tracking);
}
