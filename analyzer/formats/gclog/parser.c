/* Splits the text into lines, and hands each to the syntax that it is in. */
#include "analyzer/formats/gclog/gclog.h"

#include <stdlib.h>

#include "analyzer/formats/gclog/parser.h"

#define COLOUR_RESET "\x1b[0m"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static void init_parser(struct gclog_parser *parser, gclog_sink *sink, void *context)
{
    *parser = (struct gclog_parser){
        .sink = sink,
        .context = context,
        .summary = {.first_gc_id = GCLOG_UNKNOWN,
                    .last_gc_id = GCLOG_UNKNOWN,
                    .created_file_number = GCLOG_UNKNOWN,
                    .saved_file_number = GCLOG_UNKNOWN},
        .run.last_gc_id = GCLOG_UNKNOWN,
        .uptime_ns = GCLOG_UNKNOWN,
        .details = {GCLOG_UNKNOWN, GCLOG_NO_SPACE, GCLOG_NO_SPACE, false},
        .committed_bytes = GCLOG_UNKNOWN,
        .stamp = {GCLOG_UNKNOWN, GCLOG_UNKNOWN},
    };
}

struct gclog_parser *gclog_parser_create(gclog_sink *sink, void *context)
{
    struct gclog_parser *parser = malloc(sizeof(*parser));

    if (parser) {
        init_parser(parser, sink, context);
    }
    return parser;
}

static bool looks_like_pause(struct scan line)
{
    return (scan_contains(line, "GC(") && scan_contains(line, "Pause")) ||
           (scan_contains(line, " secs]") && scan_contains(line, "K->")) ||
           (scan_contains(line, "M->") && (scan_ends(line, "ms") || scan_ends(line, " secs]")));
}

static struct scan trimmed(struct scan line)
{
    scan_word(&line, BYTE_ORDER_MARK);
    while (line.next < line.end && *line.next == '\0') {
        line.next++;
    }
    if (scan_left(line) > GCLOG_MAX_LINE_SIZE) {
        line.end = line.next + GCLOG_MAX_LINE_SIZE;
    }
    while (line.end > line.next && (unsigned char)line.end[-1] <= ' ') {
        line.end--;
    }
    if (scan_ends(line, COLOUR_RESET)) {
        line.end -= strlen(COLOUR_RESET);
    }
    return line;
}

/* Returns the line's decorators if it is a line of the collector's in a unified log. */
static struct scan read_line(struct gclog_parser *parser, struct scan line)
{
    struct gclog_message message = {.gc_id = GCLOG_UNKNOWN};
    struct scan none = {line.next, line.next};

    parser->line = line;
    parser->line_number++;
    if (gclog_split_decorators(line, &message) && gclog_read_unified(parser, &message)) {
        if (parser->saw_jvm_start || !parser->has_time) {
            gclog_clock_read(parser, gclog_message_stamp(parser, &message));
        }
        return message.decorators;
    }
    /* Without decorators, only what the message says tells the two syntaxes apart. */
    message = (struct gclog_message){line, none, .gc_id = GCLOG_UNKNOWN};
    if (gclog_read_unified(parser, &message) || gclog_read_legacy(parser, line)) {
        return none;
    }
    if (gclog_split_at_number(line, &message) && gclog_read_unified(parser, &message)) {
        return message.decorators;
    }
    if (!gclog_find_setup(parser, line) && !gclog_read_rotation(parser, line) &&
        looks_like_pause(line)) {
        gclog_reject_line(parser);
    }
    return none;
}

void gclog_parser_feed(struct gclog_parser *parser, const char *text, size_t size)
{
    struct scan rest = {text, text + size};
    struct gclog_message last = {.decorators = {text, text}};

    while (rest.next < rest.end) {
        const char *newline = memchr(rest.next, '\n', scan_left(rest));
        struct scan line = {rest.next, newline ? newline : rest.end};
        struct scan decorators = read_line(parser, trimmed(line));
        last.decorators = scan_left(decorators) > 0 ? decorators : last.decorators;
        rest.next = newline ? newline + 1 : rest.end;
    }
    gclog_clock_read(parser, gclog_message_stamp(parser, &last));
}

static struct gclog_summary finish(struct gclog_parser *parser)
{
    struct gclog_summary *summary = &parser->summary;
    bool has_open_pause = parser->open.depth > 0;

    gclog_abandon_open_pause(parser);
    gclog_release_pause(parser);
    summary->ends_in_full_pause = parser->run.is_in_full_pause;
    if (summary->restart_count > 0) {
        gclog_clock_end_run(parser);
    }
    bool has_numbered_line = parser->has_time && summary->first_gc_id != GCLOG_UNKNOWN;
    summary->is_gc_log =
        summary->event_count > 0 || has_numbered_line || has_open_pause || summary->collector;
    return *summary;
}

void gclog_parser_finish(struct gclog_parser *parser, struct gclog_summary *summary)
{
    *summary = finish(parser);
    free(parser);
}

struct gclog_summary gclog_survey(const char *text, size_t size)
{
    struct gclog_parser parser;

    init_parser(&parser, NULL, NULL);
    gclog_parser_feed(&parser, text, size);
    return finish(&parser);
}
