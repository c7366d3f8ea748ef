/*
 * The first stamp picks the log's clock. Where lines have both an uptime and a date, the uptime
 * counts, since it never jumps, and the first date only anchors it.
 */
#include "analyzer/formats/gclog/parser.h"

/* Threads write their lines slightly out of order. */
#define MAX_DISORDER_NS (2 * NS_PER_SECOND)

/* Later than this, a header is that of a rotated file, not of the JVM's start. */
#define MAX_START_UP_NS (60 * NS_PER_SECOND)

/* The date and the uptime of one line are read one after the other. */
#define STAMPS_DIFFER_NS (20 * NS_PER_MILLISECOND)

#define LATEST_NS ((int64_t)1 << 62)

static void start_clock(struct gclog_parser *parser, struct gclog_stamp stamp)
{
    struct gclog_summary *summary = &parser->summary;
    bool has_date = stamp.epoch_ns != GCLOG_UNKNOWN;
    bool has_uptime = stamp.uptime_ns != GCLOG_UNKNOWN;

    parser->has_time = true;
    parser->uptime_ns = stamp.uptime_ns;
    parser->first_uptime_ns = stamp.uptime_ns;
    summary->clock = has_date ? GCLOG_CLOCK_EPOCH : GCLOG_CLOCK_UPTIME;
    summary->start_ns = has_date ? stamp.epoch_ns : stamp.uptime_ns;
    summary->end_ns = summary->start_ns;
    summary->first_stamp_ns = summary->start_ns;
    if (has_date && has_uptime) {
        parser->uptime_offset_ns = stamp.epoch_ns - stamp.uptime_ns;
        summary->jvm_start_ns = parser->uptime_offset_ns;
    }
    if (parser->saw_jvm_start && has_uptime && stamp.uptime_ns < MAX_START_UP_NS) {
        summary->start_ns -= stamp.uptime_ns;
    }
    parser->run_start_ns = summary->start_ns;
    parser->run_end_ns = summary->end_ns;
    parser->saw_jvm_start = false;
}

void gclog_clock_end_run(struct gclog_parser *parser)
{
    struct gclog_event run;

    gclog_abandon_open_pause(parser);
    gclog_release_pause(parser);
    parser->summary.pauseless_run_count += parser->run.has_collected && !parser->run.has_pause;
    gclog_event_init(&run, GCLOG_RUN);
    run.start_ns = parser->run_start_ns;
    run.length_ns = parser->run_end_ns - parser->run_start_ns;
    gclog_send(parser, &run);
}

static void start_run(struct gclog_parser *parser, int64_t start_ns, int64_t uptime_ns)
{
    gclog_clock_end_run(parser);
    parser->summary.restart_count++;
    parser->summary.cut_run_count += parser->run.is_in_full_pause;
    parser->run = (struct gclog_run){.last_gc_id = GCLOG_UNKNOWN};
    parser->first_uptime_ns = uptime_ns;
    parser->run_start_ns = parser->run_end_ns = start_ns;
    gclog_clock_extend(parser, start_ns);
}

/*
 * Without a header, a run that began early and has moved on comes back to an early uptime. Rotated
 * files that were joined in the wrong order do not, nor do lines that are listed newest first.
 */
static bool has_started_again(const struct gclog_parser *parser, int64_t uptime_ns)
{
    if (uptime_ns >= MAX_START_UP_NS || parser->summary.end_ns >= LATEST_NS) {
        return false;
    }
    if (parser->saw_jvm_start) {
        return uptime_ns < parser->uptime_ns && parser->uptime_ns >= parser->first_uptime_ns;
    }
    return uptime_ns < parser->uptime_ns - MAX_DISORDER_NS &&
           parser->first_uptime_ns < MAX_START_UP_NS && parser->uptime_ns > parser->first_uptime_ns;
}

static int64_t read_uptime(struct gclog_parser *parser, struct gclog_stamp stamp)
{
    struct gclog_summary *summary = &parser->summary;
    bool has_date = summary->clock == GCLOG_CLOCK_EPOCH && stamp.epoch_ns != GCLOG_UNKNOWN;
    int64_t disorder_ns = parser->saw_jvm_start ? 0 : MAX_DISORDER_NS;
    /* After a short run, the next one's first stamp can have a higher uptime. */
    bool began_later =
        has_date && parser->saw_jvm_start && stamp.epoch_ns - stamp.uptime_ns > parser->run_end_ns;

    if (began_later || (has_date && stamp.uptime_ns < parser->uptime_ns - disorder_ns)) {
        /* Rotated files that were joined in the wrong order keep their JVM's start. */
        int64_t moved_ns = stamp.epoch_ns - stamp.uptime_ns - parser->uptime_offset_ns;
        parser->uptime_offset_ns += moved_ns;
        if (moved_ns > MAX_DISORDER_NS || moved_ns < -MAX_DISORDER_NS ||
            (moved_ns > STAMPS_DIFFER_NS && parser->saw_jvm_start)) {
            bool is_whole = parser->saw_jvm_start && stamp.uptime_ns < MAX_START_UP_NS;
            start_run(parser, stamp.epoch_ns - (is_whole ? stamp.uptime_ns : 0), stamp.uptime_ns);
        }
    } else if (!has_date && has_started_again(parser, stamp.uptime_ns)) {
        parser->uptime_offset_ns = summary->end_ns - (parser->saw_jvm_start ? 0 : stamp.uptime_ns);
        start_run(parser, summary->end_ns, stamp.uptime_ns);
    }
    parser->saw_jvm_start = false;
    parser->uptime_ns = stamp.uptime_ns;
    return stamp.uptime_ns + parser->uptime_offset_ns;
}

int64_t gclog_clock_extend(struct gclog_parser *parser, int64_t time_ns)
{
    struct gclog_summary *summary = &parser->summary;

    time_ns = time_ns < LATEST_NS ? time_ns : LATEST_NS;
    summary->start_ns = time_ns < summary->start_ns ? time_ns : summary->start_ns;
    summary->end_ns = time_ns > summary->end_ns ? time_ns : summary->end_ns;
    parser->run_start_ns = time_ns < parser->run_start_ns ? time_ns : parser->run_start_ns;
    parser->run_end_ns = time_ns > parser->run_end_ns ? time_ns : parser->run_end_ns;
    return time_ns;
}

static void count_step(struct gclog_parser *parser, struct gclog_stamp stamp)
{
    int64_t stamp_ns = stamp.uptime_ns != GCLOG_UNKNOWN ? stamp.uptime_ns : stamp.epoch_ns;

    if (stamp_ns != GCLOG_UNKNOWN) {
        parser->summary.forward_step_count += parser->has_time && stamp_ns > parser->last_stamp_ns;
        parser->summary.backward_step_count += stamp_ns < parser->last_stamp_ns;
        parser->last_stamp_ns = stamp_ns;
    }
}

int64_t gclog_clock_read(struct gclog_parser *parser, struct gclog_stamp stamp)
{
    struct gclog_summary *summary = &parser->summary;

    count_step(parser, stamp);
    if (!parser->has_time &&
        (stamp.uptime_ns != GCLOG_UNKNOWN || stamp.epoch_ns != GCLOG_UNKNOWN)) {
        start_clock(parser, stamp);
    }
    if (stamp.uptime_ns != GCLOG_UNKNOWN && parser->uptime_ns != GCLOG_UNKNOWN) {
        return gclog_clock_extend(parser, read_uptime(parser, stamp));
    }
    if (stamp.epoch_ns != GCLOG_UNKNOWN && summary->clock == GCLOG_CLOCK_EPOCH) {
        if (parser->saw_jvm_start && stamp.epoch_ns > parser->run_end_ns) {
            start_run(parser, stamp.epoch_ns, GCLOG_UNKNOWN);
        }
        parser->saw_jvm_start = false;
        return gclog_clock_extend(parser, stamp.epoch_ns);
    }
    return summary->end_ns;
}

int64_t gclog_clock_place(struct gclog_parser *parser, struct gclog_stamp stamp, bool is_end,
                          int64_t length_ns)
{
    int64_t time_ns = gclog_clock_read(parser, stamp);

    if (is_end && parser->has_time) {
        return gclog_clock_extend(parser, time_ns - length_ns);
    }
    gclog_clock_extend(parser, time_ns + length_ns);
    return time_ns;
}
