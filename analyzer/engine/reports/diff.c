#include "analyzer/engine/reports/diff.h"

#include "analyzer/engine/reports/describe.h"

#include <math.h>

struct diff {
    const struct comparison *comparison;
    struct tree tree;
    const struct dimension *const *levels; /* the first ones of the tree */
    size_t level_count;
    bool uses_totals;
    double threshold; /* of a significant p-value */
};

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
    enum unit unit = comparison_unit(comparison);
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
        comparison_known_part(diff->comparison, change_of(diff, row->node, row->self, row->total));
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
        double value = diff->comparison->has_side[side] ? sides[side].value : NAN;
        table_number(table, comparison_rate(&diff->comparison->views[side], value));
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
                               options->level_count, options->unfolding};
        rows = tree_sort(&diff.tree, tree_cut_ranked_weight(&cut))
                   ? tree_rows(&diff.tree, cut, &count)
                   : NULL;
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
        rows = tree_sort(tree, tree_cut_ranked_weight(&cut)) ? tree_rows(tree, cut, &count) : NULL;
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
