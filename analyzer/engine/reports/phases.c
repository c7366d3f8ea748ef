#include "analyzer/engine/reports/phases.h"

#include "analyzer/engine/reports/describe.h"
#include "analyzer/engine/reports/diff.h"
#include "analyzer/engine/reports/warm_up.h"
#include "analyzer/engine/stats/change_points.h"
#include "analyzer/engine/stats/steps.h"

#include <math.h>

#define MIN_STEP_NS (100 * NS_PER_MILLISECOND)

enum {
    MAX_STEPS = 4000,
    SIGNALS_PER_METRIC = 2,
    MAX_SEARCHED_METRICS = MAX_SIGNALS / SIGNALS_PER_METRIC,
};

struct search {
    struct view views[MAX_SEARCHED_METRICS];
    size_t view_count;
    struct span *steps; /* those that were recorded whole */
    size_t step_count;
    struct signal signals[MAX_SIGNALS];
    size_t edges[MAX_CHANGE_POINTS + 2];
    size_t phase_count;
    const char *selection_flags;
};

static void choose_views(struct search *search, const struct view *view)
{
    const enum metric defaults[MAX_SEARCHED_METRICS] = {METRIC_CPU, METRIC_ALLOC};
    for (size_t i = 0; i < (view->selection->has_metric ? 1 : MAX_SEARCHED_METRICS); i++) {
        struct view each =
            view_with_metric(view, view->selection->has_metric ? view->metric : defaults[i]);
        if (tally_view(&each).samples > 0) {
            search->views[search->view_count++] = each;
        }
    }
}

static void choose_steps(struct search *search, const struct view *view, struct arena *arena)
{
    struct steps steps = steps_of(view, MAX_STEPS, MIN_STEP_NS);
    search->steps = ARENA_NEW(arena, struct span, steps.count);
    for (size_t i = 0; search->steps && i < steps.count; i++) {
        struct span span = steps_span(&steps, i);
        if (model_covered_ns(view->model, span) * 2 > steps.length_ns) {
            search->steps[search->step_count++] = span;
        }
    }
}

/* `ranking` has the view's names along the dimension, largest first. */
static void fill_steps(const struct search *search, const struct view *view,
                       const struct dimension *dimension, struct tree *ranking,
                       struct signal_step *steps)
{
    size_t name_count = ranking->names.keys.count;
    uint8_t *columns = ARENA_NEW(&ranking->arena, uint8_t, name_count); /* 0 takes the rest */
    struct namer namer;
    if (!namer_start(&namer, view, dimension, &ranking->names, &ranking->arena)) {
        return;
    }
    for (uint8_t rank = 0; rank + 1 < SIGNAL_WIDTH && rank < ranking->nodes.count - 1; rank++) {
        columns[tree_child_at(ranking, ranking->nodes.items, rank)->name] = rank + 1;
    }
    for (size_t i = 0; i < search->step_count; i++) {
        struct view step = view_with_window(view, search->steps[i]);
        double seconds = view_metric_seconds(&step, step.metric);
        steps[i].is_known = view_was_sampled(&step);
        struct sample sample;
        for (struct cursor cursor = view_cursor(&step); cursor_next(&cursor, &sample);) {
            uint32_t name = namer_sample(&namer, &sample);
            steps[i].amounts.columns[name < name_count ? columns[name] : 0] +=
                sample.value / seconds;
        }
    }
}

static bool build_signal(struct search *search, size_t index, struct arena *arena)
{
    const struct view *view = &search->views[index / SIGNALS_PER_METRIC];
    const struct dimension *dimension = index % SIGNALS_PER_METRIC ? &BY_CLASS : &BY_OWN;
    struct signal_step *steps = ARENA_NEW(arena, struct signal_step, search->step_count);
    struct tree ranking;
    if (tree_of_groups(&ranking, view, &dimension, 1) && steps) {
        fill_steps(search, view, dimension, &ranking, steps);
    }
    arena->failed |= ranking.arena.failed;
    tree_release(&ranking);
    return signal_start(&search->signals[index], steps, search->step_count, arena);
}

static struct view phase_view(const struct search *search, size_t view_index, size_t phase)
{
    const struct view *view = &search->views[view_index];
    bool is_last = phase + 1 == search->phase_count;
    struct span span = {search->steps[search->edges[phase]].start_ns,
                        is_last ? view->window.end_ns
                                : search->steps[search->edges[phase + 1]].start_ns};
    return view_with_window(view, span);
}

static struct comparison around(const struct search *search, size_t view_index, size_t phase)
{
    struct view before = phase_view(search, view_index, phase - 1);
    struct view after = phase_view(search, view_index, phase);
    return comparison_of(&before, &after, NULL);
}

/* One metric's shift at the start of a phase: its signals' shifts, taken together. */
static struct shift shift_at(const struct search *search, size_t view_index, size_t phase)
{
    const size_t *edge = &search->edges[phase];
    struct shift whole = {0};
    for (size_t i = 0; i < SIGNALS_PER_METRIC; i++) {
        const struct signal *signal = &search->signals[view_index * SIGNALS_PER_METRIC + i];
        struct shift shift = signal_shift(signal, edge[-1], edge[0], edge[1]);
        whole.score += shift.changes_rate || shift.changes_mix ? shift.score : 0;
        whole.moved = fmax(whole.moved, shift.moved);
        whole.changes_rate |= shift.changes_rate;
        whole.changes_mix |= shift.changes_mix;
    }
    return whole;
}

static const char *describe_shift(const struct comparison *comparison, struct shift shift,
                                  struct arena *arena)
{
    const struct view *view = &comparison->views[SIDE_AFTER];
    const char *text = metric_title(view->model, view->metric);
    if (shift.changes_rate) {
        struct tally before = tally_view(&comparison->views[SIDE_BEFORE]);
        struct tally after = tally_view(view);
        struct change change = tally_compare(&before, &after, comparison->exposure);
        text = arena_format(arena, "%s goes from %s to %s%s", text,
                            comparison_text(comparison, change.before, arena),
                            comparison_text(comparison, change.after, arena),
                            shift.changes_mix ? ", and" : ".");
    }
    if (shift.changes_mix) {
        text = arena_format(arena, "%s changes %.0f%% of its mix.", text, 100 * shift.moved);
    }
    return text;
}

static void add_change(const struct search *search, size_t phase, struct table *table,
                       struct arena *arena)
{
    const char *description = "";
    size_t main_index = 0;
    struct shift main_shift = {0};
    for (size_t i = 0; i < search->view_count; i++) {
        struct shift shift = shift_at(search, i, phase);
        if (shift.score > 0) {
            struct comparison comparison = around(search, i, phase);
            description = arena_format(arena, "%s%s%s", description, *description ? " " : "",
                                       describe_shift(&comparison, shift, arena));
        }
        if (shift.score > main_shift.score) {
            main_shift = shift;
            main_index = i;
        }
    }
    struct comparison comparison = around(search, main_index, phase);
    const struct view *after = &comparison.views[SIDE_AFTER];
    struct change change = {0};
    const char *leader = diff_leader(&comparison, &BY_OWN, &change, arena);
    table_row(table, 0);
    table_number(table, view_offset(after, after->window.start_ns));
    table_text(table, metric_describe(after->metric).name);
    table_number(table, main_shift.score);
    table_number(table, main_shift.changes_rate);
    table_number(table, main_shift.changes_mix);
    table_text(table, arena_format(arena, "%s%s", change.difference > 0 ? "+" : "",
                                   comparison_text(&comparison, change.difference, arena)));
    table_text(table, leader);
    table_text(table, description);
    table_text(table, arena_format(arena, "jvmprof diff %s %s --metric %s%s",
                                   view_argument(&comparison.views[SIDE_BEFORE], arena),
                                   view_argument(after, arena), metric_describe(after->metric).name,
                                   search->selection_flags));
}

static void add_changes(const struct search *search, struct result *result)
{
    const struct column columns[] = {
        {"time_ns", "AT", UNIT_OFFSET, 0},
        {"metric", "METRIC", UNIT_TEXT, 0},
        {"score", "SCORE", UNIT_NUMBER, 0},
        {"rate_changed", NULL, UNIT_BOOLEAN, 0},
        {"mix_changed", NULL, UNIT_BOOLEAN, 0},
        {NULL, "MOST CHANGE", UNIT_TEXT, 0},
        {"name", "UNDER", UNIT_NAME, 0},
        {"description", "", UNIT_TEXT, COLUMN_OWN_LINE},
        {"command", "$", UNIT_NAME, COLUMN_OWN_LINE},
    };
    struct table *table = result_table(result, TABLE_ROWS, "rows", NULL);
    result->main_table = table;
    table_columns(table, columns, COUNT_OF(columns));
    for (size_t phase = 1; phase < search->phase_count; phase++) {
        add_change(search, phase, table, &result->arena);
    }
}

static void add_phases(const struct search *search, struct result *result)
{
    struct table *table = result_table(result, TABLE_ROWS, "phases", NULL);
    table_column(table, (struct column){"start_ns", "FROM", UNIT_OFFSET, 0});
    table_column(table, (struct column){"end_ns", "TO", UNIT_OFFSET, 0});
    for (size_t i = 0; i < search->view_count; i++) {
        const struct view *view = &search->views[i];
        const char *name = metric_describe(view->metric).name;
        bool is_level = metric_is_level(view->metric);
        table_column(
            table, (struct column){is_level ? name : arena_format(&result->arena, "%s_per_s", name),
                                   metric_title(view->model, view->metric),
                                   metric_unit(view->model, view->metric),
                                   is_level ? 0 : COLUMN_PER_SECOND});
    }
    for (size_t phase = 0; phase < search->phase_count; phase++) {
        struct view view = phase_view(search, 0, phase);
        table_row(table, 0);
        table_number(table, view_offset(&view, view.window.start_ns));
        table_number(table, view_offset(&view, view.window.end_ns));
        for (size_t i = 0; i < search->view_count; i++) {
            view = phase_view(search, i, phase);
            double seconds =
                metric_is_level(view.metric) ? 1 : view_metric_seconds(&view, view.metric);
            table_number(table, view_was_sampled(&view) ? tally_view(&view).value / seconds : NAN);
        }
    }
}

static void find_phases(struct search *search, size_t limit, struct arena *arena)
{
    struct signals signals = {search->signals, search->view_count * SIGNALS_PER_METRIC,
                              search->step_count};
    for (size_t i = 0; i < signals.count; i++) {
        if (!build_signal(search, i, arena)) {
            return;
        }
    }
    search->phase_count = change_points_find(&signals, limit ? limit : SIZE_MAX, search->edges);
}

void phases_report(const struct view *view, size_t limit, const char *selection_flags,
                   struct result *result)
{
    struct search search = {.selection_flags = selection_flags};
    choose_views(&search, view);
    choose_steps(&search, view, &result->arena);
    if (search.view_count == 0) {
        describe_emptiness(view, result);
    } else if (search.step_count < (size_t)2 * MIN_PHASE_STEPS) {
        result_note(result, "Finding phases takes at least 2 s of samples with their times.");
    } else {
        find_phases(&search, limit, &result->arena);
    }
    add_phases(&search, result);
    add_changes(&search, result);
    warm_up_table(view, result);
    if (search.phase_count == 1) {
        result_note(result, "No rate changed by half, and no mix by a quarter, beyond the noise.");
    }
    describe_input(view, result);
}
