/*
 * The messages of timed phases, which all have one shape: a title, notes in parentheses, the heap,
 * and the length, as in "Pause Young (Normal) (G1 Evacuation Pause) 19M->4M(64M) 10.709ms". The
 * same message without heap and length marks the phase's start.
 */
#include "analyzer/formats/gclog/parser.h"

struct phase {
    struct scan title;
    struct scan notes; /* all of the groups in parentheses */
    struct gclog_space heap;
    int64_t length_ns; /* or GCLOG_UNKNOWN */
};

/* Returns false for a message of any other shape. */
static bool split_phase(struct scan text, struct phase *phase)
{
    struct scan note;

    *phase = (struct phase){.title = text, .heap = GCLOG_NO_SPACE, .length_ns = GCLOG_UNKNOWN};
    while (text.next < text.end && *text.next != '(' && *text.next != ',' &&
           !(scan_is_digit(*text.next) && text.next[-1] == ' ')) {
        text.next++;
    }
    phase->title.end = text.next;
    phase->notes = text;
    while (scan_group(&text, &note)) {
        scan_spaces(&text);
    }
    phase->notes.end = text.next;
    scan_space(&text, &phase->heap);
    scan_word(&text, ",");
    scan_spaces(&text);
    scan_duration(&text, &phase->length_ns);
    return text.next == text.end || scan_word(&text, "start");
}

/* G1 puts the type of a young pause before its cause, and what went wrong after it. */
static void read_young_notes(struct scan notes, struct gclog_event *pause)
{
    struct scan note;

    while (pause->cause[0] == '\0' && scan_group(&notes, &note)) {
        if (scan_equals(note, "Mixed")) {
            pause->kind = GCLOG_MIXED;
            scan_copy(note, pause->name, sizeof(pause->name));
        } else if (!scan_equals(note, "Normal") && !scan_equals(note, "Concurrent Start") &&
                   !scan_equals(note, "Prepare Mixed") && !scan_equals(note, "Concurrent End")) {
            scan_copy(note, pause->cause, sizeof(pause->cause));
        }
        scan_spaces(&notes);
    }
}

static struct gclog_cycle *find_cycle(struct gclog_parser *parser, int64_t gc_id)
{
    for (size_t i = 0; i < sizeof(parser->cycles) / sizeof(parser->cycles[0]); i++) {
        if (parser->cycles[i].cause[0] != '\0' && parser->cycles[i].gc_id == gc_id) {
            return &parser->cycles[i];
        }
    }
    return NULL;
}

/* The pauses of a concurrent cycle show their collector, where the log's first lines are gone. */
static void infer_collector(struct gclog_summary *summary, const struct gclog_event *pause)
{
    if (strncmp(pause->cause, "G1 ", strlen("G1 ")) == 0) {
        summary->collector = "G1";
    } else if (strcmp(pause->name, "Mark Start") == 0) {
        summary->collector = "ZGC";
    } else if (strcmp(pause->name, "Init Mark") == 0) {
        summary->collector = "Shenandoah";
    } else if (strcmp(pause->name, "Initial Mark") == 0 && pause->kind == GCLOG_CYCLE) {
        summary->collector = "CMS";
    }
}

static bool is_full(const struct phase *phase)
{
    return scan_starts(phase->title, "Pause Full") ||
           scan_starts(phase->title, "Pause Degenerated");
}

static void classify_pause(const struct phase *phase, struct gclog_event *pause)
{
    struct scan notes = phase->notes;
    struct scan note;

    if (is_full(phase)) {
        pause->kind = GCLOG_FULL;
        if (scan_group(&notes, &note)) {
            scan_copy(note, pause->cause, sizeof(pause->cause));
        }
    } else if (scan_starts(phase->title, "Pause Mixed")) {
        pause->kind = GCLOG_MIXED;
        read_young_notes(notes, pause);
    } else if (scan_starts(phase->title, "Pause Young") ||
               (scan_starts(phase->title, "Pause Initial Mark") && scan_left(notes) > 0)) {
        /* Only G1's initial mark, in JDK 9 and 10, has a cause. It is part of a young pause. */
        pause->kind = GCLOG_YOUNG;
        read_young_notes(notes, pause);
    }
}

static void add_pause(struct gclog_parser *parser, const struct gclog_message *message,
                      const struct phase *phase, struct gclog_event *pause)
{
    const struct gclog_cycle *cycle = find_cycle(parser, message->gc_id);
    struct scan name = phase->title;

    scan_word(&name, "Pause ");
    scan_copy(name, pause->name, sizeof(pause->name));
    classify_pause(phase, pause);
    if (cycle) {
        memcpy(pause->cause, cycle->cause, sizeof(pause->cause));
    }
    if (!parser->summary.collector) {
        infer_collector(&parser->summary, pause);
    }
    gclog_apply_generations(parser, pause, message->gc_id);
    gclog_add_pause(parser, pause, message->gc_id);
}

static void add_timed_phase(struct gclog_parser *parser, const struct gclog_message *message,
                            const struct phase *phase)
{
    bool is_pause = scan_starts(phase->title, "Pause ");
    struct gclog_event event;

    gclog_event_init(&event, is_pause ? GCLOG_PAUSE : GCLOG_CONCURRENT_PHASE);
    event.heap = phase->heap;
    event.length_ns = phase->length_ns;
    event.start_ns = gclog_clock_place(parser, gclog_message_stamp(parser, message),
                                       !message->is_legacy, event.length_ns);
    if (is_pause) {
        add_pause(parser, message, phase, &event);
        return;
    }
    scan_copy(phase->title, event.name, sizeof(event.name));
    gclog_send(parser, &event);
}

static void read_cycle(struct gclog_parser *parser, const struct gclog_message *message,
                       const struct phase *phase)
{
    int64_t time_ns = gclog_clock_read(parser, gclog_message_stamp(parser, message));
    struct gclog_cycle *cycle = &parser->cycles[scan_starts(phase->title, "Minor")];
    struct scan notes = phase->notes;
    struct scan cause;
    struct gclog_event event;

    parser->summary.collector = "ZGC";
    if (phase->heap.after == GCLOG_UNKNOWN) {
        *cycle = (struct gclog_cycle){.gc_id = message->gc_id, .start_ns = time_ns};
        if (scan_group(&notes, &cause)) {
            scan_copy(cause, cycle->cause, sizeof(cycle->cause));
        }
        return;
    }
    parser->summary.cycle_count++;
    parser->run.has_collected = true;
    gclog_event_init(&event, GCLOG_CONCURRENT_PHASE);
    scan_copy(phase->title, event.name, sizeof(event.name));
    bool saw_start = find_cycle(parser, message->gc_id) == cycle && cycle->start_ns <= time_ns;
    event.start_ns = saw_start ? cycle->start_ns : time_ns;
    event.length_ns = time_ns - event.start_ns;
    event.heap = phase->heap;
    event.heap.committed = parser->committed_bytes;
    gclog_send(parser, &event);
}

bool gclog_read_phase(struct gclog_parser *parser, const struct gclog_message *message)
{
    struct scan text = message->text;
    bool is_pause = scan_starts(text, "Pause ");
    bool is_cycle = scan_starts(text, "Garbage Collection (") ||
                    scan_starts(text, "Major Collection (") ||
                    scan_starts(text, "Minor Collection (");
    struct phase phase;

    if (!is_pause && !is_cycle && !scan_starts(text, "Concurrent ")) {
        return false;
    }
    if (!split_phase(text, &phase)) {
        /* Debug levels have many remarks that start with "Concurrent", and a cycle can abort. */
        if (is_pause || (scan_contains(text, "->") && !scan_contains(text, ":"))) {
            gclog_reject_line(parser);
        }
    } else if (is_cycle) {
        read_cycle(parser, message, &phase);
    } else if (phase.length_ns != GCLOG_UNKNOWN) {
        add_timed_phase(parser, message, &phase);
    } else if (phase.heap.after != GCLOG_UNKNOWN) {
        gclog_reject_line(parser);
    } else if (is_full(&phase)) {
        parser->run.is_in_full_pause = true;
    }
    return true;
}
