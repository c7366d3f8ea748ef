/* Hands the message of a unified log's line to the part that knows it. */
#include "analyzer/formats/gclog/parser.h"

/* "Allocation Stall (main) 45.449ms": ZGC had no memory for that thread. */
static bool read_stall(struct gclog_summary *summary, struct scan text)
{
    int64_t length_ns;

    if (!scan_starts(text, "Allocation Stall (")) {
        return false;
    }
    text.next = (const char *)memrchr(text.next, ' ', scan_left(text)) + 1;
    if (!scan_duration(&text, &length_ns)) {
        return false;
    }
    summary->stall_count++;
    summary->stall_ns += summary->stall_ns < SCAN_MAX_AMOUNT ? length_ns : 0;
    return true;
}

/* The first row of ZGC's heap table; its first column is the cycle's start. */
static void read_capacity(struct gclog_parser *parser, struct scan text)
{
    scan_spaces(&text);
    if (scan_word(&text, "Capacity:")) {
        scan_spaces(&text);
        scan_size(&text, &parser->committed_bytes);
    }
}

/* Generational ZGC puts "Y: ", "y: " or "O: " before its phases. */
static void skip_generation(struct scan *text)
{
    const size_t prefix_length = strlen("Y: ");

    if (scan_left(*text) > prefix_length && text->next[1] == ':' && text->next[2] == ' ') {
        text->next += prefix_length;
    }
}

bool gclog_read_unified(struct gclog_parser *parser, struct gclog_message *message)
{
    struct scan text = message->text;

    if (!scan_word(&text, "GC(")) {
        return gclog_read_safepoint(parser, message) || read_stall(&parser->summary, text) ||
               gclog_read_setup(parser, text);
    }
    if (!scan_number(&text, 1, &message->gc_id) || !scan_word(&text, ")")) {
        return false;
    }
    if (parser->summary.first_gc_id == GCLOG_UNKNOWN) {
        parser->summary.first_gc_id = message->gc_id;
    }
    if (message->gc_id > parser->summary.last_gc_id) {
        parser->summary.last_gc_id = message->gc_id;
    }
    scan_word(&text, " ");
    skip_generation(&text);
    message->text = text;
    if (scan_peek(text) == ' ') {
        read_capacity(parser, text);
    } else if (!gclog_read_phase(parser, message) && !gclog_read_generation(parser, message) &&
               (scan_starts(text, "Pause") ||
                (scan_ends(text, "ms") && scan_contains(text, "M->")))) {
        gclog_reject_line(parser);
    }
    return true;
}
