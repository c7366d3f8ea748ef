/* Safepoint lines, which say how long all threads were stopped, for a GC or for anything else. */
#include "analyzer/formats/gclog/parser.h"

static bool read_after(struct scan *text, const char *label, int64_t *ns)
{
    return scan_past(text, label) && scan_duration(text, ns);
}

/* JDK 13 and later: Safepoint "Name", ... Reaching safepoint: 5 ns, ... Total: 9 ns */
static bool read_named(struct scan text, struct gclog_event *safepoint)
{
    struct scan name = text;

    if (!scan_past(&text, "\"")) {
        return false;
    }
    name.end = text.next - 1;
    scan_copy(name, safepoint->name, sizeof(safepoint->name));
    return read_after(&text, "Reaching safepoint: ", &safepoint->time_to_safepoint_ns) &&
           read_after(&text, "Total: ", &safepoint->length_ns);
}

/* Older ones: ...stopped: 0.01 seconds, Stopping threads took: 0.001 seconds */
static bool read_unnamed(struct gclog_parser *parser, struct scan text,
                         struct gclog_event *safepoint)
{
    memcpy(safepoint->name, parser->operation, sizeof(safepoint->name));
    parser->operation[0] = '\0';
    if (!scan_duration(&text, &safepoint->length_ns)) {
        return false;
    }
    read_after(&text, "took: ", &safepoint->time_to_safepoint_ns);
    return true;
}

bool gclog_read_safepoint(struct gclog_parser *parser, const struct gclog_message *message)
{
    struct scan text = message->text;
    bool is_named = scan_word(&text, "Safepoint \"");
    struct gclog_event safepoint;

    if (!is_named && scan_word(&text, "Entering safepoint region: ")) {
        scan_copy(text, parser->operation, sizeof(parser->operation));
        return true;
    }
    if (!is_named && !scan_word(&text, "Total time for which application threads were stopped: ")) {
        return false;
    }
    gclog_event_init(&safepoint, GCLOG_SAFEPOINT);
    if (!(is_named ? read_named(text, &safepoint) : read_unnamed(parser, text, &safepoint))) {
        gclog_reject_line(parser);
        return true;
    }
    safepoint.start_ns =
        gclog_clock_place(parser, gclog_message_stamp(parser, message), true, safepoint.length_ns);
    gclog_add_safepoint(parser, &safepoint);
    return true;
}
