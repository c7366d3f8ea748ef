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
/* A line that grew this many times as much as its part has blocks that were never touched. */
#define UNTOUCHED_FACTOR 1.25

static bool is_buffer_constructor(const char *name)
{
    return strcmp(name, "java.nio.DirectByteBuffer.<init>") == 0;
}

/* The JDK counts the segments of some arenas as direct buffers too. */
static bool may_reserve_direct_memory(const char *name)
{
    const char *foreign = "jdk.internal.foreign.";
    return is_buffer_constructor(name) ||
           (strncmp(name, foreign, strlen(foreign)) == 0 && strstr(name, "NativeSegment") != NULL);
}

static struct view without_direct_buffers(struct view view, struct arena *arena)
{
    struct view buffers = view_through_functions(&view, is_buffer_constructor, arena);
    size_t count = view.model->stacks.keys.count;
    struct stack *stacks = ARENA_NEW(arena, struct stack, count);
    for (uint32_t id = 0; !arena->failed && id < count; id++) {
        if (buffers.stacks[id].depth == 0) {
            stacks[id] = view_stack(&view, id);
        }
    }
    view.stacks = stacks;
    return view;
}

/* A block's class is the function that gave it: malloc or mmap. */
static struct view without_class(struct view view, const char *name, struct arena *arena)
{
    size_t count = view.model->contexts.keys.count;
    bool *is_kept = ARENA_NEW(arena, bool, count);
    for (uint32_t id = 0; is_kept && id < count; id++) {
        uint32_t class = context_label(model_context_at(view.model, id), KEY_CLASS);
        is_kept[id] = view.keeps_context[id] && strcmp(model_text(view.model, class), name) != 0;
    }
    view.keeps_context = is_kept ? is_kept : view.keeps_context;
    return view;
}

/* The view with only the blocks that can be in the part. */
static struct view view_of_part(const struct view *view, const struct memory_levels *levels,
                                int part, struct arena *arena)
{
    if (part == PART_DIRECT_BUFFERS) {
        return view_through_functions(view, may_reserve_direct_memory, arena);
    }
    bool knows_buffers = levels->parts[PART_DIRECT_BUFFERS].count > 0;
    struct view rest = knows_buffers ? without_direct_buffers(*view, arena) : *view;
    if (levels->parts[PART_MALLOC].count > 0 && (part == PART_MALLOC || part == PART_MMAP)) {
        return without_class(rest, part == PART_MALLOC ? "mmap" : "malloc", arena);
    }
    return rest;
}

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

static const struct growth *line_of_leak(const struct view *view,
                                         const struct memory_levels *levels,
                                         const struct leak *leak, struct arena *arena)
{
    if (leak->part == PART_METASPACE || leak->part == PART_THREAD_STACKS ||
        leak->part == PART_MALLOC_FREE || !kind_was_recorded(view->model, EVENT_NATIVE)) {
        return NULL;
    }
    struct view blocks = view_of_part(view, levels, leak->part, arena);
    return arena->failed ? NULL
                         : find_line(&blocks, MIN_LINE_SHARE * level_rise(leak->level), 0, arena);
}

/* Each sentence starts with a space. */
static const char *cause_text(const struct leak *leak, const struct growth *line,
                              struct arena *arena)
{
    if (line) {
        bool is_untouched =
            line->last.value - line->first.value > UNTOUCHED_FACTOR * level_peak(leak->level);
        return arena_format(arena, " %s%s", line_text(line, arena),
                            is_untouched ? " Not all of that is resident." : "");
    }
    return leak->part == PART_MALLOC_FREE
               ? " What is in 'malloc free' was freed, but malloc has not given it back; fewer "
                 "arenas (MALLOC_ARENA_MAX=2) may help."
               : "";
}

struct finding native_growth_finding(const struct view *view, const struct memory_levels *levels,
                                     const struct leaks *leaks, struct arena *arena)
{
    struct finding finding = {.kind = KIND,
                              .cost_ns = UNKNOWN_COST,
                              .title = "Memory outside the heap grows",
                              .evidence = leaks_text(leaks, levels, arena)};
    for (size_t i = 0; i < leaks->count; i++) {
        const struct leak *leak = &leaks->items[i];
        const struct growth *line = line_of_leak(view, levels, leak, arena);
        finding.title = arena_format(arena, "%s%s %s%s%s", finding.title, i == 0 ? ":" : ";",
                                     leak->level.name, line ? ", at " : "", line ? line->name : "");
        finding.evidence =
            arena_format(arena, "%s%s", finding.evidence, cause_text(leak, line, arena));
    }
    suggest_command(view, levels, leaks->items[0].part, &finding, arena);
    return finding;
}

static struct finding judge_native_growth(const struct inquiry *inquiry)
{
    struct arena *arena = inquiry->arena;
    struct memory_levels levels = memory_levels_of(inquiry->view, arena);
    struct leaks leaks = leaks_find(&levels);
    if (leaks.count > 0) {
        return native_growth_finding(inquiry->view, &levels, &leaks, arena);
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

struct finding find_native_growth(const struct inquiry *inquiry)
{
    return find_for_any_request(inquiry, judge_native_growth);
}
