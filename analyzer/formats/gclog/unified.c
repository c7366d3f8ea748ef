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

static void note_gc_id(struct gclog_parser *parser, int64_t gc_id, struct scan text)
{
    struct gclog_summary *summary = &parser->summary;
    struct gclog_run *run = &parser->run;

    summary->first_gc_id = summary->first_gc_id == GCLOG_UNKNOWN ? gc_id : summary->first_gc_id;
    summary->last_gc_id = gc_id > summary->last_gc_id ? gc_id : summary->last_gc_id;
    if (run->last_gc_id != GCLOG_UNKNOWN && gc_id > run->last_gc_id + GCLOG_MAX_GC_ID_STEP &&
        summary->lost_gc_count < SCAN_MAX_AMOUNT) {
        summary->lost_gc_count += gc_id - run->last_gc_id - 1;
    }
    /* With dates alone and no header, nothing else shows that another JVM has started. */
    if (gc_id == 0 && run->last_gc_id > 1 && parser->has_time &&
        parser->uptime_ns == GCLOG_UNKNOWN && scan_starts(text, " Pause Young")) {
        parser->saw_jvm_start = true;
    }
    run->last_gc_id = gc_id > run->last_gc_id ? gc_id : run->last_gc_id;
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
    note_gc_id(parser, message->gc_id, text);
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
