/*
 * JDK 8's log. A pause is a bracket that ends with its length, with the generations and much else
 * in brackets inside it. Other threads write into the middle of it, and other options break it over
 * many lines, so this follows the brackets and picks out what it knows.
 */
#include <ctype.h>
#include <stdio.h>

#include "analyzer/formats/gclog/parser.h"

/* Reads one of "2024-01-31T12:00:00.123+0100: ", "12.345: " and "#7: ". */
static bool read_stamp(struct gclog_parser *parser, struct scan *text)
{
    const size_t fraction_length = strlen(".123");
    struct scan rest = *text;
    int64_t value;

    if (scan_date(&rest, &value)) {
        parser->stamp.epoch_ns = value;
    } else if (scan_number(&rest, NS_PER_SECOND, &value) && scan_starts(rest, ": ") &&
               (size_t)(rest.next - text->next) > fraction_length &&
               !scan_is_digit(*(rest.next - fraction_length))) {
        parser->stamp.uptime_ns = value;
    } else if (!scan_word(&rest, "#") || !scan_number(&rest, 1, &value)) {
        return false;
    }
    scan_word(&rest, ": ");
    *text = rest;
    return true;
}

void gclog_abandon_open_pause(struct gclog_parser *parser)
{
    struct gclog_open_pause *open = &parser->open;

    if (open->depth > 0) {
        open->depth = 0;
        gclog_add_unparsed(parser, open->line_number, open->line_start);
    }
}

static void set_kind(struct gclog_event *pause, enum gclog_pause_kind kind, const char *name)
{
    pause->kind = kind;
    scan_copy((struct scan){name, name + strlen(name)}, pause->name, sizeof(pause->name));
}

static void read_notes(struct gclog_parser *parser, struct scan *text, struct gclog_event *pause)
{
    struct scan note;

    for (scan_spaces(text); scan_group(text, &note); scan_spaces(text)) {
        if (scan_starts(note, "mixed")) {
            set_kind(pause, GCLOG_MIXED, "Mixed");
        } else if (scan_starts(note, "CMS Initial Mark") || scan_starts(note, "CMS Final Remark")) {
            set_kind(pause, GCLOG_CYCLE, scan_ends(note, "Remark") ? "Remark" : "Initial Mark");
            parser->summary.collector = "CMS";
        } else if (pause->cause[0] == '\0' && !scan_starts(note, "young") &&
                   !scan_starts(note, "initial-mark") && !scan_starts(note, "to-space")) {
            scan_copy(note, pause->cause, sizeof(pause->cause));
        }
    }
}

/* Options write these into a pause, right after its "[GC" if no cause is logged. */
static bool starts_with_statistics(struct scan text)
{
    static const char *const starts[] = {
        "AdaptiveSize", "PSAdaptiveSize", "Before GC",  "Desired survivor", "TLAB",
        "CMS: ",        "VerifyBeforeGC", "PSScavenge", "Statistics for"};

    for (size_t i = 0; i < sizeof(starts) / sizeof(starts[0]); i++) {
        if (scan_starts(text, starts[i])) {
            return true;
        }
    }
    return false;
}

/* Reads what follows the "[" of a pause, as far as its notes. */
static bool read_title(struct gclog_parser *parser, struct scan *text, struct gclog_event *pause)
{
    struct scan rest = *text;

    gclog_event_init(pause, GCLOG_PAUSE);
    if (scan_word(&rest, "Full GC")) {
        set_kind(pause, GCLOG_FULL, "Full");
    } else if (scan_word(&rest, "GC pause")) {
        set_kind(pause, GCLOG_YOUNG, "Young");
        parser->summary.collector = "G1";
    } else if (scan_word(&rest, "GC remark")) {
        set_kind(pause, GCLOG_CYCLE, "Remark");
    } else if (scan_word(&rest, "GC cleanup")) {
        set_kind(pause, GCLOG_CYCLE, "Cleanup");
    } else if (scan_word(&rest, "GC")) {
        scan_spaces(&rest);
        if (!scan_is_digit(scan_peek(rest)) && !strchr("([-{", scan_peek(rest)) &&
            !starts_with_statistics(rest)) {
            return false;
        }
        set_kind(pause, GCLOG_YOUNG, "Young");
    } else {
        return false;
    }
    read_notes(parser, &rest, pause);
    *text = rest;
    return true;
}

static void push_bracket(struct gclog_open_pause *open, enum gclog_bracket bracket)
{
    if (open->depth < GCLOG_MAX_BRACKETS) {
        open->brackets[open->depth] = bracket;
    }
    open->depth++;
}

static bool open_pause(struct gclog_parser *parser, struct scan *text)
{
    struct gclog_open_pause *open = &parser->open;
    struct gclog_event pause;

    if (!read_title(parser, text, &pause)) {
        return false;
    }
    /* With CMSScavengeBeforeRemark, a young collection with the remark's title runs inside it. */
    bool is_on_same_line = open->line_number == parser->line_number && pause.kind == GCLOG_CYCLE;
    bool is_scavenge = open->may_scavenge && pause.kind != GCLOG_FULL && pause.cause[0] == '\0' &&
                       strcmp(pause.name, "Initial Mark") != 0;
    if (open->depth > 0 && (is_on_same_line || is_scavenge)) {
        open->may_scavenge = false;
        push_bracket(open, GCLOG_BRACKET_SCAVENGE);
        return true;
    }
    gclog_abandon_open_pause(parser);
    pause.start_ns = gclog_clock_read(parser, parser->stamp);
    open->event = pause;
    open->may_scavenge = scan_contains(parser->line, "(CMS Final Remark)");
    open->line_number = parser->line_number;
    scan_copy(parser->line, open->line_start, sizeof(open->line_start));
    push_bracket(open, GCLOG_BRACKET_EVENT);
    return true;
}

/* A young collection's line gives the young generation and the heap; the old one is the rest. */
static void derive_generation(struct gclog_space *unknown, const struct gclog_space *known,
                              const struct gclog_space *heap)
{
    if (unknown->before == GCLOG_UNKNOWN && known->before != GCLOG_UNKNOWN &&
        heap->before >= known->before && heap->after >= known->after) {
        bool has_capacity =
            known->committed != GCLOG_UNKNOWN && heap->committed >= known->committed;
        unknown->before = heap->before - known->before;
        unknown->after = heap->after - known->after;
        unknown->committed = has_capacity ? heap->committed - known->committed : GCLOG_UNKNOWN;
    }
}

static void complete_generations(struct gclog_event *pause)
{
    /* Where a full collection follows a young one, each reports its own step, not the pause's. */
    if (pause->old.before != GCLOG_UNKNOWN && pause->young.before != GCLOG_UNKNOWN) {
        pause->old.before = pause->heap.before >= pause->young.before
                                ? pause->heap.before - pause->young.before
                                : pause->old.before;
        pause->young.after = pause->heap.after >= pause->old.after
                                 ? pause->heap.after - pause->old.after
                                 : pause->young.after;
    }
    derive_generation(&pause->old, &pause->young, &pause->heap);
    derive_generation(&pause->young, &pause->old, &pause->heap);
}

static void close_pause(struct gclog_parser *parser, int64_t length_ns)
{
    struct gclog_open_pause *open = &parser->open;

    open->depth = 0;
    open->event.length_ns = length_ns;
    gclog_clock_extend(parser, open->event.start_ns + length_ns);
    complete_generations(&open->event);
    gclog_add_pause(parser, &open->event, GCLOG_UNKNOWN);
}

/* "[GC concurrent-mark-end, 1.5 secs]", or "[CMS-concurrent-mark: 0.5/1.5 secs]" with CPU first */
static void read_concurrent_phase(struct gclog_parser *parser, struct scan text)
{
    struct scan name = text;
    struct gclog_event phase;

    gclog_event_init(&phase, GCLOG_CONCURRENT_PHASE);
    if (scan_past(&text, "-end, ")) {
        name.end = text.next - strlen("-end, ");
    } else if (scan_past(&text, ": ")) {
        name.end = text.next - strlen(": ");
        scan_past(&text, "/");
    } else {
        return;
    }
    /* Before JDK 8, G1 gives seconds without a unit. */
    if (!scan_duration(&text, &phase.length_ns) &&
        !(scan_number(&text, NS_PER_SECOND, &phase.length_ns) && text.next == text.end)) {
        gclog_reject_line(parser);
        return;
    }
    snprintf(phase.name, sizeof(phase.name), "Concurrent %.*s", (int)scan_left(name), name.next);
    phase.start_ns = gclog_clock_place(parser, parser->stamp, true, phase.length_ns);
    gclog_send(parser, &phase);
}

/* Reads a bracket that has no other inside it, and that is an event of its own. */
static bool read_flat_bracket(struct gclog_parser *parser, struct scan *text)
{
    struct gclog_message message = {.text = *text, .is_legacy = true, .gc_id = GCLOG_UNKNOWN};
    bool is_concurrent = scan_word(&message.text, "GC concurrent-") ||
                         scan_word(&message.text, "CMS-concurrent-") ||
                         scan_word(&message.text, "ASCMS-concurrent-");
    bool is_shenandoah = parser->open.depth == 0 &&
                         (scan_starts(*text, "Pause ") || scan_starts(*text, "Concurrent "));

    if (!is_concurrent && !is_shenandoah) {
        return false;
    }
    const char *close = memchr(text->next, ']', scan_left(*text));
    message.text.end = close ? close : text->end;
    text->next = close ? close + 1 : text->end;
    if (is_concurrent) {
        read_concurrent_phase(parser, message.text);
    } else {
        gclog_read_phase(parser, &message);
    }
    return true;
}

/* G1's line after a pause: "[Eden: 9M(9M)->0B(8M) Survivors: 0B->1M Heap: 9M(99M)->1M(99M)]" */
static bool read_g1_spaces(struct gclog_parser *parser, struct scan *text)
{
    struct gclog_event *pause = &parser->held;
    struct gclog_space eden;
    struct gclog_space survivors;

    if (!scan_word(text, "Eden: ")) {
        return false;
    }
    if (parser->is_holding && scan_space(text, &eden) && scan_word(text, " Survivors: ") &&
        scan_space(text, &survivors) && scan_word(text, " Heap: ") &&
        scan_space(text, &pause->heap)) {
        pause->young = (struct gclog_space){eden.before + survivors.before,
                                            eden.after + survivors.after, GCLOG_UNKNOWN};
        pause->old = GCLOG_NO_SPACE;
        complete_generations(pause);
    }
    return true;
}

/* A class histogram has names such as "[B" and "[Ljava.lang.String;". */
static bool is_array_class(struct scan text)
{
    const char *space = memchr(text.next, ' ', scan_left(text));

    text.end = space ? space : text.end;
    return (scan_left(text) == 1 && strchr("BCDFIJSZ", *text.next)) ||
           (scan_starts(text, "L") && scan_ends(text, ";"));
}

/* Without causes in the log, only its steps tell a pause of CMS from a young one. */
static void note_step_of_cms(struct gclog_parser *parser, struct scan text)
{
    struct gclog_open_pause *open = &parser->open;
    bool is_remark = open->event.kind != GCLOG_FULL && scan_starts(text, "YG occupancy");

    if (is_remark || scan_starts(text, "1 CMS-initial-mark")) {
        set_kind(&open->event, GCLOG_CYCLE, is_remark ? "Remark" : "Initial Mark");
        parser->summary.collector = "CMS";
    }
    open->may_scavenge = is_remark || (open->may_scavenge && !scan_starts(text, "Rescan"));
}

/* A line's prefix has brackets such as "java[77]" or "[12:00:01]", whose end closes none of ours.
 */
static bool skip_numeric_bracket(struct scan *text)
{
    struct scan rest = *text;

    while (scan_peek(rest) != '\0' && strchr("0123456789 .,:/+-TZ", scan_peek(rest))) {
        rest.next++;
    }
    if (!scan_word(&rest, "]")) {
        return false;
    }
    *text = rest;
    return true;
}

/* Reads what follows a "[". Returns whether it was an event, or the start of one. */
static bool open_bracket(struct gclog_parser *parser, struct scan *text)
{
    struct gclog_open_pause *open = &parser->open;

    if (skip_numeric_bracket(text)) {
        return false;
    }
    if (read_flat_bracket(parser, text) || open_pause(parser, text)) {
        return true;
    }
    if (open->depth == 0) {
        return read_g1_spaces(parser, text);
    }
    /* Address ranges, as in "[0x1, 0x2)", and a terminal's colour codes never close. */
    if ((isalpha((unsigned char)scan_peek(*text)) && !is_array_class(*text)) ||
        scan_starts(*text, "1 CMS")) {
        note_step_of_cms(parser, *text);
        enum gclog_bracket bracket = gclog_read_generation_name(parser, text);
        if (bracket == GCLOG_BRACKET_OLD) {
            set_kind(&open->event, GCLOG_FULL, "Full");
        }
        push_bracket(open, bracket);
    }
    return false;
}

static struct gclog_space *innermost_space(struct gclog_open_pause *open)
{
    if (open->depth == 0 || open->depth > GCLOG_MAX_BRACKETS) {
        return NULL;
    }
    switch (open->brackets[open->depth - 1]) {
    case GCLOG_BRACKET_EVENT:
        return &open->event.heap;
    case GCLOG_BRACKET_YOUNG:
        return &open->event.young;
    case GCLOG_BRACKET_OLD:
        return &open->event.old;
    default:
        return NULL;
    }
}

/* A generation ends with its sizes or its time, so any other "]" in it is the application's. */
static void close_bracket(struct gclog_open_pause *open, struct scan line_so_far)
{
    if (open->depth > 1 && (!innermost_space(open) || scan_ends(line_so_far, ")]") ||
                            scan_ends(line_so_far, " secs]"))) {
        open->depth--;
    }
}

/* CPU times follow only a pause, so they end it even if other output has left a bracket open. */
static bool ends_pause(struct gclog_open_pause *open, struct scan after_length)
{
    if (open->depth == 1 || !scan_starts(after_length, " [Times: ")) {
        return open->depth == 1;
    }
    for (size_t i = 0; i < open->depth && i < GCLOG_MAX_BRACKETS; i++) {
        if (open->brackets[i] == GCLOG_BRACKET_SCAVENGE) {
            open->depth = i + 1;
            return false;
        }
    }
    return true;
}

static void read_number(struct gclog_parser *parser, struct scan *text)
{
    struct gclog_space *space = innermost_space(&parser->open);
    struct scan rest = *text;
    int64_t length_ns;

    if (read_stamp(parser, text) || (space && scan_space(text, space))) {
        return;
    }
    if (parser->open.depth > 0 && scan_duration(&rest, &length_ns) && scan_word(&rest, "]") &&
        ends_pause(&parser->open, rest)) {
        close_pause(parser, length_ns);
        *text = rest;
        return;
    }
    while (scan_is_digit(scan_peek(*text)) || scan_peek(*text) == '.') {
        text->next++;
    }
}

bool gclog_read_legacy(struct gclog_parser *parser, struct scan line)
{
    struct gclog_open_pause *open = &parser->open;
    bool is_understood = open->depth > 0;

    /* G1 indents the many lines of detail that follow a pause. */
    if (open->depth == 0 && scan_starts(line, "  ")) {
        scan_spaces(&line);
        if (scan_peek(line) == '[' && !scan_starts(line, "[GC") && !scan_starts(line, "[Full")) {
            line.next++;
            read_g1_spaces(parser, &line);
            return true;
        }
    }
    while (line.next < line.end) {
        if (scan_is_digit(*line.next)) {
            read_number(parser, &line);
        } else if (scan_word(&line, "[")) {
            is_understood |= open_bracket(parser, &line);
        } else if (scan_starts(line, "Total time for which")) {
            struct gclog_message message = {.text = line, .is_legacy = true};
            is_understood |= gclog_read_safepoint(parser, &message);
            line.next = scan_past(&message.text, "[") ? message.text.next - 1 : line.end;
        } else if (*line.next++ == ']') {
            close_bracket(open, (struct scan){parser->line.next, line.next});
        }
    }
    return is_understood;
}
