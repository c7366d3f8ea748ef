#include "analyzer/engine/reports/questions/question.h"

#include "analyzer/engine/reports/describe.h"
#include "analyzer/engine/reports/gc/report.h"
#include "analyzer/engine/reports/graph.h"
#include "analyzer/engine/reports/growth.h"
#include "analyzer/engine/reports/memory/report.h"
#include "analyzer/engine/reports/phases.h"
#include "analyzer/engine/reports/query.h"
#include "analyzer/engine/reports/questions/answer.h"
#include "analyzer/engine/reports/questions/charts.h"
#include "analyzer/engine/reports/questions/flame.h"
#include "analyzer/engine/reports/questions/heat_map.h"
#include "analyzer/engine/reports/questions/slow_requests.h"
#include "analyzer/engine/reports/questions/stacks.h"
#include "analyzer/engine/reports/questions/words.h"
#include "analyzer/engine/reports/requests/change.h"
#include "analyzer/engine/reports/requests/table.h"
#include "analyzer/engine/reports/requests/tail.h"
#include "analyzer/engine/reports/source/listing.h"
#include "analyzer/engine/reports/summary.h"
#include "analyzer/engine/reports/threads.h"
#include "analyzer/engine/select/endpoints.h"
#include "analyzer/engine/select/window.h"

#include <string.h>

static const struct flag FLAGS[] = {
    {"input", "WORDS", "the inputs, for suggested commands", 0},
    {"window", "WINDOW", "the selected time", 0},
    {"baseline", "WINDOW", "the time to compare it with", 0},
    {"label", "KEY=VALUE", "only samples with this label", 0},
    {"focus", "METHOD", "the method whose callers or callees are wanted", 0},
    {"inverted", NULL, "go from callees to callers", 0},
    {"fold", NULL, "keep one frame of each run of frames that are not the user's", 0},
    {"search", "TEXT", "find the rows or stacks with this in a name", 0},
    {"open", "KEY", "show the rows of this fold; see stats/unfolding.h", 0},
    {"tiers", NULL, "split each frame by the tiers of its samples", 0},
    {"pause", "TIME", "'longest', or a time near the pause", 0},
    {"one", "REQUEST", "a single request, as slow_requests.h names it", 0},
    {"causes", NULL, "split the threads' lanes by cause, and not by state", 0},
    {"depth", "N", "the most levels of calls", 0},
    {0},
};

struct question {
    struct query query;
    struct view view;
    struct row_options rows;
    struct call_tree_options calls;
    struct comparison sides;
    const struct comparison *comparison; /* NULL without a baseline */
    bool has_two_models;
    struct source_finder *sources;
    struct result *result;
};

static const char *flag(const struct question *question, const char *name)
{
    return arguments_value(question->query.arguments, name);
}

/* Adds the headline of the view or of the comparison, and says whether it is a comparison. */
static bool describe(struct question *question)
{
    if (question->comparison) {
        diff_describe(question->comparison, question->result);
    } else {
        describe_view(&question->view, question->result);
    }
    return question->comparison != NULL;
}

static void answer_windows(struct question *question)
{
    describe_window(&question->view, result_table(question->result, TABLE_RECORD, "window", NULL));
    if (question->comparison) {
        describe_window(&question->comparison->views[SIDE_BEFORE],
                        result_table(question->result, TABLE_RECORD, "baseline", NULL));
    }
}

static void answer_timeline(struct question *question)
{
    chart_timeline(&question->view, question->result);
}

static void answer_phases(struct question *question)
{
    phases_report(&question->view, question->rows.limit, "", question->result);
}

static void answer_summary(struct question *question)
{
    summary_report(&question->view, question->rows.limit, question->result);
}

static void answer_top(struct question *question)
{
    if (describe(question)) {
        diff_table(question->comparison, &question->rows, question->result);
    } else {
        top_table(&question->view, &question->rows, question->result);
    }
}

/* As `jvmprof diff`: the split by requests comes between the headline and the rows. */
static void answer_diff(struct question *question)
{
    if (describe(question)) {
        request_change_tables(question->comparison, 0, question->result);
        diff_table(question->comparison, &question->rows, question->result);
    }
}

static void answer_growth(struct question *question)
{
    const struct view *view = &question->view;
    struct view level = metric_is_level(view->metric) ? *view : view_with_metric(view, METRIC_LIVE);
    describe_view(&level, question->result);
    growth_table(&level, &question->rows, question->result);
}

static void answer_tree(struct question *question)
{
    if (describe(question)) {
        diff_call_tree(question->comparison, &question->calls, question->result);
    } else {
        call_tree_table(&question->view, &question->calls, question->result);
    }
}

static void answer_flame(struct question *question)
{
    describe(question);
    flame_tables(&question->view, question->comparison, &question->calls.walk,
                 arguments_has(question->query.arguments, "tiers"), question->result);
}

static void answer_graph(struct question *question)
{
    if (question->calls.walk.start) {
        graph_tables(&question->view, &question->calls, question->result);
    }
}

static void answer_source(struct question *question)
{
    struct source_finder kept = source_finder_of_model();
    struct listing_options options = {.method = flag(question, "focus"),
                                      .finder = question->sources ? question->sources : &kept,
                                      .context = ALL_LINES};
    const struct view *before =
        question->comparison ? &question->comparison->views[SIDE_BEFORE] : NULL;
    struct error error = {0};
    if (options.method &&
        !source_listing(before, &question->view, &options, question->result, &error)) {
        result_note(question->result, "%s", error.cause);
    }
}

static void answer_requests(struct question *question)
{
    requests_report(&question->view, question->rows.limit, question->result);
}

static void answer_slowest(struct question *question)
{
    chart_slow_requests(&question->view, question->rows.limit, flag(question, "one"),
                        question->result);
}

static void answer_heat(struct question *question)
{
    chart_heat_map(&question->view, question->result);
}

static void answer_tail(struct question *question)
{
    tail_report(&question->view, question->rows.limit, question->result);
}

static void answer_threads(struct question *question)
{
    threads_report(&question->view, question->rows.limit, question->rows.min_percent,
                   question->result);
}

static void answer_lanes(struct question *question)
{
    chart_lanes(&question->view, question->rows.limit, flag(question, "search"),
                arguments_has(question->query.arguments, "causes"), question->result);
}

static void answer_memory(struct question *question)
{
    memory_report(&question->view, question->result);
    chart_memory(&question->view, question->result);
}

static void answer_gc(struct question *question)
{
    if (question->comparison) {
        gc_compare(&question->comparison->views[SIDE_BEFORE], &question->view, question->result);
    } else {
        gc_report(&question->view, question->result);
    }
}

static void answer_pauses(struct question *question)
{
    chart_pauses(&question->view, question->result);
}

static void answer_explain(struct question *question)
{
    const struct view *view = &question->view;
    const char *which = flag(question, "pause");
    struct error ignored; /* anything but a time means the longest */
    int64_t time_ns;
    bool has_time = which && window_parse_moment(which, view->model, &time_ns, &ignored);
    const struct gc_pause *pause =
        has_time ? gc_nearest_pause(view, time_ns) : gc_longest_pause(view);
    if (pause) {
        gc_explain(view, pause, question->result);
        chart_neighbours(view, pause, question->result);
    }
}

static const struct kind {
    const char *name;
    void (*answer)(struct question *question);
    bool walks_calls;
} KINDS[] = {
    {"windows", answer_windows, false},   {"timeline", answer_timeline, false},
    {"phases", answer_phases, false},     {"summary", answer_summary, false},
    {"top", answer_top, false},           {"growth", answer_growth, false},
    {"tree", answer_tree, true},          {"flame", answer_flame, true},
    {"graph", answer_graph, true},        {"threads", answer_threads, false},
    {"lanes", answer_lanes, false},       {"gc", answer_gc, false},
    {"pauses", answer_pauses, false},     {"explain", answer_explain, false},
    {"tail", answer_tail, false},         {"source", answer_source, false},
    {"requests", answer_requests, false}, {"slowest", answer_slowest, false},
    {"heat", answer_heat, false},         {"memory", answer_memory, false},
    {"diff", answer_diff, false},
};

static bool read_labels(struct query *query, struct error *error)
{
    size_t count;
    const char *const *pairs = arguments_values(query->arguments, "label", &count);
    for (size_t i = 0; i < count; i++) {
        int key_length = (int)strcspn(pairs[i], "=");
        if (!pairs[i][key_length]) {
            return error_usage(error, "'%s' is no label; write KEY=VALUE", pairs[i]);
        }
        selection_add_label(&query->selection,
                            arena_format(&query->arena, "%.*s", key_length, pairs[i]),
                            pairs[i] + key_length + 1, &query->arena);
    }
    return true;
}

static bool read_options(struct question *question, const struct kind *kind, struct error *error)
{
    struct query *query = &question->query;
    question->rows = (struct row_options){.levels = {&BY_METHOD}, .level_count = 1};
    question->calls.walk.is_inverted = arguments_has(query->arguments, "inverted");
    if (!query_read_selection(query, error) || !read_labels(query, error)) {
        return false;
    }
    query->selection.subject = flag(question, "focus");
    question->rows.unfolding = question->calls.walk.unfolding =
        (struct unfolding){flag(question, "search"), query_list(query, "open")};
    return kind->walks_calls ? query_read_calls(query, &question->calls, error)
                             : query_read_rows(query, &question->rows, error);
}

/* Narrows the stacks as the flags say. A walk's start is a table of one model, so with two the
 * stacks are cut instead. */
static bool shape_stacks(struct question *question, const struct kind *kind, struct view *view,
                         struct error *error)
{
    struct arena *arena = &question->query.arena;
    const char *name = flag(question, "focus");
    const bool *focus = name ? view_find_method(view, name, arena, error) : NULL;
    if (name && !focus) { /* a method may be new since the baseline */
        focus = view == &question->view ? NULL
                                        : ARENA_NEW(arena, bool, view->model->functions.keys.count);
        if (!focus) {
            return false;
        }
    }
    bool is_inverted = question->calls.walk.is_inverted;
    if (kind->answer == answer_source) {
        return true;
    }
    if ((is_inverted && !question->has_two_models) || kind->answer == answer_graph) {
        question->calls.walk.start = view == &question->view ? focus : question->calls.walk.start;
    } else if (focus) {
        stacks_cut(view, focus, is_inverted, arena);
    }
    if (arguments_has(question->query.arguments, "fold")) {
        stacks_fold(view, focus, arena);
    }
    return true;
}

static bool move_window(struct view *view, struct span bounds, const char *text,
                        struct arena *arena, struct error *error)
{
    struct span window = view->model->extent;
    if (text && *text && !window_parse(text, view->model, &window, error)) {
        return false;
    }
    if (window.start_ns < window.end_ns && span_overlap(window, bounds) == 0 && text && *text) {
        return error_set(error, NULL, "the window lies outside the selected time");
    }
    *view = view_with_window(view, span_intersection(window, bounds));
    view_select_slow(view, arena);
    return true;
}

static bool open_view(struct question *question, const struct kind *kind,
                      struct question_input input, struct view *view, struct error *error)
{
    struct query *query = &question->query;
    bool may_lack_names = view != &question->view;
    if (!view_open(view, input.model, &query->selection, &query->arena, error) &&
        !(may_lack_names && view->lacks_a_name)) {
        return false;
    }
    const char *name = input.name ? input.name : flag(question, "input");
    view->input = name ? name : "";
    return shape_stacks(question, kind, view, error);
}

static bool open_baseline(struct question *question, const struct kind *kind,
                          struct question_input baseline, struct error *error)
{
    struct view before = question->view;
    if ((question->has_two_models && !open_view(question, kind, baseline, &before, error)) ||
        !move_window(&before, baseline.bounds, flag(question, "baseline"), &question->query.arena,
                     error)) {
        return false;
    }
    struct view views[] = {before, question->view};
    const struct builds *builds =
        kind->answer == answer_source ? NULL : builds_match(views, &question->query.arena);
    if (builds && builds->has_reopened && !shape_stacks(question, kind, views, error)) {
        return false;
    }
    question->sides = comparison_of(&views[SIDE_BEFORE], &views[SIDE_AFTER], NULL);
    question->sides.builds = builds;
    question->comparison = &question->sides;
    return true;
}

static const struct kind *parse(struct arguments *arguments, char *text, size_t size,
                                struct error *error)
{
    const struct flag *const lists[] = {FLAGS, ROW_FLAGS, SELECTION_FLAGS};
    if (!words_parse(arguments, lists, COUNT_OF(lists), text, size, error)) {
        return NULL;
    }
    for (const struct kind *kind = KINDS; kind < KINDS + COUNT_OF(KINDS); kind++) {
        if (strcmp(kind->name, text) == 0) {
            return kind;
        }
    }
    error_set(error, NULL, "there is no such question");
    return NULL;
}

void question_answer(struct question_input input, struct question_input baseline, char *words,
                     size_t size, struct buffer *out)
{
    struct error error = {0};
    struct arguments arguments = {0};
    struct question question = {.query.arguments = &arguments, .sources = input.sources};
    question.result = &question.query.result;
    const struct kind *kind = parse(&arguments, words, size, &error);
    question.has_two_models = flag(&question, "baseline") && baseline.model != input.model;
    /* The copies share all that the models hold, and only name it as this question asks. */
    struct model models[] = {*input.model, *baseline.model};
    models[0].shows_signatures = models[1].shows_signatures =
        arguments_has(&arguments, "signatures");
    baseline.model = baseline.model == input.model ? &models[0] : &models[1];
    input.model = &models[0];
    bool is_open =
        kind && read_options(&question, kind, &error) &&
        open_view(&question, kind, input, &question.view, &error) &&
        move_window(&question.view, input.bounds, flag(&question, "window"), &question.query.arena,
                    &error) &&
        (!flag(&question, "baseline") || open_baseline(&question, kind, baseline, &error));
    question.result->arena.failed |= question.query.arena.failed;
    if (is_open && !result_failed(question.result)) {
        kind->answer(&question);
    }
    answer_encode(question.result, is_open ? NULL : &error, out);
    result_release(question.result);
    arena_release(&question.query.arena);
    arguments_release(&arguments);
}
