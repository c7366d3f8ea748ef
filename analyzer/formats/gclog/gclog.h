/*
 * Parses HotSpot's GC logs, unified (JDK 9 and later) or JDK 8's, in one pass and fixed memory. It
 * knows nothing of the model: what it finds goes to a callback.
 */
#ifndef ANALYZER_FORMATS_GCLOG_GCLOG_H
#define ANALYZER_FORMATS_GCLOG_GCLOG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GCLOG_UNKNOWN (-1)
#define GCLOG_NAME_SIZE 64
#define GCLOG_MAX_LINE_SIZE 65536 /* the rest of a longer line is skipped */

/* A log's timestamps are rounded down to a millisecond, and taken just after the event. */
#define GCLOG_STAMP_ERROR_NS INT64_C(2000000)

enum gclog_event_type {
    GCLOG_PAUSE,
    GCLOG_CONCURRENT_PHASE, /* has `heap` where memory is freed between pauses */
    GCLOG_SAFEPOINT,        /* contains the pauses, if any, that it was for */
    GCLOG_RUN,              /* one JVM's whole run, sent at its end if the log has several */
    GCLOG_UNPARSED,         /* a line that looked like a GC line and was not understood */
};

enum gclog_pause_kind {
    GCLOG_YOUNG,
    GCLOG_MIXED,
    GCLOG_FULL,
    GCLOG_CYCLE, /* a pause inside a concurrent cycle */
};

/* In bytes, or GCLOG_UNKNOWN. */
struct gclog_space {
    int64_t before;
    int64_t after;
    int64_t committed;
};

struct gclog_event {
    enum gclog_event_type type;
    enum gclog_pause_kind kind;
    int64_t start_ns; /* on the clock that gclog_summary names */
    int64_t length_ns;
    int64_t time_to_safepoint_ns; /* or GCLOG_UNKNOWN */
    int64_t gc_id;                /* of a pause, or GCLOG_UNKNOWN */
    char name[GCLOG_NAME_SIZE];   /* "Young", "Remark", "Concurrent Mark", a VM operation */
    char cause[GCLOG_NAME_SIZE];
    struct gclog_space heap;
    struct gclog_space young;
    struct gclog_space old;
    size_t line_number; /* these two are for GCLOG_UNPARSED */
    const char *line;
};

enum gclog_clock {
    GCLOG_CLOCK_NONE, /* the lines have no times, so the events are laid end to end */
    GCLOG_CLOCK_UPTIME,
    GCLOG_CLOCK_EPOCH,
};

/* A number that the log does not give is 0, and a text is empty. */
struct gclog_summary {
    bool is_gc_log; /* it has a line that only a GC log has */
    enum gclog_clock clock;
    int64_t start_ns;
    int64_t end_ns;
    int64_t first_stamp_ns;
    int64_t jvm_start_ns; /* since the epoch */
    size_t restart_count; /* times that the uptime went back: runs of several JVMs */
    const char *collector;
    char jvm_version[GCLOG_NAME_SIZE];
    int64_t cpu_count;
    int64_t max_heap_bytes;
    int64_t region_bytes;
    size_t pause_count;
    size_t collecting_safepoint_count; /* those whose operation is a collector's */
    size_t unparsed_count;
    size_t event_count; /* pauses, phases and safepoints */
    size_t cycle_count; /* ZGC's */
    size_t stall_count; /* ZGC's: a thread waited for memory */
    int64_t stall_ns;
    int64_t first_gc_id; /* or GCLOG_UNKNOWN */
    int64_t last_gc_id;

    /* Signs that pauses are missing. */
    int64_t lost_gc_count;       /* collections whose numbers no line has */
    size_t pauseless_run_count;  /* of several runs, those that collected and logged no pause */
    size_t cut_run_count;        /* runs before the last that end inside a full collection */
    bool ends_in_full_pause;     /* the next file of a rotation may have its end */
    int64_t lone_collection_ns;  /* the longest safepoint of a collector's that has no pause */
    int64_t lone_unnamed_ns;     /* the same for those whose operation is not logged */
    int64_t created_file_number; /* in a rotation of JDK 8's, or GCLOG_UNKNOWN */
    int64_t saved_file_number;

    /* How often a stamp was later, or earlier, than the one before it. */
    size_t forward_step_count;
    size_t backward_step_count;
};

/* A cycle's number is still in use while later collections run. */
#define GCLOG_MAX_GC_ID_STEP 2

/* The event is valid during the call only. Its texts are the log's bytes, unchecked. */
typedef void gclog_sink(void *context, const struct gclog_event *event);

struct gclog_parser;

/* `sink` may be NULL. Returns NULL if memory runs out. */
struct gclog_parser *gclog_parser_create(gclog_sink *sink, void *context);

/* Parses the next piece of the log. Each piece but the last must end with a whole line. */
void gclog_parser_feed(struct gclog_parser *parser, const char *text, size_t size);

/* Sends the last event, fills `summary` and frees the parser. */
void gclog_parser_finish(struct gclog_parser *parser, struct gclog_summary *summary);

/* Parses a whole text only to sum it up. */
struct gclog_summary gclog_survey(const char *text, size_t size);

#endif
