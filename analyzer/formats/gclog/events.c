/* Passes events to the sink, so that time which two lines report is counted once. */
#include "analyzer/formats/gclog/parser.h"

void gclog_event_init(struct gclog_event *event, enum gclog_event_type type)
{
    event->type = type;
    event->kind = GCLOG_CYCLE;
    event->start_ns = 0;
    event->length_ns = 0;
    event->time_to_safepoint_ns = GCLOG_UNKNOWN;
    event->name[0] = '\0';
    event->cause[0] = '\0';
    event->heap = GCLOG_NO_SPACE;
    event->young = GCLOG_NO_SPACE;
    event->old = GCLOG_NO_SPACE;
}

void gclog_send(struct gclog_parser *parser, const struct gclog_event *event)
{
    parser->summary.unparsed_count += event->type == GCLOG_UNPARSED;
    parser->summary.event_count += event->type != GCLOG_UNPARSED && event->type != GCLOG_RUN;
    if (parser->sink) {
        parser->sink(parser->context, event);
    }
}

void gclog_release_pause(struct gclog_parser *parser)
{
    if (parser->is_holding) {
        parser->is_holding = false;
        parser->summary.pause_count++;
        gclog_send(parser, &parser->held);
    }
}

/*
 * A pause can start inside another, and so end before it: a full collection inside a young one
 * (Serial and CMS) or inside a degenerated one (Shenandoah), and a young one inside a CMS remark.
 */
static bool encloses(const struct gclog_event *outer, int64_t outer_id,
                     const struct gclog_event *inner, int64_t inner_id)
{
    if (outer_id == GCLOG_UNKNOWN || inner_id < outer_id || inner->length_ns > outer->length_ns) {
        return false;
    }
    if (inner->kind == GCLOG_FULL && inner_id == outer_id) {
        return strcmp(outer->name, "Degenerated GC") == 0;
    }
    if (inner->kind == GCLOG_FULL) {
        return outer->kind == GCLOG_YOUNG && inner_id == outer_id + 1;
    }
    return strcmp(inner->cause, "CMS Final Remark") == 0 && strcmp(outer->name, "Remark") == 0;
}

/* Serial in JDK 17 and 21 logs a young pause that it gives up at once for a full one. */
static bool is_false_start(const struct gclog_parser *parser, const struct gclog_event *next,
                           int64_t next_id)
{
    const struct gclog_event *young = &parser->held;
    const char *collector = parser->summary.collector;

    return next->kind == GCLOG_FULL && young->kind == GCLOG_YOUNG && next_id == young->gc_id + 1 &&
           young->heap.before == young->heap.after && young->young.before == GCLOG_UNKNOWN &&
           collector && strcmp(collector, "Serial") == 0;
}

void gclog_add_pause(struct gclog_parser *parser, struct gclog_event *pause, int64_t gc_id)
{
    const struct gclog_event *inner = &parser->held;

    if (parser->is_holding && is_false_start(parser, pause, gc_id)) {
        pause->start_ns -= inner->length_ns;
        pause->length_ns += inner->length_ns;
    } else if (!parser->is_holding || !encloses(pause, gc_id, inner, inner->gc_id)) {
        gclog_release_pause(parser);
    } else if (inner->kind == GCLOG_FULL) {
        pause->kind = GCLOG_FULL;
        memcpy(pause->name, inner->name, sizeof(pause->name));
    }
    parser->held = *pause;
    parser->held.gc_id = gc_id;
    parser->is_holding = true;
    parser->run.has_pause = true;
    parser->run.is_in_full_pause = false;
}

/* GC_HeapInspection is a class histogram. */
static bool is_collecting(const char *operation)
{
    return (strstr(operation, "Collect") || strstr(operation, "GC") || strstr(operation, "Mark")) &&
           !strstr(operation, "Inspection");
}

static void note_lone_safepoint(struct gclog_summary *summary, const struct gclog_event *safepoint)
{
    int64_t *longest_ns = safepoint->name[0] == '\0'       ? &summary->lone_unnamed_ns
                          : is_collecting(safepoint->name) ? &summary->lone_collection_ns
                                                           : NULL;
    int64_t work_ns = safepoint->length_ns - safepoint->time_to_safepoint_ns;

    if (longest_ns && work_ns > *longest_ns) {
        *longest_ns = work_ns;
    }
}

void gclog_add_safepoint(struct gclog_parser *parser, const struct gclog_event *safepoint)
{
    struct gclog_event *pause = &parser->held;
    bool was_for_pause =
        parser->is_holding && safepoint->length_ns + GCLOG_STAMP_ERROR_NS >= pause->length_ns &&
        safepoint->start_ns <= pause->start_ns + pause->length_ns + GCLOG_STAMP_ERROR_NS;

    parser->summary.collecting_safepoint_count += is_collecting(safepoint->name);
    parser->run.has_collected |= is_collecting(safepoint->name);
    if (was_for_pause) {
        pause->time_to_safepoint_ns = safepoint->time_to_safepoint_ns;
    } else {
        note_lone_safepoint(&parser->summary, safepoint);
    }
    gclog_release_pause(parser);
    gclog_send(parser, safepoint);
}

void gclog_add_unparsed(struct gclog_parser *parser, size_t line_number, const char *line)
{
    struct gclog_event event = {.type = GCLOG_UNPARSED, .line_number = line_number, .line = line};

    gclog_send(parser, &event);
}

void gclog_reject_line(struct gclog_parser *parser)
{
    char excerpt[GCLOG_EXCERPT_SIZE];

    scan_copy(parser->line, excerpt, sizeof(excerpt));
    gclog_add_unparsed(parser, parser->line_number, excerpt);
}
