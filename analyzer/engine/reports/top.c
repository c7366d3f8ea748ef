#include "analyzer/engine/reports/top.h"

#include "analyzer/engine/reports/describe.h"
#include "analyzer/engine/select/names.h"
#include "profile/format.h"
#include "profile/tiers.h"

#include <math.h>
#include <string.h>

enum {
    MAX_LISTED_KEYS = 12
};

const char *table_row_name(struct table *table, const struct tree *tree, const struct tree_row *row)
{
    if (!table) {
        return "";
    }
    const char *name = tree_name(tree, row->node);
    if (row->folded_count) {
        name = arena_format(&table->result->arena, "[%u more]", row->folded_count);
    } else {
        table_set_frame(table, tree_frame(tree, row->node));
    }
    table_text(table, name);
    return name;
}

struct grouping grouping_with_origins(const struct row_options *options, enum metric metric)
{
    struct grouping grouping = {.level_count = options->level_count,
                                .levels_with_totals = options->level_count};
    for (size_t i = 0; i < options->level_count; i++) {
        grouping.levels[i] = options->levels[i];
    }
    const struct dimension *last = options->levels[options->level_count - 1];
    bool has_classes = !dimension_names_frames(&BY_CLASS, metric);
    if (options->level_count == 1 && has_classes && (last == &BY_SITE || last == &BY_OWN)) {
        grouping.levels[grouping.level_count++] = &BY_CLASS;
    }
    if (last == &BY_METHOD || last == &BY_LINE || last == &BY_SITE ||
        (last == &BY_CLASS && has_classes)) {
        grouping.levels[grouping.level_count++] = &BY_OWN;
    }
    return grouping;
}

void origin_columns(struct table *table, const struct row_options *options,
                    const struct grouping *grouping)
{
    if (!table) {
        return;
    }
    const char *title = options->levels[0]->title;
    for (size_t i = 1; i < options->level_count; i++) {
        title = arena_format(&table->result->arena, "%s > %s", title, options->levels[i]->title);
    }
    table_column(table, (struct column){"name", title, UNIT_NAME, 0});
    for (size_t i = options->level_count; i < grouping->level_count; i++) {
        bool is_class = grouping->levels[i] == &BY_CLASS;
        table_column(table, (struct column){.key = is_class ? "mostly_class" : "mostly_from"});
        table_column(table, (struct column){
                                NULL, is_class ? "MOSTLY" : "MOSTLY FROM", UNIT_NAME,
                                is_class && i + 1 < grouping->level_count ? COLUMN_OPTIONAL : 0});
    }
}

void origin_cells(struct table *table, const struct tree *tree, const struct tree_row *row,
                  const struct row_options *options, const struct grouping *grouping)
{
    if (!table) {
        return;
    }
    const char *name = table_row_name(table, tree, row);
    bool has_origins = !row->folded_count && row->node->depth == options->level_count;
    const struct node *origin = has_origins ? row->node : NULL;
    for (size_t i = options->level_count; i < grouping->level_count; i++) {
        origin = tree_child_at(tree, origin, 0);
        const char *whole = origin ? tree_name(tree, origin) : NULL;
        const char *brief = NULL;
        if (whole && strcmp(whole, name) != 0) {
            size_t package = grouping->levels[i] == &BY_CLASS ? name_class_length(whole) : 0;
            brief = package ? whole + package + 1 : name_without_package(whole);
        }
        table_text(table, whole);
        table_text(table, brief);
    }
}

/* Rows that tie on self, as all do that only call others, are ranked by total. */
static void weigh(struct tree *tree, const struct row_options *options, enum unit unit)
{
    double whole = tree->nodes.items[ROOT_NODE].total->value;
    double step = unit == UNIT_NUMBER ? 1 / FRACTION_PARTS : 1; /* between two values */
    for (size_t id = 0; id < tree->nodes.count && whole > 0; id++) {
        struct node *node = &tree->nodes.items[id];
        node->weight = options->uses_totals
                           ? node->total->value
                           : node->self->value + step * node->total->value / whole / 2;
    }
}

static void add_columns(struct table *table, const struct view *view,
                        const struct row_options *options)
{
    enum unit unit = metric_unit(view->model, view->metric);
    bool has_totals = false;
    for (size_t i = 0; i < options->level_count; i++) {
        has_totals |= dimension_names_frames(options->levels[i], view->metric);
    }
    has_totals &= !options->is_brief;
    bool shows_counts = !metric_describe(view->metric).adds_counts && !options->is_brief;
    const char *count_title = metric_row(view->metric)->count_title;
    const struct column columns[] = {
        {"self", has_totals ? "SELF" : "AMOUNT", unit, 0},
        {"self_percent", "%", UNIT_PERCENT, 0},
        {"total", has_totals ? "TOTAL" : NULL, unit, 0},
        {"total_percent", has_totals ? "%" : NULL, UNIT_PERCENT, COLUMN_OPTIONAL},
        {"samples", NULL, UNIT_COUNT, 0},
        {"margin", NULL, unit, 0},
        {"count", shows_counts ? count_title : NULL, UNIT_COUNT, COLUMN_OPTIONAL},
    };
    table_columns(table, columns, COUNT_OF(columns));
    if (metric_is_level(view->metric)) {
        table_column(table, (struct column){"age_ns", "AGE", UNIT_NANOSECONDS, 0});
    }
}

static void add_cells(struct table *table, const struct view *view, const struct tree_row *row,
                      double whole, double divisor)
{
    const struct tally *self = row->self;
    double total = row->folded_count ? NAN : row->total->value;
    table_row(table, row->depth);
    table_number(table, self->value / divisor);
    table_number(table, percent_of(self->value, whole));
    table_number(table, total / divisor);
    table_number(table, percent_of(total, whole));
    table_number(table, tally_samples(self));
    table_number(table, round(Z_95 * sqrt(self->variance)) / divisor);
    table_number(table, self->count > 0 ? self->count / divisor : NAN);
    if (metric_is_level(view->metric)) {
        table_number(table, self->age_sum > 0 ? round(self->age_sum / self->value) : NAN);
    }
}

static void add_rows(struct tree *tree, const struct view *view, const struct row_options *options,
                     const struct grouping *grouping, struct result *result)
{
    double whole = tree->nodes.items[ROOT_NODE].total->value;
    bool is_nested = options->level_count > 1;
    struct table *table =
        result_table(result, is_nested ? TABLE_TREE : TABLE_ROWS, options->key, options->title);
    add_columns(table, view, options);
    origin_columns(table, options, grouping);

    struct tree_cut cut = {whole * options->min_percent / 100, options->limit, options->level_count,
                           options->unfolding};
    size_t count = 0;
    const struct tree_row *rows =
        tree_sort(tree, tree_cut_ranked_weight(&cut)) ? tree_rows(tree, cut, &count) : NULL;
    for (size_t i = 0; i < count; i++) {
        const struct tree_row *row = &rows[i];
        if (!row->folded_count || (is_nested && row->self->value > 0)) {
            add_cells(
                table, view, row, whole,
                divisor_for(&options->per, tree, row->node, options->levels, options->level_count));
            origin_cells(table, tree, row, options, grouping);
        } else if (!is_nested && !options->is_brief) {
            result_say(result, "%u more %s %.1f%%; --limit 0 shows all.", row->folded_count,
                       row->folded_count == 1 ? "row holds" : "rows hold",
                       percent_of(row->self->value, whole));
        }
    }
}

/* Says so if no sample has the key of --by label:KEY, and lists the keys that samples have. */
static void note_missing_label(const struct model *model, const char *key, struct result *result)
{
    uint32_t wanted = model_find_string(model, key);
    bool *is_listed = ARENA_NEW(&result->arena, bool, model->strings.keys.count);
    const char *list = "";
    size_t count = 0;
    for (uint32_t id = 0; is_listed && id < model->contexts.keys.count; id++) {
        const struct context *context = model_context_at(model, id);
        if (model_label(model, context, wanted)) {
            return;
        }
        for (uint32_t i = 0; i < context->label_count && count <= MAX_LISTED_KEYS; i++) {
            uint32_t other = context->labels[i].key;
            if (!is_listed[other]) {
                is_listed[other] = true;
                list =
                    arena_format(&result->arena, "%s%s%s", list, count ? ", " : "; the input has: ",
                                 count < MAX_LISTED_KEYS ? model_text(model, other) : "more");
                count++;
            }
        }
    }
    result_note(result, "The samples of this metric have no label '%s'%s.", key, list);
}

static void note_unknown_holders(const struct tree *tree, const struct view *view,
                                 struct result *result)
{
    if (view->selection->names_holders && view->model->records[RECORD_LOCK_HOLDER].count > 0 &&
        model_fact(view->model, FACT_AGENT_VERSION) &&
        interner_find(&tree->names, UNKNOWN_NAME, strlen(UNKNOWN_NAME)) != NO_ID) {
        result_note(result,
                    "A holder is " UNKNOWN_NAME " where the lock has no owner, or the waits "
                    "were too short or too rare: the agent looks ten times a second.");
    }
}

static bool has_name(const struct tree *tree, const char *name)
{
    return interner_find(&tree->names, name, strlen(name)) != NO_ID;
}

void note_tiers(bool has_any, bool has_compiled, struct result *result)
{
    if (has_compiled) {
        result_note(result, "The JDK's Flight Recorder does not tell c1 from c2, so both are "
                            "'compiled'.");
    } else if (!has_any) {
        result_note(result, "These samples have no tier. Only CPU samples do, from the current "
                            "agent or a JFR file.");
    }
}

static void note_unknown_tiers(const struct tree *tree, struct result *result)
{
    bool has_any = false;
    for (int tier = TIER_UNKNOWN + 1; tier < TIER_COUNT; tier++) {
        has_any |= has_name(tree, tier_name(tier));
    }
    note_tiers(has_any, has_name(tree, tier_name(TIER_COMPILED)), result);
}

void top_table(const struct view *view, const struct row_options *options, struct result *result)
{
    struct grouping grouping = grouping_with_origins(options, view->metric);
    /* Most of a drill-down is folded. A flat list tells how many rows --limit 0 would add. */
    if (options->level_count > 1 && !options->uses_totals &&
        unfolding_is_empty(&options->unfolding)) {
        grouping.min_share = options->min_percent / 100;
    }
    for (size_t i = 0; i < options->level_count; i++) {
        const struct dimension *level = options->levels[i];
        if (level->label_key && strcmp(level->label_key, level->title) == 0) { /* label:KEY */
            note_missing_label(view->model, level->label_key, result);
        } else if (level == &BY_REQUEST) {
            describe_warnings(view->model, TOPIC_REQUESTS, result);
        }
    }
    struct tree tree;
    if (tree_start(&tree) && tree_add_groups(&tree, view, SIDE_BEFORE, &grouping)) {
        weigh(&tree, options, metric_unit(view->model, view->metric));
        add_rows(&tree, view, options, &grouping, result);
        note_unknown_holders(&tree, view, result);
        for (size_t i = 0; i < options->level_count && tree.nodes.count > 1; i++) {
            if (options->levels[i] == &BY_TIER) {
                note_unknown_tiers(&tree, result);
            }
        }
    }
    result->arena.failed |= tree.arena.failed;
    tree_release(&tree);
}
