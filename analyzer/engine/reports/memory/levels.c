#include "analyzer/engine/reports/memory/levels.h"

#include "analyzer/engine/stats/tally.h"
#include "profile/format.h"

#include <math.h>
#include <string.h>

/* JFR writes the events of one period a little after each other. */
#define SAME_PERIOD_NS (100 * NS_PER_MILLISECOND)

double level_first(struct level level)
{
    return level.count > 0 ? (double)level.readings[0].value : NAN;
}

double level_last(struct level level)
{
    return level.count > 0 ? (double)level.readings[level.count - 1].value : NAN;
}

double level_peak(struct level level)
{
    double peak = NAN;
    for (size_t i = 0; i < level.count; i++) {
        peak = fmax(peak, (double)level.readings[i].value);
    }
    return peak;
}

double level_rise(struct level level)
{
    return level.count > 0 ? level_last(level) - level_first(level) : 0;
}

static double seconds_at(struct level level, size_t index)
{
    return (double)(level.readings[index].time_ns - level.readings[0].time_ns) / NS_PER_SECOND;
}

double level_bytes_per_second(struct level level)
{
    double mean = 0;
    for (size_t i = 0; i < level.count; i++) {
        mean += seconds_at(level, i) / (double)level.count;
    }
    double spread = 0;
    double product = 0;
    for (size_t i = 0; i < level.count; i++) {
        double offset = seconds_at(level, i) - mean;
        spread += offset * offset;
        product += offset * ((double)level.readings[i].value - level_first(level));
    }
    return spread > 0 ? product / spread : NAN;
}

struct level level_since(struct level level, int64_t time_ns)
{
    while (level.count > 0 && level.readings[0].time_ns < time_ns) {
        level.readings++;
        level.count--;
    }
    return level;
}

double memory_explained_percent(const struct memory_levels *levels)
{
    struct level rest = levels->parts[PART_UNEXPLAINED];
    if (rest.count == 0 || levels->parts_are_committed) {
        return NAN;
    }
    struct level resident = level_since(levels->resident, rest.readings[rest.count - 1].time_ns);
    return 100 - percent_of(level_last(rest), level_first(resident));
}

bool level_is_in_window(const struct view *view, const struct gauge *gauge)
{
    return view_contains(view, gauge->time_ns) || gauge->time_ns == view->window.end_ns;
}

struct candidate {
    bool has_readings;
    double rise;
    int64_t last_value; /* of the series being added, or -1 */
};

static void add_rises(const struct view *view, const char *gauge_name, double sign,
                      struct candidate *candidates)
{
    gauge_series series = model_gauges(view->model, gauge_name);
    size_t process_count = view->model->processes.keys.count;
    for (size_t i = 0; i < process_count; i++) {
        candidates[i].last_value = -1;
    }
    for (size_t i = 0; i < series.count; i++) {
        const struct gauge *gauge = &series.items[i];
        if (gauge->process < process_count && level_is_in_window(view, gauge)) {
            struct candidate *candidate = &candidates[gauge->process];
            double before =
                (double)(candidate->last_value < 0 ? gauge->value : candidate->last_value);
            candidate->rise += sign * ((double)gauge->value - before);
            candidate->last_value = gauge->value;
            candidate->has_readings |= sign >= 0;
        }
    }
}

static void choose_process(const struct view *view, struct memory_levels *levels,
                           struct arena *arena)
{
    size_t process_count = view->model->processes.keys.count;
    struct candidate *candidates = ARENA_NEW(arena, struct candidate, process_count);
    if (!candidates) {
        return;
    }
    add_rises(view, GAUGE_RESIDENT, 1, candidates);
    add_rises(view, MEMORY_PARTS[PART_HEAP].gauge, -1, candidates);
    add_rises(view, MEMORY_PARTS[PART_MAPPED_FILES].gauge, -1, candidates);
    /* Before JDK 21 these are all that JFR has. */
    bool has_resident = model_gauges(view->model, GAUGE_RESIDENT).count > 0;
    add_rises(view, MEMORY_PARTS[PART_DIRECT_BUFFERS].gauge, has_resident ? 0 : 1, candidates);
    for (uint32_t i = 0; i < process_count; i++) {
        if (candidates[i].has_readings &&
            (levels->jvm_count++ == 0 || candidates[i].rise >= candidates[levels->process].rise)) {
            levels->process = i;
        }
    }
}

struct source_of_levels {
    const struct view *view;
    uint32_t process;
    struct arena *arena;
};

static bool is_wanted(struct source_of_levels source, const struct gauge *gauge)
{
    return gauge->process == source.process && level_is_in_window(source.view, gauge);
}

static struct level read_level(struct source_of_levels source, const char *name,
                               const char *gauge_name)
{
    gauge_series series = model_gauges(source.view->model, gauge_name);
    size_t count = 0;
    for (size_t i = 0; i < series.count; i++) {
        count += is_wanted(source, &series.items[i]);
    }
    struct level level = {name, ARENA_NEW(source.arena, struct gauge, count + 1), 0};
    for (size_t i = 0; level.readings && i < series.count; i++) {
        if (is_wanted(source, &series.items[i])) {
            level.readings[level.count++] = series.items[i];
        }
    }
    return level;
}

/* JFR gives the limit only at the start of a chunk, which may be before the window. */
static double read_limit(struct source_of_levels source, const struct memory_levels *levels)
{
    gauge_series series = model_gauges(source.view->model, GAUGE_CGROUP_MEMORY_LIMIT);
    double limit = NAN;
    for (size_t i = 0; i < series.count; i++) {
        const struct gauge *gauge = &series.items[i];
        bool is_earlier = gauge->time_ns < source.view->window.start_ns;
        if (gauge->process == source.process && (level_is_in_window(source.view, gauge) ||
                                                 (is_earlier && levels->parts_are_committed))) {
            limit = (double)gauge->value;
        }
    }
    return limit;
}

static void read_categories(struct source_of_levels source, struct memory_levels *levels)
{
    const struct interner *names = &source.view->model->gauge_names;
    const size_t prefix_length = strlen(GAUGE_TRACKED_PREFIX);
    levels->categories = ARENA_NEW(source.arena, struct level, names->keys.count + 1);
    for (size_t id = 0; levels->categories && id < names->keys.count; id++) {
        const char *name = names->keys.items[id].bytes;
        if (strncmp(name, GAUGE_TRACKED_PREFIX, prefix_length) == 0) {
            struct level level = read_level(source, name + prefix_length, name);
            levels->categories[levels->category_count] = level;
            levels->category_count += level.count > 0;
        }
    }
}

/* The agent reads all parts at once, though perhaps not each second. JFR has a period for each. */
static struct level find_unexplained(const struct memory_levels *levels, struct arena *arena)
{
    struct level rest = {"unexplained", ARENA_NEW(arena, struct gauge, levels->resident.count + 1),
                         0};
    size_t at[PART_COUNT] = {0};
    for (size_t i = 0; rest.readings && i < levels->resident.count; i++) {
        struct gauge reading = levels->resident.readings[i];
        int64_t until_ns = reading.time_ns + (levels->parts_are_committed ? SAME_PERIOD_NS : 0);
        bool has_parts = levels->parts_are_committed;
        for (int part = 0; part < PART_COUNT; part++) {
            const struct level *level = &levels->parts[part];
            while (at[part] + 1 < level->count &&
                   level->readings[at[part] + 1].time_ns <= until_ns) {
                at[part]++;
            }
            if (level->count > 0 && (levels->parts_are_committed ||
                                     level->readings[at[part]].time_ns == reading.time_ns)) {
                int64_t bytes = level->readings[at[part]].value;
                reading.value -= bytes < reading.value ? bytes : reading.value;
                has_parts = true;
            }
        }
        if (has_parts) {
            rest.readings[rest.count++] = reading;
        }
    }
    return rest;
}

struct memory_levels memory_levels_of(const struct view *view, struct arena *arena)
{
    struct memory_levels levels = {.limit_bytes = NAN};
    choose_process(view, &levels, arena);
    if (levels.jvm_count == 0) {
        return levels;
    }
    struct source_of_levels source = {view, levels.process, arena};
    levels.parts_are_committed = read_level(source, NULL, GAUGE_PARTS_COMMITTED).count > 0;
    levels.resident = read_level(source, "resident", GAUGE_RESIDENT);
    levels.swap = read_level(source, "swap", GAUGE_SWAP);
    levels.cgroup_used = read_level(source, "cgroup", GAUGE_CGROUP_MEMORY);
    levels.host_available = read_level(source, "host available", GAUGE_HOST_AVAILABLE);
    levels.heap_committed = read_level(source, MEMORY_PARTS[PART_HEAP].name, GAUGE_HEAP_COMMITTED);
    levels.malloc_free_age = read_level(source, NULL, GAUGE_MALLOC_FREE_AGE);
    levels.limit_bytes = read_limit(source, &levels);
    for (int part = 0; part < PART_COUNT; part++) {
        levels.parts[part] = read_level(source, MEMORY_PARTS[part].name, MEMORY_PARTS[part].gauge);
    }
    if (levels.parts_are_committed && levels.parts[PART_HEAP].count == 0) {
        levels.parts[PART_HEAP] = levels.heap_committed;
    }
    levels.parts[PART_UNEXPLAINED] = find_unexplained(&levels, arena);
    read_categories(source, &levels);
    return levels;
}
