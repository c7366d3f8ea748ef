/* Puts what the GC log parser finds into the model. */
#include <stdlib.h>
#include <string.h>

#include "analyzer/formats/gclog/log_set.h"
#include "analyzer/input/reader.h"
#include "analyzer/input/text.h"
#include "profile/format.h"

#define MAX_UTF16_SIZE ((size_t)2000000000)
#define BLOCK_SIZE ((size_t)4 * GCLOG_MAX_LINE_SIZE)

struct destination {
    struct model *model;
    const char *path;
};

static bool recognizes(struct bytes head)
{
    struct arena arena = {0};
    struct bytes text = text_decode(head, &arena);
    bool is_log = gclog_recognizes((const char *)text.data, text.size);

    arena_release(&arena);
    return is_log;
}

static struct heap_change change_of(struct gclog_space space)
{
    return (struct heap_change){space.before != GCLOG_UNKNOWN, space.before, space.after,
                                space.committed};
}

static struct gc_pause pause_of(struct model *model, const struct gclog_event *event)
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
        model_add_pause(model, pause_of(model, event));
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

/* Feeds whole lines. Of a line that is longer than a block, only the start is kept. */
static bool feed_blocks(struct gclog_parser *parser, struct source *source, char *block,
                        struct error *error)
{
    size_t kept = 0;

    for (size_t count; (count = source_read(source, block + kept, BLOCK_SIZE - kept)) > 0;) {
        if (!source_check_expansion(source, error)) {
            return false;
        }
        const char *newline = memrchr(block + kept, '\n', count);
        size_t whole = newline ? (size_t)(newline - block) + 1 : 0;
        gclog_parser_feed(parser, block, whole);
        kept += count - whole;
        kept = kept < GCLOG_MAX_LINE_SIZE ? kept : GCLOG_MAX_LINE_SIZE;
        memmove(block, block + whole, kept);
    }
    gclog_parser_feed(parser, block, kept);
    return true;
}

static bool feed(struct gclog_parser *parser, struct source *source, struct arena *arena,
                 struct error *error)
{
    struct bytes text = source_head(source);

    if (!text_is_utf16(text)) {
        char *block = ARENA_NEW(arena, char, BLOCK_SIZE);
        return block ? feed_blocks(parser, source, block, error) : error_out_of_memory(error);
    }
    if (!source_contents(source, MAX_UTF16_SIZE, &text, error)) {
        return false;
    }
    text = text_decode(text, arena);
    gclog_parser_feed(parser, (const char *)text.data, text.size);
    return !arena->failed || error_out_of_memory(error);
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
        model_warn(model,
                   "%s has no times, so rates and throughput are unknown. Log with the uptime "
                   "decorator, or with -XX:+PrintGCTimeStamps on JDK 8.",
                   path);
    }
    if (summary->restart_count > 0) {
        model_warn(model, "%s holds %zu runs of the JVM, which are added up.", path,
                   summary->restart_count + 1);
    }
    if (summary->cycle_count > 0 && summary->pause_count == 0) {
        model_warn(model, "%s has ZGC's cycles but not its pauses. Log with -Xlog:gc*.", path);
    }
    if (summary->stall_count > 0) {
        model_warn(model,
                   "%s has %zu allocation %s, %s in all: threads waited for ZGC to free memory. "
                   "Stalls are not counted as pauses.",
                   path, summary->stall_count, summary->stall_count == 1 ? "stall" : "stalls",
                   quantity_format((double)summary->stall_ns, UNIT_NANOSECONDS).text);
    }
}

static bool parse(struct source *source, struct model *model, struct gclog_summary *summary,
                  struct error *error)
{
    struct destination destination = {model, source_path(source)};
    struct gclog_parser *parser = gclog_parser_create(add_event, &destination);
    struct arena arena = {0};

    if (!parser) {
        return error_out_of_memory(error);
    }
    bool is_read = feed(parser, source, &arena, error);
    gclog_parser_finish(parser, summary);
    arena_release(&arena);
    return is_read;
}

static bool read_log(struct source *source, struct model *model, struct error *error)
{
    const char *path = source_path(source);
    struct log_tail tail = log_tail_mark(model);
    struct gclog_summary summary = {0};

    if (!model->reader_state) {
        model->reader_state = log_set_create(model);
    }
    if (!model->reader_state) {
        return error_out_of_memory(error);
    }
    if (!parse(source, model, &summary, error)) {
        log_tail_drop(model, tail);
        return false;
    }
    model->has_gc_log = true;
    if (source_damage(source)) {
        model_warn(model, "Only the start of %s was read: %s.", path, source_damage(source));
    }
    if (log_set_place(model->reader_state, model, path, &summary, &tail)) {
        add_heap_gauges(model, tail);
        add_facts(model, &summary);
        add_warnings(model, path, &summary);
    }
    return true;
}

static void finish(struct model *model)
{
    log_set_finish(model->reader_state, model);
}

const struct reader gc_log_reader = {
    .name = "GC log",
    .evidence = READER_LINES,
    .reads_last = true,
    .recognizes = recognizes,
    .read = read_log,
    .finish = finish,
};
