#include "analyzer/formats/gclog/log_set.h"

#include <stdlib.h>

#include "analyzer/engine/reports/gc/figures.h"
#include "analyzer/formats/gclog/gaps.h"
#include "profile/format.h"

/* How far apart a recording's clock and a log's can be, once both count from the epoch. */
#define CLOCK_ERROR_NS NS_PER_SECOND
#define USUAL_CLOCK_ERROR_NS (3 * NS_PER_MILLISECOND)

struct log {
    struct span span;
    int64_t lead_ns; /* until its first line: a pause or phase begins before it is logged */
    int64_t jvm_start_ns;
    int64_t first_gc_id;
    int64_t last_gc_id;
    uint32_t first_pause; /* the log_number of its first pause */
    uint32_t pause_count;
    uint32_t restart_count;
    uint32_t first_run;
    struct log_gaps gaps;
    bool is_foreign; /* it overlaps an earlier log, and is of another JVM */
};

struct log_set {
    bool has_recording;
    bool has_recorded_pauses;
    ARRAY(struct log) logs;
    int64_t end_ns;
    uint32_t pause_count;
    bool has_shift;
    int64_t shift_ns; /* that put an earlier log on the recording's pauses */
};

struct log_set *log_set_create(struct model *model)
{
    struct log_set *set = calloc(1, sizeof(*set));

    model_join_spans(model);
    if (set) {
        set->has_recording = model->spans.count > 0;
        set->has_recorded_pauses = set->has_recording && gc_is_recorded(model);
    }
    return set;
}

bool log_set_has_recorded_pauses(const struct log_set *set)
{
    return set->has_recorded_pauses;
}

static struct span shifted(const struct gclog_summary *summary, int64_t shift_ns)
{
    return (struct span){model_clamp(model_clamp(summary->start_ns) + shift_ns),
                         model_clamp(model_clamp(summary->end_ns) + shift_ns)};
}

static size_t count_pauses_in(const struct model *model, size_t end, struct span span)
{
    size_t count = 0;

    for (size_t i = 0; i < end; i++) {
        int64_t start_ns = model->pauses.items[i].start_ns;
        count += start_ns >= span.start_ns && start_ns <= span.end_ns;
    }
    return count;
}

static bool leave_out(struct model *model, struct log_tail tail, const char *path,
                      const char *reason)
{
    log_tail_drop(model, tail);
    model_warn_of(model, TOPIC_GC, "%s is left out: %s. Give it alone to see it.", path, reason);
    return false;
}

/* A short file can match by chance far from the guess, and regular pauses can match near it.
 * Flight Recorder gives the end of the JVM's start-up as its start, so that guess is never near. */
static struct log_fit fit_around(struct model *model, struct log_tail tail, int64_t guess_ns)
{
    struct log_fit near = log_tail_fit(model, tail, guess_ns, USUAL_CLOCK_ERROR_NS);
    struct log_fit far = log_tail_fit(model, tail, guess_ns, CLOCK_ERROR_NS);

    return log_fit_is_better(far, near) ? far : near;
}

/* A vote is no finer than the log's stamps, and a rotation's files should share one shift. */
static int64_t choose_shift(struct log_set *set, struct log_fit fit, int64_t guess_ns,
                            bool has_guess)
{
    bool is_matched = fit.matched > 0;
    int64_t shift_ns = is_matched ? fit.shift_ns : guess_ns;

    if (set->has_shift && llabs(shift_ns - set->shift_ns) <= USUAL_CLOCK_ERROR_NS) {
        return set->shift_ns;
    }
    set->has_shift = is_matched;
    set->shift_ns =
        has_guess && llabs(shift_ns - guess_ns) <= NS_PER_MILLISECOND ? guess_ns : shift_ns;
    return set->shift_ns;
}

static bool place_on_recording(struct log_set *set, struct model *model, const char *path,
                               const struct gclog_summary *summary, struct log_tail *tail,
                               struct log *log)
{
    bool has_dates = summary->clock == GCLOG_CLOCK_EPOCH && model->has_epoch;
    int64_t guess_ns = has_dates ? 0 : model_clamp(model_fact_number(model, FACT_JVM_START));
    bool has_guess = has_dates || (summary->clock == GCLOG_CLOCK_UPTIME && guess_ns > 0);
    struct log_fit fit = has_guess ? fit_around(model, *tail, guess_ns) : (struct log_fit){0};

    /* The guess fails for a log of nanoTime stamps, or of another of the recording's JVMs. */
    if (fit.matched == 0 && !has_dates) {
        fit = log_tail_fit(model, *tail, 0, MODEL_TIME_LIMIT);
    }
    bool is_matched = fit.matched > 0;
    int64_t shift_ns = choose_shift(set, fit, guess_ns, has_guess);
    struct span span = shifted(summary, shift_ns);
    if (!is_matched && !has_guess) {
        return leave_out(model, *tail, path,
                         "it has no clock or pause in common with the recording");
    }
    if (span.end_ns < model->extent.start_ns || span.start_ns > model->extent.end_ns) {
        return leave_out(model, *tail, path, "it is from another time than the recording");
    }
    if (!is_matched && summary->pause_count > 0 && count_pauses_in(model, tail->pauses, span) > 0) {
        return leave_out(model, *tail, path,
                         "its pauses are not the recording's, so it is from another JVM");
    }
    if (summary->clock == GCLOG_CLOCK_UPTIME) {
        /* This places the other files of a rotation, which may have too few pauses to match. */
        model_offer_number(model, FACT_JVM_START, shift_ns);
    }
    log_tail_shift(model, *tail, shift_ns);
    log->span = span;
    size_t outside = log_tail_cut_to_spans(model, *tail);
    log_tail_replace_repeats(model, tail, span, false);
    if (outside > 0) {
        model_warn_of(model, TOPIC_GC, "%s has %zu %s outside the recording's time, left out here.",
                      path, outside, outside == 1 ? "pause" : "pauses");
    }
    return true;
}

static bool overlaps_a_log(const struct log_set *set, struct span span, bool only_first_of_a_run)
{
    for (size_t i = 0; i < set->logs.count; i++) {
        const struct log *log = &set->logs.items[i];
        bool may_be_first =
            log->first_gc_id == 0 || (log->first_gc_id == GCLOG_UNKNOWN && log->pause_count > 0);
        if (span_overlap(log->span, span) > 0 && (!only_first_of_a_run || may_be_first)) {
            return true;
        }
    }
    return false;
}

/* Files of one rotation can overlap by a concurrent phase, but no two of their pauses interleave.
 */
static bool interleaves(const struct model *model, struct log_tail tail)
{
    if (tail.pauses == model->pauses.count) {
        return false;
    }
    /* Stamps are in milliseconds, so the pauses on each side of a rotation can seem swapped. */
    struct span pauses = {model->pauses.items[tail.pauses].start_ns + NS_PER_MILLISECOND,
                          model->pauses.items[model->pauses.count - 1].start_ns -
                              NS_PER_MILLISECOND};
    return count_pauses_in(model, tail.pauses, pauses) > 0;
}

static bool place_among_logs(struct log_set *set, struct model *model, const char *path,
                             struct parsed_log *parsed, struct log *log)
{
    const struct gclog_summary *summary = &parsed->summary;
    struct log_tail *tail = &parsed->tail;
    bool has_dates = summary->clock == GCLOG_CLOCK_EPOCH;

    if (set->logs.count > 0 && has_dates != model->has_epoch) {
        return leave_out(model, *tail, path, "only some of the logs have dates");
    }
    model->has_epoch = has_dates;
    if (overlaps_a_log(set, log->span, false) &&
        log_tail_replace_repeats(model, tail, log->span, true) == 0 &&
        (interleaves(model, *tail) ||
         (log->first_gc_id == 0 && overlaps_a_log(set, log->span, true)))) {
        model_warn_of(model, TOPIC_GC, "%s is from another JVM than the logs before it. %s", path,
                      has_dates ? "Their pauses are added up."
                                : "It has no dates, so it is put last.");
        log->is_foreign = true;
        if (!has_dates) {
            log_tail_shift(model, *tail, set->end_ns - log->span.start_ns);
            log->span = shifted(summary, set->end_ns - log->span.start_ns);
        }
    }
    set->end_ns = log->span.end_ns > set->end_ns ? log->span.end_ns : set->end_ns;
    /* No JVM ran between two runs. Without dates, they follow one another at once. */
    for (size_t i = 0; has_dates && i < parsed->runs.count; i++) {
        model_add_span(model, parsed->runs.items[i].start_ns, parsed->runs.items[i].end_ns);
    }
    if (!has_dates || parsed->runs.count == 0) {
        model_add_span(model, log->span.start_ns, log->span.end_ns);
    }
    return true;
}

bool log_set_place(struct log_set *set, struct model *model, const char *path,
                   struct parsed_log *parsed)
{
    const struct gclog_summary *summary = &parsed->summary;
    struct log_tail *tail = &parsed->tail;
    struct log log = {.span = shifted(summary, 0),
                      .lead_ns =
                          model_clamp(summary->first_stamp_ns) - model_clamp(summary->start_ns),
                      .jvm_start_ns = summary->jvm_start_ns,
                      .first_gc_id = summary->first_gc_id,
                      .last_gc_id = summary->last_gc_id,
                      .restart_count = (uint32_t)summary->restart_count,
                      .gaps = log_gaps_of(model, path, summary),
                      .first_pause = set->pause_count + 1,
                      .pause_count = (uint32_t)(model->pauses.count - tail->pauses)};

    for (size_t i = tail->pauses; i < model->pauses.count; i++) {
        model->pauses.items[i].log_number = ++set->pause_count;
    }
    bool is_placed = set->has_recording ? place_on_recording(set, model, path, summary, tail, &log)
                                        : place_among_logs(set, model, path, parsed, &log);
    model->failed |= is_placed && !ARRAY_APPEND(&set->logs, log);
    return is_placed;
}

static int compare_logs(const void *left_log, const void *right_log)
{
    const struct log *left = left_log;
    const struct log *right = right_log;
    int64_t left_ns = left->span.start_ns + left->lead_ns;
    int64_t right_ns = right->span.start_ns + right->lead_ns;

    return left_ns != right_ns ? COMPARE(left_ns, right_ns)
                               : COMPARE(left->span.end_ns, right->span.end_ns);
}

/* A start is a rounded stamp less a length, which can put a pause before the one that it follows.
 */
static void keep_logged_order(const struct log_set *set, struct model *model)
{
    struct gc_pause **by_number = calloc((size_t)set->pause_count + 1, sizeof(struct gc_pause *));
    struct span last = {0, 0};

    if (!by_number) {
        model->failed = true;
        return;
    }
    for (size_t i = 0; i < model->pauses.count; i++) {
        by_number[model->pauses.items[i].log_number] = &model->pauses.items[i];
        model->pauses.items[i].log_number = 0; /* a later set of logs counts from 1 again */
    }
    for (size_t i = 0; i < set->logs.count; i++) {
        const struct log *log = &set->logs.items[i];
        for (uint32_t position = 0; position < log->pause_count; position++) {
            struct gc_pause *pause = by_number[log->first_pause + position];
            if (!pause) {
                continue;
            }
            pause->run = set->has_recording ? 0 : log->first_run + pause->run;
            if (pause->start_ns <= last.start_ns &&
                last.end_ns - pause->start_ns < GCLOG_STAMP_ERROR_NS) {
                pause->start_ns = last.end_ns;
            }
            last = (struct span){pause->start_ns, pause->start_ns + pause->length_ns};
        }
    }
    free(by_number);
}

static bool is_of_same_run(const struct log *before, const struct log *after)
{
    bool starts_anew = after->first_gc_id == 0 && before->last_gc_id > 0 &&
                       span_overlap(before->span, after->span) <= GCLOG_STAMP_ERROR_NS;

    return !after->is_foreign && !before->is_foreign && !starts_anew &&
           llabs(model_clamp(after->jvm_start_ns) - model_clamp(before->jvm_start_ns)) <=
               CLOCK_ERROR_NS;
}

/* Numbers the runs of the JVM, and adds the time between the files of each. */
static void join_rotations(struct log_set *set, struct model *model)
{
    size_t unannounced_runs = 0;

    for (size_t i = 1; i < set->logs.count; i++) {
        const struct log *before = &set->logs.items[i - 1];
        struct log *after = &set->logs.items[i];
        after->first_run = before->first_run + before->restart_count;
        if (!is_of_same_run(before, after)) {
            after->first_run++;
            unannounced_runs += !after->is_foreign && !before->is_foreign;
        } else if (log_gaps_warn_between(model, &before->gaps, &after->gaps)) {
            model->may_lack_pauses = true;
        } else if (before->span.end_ns < after->span.start_ns) {
            model_add_span(model, before->span.end_ns, after->span.start_ns);
        }
    }
    if (unannounced_runs > 0) {
        model_warn_of(model, TOPIC_GC,
                      "The logs are of several runs of the JVM, which are added up.");
    }
}

/* What one file lacks, another of the same run may have. */
static void warn_of_gaps(const struct log_set *set, struct model *model)
{
    const struct log *logs = set->logs.items;
    int64_t longest_pause_ns = 0;

    for (size_t i = 0; i < model->pauses.count; i++) {
        int64_t length_ns = model->pauses.items[i].length_ns;
        longest_pause_ns = length_ns > longest_pause_ns ? length_ns : longest_pause_ns;
    }
    for (size_t first = 0, end = 0; first < set->logs.count; first = end) {
        struct run_of_logs run = {.longest_pause_ns = longest_pause_ns};
        do {
            run.has_pauses |= logs[end++].pause_count > 0;
        } while (end < set->logs.count && is_of_same_run(&logs[end - 1], &logs[end]));
        for (size_t i = first; i < end; i++) {
            run.goes_on = i + 1 < end;
            model->may_lack_pauses |=
                log_gaps_warn(model, &logs[i].gaps, run) && !set->has_recorded_pauses;
        }
    }
}

void log_set_finish(struct log_set *set, struct model *model)
{
    array_sort(set->logs.items, set->logs.count, sizeof(*set->logs.items), compare_logs);
    if (!set->has_recording) {
        join_rotations(set, model);
    }
    warn_of_gaps(set, model);
    keep_logged_order(set, model);
    free(set->logs.items);
    free(set);
}
