#include "analyzer/engine/reports/diff.h"

#include "analyzer/engine/reports/describe.h"

#include <math.h>

static const char *const BASIS_NAMES[] = {"second", "request", "total"};
static const char *const BASIS_SUFFIXES[] = {"/s", " per request", ""};

struct diff {
    const struct comparison *comparison;
    struct tree tree;
    const struct dimension *const *levels; /* the first ones of the tree */
    size_t level_count;
    bool uses_totals;
    double threshold; /* of a significant p-value */
};

struct comparison comparison_of(const struct view *before, const struct view *after,
                                const double *requests)
{
    struct comparison comparison = {{*before, *after},
                                    BASIS_SECOND,
                                    .exposure = {view_metric_seconds(before, before->metric),
                                                 view_metric_seconds(after, after->metric), true}};
    if (requests) {
        comparison.basis = BASIS_REQUEST;
        comparison.exposure = (struct exposure){requests[SIDE_BEFORE], requests[SIDE_AFTER], false};
    } else if (metric_is_level(after->metric) || comparison.exposure.before == 0 ||
               comparison.exposure.after == 0) {
        comparison.basis = BASIS_TOTAL;
        comparison.exposure = (struct exposure){1, 1, false};
    }
    return comparison;
}

struct comparison comparison_per_request(const struct view *before, const struct view *after,
                                         struct arena *arena)
{
    struct divisor first = divisor_of_requests(before, arena);
    struct divisor second = divisor_of_requests(after, arena);
    struct comparison comparison = comparison_of(before, after, (double[]){first.all, second.all});
    comparison.requests[SIDE_BEFORE] = first;
    comparison.requests[SIDE_AFTER] = second;
    return comparison;
}

static enum unit unit_of(const struct comparison *comparison)
{
    return metric_unit(comparison->views[SIDE_AFTER].model, comparison->views[SIDE_AFTER].metric);
}

const char *comparison_text(const struct comparison *comparison, double value, struct arena *arena)
{
    return arena_format(arena, "%s%s", quantity_format(value, unit_of(comparison)).text,
                        value != 0 ? BASIS_SUFFIXES[comparison->basis] : "");
}

static double per_second(const struct view *view, double value)
{
    return metric_is_level(view->metric) ? NAN : value / view_metric_seconds(view, view->metric);
}

/* A side whose sampler was off has no figure, which is not the same as 0. */
static bool is_recorded(const struct comparison *comparison, enum side side)
{
    const struct view *view = &comparison->views[side];
    return kind_was_recorded(view->model, metric_kind(view->metric));
}

static struct change without_unknown_sides(const struct comparison *comparison,
                                           struct change change)
{
    bool has_before = is_recorded(comparison, SIDE_BEFORE);
    bool has_after = is_recorded(comparison, SIDE_AFTER);
    if (has_before && has_after) {
        return change;
    }
    return (struct change){.before = has_before ? change.before : NAN,
                           .after = has_after ? change.after : NAN,
                           .difference = NAN,
                           .margin = NAN,
                           .p_value = NAN};
}

static struct tally describe_side(const struct comparison *comparison, enum side side,
                                  struct result *result)
{
    const struct view *view = &comparison->views[side];
    struct tally sum = tally_view(view);
    sum.value = is_recorded(comparison, side) ? sum.value : NAN;
    struct table *record = result_table(result, TABLE_RECORD, side ? "after" : "before", NULL);
    describe_window(view, record);
    record_number(record, (struct column){"total", NULL, UNIT_COUNT, 0}, sum.value);
    record_number(record, (struct column){"per_s", NULL, UNIT_COUNT, 0},
                  per_second(view, sum.value));
    record_number(record, (struct column){"samples", NULL, UNIT_COUNT, 0}, tally_samples(&sum));
    double exposure = side ? comparison->exposure.after : comparison->exposure.before;
    const char *title = side ? "After: " : "Before:";
    const char *argument = view_argument(view, &result->arena);
    if (isnan(sum.value)) {
        result_say(result, "%s not recorded in %s", title, argument);
    } else {
        result_say(result, "%s %s, from %s of %s", title,
                   comparison_text(comparison, sum.value / exposure, &result->arena),
                   samples_text(&sum, &result->arena), argument);
    }
    if (sum.samples == 0) {
        describe_emptiness(view, result);
    }
    describe_input(view, result);
    return sum;
}

void diff_describe(const struct comparison *comparison, struct result *result)
{
    struct arena *arena = &result->arena;
    const struct view *view = &comparison->views[SIDE_AFTER];
    result_say(result, "%s", metric_title(view->model, view->metric));
    struct tally before = describe_side(comparison, SIDE_BEFORE, result);
    struct tally after = describe_side(comparison, SIDE_AFTER, result);
    struct change change =
        without_unknown_sides(comparison, tally_compare(&before, &after, comparison->exposure));
    bool is_significant = fabs(change.difference) > change.margin;
    double percent = percent_of(change.difference, change.before);
    if (isnan(change.difference)) {
        result_say(result, "Change: not known");
    } else if (!isfinite(change.margin)) {
        result_say(result, "Change: %s%s%s, which may or may not be sampling noise",
                   change.difference > 0 ? "+" : "",
                   comparison_text(comparison, change.difference, arena),
                   isnan(percent) ? "" : arena_format(arena, " (%+.0f%%)", percent));
    } else {
        result_say(result, "Change: %s%s +- %s%s%s", change.difference > 0 ? "+" : "",
                   comparison_text(comparison, change.difference, arena),
                   comparison_text(comparison, change.margin, arena),
                   isnan(percent) ? "" : arena_format(arena, " (%+.0f%%)", percent),
                   is_significant ? "" : ", which is within the sampling noise");
    }

    struct table *record = result_table(result, TABLE_RECORD, NULL, NULL);
    record_text(record, (struct column){.key = "metric"}, view_metric_name(view));
    record_text(record, (struct column){.key = "unit"},
                metric_unit_name(view->model, view->metric));
    record_text(record, (struct column){.key = "basis"}, BASIS_NAMES[comparison->basis]);
    record_number(record, (struct column){"change", NULL, UNIT_NUMBER, 0}, change.difference);
    record_number(record, (struct column){"margin", NULL, UNIT_NUMBER, 0}, change.margin);
    record_number(record, (struct column){"significant", NULL, UNIT_BOOLEAN, 0}, is_significant);
    if (metric_unit(comparison->views[SIDE_BEFORE].model, view->metric) != unit_of(comparison)) {
        result_note(result, "The two sides measure in different units, and cannot be compared.");
    }
    if (comparison->basis == BASIS_TOTAL && !metric_is_level(view->metric)) {
        result_note(result, "An input has no duration, so totals are compared, and not rates.");
    }
    code_describe_libraries(comparison->builds, result);
    code_note_limits(comparison->builds, result);
}

static struct change change_of(const struct diff *diff, const struct node *node,
                               const struct tally *self, const struct tally *total)
{
    const struct tally *sides = diff->uses_totals ? total : self;
    const struct divisor *requests = diff->comparison->requests;
    struct exposure exposure = diff->comparison->exposure;
    if (requests->by_name) {
        exposure.before =
            divisor_for(&requests[SIDE_BEFORE], &diff->tree, node, diff->levels, diff->level_count);
        exposure.after =
            divisor_for(&requests[SIDE_AFTER], &diff->tree, node, diff->levels, diff->level_count);
    }
    return tally_compare(&sides[SIDE_BEFORE], &sides[SIDE_AFTER], exposure);
}

/* Weighs nodes by their change, and finds the threshold for those down to `max_depth`. */
static void weigh(struct diff *diff, size_t max_depth)
{
    struct tree *tree = &diff->tree;
    double *p_values = ARENA_NEW(&tree->arena, double, tree->nodes.count);
    size_t count = 0;
    for (size_t id = 1; p_values && id < tree->nodes.count; id++) {
        struct node *node = &tree->nodes.items[id];
        struct change change = change_of(diff, node, node->self, node->total);
        bool has_samples = change.before > 0 || change.after > 0;
        node->weight = has_samples ? fmax(fabs(change.difference), 0x1p-100) : 0;
        p_values[count] = change.p_value;
        count += has_samples && node->depth <= max_depth;
    }
    diff->threshold = significance_threshold(p_values, count);
}

static void add_columns(struct table *table, const struct comparison *comparison)
{
    enum unit unit = unit_of(comparison);
    unsigned rate = comparison->basis == BASIS_SECOND ? COLUMN_PER_SECOND : 0;
    const struct column columns[] = {
        {"before", "BEFORE", unit, rate},
        {"after", "AFTER", unit, rate | COLUMN_OPTIONAL},
        {"change", "CHANGE", unit, rate | COLUMN_SIGNED},
        {"margin", "+-", unit, rate},
        {NULL, "", UNIT_TEXT, 0},
        {NULL, "CODE", UNIT_TEXT, 0},
        {"before_per_s", NULL, unit, 0},
        {"after_per_s", NULL, unit, 0},
        {"before_samples", NULL, UNIT_COUNT, 0},
        {"after_samples", NULL, UNIT_COUNT, 0},
        {"significant", NULL, UNIT_BOOLEAN, 0},
    };
    table_columns(table, columns, COUNT_OF(columns));
}

/* They come last, so that the columns of a CSV file keep their places. */
static void add_code_columns(struct table *table)
{
    table_column(table, (struct column){"code_changed", NULL, UNIT_BOOLEAN, 0});
    table_column(table, (struct column){"line_changed", NULL, UNIT_BOOLEAN, 0});
    table_column(table, (struct column){"before_name", NULL, UNIT_NAME, 0});
}

static void add_code_cells(struct table *table, struct code_history code)
{
    table_number(table, code_change_number(code.method));
    table_number(table, code_change_number(code.line));
    table_text(table, code.before_name);
}

/* `below` names the rows under the diff's own levels. */
static struct code_history history_of(struct diff *diff, const struct tree_row *row,
                                      const struct dimension *below)
{
    if (row->folded_count) {
        return (struct code_history){0};
    }
    return code_history_of(diff->comparison->builds, &diff->tree, row->node,
                           row->depth < diff->level_count ? diff->levels[row->depth] : below,
                           &diff->tree.arena);
}

static void add_cells(struct table *table, const struct diff *diff, const struct tree_row *row,
                      struct code_history code)
{
    const struct tally *sides = diff->uses_totals ? row->total : row->self;
    struct change change =
        without_unknown_sides(diff->comparison, change_of(diff, row->node, row->self, row->total));
    bool is_significant = !row->folded_count && change.p_value <= diff->threshold;
    const char *mark = is_significant ? "*" : NULL;
    if (is_significant && (change.before == 0 || change.after == 0)) {
        mark = change.before == 0 ? "* new" : "* gone";
    }
    if (table) {
        code_note_name(diff->comparison->builds, tree_name(&diff->tree, row->node), table->result);
    }
    table_row(table, row->depth);
    table_number(table, change.before);
    table_number(table, change.after);
    table_number(table, change.difference);
    table_number(table, change.margin);
    table_text(table, mark);
    table_text(table, code.method == CODE_EDITED ? "edited" : NULL);
    for (int side = 0; side < SIDE_COUNT; side++) {
        double value = is_recorded(diff->comparison, (enum side)side) ? sides[side].value : NAN;
        table_number(table, per_second(&diff->comparison->views[side], value));
    }
    table_number(table, tally_samples(&sides[SIDE_BEFORE]));
    table_number(table, tally_samples(&sides[SIDE_AFTER]));
    table_number(table, is_significant);
}

/* The larger of the two sides' totals, to which a row's size is compared. */
static double scale_of(const struct diff *diff)
{
    const struct tally *whole = diff->tree.nodes.items[ROOT_NODE].total;
    struct change change = change_of(diff, &diff->tree.nodes.items[ROOT_NODE], whole, whole);
    return fmax(change.before, change.after);
}

static bool add_groups(struct diff *diff, const struct grouping *grouping)
{
    const struct view *views = diff->comparison->views;
    diff->levels = grouping->levels;
    diff->level_count = grouping->level_count;
    return tree_start(&diff->tree) &&
           tree_add_groups(&diff->tree, &views[SIDE_BEFORE], SIDE_BEFORE, grouping) &&
           tree_add_groups(&diff->tree, &views[SIDE_AFTER], SIDE_AFTER, grouping);
}

void diff_table(const struct comparison *comparison, const struct row_options *options,
                struct result *result)
{
    struct diff diff = {.comparison = comparison, .uses_totals = options->uses_totals};
    struct grouping grouping = grouping_with_origins(options, comparison->views[0].metric);
    grouping.levels_with_totals *= options->uses_totals;
    bool is_nested = options->level_count > 1;
    const struct tree_row *rows = NULL;
    size_t count = 0;
    if (add_groups(&diff, &grouping)) {
        weigh(&diff, options->level_count);
        struct tree_cut cut = {scale_of(&diff) * options->min_percent / 100, options->limit,
                               options->level_count};
        rows = tree_sort(&diff.tree, cut.min_weight) ? tree_rows(&diff.tree, cut, &count) : NULL;
    }
    struct table *table =
        result_table(result, is_nested ? TABLE_TREE : TABLE_ROWS, options->key, options->title);
    add_columns(table, comparison);
    origin_columns(table, options, &grouping);
    add_code_columns(table);
    for (size_t i = 0; i < count; i++) {
        if (!rows[i].folded_count || (is_nested && !options->uses_totals)) {
            struct code_history code = history_of(&diff, &rows[i], &BY_METHOD);
            add_cells(table, &diff, &rows[i], code);
            origin_cells(table, &diff.tree, &rows[i], options, &grouping);
            add_code_cells(table, code);
        } else if (!is_nested && !options->is_brief) {
            result_say(result, "%u more row%s changed less; --limit 0 shows all.",
                       rows[i].folded_count, plural_s(rows[i].folded_count));
        }
    }
    result->main_table = options->is_brief ? result->main_table : table;
    result->arena.failed |= diff.tree.arena.failed;
    tree_release(&diff.tree);
}

/* A node weighs as much as the largest change below it, so that changes which cancel are seen. */
static void lift_weights(struct tree *tree)
{
    for (size_t id = tree->nodes.count; id-- > 1;) {
        struct node *parent = &tree->nodes.items[tree->nodes.items[id].parent];
        parent->weight = fmax(parent->weight, tree->nodes.items[id].weight);
    }
}

void diff_call_tree(const struct comparison *comparison, const struct call_tree_options *options,
                    struct result *result)
{
    struct diff diff = {.comparison = comparison,
                        .levels = &options->walk.first_level,
                        .level_count = options->walk.first_level != NULL,
                        .uses_totals = true};
    struct tree *tree = &diff.tree;
    const struct tree_row *rows = NULL;
    size_t count = 0;
    if (tree_start(tree) && tree_add_calls(tree, comparison->views, SIDE_COUNT, &options->walk)) {
        weigh(&diff, SIZE_MAX);
        lift_weights(tree);
        struct tree_cut cut =
            call_tree_cut(tree, options, scale_of(&diff) * options->walk.min_share);
        rows = tree_sort(tree, cut.min_weight) ? tree_rows(tree, cut, &count) : NULL;
    }
    struct table *table = result_table(result, TABLE_TREE, "rows", NULL);
    result->main_table = table;
    add_columns(table, comparison);
    table_column(table, (struct column){"name", options->walk.dimension->title, UNIT_NAME, 0});
    add_code_columns(table);
    for (size_t i = 0; i < count; i++) {
        struct code_history code = history_of(&diff, &rows[i], options->walk.dimension);
        add_cells(table, &diff, &rows[i], code);
        table_row_name(table, tree, &rows[i]);
        add_code_cells(table, code);
    }
    result->arena.failed |= tree->arena.failed;
    tree_release(tree);
}

const char *diff_leader(const struct comparison *comparison, const struct dimension *dimension,
                        struct change *change, struct arena *arena)
{
    struct diff diff = {.comparison = comparison};
    struct grouping grouping = {.levels = {dimension}, .level_count = 1};
    const struct node *leader = NULL;
    double largest = 0;
    bool has_memory = add_groups(&diff, &grouping);
    for (size_t id = 1; has_memory && id < diff.tree.nodes.count; id++) {
        const struct node *node = &diff.tree.nodes.items[id];
        struct change each = change_of(&diff, node, node->self, node->total);
        double size = fabs(each.difference);
        if (size > largest) {
            largest = size;
            leader = node;
            *change = each;
        }
    }
    const char *name = leader ? arena_format(arena, "%s", tree_name(&diff.tree, leader)) : NULL;
    arena->failed |= !has_memory;
    tree_release(&diff.tree);
    return name;
}
