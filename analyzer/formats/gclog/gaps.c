#include "analyzer/formats/gclog/gaps.h"

/* A safepoint is a little longer than its pause, and some collectors log it first. */
#define SAFEPOINT_SLACK_NS (20 * NS_PER_MILLISECOND)
#define SAFEPOINT_SLACK_DIVISOR 4

/* A file of a rotation can start with the ends of a major and a minor cycle. */
#define MAX_OPEN_CYCLES 2

struct log_gaps log_gaps_of(struct model *model, const char *path,
                            const struct gclog_summary *summary)
{
    return (struct log_gaps){model_string(model, path), *summary};
}

const char *log_gaps_why_no_pauses(const struct gclog_summary *summary)
{
    if (summary->pause_count > 0 || summary->unparsed_count > 0) {
        return NULL;
    }
    if (summary->cycle_count > 0) {
        return "has ZGC's cycles but not its pauses. Log with -Xlog:gc*";
    }
    bool has_never_run = summary->collector && summary->first_gc_id == GCLOG_UNKNOWN &&
                         summary->collecting_safepoint_count == 0;
    return has_never_run ? NULL
                         : "does not log the collector's pauses. Log with -Xlog:gc*,safepoint, or "
                           "with -XX:+PrintGCDetails on JDK 8";
}

static bool is_longer_than_pauses(int64_t safepoint_ns, struct run_of_logs run)
{
    return safepoint_ns - SAFEPOINT_SLACK_NS - run.longest_pause_ns >
           run.longest_pause_ns / SAFEPOINT_SLACK_DIVISOR;
}

/* The last file of a rotation, or a log of safepoints beside the GC log, needs no pause. */
static bool needs_no_pause(const struct gclog_summary *summary, struct run_of_logs run)
{
    return run.has_pauses && summary->cycle_count <= MAX_OPEN_CYCLES &&
           !is_longer_than_pauses(summary->lone_collection_ns, run) &&
           !is_longer_than_pauses(summary->lone_unnamed_ns, run);
}

/* The first sign that the log's pauses are not all there, or NULL. */
static const char *find_gap(const struct gclog_summary *summary, struct run_of_logs run,
                            struct arena *arena)
{
    const char *why = log_gaps_why_no_pauses(summary);

    if (why) {
        return needs_no_pause(summary, run) ? NULL : why;
    }
    if (summary->pauseless_run_count > 0) {
        return "has a run of the JVM whose pauses are not logged. Log with -Xlog:gc*";
    }
    if (summary->lost_gc_count > 0) {
        return arena_format(arena, "has lost lines: it skips the numbers of %s collections",
                            quantity_format((double)summary->lost_gc_count, UNIT_COUNT).text);
    }
    if (summary->cut_run_count > 0 || (summary->ends_in_full_pause && !run.goes_on)) {
        return "has a full collection that starts and does not end, so its length is unknown";
    }
    if (is_longer_than_pauses(summary->lone_collection_ns, run)) {
        return arena_format(
            arena, "shows a collection of %s only as a safepoint, which is not counted as a pause",
            quantity_format((double)summary->lone_collection_ns, UNIT_NANOSECONDS).text);
    }
    return NULL;
}

bool log_gaps_warn(struct model *model, const struct log_gaps *log, struct run_of_logs run)
{
    struct arena arena = {0};
    const char *gap = find_gap(&log->summary, run, &arena);

    if (gap) {
        model_warn_of(model, TOPIC_GC, "%s %s.", model_text(model, log->path), gap);
    }
    model->failed |= arena.failed;
    arena_release(&arena);
    return gap != NULL;
}

bool log_gaps_warn_between(struct model *model, const struct log_gaps *before,
                           const struct log_gaps *after)
{
    int64_t last_id = before->summary.last_gc_id;
    int64_t next_id = after->summary.first_gc_id;
    int64_t saved = before->summary.saved_file_number;
    int64_t created = after->summary.created_file_number;

    if (last_id != GCLOG_UNKNOWN && next_id > last_id + GCLOG_MAX_GC_ID_STEP) {
        model_warn_of(model, TOPIC_GC,
                      "A file of the rotation is missing: no log has GC(%lld) to GC(%lld).",
                      (long long)last_id + 1, (long long)next_id - 1);
        return true;
    }
    /* After its last number, JDK 8 starts again at 0. */
    if (saved != GCLOG_UNKNOWN && created > 0 && created != saved + 1 && created != saved) {
        model_warn_of(model, TOPIC_GC,
                      "A file of the rotation is missing, between those numbered %lld and %lld.",
                      (long long)saved, (long long)created);
        return true;
    }
    return false;
}
