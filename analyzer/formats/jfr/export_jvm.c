/* Writes what the JVM and its collector did, as the JDK's events. */
#include <string.h>

#include "analyzer/engine/model/builder.h"
#include "analyzer/formats/jfr/collectors.h"
#include "analyzer/formats/jfr/export.h"
#include "profile/format.h"

#define UNDEFINED INT64_MIN /* the JDK shows it as N/A */

static const char *family_of(const struct model *model)
{
    const char *family = model_fact(model, FACT_GC_COLLECTOR);

    return family ? family : "";
}

static int64_t collector_key(struct jfr_output *output, enum pause_kind kind)
{
    const struct collector *collector =
        collector_for(family_of(output->model), kind == PAUSE_MIXED ? PAUSE_YOUNG : kind);

    return export_text(output, JFR_GC_NAME, collector->name[0] ? collector->name : "N/A");
}

static void add_heap_summary(struct jfr_output *output, int64_t ticks, int64_t gc_id,
                             const char *when, int64_t used_bytes, int64_t committed_bytes)
{
    int64_t when_key = export_text(output, JFR_GC_WHEN, when);
    int64_t max_bytes = model_fact_number(output->model, FACT_GC_MAX_HEAP);
    int64_t reserved_bytes = max_bytes > committed_bytes ? max_bytes : committed_bytes;

    jfr_writer_event(output->writer, JFR_GC_HEAP_SUMMARY);
    JFR_WRITE(output->writer, ticks, gc_id, when_key, 0, committed_bytes, committed_bytes,
              reserved_bytes, reserved_bytes, used_bytes);
}

static void add_phase(struct jfr_output *output, enum jfr_jdk_type type, int64_t ticks,
                      int64_t length_ns, int64_t gc_id, const char *name)
{
    jfr_writer_event(output->writer, type);
    JFR_WRITE(output->writer, ticks, length_ns, 0 /* no thread */, gc_id);
    jfr_writer_string(output->writer, name);
}

static void add_safepoint(struct jfr_output *output, const struct gc_pause *pause, int64_t id)
{
    int64_t ticks = export_ticks(output, pause->start_ns);
    int64_t wait_ns = model_clamp(pause->time_to_safepoint_ns);
    int64_t unknown_caller = export_thread(output, 0);

    jfr_writer_event(output->writer, JFR_SAFEPOINT_BEGIN);
    JFR_WRITE(output->writer, ticks - wait_ns, wait_ns, id);
    jfr_writer_event(output->writer, JFR_EXECUTE_VM_OPERATION);
    JFR_WRITE(output->writer, ticks, pause->length_ns);
    jfr_writer_string(output->writer, "GC");
    JFR_WRITE(output->writer, true /* at a safepoint */, true /* blocking */, unknown_caller, id);
}

/* The model does not say which pauses belong to one cycle, so each is a collection of its own. */
static void add_pause(struct jfr_output *output, const struct gc_pause *pause, int64_t gc_id)
{
    const char *cause_text = model_text(output->model, pause->cause);
    int64_t collector = collector_key(output, pause->kind);
    int64_t cause = export_text(output, JFR_GC_CAUSE, cause_text);
    int64_t ticks = export_ticks(output, pause->start_ns);
    int64_t length_ns = pause->length_ns;
    bool is_young = pause->kind == PAUSE_YOUNG || pause->kind == PAUSE_MIXED;
    char name[EXPORT_NAME_SIZE] = "GC Pause";

    if (pause->name) {
        snprintf(name, sizeof(name), "Pause %s", model_text(output->model, pause->name));
    }
    jfr_writer_event(output->writer, JFR_GARBAGE_COLLECTION);
    JFR_WRITE(output->writer, ticks, length_ns, gc_id, collector, cause, length_ns, length_ns);
    jfr_writer_event(output->writer,
                     is_young ? JFR_YOUNG_GARBAGE_COLLECTION : JFR_OLD_GARBAGE_COLLECTION);
    JFR_WRITE(output->writer, ticks, length_ns, gc_id);
    add_phase(output, JFR_GC_PHASE_PAUSE, ticks, length_ns, gc_id, name);
    if (pause->time_to_safepoint_ns != UNKNOWN_AMOUNT) {
        add_safepoint(output, pause, gc_id);
    }
    if (pause->kind == PAUSE_MIXED) {
        jfr_writer_event(output->writer, JFR_G1_GARBAGE_COLLECTION);
        JFR_WRITE(output->writer, ticks, length_ns, gc_id);
        jfr_writer_string(output->writer, "Mixed");
    }
    if (pause->heap.is_known) {
        add_heap_summary(output, ticks, gc_id, "Before GC", pause->heap.before_bytes,
                         pause->heap.committed_bytes);
        add_heap_summary(output, ticks + length_ns, gc_id, "After GC", pause->heap.after_bytes,
                         pause->heap.committed_bytes);
    }
}

static void add_collections(struct jfr_output *output)
{
    const struct model *model = output->model;

    if (family_of(model)[0] != '\0') {
        int64_t young = collector_key(output, PAUSE_YOUNG);
        bool has_cycles =
            strcmp(collector_for(family_of(model), PAUSE_CYCLE)->family, family_of(model)) == 0;
        int64_t old = collector_key(output, has_cycles ? PAUSE_CYCLE : PAUSE_FULL);
        jfr_writer_event(output->writer, JFR_GC_CONFIGURATION);
        JFR_WRITE(output->writer, 0, young, old);
    }
    for (size_t i = 0; i < model->pauses.count; i++) {
        if (view_contains(output->view, model->pauses.items[i].start_ns)) {
            add_pause(output, &model->pauses.items[i], (int64_t)i);
        }
    }
    size_t next_pause = 0;
    for (size_t i = 0; i < model->phases.count; i++) {
        const struct gc_phase *phase = &model->phases.items[i];
        while (next_pause < model->pauses.count &&
               model->pauses.items[next_pause].start_ns <= phase->start_ns) {
            next_pause++;
        }
        if (view_contains(output->view, phase->start_ns)) {
            add_phase(output, JFR_GC_PHASE_CONCURRENT, export_ticks(output, phase->start_ns),
                      phase->length_ns, (int64_t)(next_pause ? next_pause - 1 : 0),
                      model_text(model, phase->name));
        }
    }
}

static void add_heap_usage(struct jfr_output *output)
{
    const struct model *model = output->model;
    int64_t max_bytes = model_fact_number(model, FACT_GC_MAX_HEAP);
    int64_t committed_bytes = UNDEFINED;
    size_t next = 0;

    gauge_series levels = model_gauges(model, GAUGE_HEAP_USED);
    gauge_series sizes = model_gauges(model, GAUGE_HEAP_COMMITTED);
    for (size_t i = 0; i < levels.count; i++) {
        const struct gauge *used = &levels.items[i];
        while (next < sizes.count && sizes.items[next].time_ns <= used->time_ns) {
            committed_bytes = sizes.items[next++].value;
        }
        if (view_contains(output->view, used->time_ns)) {
            jfr_writer_event(output->writer, JFR_GC_HEAP_MEMORY_USAGE);
            JFR_WRITE(output->writer, export_ticks(output, used->time_ns), used->value,
                      committed_bytes, max_bytes > 0 ? max_bytes : UNDEFINED);
        }
    }
}

/* The model has no split into user and system time, and nothing of the rest of the machine. */
static void add_cpu_load(struct jfr_output *output)
{
    const struct model *model = output->model;
    int64_t cpu_count = model_fact_number(model, FACT_CPU_COUNT);

    if (cpu_count <= 0 || cpu_count > INT32_MAX) {
        return;
    }
    jfr_writer_event(output->writer, JFR_CPU_INFORMATION);
    JFR_WRITE(output->writer, 0, cpu_count, cpu_count /* cores, of which no more is known */);
    gauge_series cpu = model_gauges(model, GAUGE_PROCESS_CPU);
    for (size_t i = 0; i < cpu.count; i++) {
        const struct gauge *used = &cpu.items[i];
        if (used->length_ns > 0 && view_contains(output->view, used->time_ns)) {
            float share =
                (float)((double)used->value / (double)used->length_ns / (double)cpu_count);
            jfr_writer_event(output->writer, JFR_CPU_LOAD);
            JFR_WRITE(output->writer, export_ticks(output, used->time_ns));
            jfr_writer_float(output->writer, share);
            jfr_writer_float(output->writer, 0);
            jfr_writer_float(output->writer, share);
        }
    }
}

static void add_information(struct jfr_output *output)
{
    const struct model *model = output->model;
    const char *const texts[] = {model_fact(model, FACT_JVM_NAME),
                                 model_fact(model, FACT_JVM_VERSION), NULL /* arguments */,
                                 NULL /* flags */, model_fact(model, FACT_JVM_MAIN)};

    jfr_writer_event(output->writer, JFR_JVM_INFORMATION);
    JFR_WRITE(output->writer, 0);
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        jfr_writer_string(output->writer, texts[i]);
    }
    JFR_WRITE(output->writer, model_fact_number(model, FACT_JVM_START) / NS_PER_MILLISECOND,
              model_fact_number(model, FACT_PID));
}

void export_jvm(struct jfr_output *output)
{
    add_information(output);
    add_collections(output);
    add_heap_usage(output);
    add_cpu_load(output);
}
