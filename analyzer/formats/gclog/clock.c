/*
 * The first stamp picks the log's clock. Where lines have both an uptime and a date, the uptime
 * counts, since it never jumps, and the first date only anchors it.
 */
#include "analyzer/formats/gclog/parser.h"

/* Threads write their lines slightly out of order. */
#define MAX_DISORDER_NS (2 * NS_PER_SECOND)

/* Later than this, a header is that of a rotated file, not of the JVM's start. */
#define MAX_START_UP_NS (60 * NS_PER_SECOND)

#define LATEST_NS ((int64_t)1 << 62)

static void start_clock(struct gclog_parser *parser, struct gclog_stamp stamp)
{
    struct gclog_summary *summary = &parser->summary;
    bool has_date = stamp.epoch_ns != GCLOG_UNKNOWN;
    bool has_uptime = stamp.uptime_ns != GCLOG_UNKNOWN;

    parser->has_time = true;
    parser->uptime_ns = stamp.uptime_ns;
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
    parser->saw_jvm_start = false;
}

static int64_t read_uptime(struct gclog_parser *parser, struct gclog_stamp stamp)
{
    struct gclog_summary *summary = &parser->summary;
    bool has_date = summary->clock == GCLOG_CLOCK_EPOCH && stamp.epoch_ns != GCLOG_UNKNOWN;
    int64_t disorder_ns = parser->saw_jvm_start ? 0 : MAX_DISORDER_NS;

    if (has_date && stamp.uptime_ns < parser->uptime_ns - disorder_ns) {
        /* Rotated files that were joined in the wrong order keep their JVM's start. */
        int64_t moved_ns = stamp.epoch_ns - stamp.uptime_ns - parser->uptime_offset_ns;
        summary->restart_count += moved_ns > disorder_ns || moved_ns < -disorder_ns;
        parser->uptime_offset_ns += moved_ns;
    } else if (parser->saw_jvm_start && stamp.uptime_ns < parser->uptime_ns &&
               stamp.uptime_ns < MAX_START_UP_NS && summary->end_ns < LATEST_NS) {
        summary->restart_count++;
        parser->uptime_offset_ns = summary->end_ns;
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
    return time_ns;
}

int64_t gclog_clock_read(struct gclog_parser *parser, struct gclog_stamp stamp)
{
    struct gclog_summary *summary = &parser->summary;

    if (!parser->has_time &&
        (stamp.uptime_ns != GCLOG_UNKNOWN || stamp.epoch_ns != GCLOG_UNKNOWN)) {
        start_clock(parser, stamp);
    }
    if (stamp.uptime_ns != GCLOG_UNKNOWN && parser->uptime_ns != GCLOG_UNKNOWN) {
        return gclog_clock_extend(parser, read_uptime(parser, stamp));
    }
    if (stamp.epoch_ns != GCLOG_UNKNOWN && summary->clock == GCLOG_CLOCK_EPOCH) {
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
