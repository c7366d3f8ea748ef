/* Why one pause happened. */
#include "analyzer/engine/reports/gc/report.h"

#include "analyzer/engine/reports/describe.h"
#include "analyzer/engine/reports/top.h"

#include <math.h>
#include <string.h>

enum {
    SHOWN_ROWS = 5
};

/* By a part of the JVM's name for the cause. The first that matches is taken. */
static const struct {
    const char *cause;
    const char *meaning;
} MEANINGS[] = {
    {"System.gc", "the program asked for it; -XX:+DisableExplicitGC ignores that"},
    {"Humongous", "an object larger than half a G1 region needed room in the old generation"},
    {"Evacuation Pause", "the young generation was full"},
    {"Compaction Pause", "G1 could not free enough in its usual pauses"},
    {"Allocation Failure", "an allocation found no room"},
    {"Allocation Stall", "threads allocated faster than the collector could free"},
    {"Metadata GC", "loaded classes reached the Metaspace threshold; see -XX:MetaspaceSize"},
    {"Ergonomics", "the old generation was too full for the next promotion"},
    {"GCLocker", "a collection had waited for native code to leave a critical section"},
    {"Heap Dump", "a tool asked for a heap dump"},
    {"Heap Inspection", "a tool asked for a class histogram"},
};

const struct gc_pause *gc_longest_pause(const struct view *view)
{
    const struct gc_pause *longest = NULL;
    for (size_t i = 0; i < view->model->pauses.count; i++) {
        const struct gc_pause *pause = &view->model->pauses.items[i];
        if (view_contains(view, pause->start_ns) &&
            (!longest || pause->length_ns > longest->length_ns)) {
            longest = pause;
        }
    }
    return longest;
}

const struct gc_pause *gc_nearest_pause(const struct view *view, int64_t time_ns)
{
    const struct gc_pause *nearest = NULL;
    double min_distance = INFINITY;
    for (size_t i = 0; i < view->model->pauses.count; i++) {
        const struct gc_pause *pause = &view->model->pauses.items[i];
        double early = (double)pause->start_ns - (double)time_ns;
        double distance = fmax(early, -early - (double)pause->length_ns);
        if (view_contains(view, pause->start_ns) && distance < min_distance) {
            min_distance = distance;
            nearest = pause;
        }
    }
    return nearest;
}

static const char *meaning_of(const char *cause)
{
    for (size_t i = 0; i < COUNT_OF(MEANINGS); i++) {
        if (strstr(cause, MEANINGS[i].cause)) {
            return MEANINGS[i].meaning;
        }
    }
    return NULL;
}

/* A concurrent cycle's pauses do not empty the young generation, and neither does the failed young
 * collection that a Full one follows at once, so the heap has been filling since before them. */
static int64_t previous_collection_end(const struct model *model, const struct gc_pause *pause)
{
    int64_t next_start_ns = pause->start_ns;
    for (const struct gc_pause *earlier = pause; earlier-- > model->pauses.items;) {
        int64_t end_ns = earlier->start_ns + earlier->length_ns;
        bool is_same_stop = next_start_ns - end_ns < NS_PER_MILLISECOND;
        if (!is_same_stop && (earlier->kind != PAUSE_CYCLE || !earlier->heap.is_known)) {
            return end_ns;
        }
        next_start_ns = is_same_stop ? earlier->start_ns : next_start_ns;
    }
    return model->extent.start_ns;
}

static void add_spaces(const struct gc_pause *pause, struct result *result)
{
    const struct column columns[] = {
        {"name", "", UNIT_TEXT, 0},
        {"before_bytes", "BEFORE", UNIT_BYTES, 0},
        {"after_bytes", "AFTER", UNIT_BYTES, 0},
        {"committed_bytes", "COMMITTED", UNIT_BYTES, 0},
    };
    const char *const names[] = {"heap", "young", "old"};
    const struct heap_change *const spaces[] = {&pause->heap, &pause->young, &pause->old};
    struct table *table = result_table(result, TABLE_ROWS, "spaces", NULL);
    table_columns(table, columns, COUNT_OF(columns));
    for (size_t i = 0; i < COUNT_OF(spaces); i++) {
        if (spaces[i]->is_known) {
            table_row(table, 0);
            table_text(table, names[i]);
            table_number(table, (double)spaces[i]->before_bytes);
            table_number(table, (double)spaces[i]->after_bytes);
            table_number(table,
                         spaces[i]->committed_bytes ? (double)spaces[i]->committed_bytes : NAN);
        }
    }
}

static void add_allocation(const struct view *filling, struct result *result)
{
    if (filling->model->events[EVENT_ALLOC].length == 0) {
        result_note(result, "The input has no allocation samples to say what filled the heap.");
        describe_input_on(filling, TOPIC_GC | TOPIC_OF(EVENT_ALLOC), result);
        return;
    }
    describe_view(filling, result);
    describe_warnings(filling->model, TOPIC_GC, result);
    struct row_options options = {{&BY_PLACEMENT, &BY_SITE}, 2,
                                  .limit = SHOWN_ROWS,       .min_percent = 1,
                                  .is_brief = true,          .key = "sites"};
    top_table(filling, &options, result);
    options.levels[0] = &BY_CLASS;
    options.level_count = 1;
    options.key = "classes";
    top_table(filling, &options, result);
}

void gc_explain(const struct view *view, const struct gc_pause *pause, struct result *result)
{
    const struct model *model = view->model;
    const char *cause = model_text(model, pause->cause);
    struct span since = {previous_collection_end(model, pause), pause->start_ns};
    double unless_untimed = model->is_untimed ? NAN : 0;
    struct table *record = result_table(result, TABLE_RECORD, "pause", NULL);
    record_number(record, (struct column){"start_ns", "At", UNIT_OFFSET, 0},
                  view_offset(view, pause->start_ns) + unless_untimed);
    record_text(record, (struct column){"time", "Date", UNIT_TEXT, 0},
                model->has_epoch ? timestamp_format(pause->start_ns).text : NULL);
    record_number(record, (struct column){"length_ns", "Length", UNIT_NANOSECONDS, 0},
                  (double)pause->length_ns);
    record_number(record,
                  (struct column){"time_to_safepoint_ns", "Time to safepoint", UNIT_NANOSECONDS, 0},
                  pause->time_to_safepoint_ns < 0 ? NAN : (double)pause->time_to_safepoint_ns);
    record_text(record, (struct column){"kind", "Kind", UNIT_TEXT, 0}, gc_pause_name(model, pause));
    record_text(record, (struct column){"cause", "Cause", UNIT_TEXT, 0}, *cause ? cause : NULL);
    record_text(record, (struct column){"meaning", "That is", UNIT_TEXT, 0}, meaning_of(cause));
    record_number(record,
                  (struct column){"since_previous_ns", "Since the last GC", UNIT_NANOSECONDS, 0},
                  (double)(since.end_ns - since.start_ns) + unless_untimed);
    add_spaces(pause, result);

    /* The allocation that set the pause off is sampled only once the pause is over. */
    since.end_ns = pause->start_ns + pause->length_ns + NS_PER_MILLISECOND;
    struct view allocation = view_with_metric(view, METRIC_ALLOC);
    struct view filling = view_with_window(&allocation, since);
    add_allocation(&filling, result);
}
