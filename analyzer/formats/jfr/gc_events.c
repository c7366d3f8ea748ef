/*
 * JFR spreads a collection over many events, which share its id and can lie in different chunks.
 * They are gathered here, and joined once all chunks are read.
 */
#include "analyzer/formats/jfr/gc_events.h"

#include <stdlib.h>
#include <string.h>

#include "analyzer/formats/jfr/collectors.h"
#include "analyzer/formats/jfr/handlers.h"
#include "analyzer/formats/jfr/merge.h"
#include "profile/format.h"

static struct gc_events *events_of(struct merge *merge)
{
    if (!merge->gc) {
        merge->gc = calloc(1, sizeof(*merge->gc));
        merge->model->failed |= !merge->gc;
    }
    return merge->gc;
}

static uint32_t number_of(struct merge *merge, struct interner *ids, struct jfr_value event,
                          const char *id_field)
{
    const int64_t key[] = {merge->process, jfr_value_integer(event, id_field, 0)};

    return interner_add(ids, key, sizeof(key));
}

/* Returns NULL if memory ran out. */
static struct collection *collection_of(struct merge *merge, struct jfr_value event)
{
    const struct heap_change unknown = {false, UNKNOWN_AMOUNT, UNKNOWN_AMOUNT, 0};
    struct gc_events *gc = events_of(merge);
    uint32_t number = gc ? number_of(merge, &gc->collection_ids, event, "gcId") : NO_ID;

    if (!gc || number > gc->collections.count ||
        (number == gc->collections.count &&
         !ARRAY_APPEND(&gc->collections, (struct collection){.heap = unknown, .young = unknown}))) {
        merge->model->failed = true;
        return NULL;
    }
    return &gc->collections.items[number];
}

static struct stop *stop_of(struct merge *merge, struct jfr_value event)
{
    struct gc_events *gc = events_of(merge);
    uint32_t number = gc ? number_of(merge, &gc->stop_ids, event, "safepointId") : NO_ID;

    if (!gc || number > gc->stops.count ||
        (number == gc->stops.count &&
         !ARRAY_APPEND(&gc->stops, (struct stop){.process = merge->process}))) {
        merge->model->failed = true;
        return NULL;
    }
    return &gc->stops.items[number];
}

static struct span span_of(struct jfr_value event)
{
    int64_t start_ns = model_clamp(jfr_value_time_ns(event, "startTime", 0));
    int64_t end_ns = model_clamp(jfr_value_end_ns(event));

    return (struct span){start_ns, end_ns > start_ns ? end_ns : start_ns};
}

static void handle_collection(struct merge *merge, struct jfr_value event)
{
    struct collection *collection = collection_of(merge, event);

    if (collection) {
        collection->span = span_of(event);
        collection->collector = merge_string(merge, jfr_value_member(event, "name"));
        collection->cause = merge_string(merge, jfr_value_member(event, "cause"));
        collection->process = merge->process;
        collection->sum_of_pauses_ns = jfr_value_span_ns(event, "sumOfPauses", 0);
        collection->longest_pause_ns = jfr_value_span_ns(event, "longestPause", 0);
    }
}

static void handle_g1_collection(struct merge *merge, struct jfr_value event)
{
    struct collection *collection = collection_of(merge, event);

    if (collection) {
        collection->is_mixed = strcmp(event_text(merge, event, "type"), "Mixed") == 0;
    }
}

static void handle_pause(struct merge *merge, struct jfr_value event)
{
    struct collection *collection = collection_of(merge, event);

    if (collection) {
        struct pause pause = {span_of(event), merge_string(merge, jfr_value_member(event, "name")),
                              (uint32_t)(collection - merge->gc->collections.items),
                              merge->process};
        collection->has_pause_event = true;
        collection->paused_ns = pause.span.end_ns - pause.span.start_ns;
        merge->model->failed |= !ARRAY_APPEND(&merge->gc->pauses, pause);
    }
}

static void handle_concurrent_phase(struct merge *merge, struct jfr_value event)
{
    struct span span = span_of(event);

    model_add_phase(merge->model, (struct gc_phase){span.start_ns, span.end_ns - span.start_ns,
                                                    .name = merge_string(
                                                        merge, jfr_value_member(event, "name"))});
}

static void note_level(struct merge *merge, struct jfr_value event, struct heap_change *change,
                       int64_t used_bytes, int64_t committed_bytes)
{
    bool is_before = strncmp(event_text(merge, event, "when"), "Before", strlen("Before")) == 0;

    *(is_before ? &change->before_bytes : &change->after_bytes) = model_clamp(used_bytes);
    change->committed_bytes = model_clamp(committed_bytes);
    change->is_known = change->before_bytes >= 0 && change->after_bytes >= 0;
}

static int64_t bytes_of(struct jfr_value value, const char *name)
{
    const int64_t max_bytes = INT64_MAX / 8;
    int64_t bytes = model_clamp(jfr_value_integer(value, name, 0));

    return bytes < max_bytes ? bytes : max_bytes;
}

static void handle_heap_summary(struct merge *merge, struct jfr_value event)
{
    struct collection *collection = collection_of(merge, event);
    struct gauge used = {span_of(event).start_ns, .value = bytes_of(event, "heapUsed")};
    int64_t committed_bytes = bytes_of(jfr_value_member(event, "heapSpace"), "committedSize");

    if (merge->writer == WRITER_ASYNC_PROFILER) {
        /* It records no pauses that the summary could belong to. */
        model_add_gauge(merge->model, GAUGE_HEAP_USED, used);
    } else if (collection) {
        note_level(merge, event, &collection->heap, used.value, committed_bytes);
    }
}

/* G1's event has the first two fields, and Parallel's the others. */
static void handle_young_summary(struct merge *merge, struct jfr_value event)
{
    struct collection *collection = collection_of(merge, event);
    int64_t used_bytes = bytes_of(event, "edenUsedSize") + bytes_of(event, "survivorUsedSize") +
                         bytes_of(jfr_value_member(event, "edenSpace"), "used") +
                         bytes_of(jfr_value_member(event, "fromSpace"), "used");

    if (collection) {
        note_level(merge, event, &collection->young, used_bytes, 0);
    }
}

static void handle_configuration(struct merge *merge, struct jfr_value event)
{
    const char *young = collector_named(event_text(merge, event, "youngCollector"))->family;
    const char *old = collector_named(event_text(merge, event, "oldCollector"))->family;

    model_offer_fact(merge->model, FACT_GC_COLLECTOR, young[0] ? young : old);
}

static void handle_heap_configuration(struct merge *merge, struct jfr_value event)
{
    model_offer_number(merge->model, FACT_GC_MAX_HEAP, jfr_value_integer(event, "maxSize", 0));
}

static void handle_safepoint_begin(struct merge *merge, struct jfr_value event)
{
    struct stop *stop = stop_of(merge, event);
    struct span span = span_of(event);

    if (stop) {
        stop->start_ns = span.start_ns;
        stop->time_to_safepoint_ns = span.end_ns - span.start_ns;
    }
}

static void handle_operation(struct merge *merge, struct jfr_value event)
{
    struct stop *stop = jfr_value_integer(event, "safepoint", 0) ? stop_of(merge, event) : NULL;
    struct span span = span_of(event);

    if (stop && span.end_ns > stop->end_ns) {
        stop->end_ns = span.end_ns;
        stop->operation = merge_string(merge, jfr_value_member(event, "operation"));
    }
}

const struct event_handler GC_HANDLERS[] = {
    {"jdk.GarbageCollection", handle_collection},
    {"jdk.G1GarbageCollection", handle_g1_collection},
    {"jdk.GCPhasePause", handle_pause},
    {"jdk.GCPhaseConcurrent", handle_concurrent_phase},
    {"jdk.GCHeapSummary", handle_heap_summary},
    {"jdk.G1HeapSummary", handle_young_summary},
    {"jdk.PSHeapSummary", handle_young_summary},
    {"jdk.GCConfiguration", handle_configuration},
    {"jdk.GCHeapConfiguration", handle_heap_configuration},
    {"jdk.SafepointBegin", handle_safepoint_begin},
    {"jdk.ExecuteVMOperation", handle_operation},
    {0},
};
