/* What the parts of the GC log parser share. */
#ifndef ANALYZER_FORMATS_GCLOG_PARSER_H
#define ANALYZER_FORMATS_GCLOG_PARSER_H

#include "analyzer/formats/gclog/gclog.h"
#include "analyzer/formats/gclog/scan.h"

#define GCLOG_NO_SPACE ((struct gclog_space){GCLOG_UNKNOWN, GCLOG_UNKNOWN, GCLOG_UNKNOWN})
#define GCLOG_MAX_BRACKETS 8
#define GCLOG_EXCERPT_SIZE 200

/* The times that a line carries; each may be GCLOG_UNKNOWN. */
struct gclog_stamp {
    int64_t uptime_ns;
    int64_t epoch_ns;
};

/* Generation lines of a unified log, which come before the line of their pause. */
struct gclog_details {
    int64_t gc_id;
    struct gclog_space young;
    struct gclog_space old;
    bool counts_regions; /* rather than bytes */
};

/* A ZGC cycle. Its first line has the cause of its pauses. */
struct gclog_cycle {
    int64_t gc_id;
    int64_t start_ns;
    char cause[GCLOG_NAME_SIZE];
};

enum gclog_bracket {
    GCLOG_BRACKET_EVENT,
    GCLOG_BRACKET_YOUNG,
    GCLOG_BRACKET_OLD,
    GCLOG_BRACKET_SCAVENGE, /* a young collection inside a remark of CMS */
    GCLOG_BRACKET_OTHER,
};

/* JDK 8 writes a pause in nested brackets, over one line or many. */
struct gclog_open_pause {
    struct gclog_event event;
    size_t depth; /* 0 if no pause is open */
    enum gclog_bracket brackets[GCLOG_MAX_BRACKETS];
    bool may_scavenge; /* a remark of CMS has begun, and may have a young collection inside it */
    size_t line_number;
    char line_start[GCLOG_EXCERPT_SIZE];
};

/* What the lines of the present run of the JVM have shown. */
struct gclog_run {
    int64_t last_gc_id; /* or GCLOG_UNKNOWN */
    bool has_pause;
    bool has_collected;
    bool is_in_full_pause; /* a unified log has its start, and not yet its end */
};

struct gclog_parser {
    gclog_sink *sink;
    void *context;
    struct gclog_summary summary;
    struct scan line;
    size_t line_number;
    struct gclog_run run;

    /* clock.c */
    int64_t last_stamp_ns;
    bool has_time;
    bool saw_jvm_start;
    int64_t uptime_ns;
    int64_t uptime_offset_ns;
    int64_t first_uptime_ns; /* of this run of the JVM */
    int64_t run_start_ns;
    int64_t run_end_ns;

    /* events.c: the last pause is held back, as later lines add to it or enclose it */
    struct gclog_event held;
    bool is_holding;

    /* unified.c, phase.c, generations.c and safepoint.c */
    struct gclog_details details;
    struct gclog_cycle cycles[2]; /* a major one and a minor one can overlap */
    int64_t committed_bytes;
    char operation[GCLOG_NAME_SIZE]; /* of the safepoint that was entered */

    /* legacy.c */
    struct gclog_stamp stamp;
    struct gclog_open_pause open;
};

/* clock.c: stretches the log's span to a time, and returns that time, kept within range. */
int64_t gclog_clock_extend(struct gclog_parser *parser, int64_t time_ns);

/* clock.c: returns the stamp's time on the log's clock, and stretches the log's span to it. */
int64_t gclog_clock_read(struct gclog_parser *parser, struct gclog_stamp stamp);

/* clock.c: returns when something of that length started, given a stamp of its end or start. */
int64_t gclog_clock_place(struct gclog_parser *parser, struct gclog_stamp stamp, bool is_end,
                          int64_t length_ns);

/* clock.c: sends the run of the JVM that the lines so far were of. */
void gclog_clock_end_run(struct gclog_parser *parser);

/* events.c: sets everything about an event to unknown. */
void gclog_event_init(struct gclog_event *event, enum gclog_event_type type);

/* events.c: these pass an event on. `gc_id` may be GCLOG_UNKNOWN. */
void gclog_send(struct gclog_parser *parser, const struct gclog_event *event);
void gclog_add_pause(struct gclog_parser *parser, struct gclog_event *pause, int64_t gc_id);
void gclog_add_safepoint(struct gclog_parser *parser, const struct gclog_event *safepoint);
void gclog_release_pause(struct gclog_parser *parser);

/* events.c: count a line, or the current line, as one that looked like a GC line but was not. */
void gclog_add_unparsed(struct gclog_parser *parser, size_t line_number, const char *line);
void gclog_reject_line(struct gclog_parser *parser);

/* A line's message, and what came before it. */
struct gclog_message {
    struct scan text;
    struct scan decorators; /* a unified log's, read only if the message needs its time */
    bool is_legacy;         /* its time is gclog_parser.stamp, and is that of its start */
    int64_t gc_id;          /* or GCLOG_UNKNOWN */
};

/* decorators.c: splits a line that has decorators, after any foreign text. */
bool gclog_split_decorators(struct scan line, struct gclog_message *message);
/* decorators.c: splits a line at its "GC(7)", whatever comes before the decorators next to it. */
bool gclog_split_at_number(struct scan line, struct gclog_message *message);
struct gclog_stamp gclog_message_stamp(const struct gclog_parser *parser,
                                       const struct gclog_message *message);

/* unified.c, phase.c, safepoint.c, setup.c: each returns whether the message was its own. */
bool gclog_read_unified(struct gclog_parser *parser, struct gclog_message *message);
bool gclog_read_phase(struct gclog_parser *parser, const struct gclog_message *message);
bool gclog_read_safepoint(struct gclog_parser *parser, const struct gclog_message *message);
bool gclog_read_setup(struct gclog_parser *parser, struct scan text);

/* setup.c: reads a line of JDK 8's header that a prefix comes before. */
bool gclog_find_setup(struct gclog_parser *parser, struct scan line);

/* setup.c: reads the line that starts or ends a file of JDK 8's rotation. */
bool gclog_read_rotation(struct gclog_parser *parser, struct scan line);

/* generations.c: reads a generation's line; gives a pause what the lines before it said. */
bool gclog_read_generation(struct gclog_parser *parser, const struct gclog_message *message);
void gclog_apply_generations(struct gclog_parser *parser, struct gclog_event *pause, int64_t gc_id);

/* generations.c: steps over a generation's name, and notes the collector that it implies. */
enum gclog_bracket gclog_read_generation_name(struct gclog_parser *parser, struct scan *text);

/* legacy.c: returns whether the line had anything of a JDK 8 log. */
bool gclog_read_legacy(struct gclog_parser *parser, struct scan line);

/* legacy.c: counts a pause that never closed as unparsed. */
void gclog_abandon_open_pause(struct gclog_parser *parser);

#endif
