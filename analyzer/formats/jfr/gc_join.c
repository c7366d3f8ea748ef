/* Joins the events that gc_events.c gathered into the model's pauses, phases and safepoints. */
#include <stdlib.h>
#include <string.h>

#include "analyzer/formats/jfr/collectors.h"
#include "analyzer/formats/jfr/gc_events.h"

#define MAX_PAUSES_OF_CYCLE 8

static int compare_stops(const void *left_item, const void *right_item)
{
    const struct stop *left = left_item;
    const struct stop *right = right_item;

    return left->process != right->process ? COMPARE(left->process, right->process)
                                           : COMPARE(left->start_ns, right->start_ns);
}

static int compare_pause_to_stop(const void *key, const void *item)
{
    const struct pause *pause = key;
    const struct stop *stop = item;

    if (pause->process != stop->process) {
        return COMPARE(pause->process, stop->process);
    }
    return (pause->span.start_ns > stop->end_ns) - (pause->span.start_ns < stop->start_ns);
}

/* Leaves only the safepoints of which both ends are known, in order. */
static void add_safepoints(struct model *model, struct gc_events *gc)
{
    size_t kept = 0;

    for (size_t i = 0; i < gc->stops.count; i++) {
        struct stop stop = gc->stops.items[i];
        if (stop.start_ns > 0 && stop.end_ns >= stop.start_ns) {
            model_add_safepoint(model, stop.start_ns, stop.end_ns - stop.start_ns,
                                stop.time_to_safepoint_ns, stop.operation);
            gc->stops.items[kept++] = stop;
        }
    }
    gc->stops.count = kept;
    array_sort(gc->stops.items, kept, sizeof(struct stop), compare_stops);
}

/* Gives the names that GC logs use: "Pause Mark Start (Major)" is "Mark Start". */
static uint32_t short_name(struct model *model, const char *name)
{
    static const char *const older_names[][2] = {{"GC Pause", ""},
                                                 {"GC remark", "Remark"},
                                                 {"GC cleanup", "Cleanup"},
                                                 {"Final Mark", "Remark"}};
    const char *notes = strstr(name, " (");

    for (size_t i = 0; i < COUNT_OF(older_names); i++) {
        if (strcmp(name, older_names[i][0]) == 0) {
            return model_string(model, older_names[i][1]);
        }
    }
    const char *end = notes ? notes : name + strlen(name);
    if (strncmp(name, "Pause ", strlen("Pause ")) == 0 && end >= name + strlen("Pause ")) {
        name += strlen("Pause ");
    }
    return model_string_sized(model, name, (size_t)(end - name));
}

static bool is_all_pause(const struct collection *collection)
{
    return collection->paused_ns == collection->span.end_ns - collection->span.start_ns;
}

static void add_heap(struct gc_pause *pause, const struct collection *collection)
{
    const struct heap_change *heap = &collection->heap;
    const struct heap_change *young = &collection->young;

    pause->heap = *heap;
    if (heap->is_known && young->is_known) {
        pause->young = *young;
        pause->old = (struct heap_change){true, heap->before_bytes - young->before_bytes,
                                          heap->after_bytes - young->after_bytes, 0};
    }
}

static void add_pause(struct model *model, const struct gc_events *gc, const struct pause *raw)
{
    const struct collection *collection = &gc->collections.items[raw->collection];
    const struct collector *collector = collector_named(model_text(model, collection->collector));
    const struct stop *stop = gc->stops.count ? bsearch(raw, gc->stops.items, gc->stops.count,
                                                        sizeof(*stop), compare_pause_to_stop)
                                              : NULL;
    struct gc_pause pause = {
        .start_ns = raw->span.start_ns,
        .length_ns = raw->span.end_ns - raw->span.start_ns,
        .time_to_safepoint_ns = stop ? stop->time_to_safepoint_ns : UNKNOWN_AMOUNT,
        .kind = collection->is_mixed ? PAUSE_MIXED : collector->kind,
        .name = short_name(model, model_text(model, raw->name)),
        .cause = collection->cause,
    };
    const char *name = model_text(model, pause.name);

    if (strcmp(name, "Full") == 0 || strcmp(name, "Degenerated GC") == 0) {
        pause.kind = PAUSE_FULL;
    } else if (pause.kind == PAUSE_UNKNOWN && pause.name != 0) {
        pause.kind = PAUSE_CYCLE; /* of a cycle that had not ended when the recording did */
    }
    /* A cycle's summaries span more than its pause, unless the pause is all there is of it. */
    if (collector->kind != PAUSE_CYCLE || is_all_pause(collection)) {
        add_heap(&pause, collection);
    }
    model_add_pause(model, pause);
}

static void add_cycles(struct model *model, const struct gc_events *gc)
{
    for (size_t i = 0; i < gc->collections.count; i++) {
        const struct collection *collection = &gc->collections.items[i];
        const struct collector *collector =
            collector_named(model_text(model, collection->collector));
        struct span span = collection->span;
        if (collector->frees_between_pauses && !is_all_pause(collection)) {
            struct gc_phase cycle = {span.start_ns, span.end_ns - span.start_ns,
                                     model_string(model, "Concurrent Cycle"), collection->heap};
            model_add_phase(model, cycle);
            model_add_heap_levels(model, cycle);
        }
    }
}

/* Without jdk.GCPhasePause, a collection tells only its longest pause and their sum. The rest of
 * the sum becomes as few pauses as can hold it, spread over the collection. */
static void add_summed_pauses(struct model *model, struct gc_events *gc, uint32_t number)
{
    struct collection *collection = &gc->collections.items[number];
    int64_t left_ns = collection->sum_of_pauses_ns;
    int64_t longest_ns = collection->longest_pause_ns;

    longest_ns = longest_ns > 0 && longest_ns < left_ns ? longest_ns : left_ns;
    int64_t count = (left_ns + longest_ns - 1) / longest_ns;
    count = count < MAX_PAUSES_OF_CYCLE ? count : MAX_PAUSES_OF_CYCLE;
    int64_t running_ns = model_clamp(collection->span.end_ns - collection->span.start_ns - left_ns);
    struct pause pause = {{.start_ns = collection->span.start_ns}, 0, number, collection->process};

    collection->paused_ns = longest_ns;
    for (int64_t i = 0; i < count; i++) {
        int64_t length_ns = i == 0 ? longest_ns : left_ns / (count - i);
        pause.span.end_ns = pause.span.start_ns + length_ns;
        add_pause(model, gc, &pause);
        pause.span.start_ns = pause.span.end_ns + (count > 1 ? running_ns / (count - 1) : 0);
        left_ns -= length_ns;
    }
    if (count > 1) {
        model_warn_of(model, TOPIC_GC,
                      "Without jdk.GCPhasePause, JFR gives only the longest pause of a cycle "
                      "and their sum. The number of pauses and their times are estimates.");
    }
}

void merge_finish_gc(struct merge *merge)
{
    struct gc_events *gc = merge->gc;

    if (!gc) {
        return;
    }
    add_safepoints(merge->model, gc);
    for (size_t i = 0; i < gc->pauses.count; i++) {
        add_pause(merge->model, gc, &gc->pauses.items[i]);
    }
    for (uint32_t i = 0; i < gc->collections.count; i++) {
        const struct collection *collection = &gc->collections.items[i];
        if (!collection->has_pause_event && collection->sum_of_pauses_ns > 0) {
            add_summed_pauses(merge->model, gc, i);
        }
    }
    add_cycles(merge->model, gc);
    interner_release(&gc->collection_ids);
    interner_release(&gc->stop_ids);
    free(gc->collections.items);
    free(gc->pauses.items);
    free(gc->stops.items);
    free(gc);
}
