/* The parts of a recording's batch that are not Samples. */
#include "analyzer/formats/pprof/recording.h"

#include "profile/format.h"

#include <string.h>

static int64_t on_clock(const struct recording *recording, int64_t offset_ns)
{
    return saturated_sum(recording->start_ns, offset_ns);
}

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
        .start_ns = source->start_ns ? on_clock(recording, source->start_ns) : 0,
        .end_ns = source->end_ns ? on_clock(recording, source->end_ns) : 0,
    };
    /* A thread that is renamed gets a new entry, so that each sample keeps the name that it had. */
    const uint32_t identity[] = {source->id, thread.name};
    uint64_t key;
    memcpy(&key, identity, sizeof key);
    model->failed |= !id_map_set(&recording->threads, source->id, model_thread(model, key, thread));
}

static void add_pause(struct recording *recording, const Pprof__GcPause *source)
{
    static const enum pause_kind KINDS[] = {
        [PPROF__PAUSE_KIND__PAUSE_KIND_YOUNG] = PAUSE_YOUNG,
        [PPROF__PAUSE_KIND__PAUSE_KIND_FULL] = PAUSE_FULL,
        [PPROF__PAUSE_KIND__PAUSE_KIND_CYCLE] = PAUSE_CYCLE,
    };
    struct gc_pause pause = {
        .start_ns = on_clock(recording, source->start_ns),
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

static void add_gauges(struct recording *recording, const Pprof__Gauges *gauges)
{
    struct model *model = recording->tables.model;
    int64_t time_ns = on_clock(recording, gauges->time_ns);
    const int64_t values[GAUGE_KIND_COUNT] = {
        [GAUGE_HEAP_USED] = gauges->heap_used_bytes,
        [GAUGE_HEAP_COMMITTED] = gauges->heap_committed_bytes,
        [GAUGE_THREADS] = gauges->thread_count,
        [GAUGE_CLASSES] = gauges->loaded_classes,
        [GAUGE_AGENT_MEMORY] = gauges->agent_memory_bytes,
        [GAUGE_PROCESS_CPU] = gauges->process_cpu_ns,
        [GAUGE_AGENT_CPU] = saturated_sum(gauges->agent_sampler_ns, gauges->agent_thread_ns),
    };
    for (int kind = 0; kind < GAUGE_KIND_COUNT; kind++) {
        int64_t length_ns = kind >= GAUGE_PROCESS_CPU ? gauges->length_ns : 0;
        model_add_gauge(model, kind, (struct gauge){time_ns, length_ns, values[kind]});
    }
    for (size_t i = 0; i < gauges->n_loss; i++) {
        uint32_t reason = pprof_string(&recording->tables, gauges->loss[i]->reason);
        model_add_loss(model, (struct loss){time_ns, reason, gauges->loss[i]->count});
    }
}

static void add_live_site(struct recording *recording, const Pprof__LiveSite *site)
{
    struct pprof_tables *tables = &recording->tables;
    struct context context = {
        .thread = pprof_thread_named(tables, pprof_string(tables, site->thread_name)),
        .class_name = pprof_string(tables, site->class_name),
    };
    uint32_t stack = pprof_stack(tables, site->location_id, site->n_location_id);
    tables->model->failed |=
        !id_map_set(&recording->live_stacks, site->id, stack) ||
        !id_map_set(&recording->live_contexts, site->id, model_context(tables->model, context));
}

static void add_snapshot(struct recording *recording, const Pprof__LiveSnapshot *snapshot)
{
    size_t sites = snapshot->n_site_id;
    int64_t time_ns = on_clock(recording, snapshot->time_ns);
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
            model_add_event(recording->tables.model, EVENT_LIVE, event);
        }
    }
    if (is_whole) {
        model_add_snapshot(recording->tables.model, time_ns);
    }
    recording->tables.has_dangling_id |= !is_whole;
}

void recording_add_records(struct recording *recording, const Pprof__Profile *batch)
{
    add_facts(&recording->tables, batch);
    for (size_t i = 0; i < batch->n_thread; i++) {
        add_thread(recording, batch->thread[i]);
    }
    for (size_t i = 0; i < batch->n_gc_pause; i++) {
        add_pause(recording, batch->gc_pause[i]);
    }
    for (size_t i = 0; i < batch->n_gauges; i++) {
        add_gauges(recording, batch->gauges[i]);
    }
    if (model_wants(recording->tables.model, EVENT_LIVE)) {
        for (size_t i = 0; i < batch->n_live_site; i++) {
            add_live_site(recording, batch->live_site[i]);
        }
        for (size_t i = 0; i < batch->n_live_snapshot; i++) {
            add_snapshot(recording, batch->live_snapshot[i]);
        }
    }
}
