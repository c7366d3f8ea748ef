#include "analyzer/engine/reports/findings/native_growth.h"

#include "analyzer/engine/reports/growth.h"
#include "profile/format.h"

#include <string.h>

#define KIND "native_growth"
/* A line is named for a part if it holds this much of the part's rise. */
#define MIN_LINE_SHARE 0.25
/* Without readings of the parts, a line's own rise has to be this large. */
#define MIN_LINE_BYTES 32e6
#define MIN_SNAPSHOTS 4

/* The first growing line of native allocation whose rise is at least `min_bytes`, or NULL. */
static const struct growth *find_line(const struct view *view, double min_bytes,
                                      size_t min_snapshots, struct arena *arena)
{
    struct view native = view_with_metric(view, METRIC_NATIVE);
    size_t count = 0;
    size_t snapshots = 0;
    const struct growth *growths = growth_measure(&native, &BY_OWN, &count, &snapshots, arena);
    for (size_t i = 0; i < count && snapshots >= min_snapshots; i++) {
        if (growths[i].is_significant && growths[i].is_growing_still &&
            growths[i].last.value - growths[i].first.value >= min_bytes) {
            return &growths[i];
        }
    }
    return NULL;
}

static const char *line_text(const struct growth *line, struct arena *arena)
{
    return arena_format(arena, "What %s allocated and did not free grew from %s to %s.", line->name,
                        as_size(line->first.value).text, as_size(line->last.value).text);
}

/* The pid is the input's own text, and goes into a command. */
static const char *pid_of(const struct model *model, const struct memory_levels *levels)
{
    const char *pid = levels->jvm_count == 1 ? model_fact(model, FACT_PID) : NULL;
    return pid && *pid && pid[strspn(pid, "0123456789")] == '\0' ? pid : "PID";
}

static bool is_class_definition(const char *name)
{
    return strcmp(name, "java.lang.ClassLoader.defineClass") == 0;
}

static bool is_thread_start(const char *name)
{
    return strcmp(name, "java.lang.Thread.start") == 0;
}

/* Points to the callers of `method` if any CPU sample is in it. */
static bool suggest_callers(const struct view *view, bool (*is_method)(const char *name),
                            const char *method, struct finding *finding, struct arena *arena)
{
    struct view cpu = view_with_metric(view, METRIC_CPU);
    struct view through = view_through_functions(&cpu, is_method, arena);
    struct sample sample;
    struct cursor cursor = view_cursor(&through);
    if (arena->failed || !cursor_next(&cursor, &sample)) {
        return false;
    }
    finding->command = arena_format(arena, "callers %s", method);
    finding->flags = "";
    return true;
}

static void suggest_command(const struct view *view, const struct memory_levels *levels, int part,
                            struct finding *finding, struct arena *arena)
{
    if ((part == PART_METASPACE &&
         suggest_callers(view, is_class_definition, "java.lang.ClassLoader.defineClass", finding,
                         arena)) ||
        (part == PART_THREAD_STACKS &&
         suggest_callers(view, is_thread_start, "java.lang.Thread.start", finding, arena))) {
        return;
    }
    if (part == PART_THREAD_STACKS) {
        finding->command = "threads";
        finding->flags = "";
    } else if (part == PART_METASPACE) {
        finding->command = "top";
        finding->flags = " --metric alloc --by own";
    } else if (kind_was_recorded(view->model, EVENT_NATIVE)) {
        finding->command = "top";
        finding->flags = part == PART_MALLOC_FREE ? " --metric native-alloc --by own"
                                                  : " --metric native --growing --by own";
    } else {
        finding->command = COMMAND_RECORD;
        finding->flags = arena_format(arena, " --for 60s --agent nativemem=512k --pid %s",
                                      pid_of(view->model, levels));
    }
}

struct finding native_growth_finding(const struct view *view, const struct memory_levels *levels,
                                     const struct leak *leak, struct arena *arena)
{
    bool has_lines = leak->part != PART_METASPACE && leak->part != PART_THREAD_STACKS &&
                     leak->part != PART_MALLOC_FREE;
    const struct growth *line =
        has_lines ? find_line(view, MIN_LINE_SHARE * level_rise(leak->level), 0, arena) : NULL;
    struct finding finding = {.kind = KIND,
                              .cost_ns = UNKNOWN_COST,
                              .title = arena_format(arena, "Memory outside the heap grows: %s%s%s",
                                                    leak->level.name, line ? ", at " : "",
                                                    line ? line->name : ""),
                              .evidence = leak_text(leak, levels, arena)};
    if (line) {
        finding.evidence = arena_format(arena, "%s %s", finding.evidence, line_text(line, arena));
    } else if (leak->part == PART_MALLOC_FREE) {
        finding.evidence =
            arena_format(arena,
                         "%s This memory was freed, but malloc has not given it back; fewer arenas "
                         "(MALLOC_ARENA_MAX=2) may help.",
                         finding.evidence);
    }
    suggest_command(view, levels, leak->part, &finding, arena);
    return finding;
}

struct finding find_native_growth(const struct inquiry *inquiry)
{
    struct arena *arena = inquiry->arena;
    struct memory_levels levels = memory_levels_of(inquiry->view, arena);
    struct leak leak = leak_find(&levels);
    if (leak.is_found) {
        return native_growth_finding(inquiry->view, &levels, &leak, arena);
    }
    /* async-profiler records the calls of malloc, and no parts. */
    const struct growth *line = levels.parts[PART_MALLOC].count == 0
                                    ? find_line(inquiry->view, MIN_LINE_BYTES, MIN_SNAPSHOTS, arena)
                                    : NULL;
    if (!line) {
        return NOTHING;
    }
    return (struct finding){
        .kind = KIND,
        .cost_ns = UNKNOWN_COST,
        .title = arena_format(arena, "Memory outside the heap grows at %s", line->name),
        .evidence = arena_format(arena, "%s That is %s/s.", line_text(line, arena),
                                 as_size(line->bytes_per_second).text),
        .command = "top",
        .flags = " --metric native --growing --by own"};
}
