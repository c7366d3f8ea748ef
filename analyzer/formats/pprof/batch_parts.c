#include "analyzer/formats/pprof/batch_parts.h"

#include "analyzer/engine/model/requests.h"
#include "profile/format.h"

#include <string.h>

static void add_facts(struct pprof_tables *tables, const Pprof__Profile *batch)
{
    for (size_t i = 0; i < batch->n_fact; i++) {
        const char *key = pprof_text(tables, batch->fact[i]->key);
        const char *value = pprof_text(tables, batch->fact[i]->value);
        model_set_fact(tables->model, key, value);
        if (strcmp(key, FACT_RECORDING_ID) == 0) {
            model_enter_process(tables->model, value);
        }
    }
    for (size_t i = 0; i < batch->n_warning; i++) {
        model_warn(tables->model, "%s", pprof_text(tables, batch->warning[i]));
    }
}

static void add_thread(struct recording *recording, const Pprof__Thread *source)
{
    struct model *model = recording->tables.model;
    struct thread thread = {
        .name = pprof_string(&recording->tables, source->name),
        .os_id = source->os_thread_id,
        .is_java = source->is_java,
        .start_ns = source->start_ns ? recording_time(recording, source->start_ns) : 0,
        .end_ns = source->end_ns ? recording_time(recording, source->end_ns) : 0,
    };
    /* A thread that is renamed gets a new entry, so that each sample keeps the name that it had. */
    const uint32_t identity[] = {source->id, thread.name};
    uint64_t key;
    memcpy(&key, identity, sizeof key);
    uint32_t id = model_thread(model, key, thread);
    model->failed |= !id_map_set(&recording->threads, source->id, id) ||
                     !id_map_set(&recording->threads_by_name, thread.name, id);
}

static void add_pause(struct recording *recording, const Pprof__GcPause *source)
{
    static const enum pause_kind KINDS[] = {
        [PPROF__PAUSE_KIND__PAUSE_KIND_YOUNG] = PAUSE_YOUNG,
        [PPROF__PAUSE_KIND__PAUSE_KIND_FULL] = PAUSE_FULL,
        [PPROF__PAUSE_KIND__PAUSE_KIND_CYCLE] = PAUSE_CYCLE,
    };
    struct gc_pause pause = {
        .start_ns = recording_time(recording, source->start_ns),
        .length_ns = source->length_ns,
        .time_to_safepoint_ns = source->time_to_safepoint_ns,
        .kind = (size_t)source->kind < COUNT_OF(KINDS) ? KINDS[source->kind] : PAUSE_UNKNOWN,
        .cause = pprof_string(&recording->tables, source->cause),
    };
    for (size_t i = 0; i < source->n_generation; i++) {
        const Pprof__Generation *generation = source->generation[i];
        bool is_young = strcmp(pprof_text(&recording->tables, generation->name), "young") == 0;
        *(is_young ? &pause.young : &pause.old) = (struct heap_change){
            .is_known = true,
            .before_bytes = (int64_t)generation->used_before_bytes,
            .after_bytes = (int64_t)generation->used_after_bytes,
            .committed_bytes = (int64_t)generation->committed_bytes,
        };
    }
    model_add_pause(recording->tables.model, pause);
}

/* Format version 1 has a field for each gauge. */
static void add_unnamed_gauges(struct model *model, const Pprof__Gauges *gauges, int64_t time_ns)
{
    const struct {
        const char *name;
        int64_t length_ns;
        int64_t value;
    } fields[] = {
        {GAUGE_HEAP_USED, 0, gauges->heap_used_bytes},
        {GAUGE_HEAP_COMMITTED, 0, gauges->heap_committed_bytes},
        {GAUGE_THREADS, 0, gauges->thread_count},
        {GAUGE_CLASSES, 0, gauges->loaded_classes},
        {GAUGE_AGENT_MEMORY, 0, gauges->agent_memory_bytes},
        {GAUGE_PROCESS_CPU, gauges->length_ns, gauges->process_cpu_ns},
        {GAUGE_AGENT_SAMPLER, gauges->length_ns, gauges->agent_sampler_ns},
        {GAUGE_AGENT_THREADS, gauges->length_ns, gauges->agent_thread_ns},
    };
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        model_add_gauge(model, fields[i].name,
                        (struct gauge){time_ns, fields[i].length_ns, .value = fields[i].value});
    }
}

static void add_named_gauges(struct pprof_tables *tables, Pprof__Gauge *const *gauges, size_t count,
                             struct gauge when)
{
    for (size_t i = 0; i < count; i++) {
        when.value = gauges[i]->value;
        model_add_gauge(tables->model, pprof_text(tables, gauges[i]->name), when);
    }
}

static void add_gauges(struct recording *recording, const Pprof__Gauges *gauges)
{
    struct model *model = recording->tables.model;
    int64_t time_ns = recording_time(recording, gauges->time_ns);
    if (recording->format_version == 1) {
        add_unnamed_gauges(model, gauges, time_ns);
    }
    add_named_gauges(&recording->tables, gauges->level, gauges->n_level,
                     (struct gauge){.time_ns = time_ns});
    add_named_gauges(&recording->tables, gauges->amount, gauges->n_amount,
                     (struct gauge){.time_ns = time_ns, .length_ns = gauges->length_ns});
    for (size_t i = 0; i < gauges->n_loss; i++) {
        uint32_t reason = pprof_string(&recording->tables, gauges->loss[i]->reason);
        model_add_loss(model, (struct loss){time_ns, reason, gauges->loss[i]->count});
    }
}

static void add_request_stats(struct recording *recording, const Pprof__RequestStats *source,
                              bool has_histogram)
{
    struct model *model = recording->tables.model;
    struct request_stats stats = {
        .time_ns = recording_time(recording, source->time_ns),
        .length_ns = source->length_ns,
        .count = (int64_t)source->count,
        .errors = (int64_t)source->errors,
        .latency_ns = (int64_t)source->latency_ns,
        .max_latency_ns = (int64_t)source->max_latency_ns,
        .cpu_ns = source->cpu_ns,
        .alloc_bytes = source->alloc_bytes,
        .cpu_squares = source->cpu_squares,
        .alloc_squares = source->alloc_squares,
        .async_count = (int64_t)source->async_count,
        .unfollowed_ns = (int64_t)source->unfollowed_ns,
    };
    model_add_request_stats(model, pprof_string(&recording->tables, source->name), stats);
    uint64_t bucket = 0;
    for (size_t i = 0; has_histogram && i < source->n_bucket && i < source->n_bucket_count; i++) {
        bucket += source->bucket[i];
        model_add_latency(model, bucket, (int64_t)source->bucket_count[i]);
    }
}

static void add_live_site(struct recording *recording, const Pprof__LiveSite *site)
{
    struct pprof_tables *tables = &recording->tables;
    uint32_t name = pprof_string(tables, site->thread_name);
    uint32_t thread = id_map_get(&recording->threads_by_name, name);
    thread = thread != NO_ID ? thread : pprof_thread_named(tables, name);
    uint32_t context = model_simple_context(tables->model, thread, KEY_CLASS,
                                            pprof_string(tables, site->class_name));
    uint32_t stack = pprof_stack(tables, site->location_id, site->n_location_id);
    tables->model->failed |= !id_map_set(&recording->live_stacks, site->id, stack) ||
                             !id_map_set(&recording->live_contexts, site->id, context);
}

static void add_snapshot(struct recording *recording, const Pprof__LiveSnapshot *snapshot)
{
    enum event_kind kind = snapshot->kind ? event_kind_numbered(snapshot->kind) : EVENT_LIVE;
    if (kind == EVENT_KIND_COUNT || EVENT_KINDS[kind].shape != SHAPE_SNAPSHOT ||
        !model_wants(recording->tables.model, kind)) {
        return;
    }
    size_t sites = snapshot->n_site_id;
    int64_t time_ns = recording_time(recording, snapshot->time_ns);
    bool is_whole = snapshot->n_objects == sites && snapshot->n_bytes == sites &&
                    snapshot->n_samples == sites && snapshot->n_mean_age_ms == sites;
    for (size_t i = 0; is_whole && i < sites; i++) {
        uint64_t age_ms = snapshot->mean_age_ms[i];
        struct event event = {
            .time_ns = time_ns,
            .value = (int64_t)snapshot->bytes[i],
            .count = (int64_t)snapshot->objects[i],
            .samples = snapshot->samples[i],
            .stack = id_map_get(&recording->live_stacks, snapshot->site_id[i]),
            .context = id_map_get(&recording->live_contexts, snapshot->site_id[i]),
            .age_ms = age_ms < UINT32_MAX ? (uint32_t)age_ms : UINT32_MAX,
        };
        is_whole = event.stack != NO_ID && event.context != NO_ID;
        if (is_whole) {
            model_add_event(recording->tables.model, kind, event);
        }
    }
    if (is_whole) {
        model_add_snapshot(recording->tables.model, kind, time_ns);
    }
    recording->tables.has_dangling_id |= !is_whole;
}

void batch_parts_add(struct recording *recording, const Pprof__Profile *batch)
{
    add_facts(&recording->tables, batch);
    for (size_t i = 0; i < batch->n_thread; i++) {
        add_thread(recording, batch->thread[i]);
    }
    for (size_t i = 0; i < batch->n_gc_pause; i++) {
        add_pause(recording, batch->gc_pause[i]);
    }
    if (model_wants(recording->tables.model, EVENT_LIVE) ||
        model_wants(recording->tables.model, EVENT_NATIVE)) {
        for (size_t i = 0; i < batch->n_live_site; i++) {
            add_live_site(recording, batch->live_site[i]);
        }
        for (size_t i = 0; i < batch->n_live_snapshot; i++) {
            add_snapshot(recording, batch->live_snapshot[i]);
        }
    }
}

void batch_parts_add_sums(struct recording *recording, const Pprof__Profile *batch,
                          bool skips_details)
{
    for (size_t i = 0; i < batch->n_gauges; i++) {
        add_gauges(recording, batch->gauges[i]);
    }
    for (size_t i = 0; i < batch->n_request_stats; i++) {
        add_request_stats(recording, batch->request_stats[i], !skips_details);
    }
}

uint64_t batch_parts_count(const Pprof__Profile *batch)
{
    uint64_t count = batch->n_fact + batch->n_gc_pause;
    for (size_t i = 0; i < batch->n_gauges; i++) {
        const Pprof__Gauges *gauges = batch->gauges[i];
        count += 1 + gauges->n_level + gauges->n_amount + gauges->n_loss;
    }
    for (size_t i = 0; i < batch->n_request_stats; i++) {
        count += 1 + batch->request_stats[i]->n_bucket;
    }
    for (size_t i = 0; i < batch->n_live_snapshot; i++) {
        count += 1 + batch->live_snapshot[i]->n_site_id;
    }
    return count;
}
