/* Puts what the GC log parser finds into the model. */
#include <stdlib.h>
#include <string.h>

#include "analyzer/formats/gclog/gaps.h"
#include "analyzer/formats/gclog/log_set.h"
#include "analyzer/formats/gclog/log_text.h"
#include "analyzer/input/reader.h"
#include "profile/format.h"

struct destination {
    struct model *model;
    const char *path;
    span_array runs; /* those that have ended */
};

static struct heap_change change_of(struct gclog_space space)
{
    return (struct heap_change){space.before != GCLOG_UNKNOWN, space.before, space.after,
                                space.committed};
}

static struct gc_pause pause_of(struct model *model, const struct gclog_event *event, size_t run)
{
    static const enum pause_kind kinds[] = {
        [GCLOG_YOUNG] = PAUSE_YOUNG,
        [GCLOG_MIXED] = PAUSE_MIXED,
        [GCLOG_FULL] = PAUSE_FULL,
        [GCLOG_CYCLE] = PAUSE_CYCLE,
    };
    bool says_more_than_kind =
        event->kind == GCLOG_CYCLE || strcmp(event->name, "Degenerated GC") == 0;

    return (struct gc_pause){
        .start_ns = model_clamp(event->start_ns),
        .length_ns = model_clamp(event->length_ns),
        .time_to_safepoint_ns = event->time_to_safepoint_ns,
        .kind = kinds[event->kind],
        .name = says_more_than_kind ? model_string(model, event->name) : 0,
        .cause = model_string(model, event->cause),
        .gc_id = event->gc_id,
        .run = (uint32_t)run,
        .heap = change_of(event->heap),
        .young = change_of(event->young),
        .old = change_of(event->old),
    };
}

static void add_event(void *context, const struct gclog_event *event)
{
    struct destination *destination = context;
    struct model *model = destination->model;

    switch (event->type) {
    case GCLOG_PAUSE:
        model_add_pause(model, pause_of(model, event, destination->runs.count));
        break;
    case GCLOG_RUN:
        model->failed |= !ARRAY_APPEND(&destination->runs,
                                       ((struct span){model_clamp(event->start_ns),
                                                      model_clamp(model_clamp(event->start_ns) +
                                                                  model_clamp(event->length_ns))}));
        break;
    case GCLOG_CONCURRENT_PHASE:
        model_add_phase(model, (struct gc_phase){event->start_ns, event->length_ns,
                                                 model_string(model, event->name),
                                                 change_of(event->heap)});
        break;
    case GCLOG_SAFEPOINT:
        model_add_safepoint(model, event->start_ns, event->length_ns, event->time_to_safepoint_ns,
                            model_string(model, event->name));
        break;
    case GCLOG_UNPARSED:
        model_add_unparsed_line(model, destination->path, event->line_number, event->line,
                                strlen(event->line));
        break;
    }
}

static void add_heap_gauges(struct model *model, struct log_tail tail)
{
    for (size_t i = tail.phases; i < model->phases.count; i++) {
        model_add_heap_levels(model, model->phases.items[i]);
    }
}

static void add_facts(struct model *model, const struct gclog_summary *summary)
{
    if (summary->collector) {
        model_offer_fact(model, FACT_GC_COLLECTOR, summary->collector);
    }
    model_offer_fact(model, FACT_JVM_VERSION, summary->jvm_version);
    model_offer_number(model, FACT_JVM_START, summary->jvm_start_ns);
    model_offer_number(model, FACT_CPU_COUNT, summary->cpu_count);
    model_offer_number(model, FACT_GC_MAX_HEAP, summary->max_heap_bytes);
    model_offer_number(model, FACT_GC_REGION, summary->region_bytes);
}

static void add_warnings(struct model *model, const char *path, const struct gclog_summary *summary)
{
    if (summary->clock == GCLOG_CLOCK_NONE && summary->pause_count > 0) {
        model->is_untimed = true;
        model_warn_of(model, TOPIC_GC,
                      "%s has no times, so rates and throughput are unknown. Log with the uptime "
                      "decorator, or with -XX:+PrintGCTimeStamps on JDK 8.",
                      path);
    }
    if (summary->restart_count > 0) {
        model_warn_of(model, TOPIC_GC, "%s holds %zu runs of the JVM, which are added up.", path,
                      summary->restart_count + 1);
    }
    if (summary->stall_count > 0) {
        model_warn_of(model, TOPIC_GC,
                      "%s has %zu allocation %s, %s in all: threads waited for ZGC to free memory. "
                      "Stalls are not counted as pauses.",
                      path, summary->stall_count, summary->stall_count == 1 ? "stall" : "stalls",
                      quantity_format((double)summary->stall_ns, UNIT_NANOSECONDS).text);
    }
}

/* Beside a recording that has the pauses, what the log lacks is not missed. */
static void note_missing_pauses(struct model *model, const struct source *source,
                                const struct gclog_summary *summary, bool has_other_pauses)
{
    const char *path = source_path(source);
    const char *why = log_gaps_why_no_pauses(summary);

    if (summary->unparsed_count > 0) {
        model_warn_of(model, TOPIC_GC,
                      "%s has %zu GC %s not understood, so a pause may be missing.", path,
                      summary->unparsed_count,
                      summary->unparsed_count == 1 ? "line that was" : "lines that were");
    }
    model->has_pause_log |= !why && (summary->pause_count > 0 || summary->unparsed_count == 0);
    model->may_lack_pauses |=
        !has_other_pauses && (summary->unparsed_count > 0 || source_damage(source));
}

static bool parse(struct source *source, struct destination *destination,
                  struct gclog_summary *summary, struct error *error)
{
    struct gclog_parser *parser = gclog_parser_create(add_event, destination);

    if (!parser) {
        return error_out_of_memory(error);
    }
    bool is_read = log_text_feed(parser, source, error);
    gclog_parser_finish(parser, summary);
    return is_read &&
           (summary->is_gc_log || error_set(error, destination->path, READER_FOUND_NOTHING));
}

static void place(struct model *model, const struct source *source, struct parsed_log *log)
{
    const char *path = source_path(source);

    model->has_gc_log = true;
    if (source_damage(source)) {
        model_warn_of(model, TOPIC_GC, "Only the start of %s was read: %s.", path,
                      source_damage(source));
    }
    bool has_other_pauses = log_set_has_recorded_pauses(model->reader_state);
    /* A header alone, as in the newest file of JDK 8's rotation, has no time to be placed at. */
    bool is_header = log->summary.clock == GCLOG_CLOCK_NONE && log->summary.event_count == 0 &&
                     !log_gaps_why_no_pauses(&log->summary);
    if (!is_header && !log_set_place(model->reader_state, model, path, log)) {
        model->may_lack_pauses |= !has_other_pauses;
        return;
    }
    add_heap_gauges(model, log->tail);
    add_facts(model, &log->summary);
    add_warnings(model, path, &log->summary);
    note_missing_pauses(model, source, &log->summary, has_other_pauses);
}

static bool read_log(struct source *source, struct model *model, struct error *error)
{
    struct destination destination = {.model = model, .path = source_path(source)};
    struct parsed_log log = {.tail = log_tail_mark(model)};

    if (!model->reader_state) {
        model->reader_state = log_set_create(model);
    }
    if (!model->reader_state) {
        return error_out_of_memory(error);
    }
    bool is_read = parse(source, &destination, &log.summary, error);
    log.runs = destination.runs;
    if (is_read) {
        place(model, source, &log);
    } else {
        log_tail_drop(model, log.tail);
    }
    free(log.runs.items);
    return is_read;
}

static void finish(struct model *model)
{
    log_set_finish(model->reader_state, model);
}

const struct reader gc_log_reader = {
    .name = "GC log",
    .evidence = READER_LINES,
    .reads_last = true,
    .may_start_late = true,
    .recognizes = log_text_recognizes,
    .read = read_log,
    .finish = finish,
};
