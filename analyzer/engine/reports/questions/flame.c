#include "analyzer/engine/reports/questions/flame.h"

#include "analyzer/engine/reports/questions/flame_tiers.h"
#include "analyzer/engine/select/names.h"
#include "analyzer/engine/select/sites.h"

#include <math.h>
#include <string.h>

static const char *const OWNER_NAMES[] = {
    [OWNED_BY_JVM] = "jvm",  [OWNED_BY_JDK] = "jdk",        [OWNED_BY_LIBRARY] = "library",
    [OWNED_BY_USER] = "own", [OWNED_BY_MAIN_CLASS] = "own",
};

struct flame {
    const struct view *views;
    size_t view_count;
    const struct comparison *comparison;
    struct call_walk walk;
    struct tree tree;
    const struct tier_sums *tiers; /* by node, or NULL */
};

static const char *kind_of(const struct function *function, enum ownership ownership)
{
    if (function->kind == FUNCTION_NATIVE) {
        return "native";
    }
    return function->kind == FUNCTION_MARKER ? "marker" : OWNER_NAMES[ownership];
}

struct box_label {
    const char *method;
    const char *kind;
    const char *package;
};

static const char *frame_name(const struct flame *flame, const struct model *model, uint32_t frame,
                              struct arena *arena)
{
    return flame->walk.dimension == &BY_LINE ? site_frame_name(model, frame, arena)
                                             : model_method_name(model, frame);
}

static void label_names(struct flame *flame, const struct view *view, struct box_label *labels)
{
    struct tree *tree = &flame->tree;
    const struct model *model = view->model;
    const uint8_t *ownerships = site_ownerships(model, &tree->arena);
    struct interner packages = {0};
    struct namer namer;
    namer_start(&namer, view, &BY_PACKAGE, &packages, &tree->arena);
    for (uint32_t frame = 0; !tree->arena.failed && frame < model->frames.keys.count; frame++) {
        const char *name = frame_name(flame, model, frame, &tree->arena);
        uint32_t id = interner_find(&tree->names, name, strlen(name));
        if (id == NO_ID || labels[id].kind) {
            continue;
        }
        uint32_t package = namer_frame(&namer, frame);
        if (!tree->arena.failed) {
            labels[id].method = model_method_name(model, frame);
            labels[id].kind = kind_of(model_function_of(model, frame), ownerships[frame]);
            labels[id].package =
                arena_format(&tree->arena, "%s", (const char *)packages.keys.items[package].bytes);
        }
    }
    interner_release(&packages);
}

static void add_names(struct flame *flame, struct result *result)
{
    const struct column columns[] = {
        {.key = "name"}, {.key = "brief"}, {.key = "method"}, {.key = "kind"}, {.key = "package"}};
    struct table *table = result_table(result, TABLE_ROWS, "names", NULL);
    table_columns(table, columns, COUNT_OF(columns));
    struct tree *tree = &flame->tree;
    struct box_label *labels = ARENA_NEW(&tree->arena, struct box_label, tree->names.keys.count);
    for (size_t side = 0; labels && side < flame->view_count; side++) {
        label_names(flame, &flame->views[side], labels);
    }
    for (size_t id = 0; labels && id < tree->names.keys.count; id++) {
        table_row(table, 0);
        table_text(table, tree->names.keys.items[id].bytes);
        table_text(table, name_without_package(tree->names.keys.items[id].bytes));
        table_text(table, labels[id].method);
        table_text(table, labels[id].kind);
        table_text(table, labels[id].package);
    }
}

/* In a comparison a frame is as wide as both sides together, so that what vanished is seen too. */
static double width_of(const struct flame *flame, const struct node *node)
{
    if (!flame->comparison) {
        return node->total->value;
    }
    struct exposure exposure = flame->comparison->exposure;
    return node->total[SIDE_BEFORE].value / exposure.before +
           node->total[SIDE_AFTER].value / exposure.after;
}

static void add_frame(struct flame *flame, const struct node *node, struct table *table)
{
    table_row(table, node->depth);
    table_number(table, node->name);
    table_number(table, node->weight);
    if (flame->comparison) {
        struct change change = tally_compare(&node->total[SIDE_BEFORE], &node->total[SIDE_AFTER],
                                             flame->comparison->exposure);
        table_number(table, change.before);
        table_number(table, change.after);
        table_number(table, change.difference);
        table_number(table, change.margin);
        struct code_history code = code_history_of(flame->comparison->builds, &flame->tree, node,
                                                   flame->walk.dimension, &flame->tree.arena);
        table_text(table, code.method == CODE_EDITED ? "edited" : NULL);
    } else {
        table_number(table, node->total->value);
        table_number(table, percent_of(node->total->value, flame->tree.nodes.items->total->value));
        table_number(table, node->self->value);
        table_number(table, tally_samples(node->total));
    }
    for (int tier = TIER_UNKNOWN + 1; flame->tiers && tier < TIER_COUNT; tier++) {
        double amount = flame->tiers[node - flame->tree.nodes.items].amounts[tier];
        if (flame->tiers[ROOT_NODE].amounts[tier] > 0) {
            table_number(table, amount > 0 ? percent_of(amount, node->total->value) : NAN);
        }
    }
}

static void add_frames(struct flame *flame, struct result *result)
{
    enum unit unit = metric_unit(flame->views->model, flame->views->metric);
    bool is_rate = flame->comparison && flame->comparison->basis == BASIS_SECOND;
    unsigned rate = is_rate ? COLUMN_PER_SECOND : 0;
    const struct column common[] = {{"name", NULL, UNIT_ID, 0}, {"width", NULL, UNIT_NUMBER, 0}};
    const struct column plain[] = {{"total", "Total", unit, 0},
                                   {"total_percent", "Share", UNIT_PERCENT, 0},
                                   {"self", "Self", unit, 0},
                                   {"samples", "Samples", UNIT_COUNT, 0}};
    const struct column compared[] = {{"before", "Before", unit, rate},
                                      {"after", "After", unit, rate},
                                      {"change", "Change", unit, rate | COLUMN_SIGNED},
                                      {"margin", "+-", unit, rate},
                                      {"code", "Code", UNIT_TEXT, 0}};
    struct table *table = result_table(result, TABLE_TREE, "frames", NULL);
    table_columns(table, common, COUNT_OF(common));
    table_columns(table, flame->comparison ? compared : plain,
                  flame->comparison ? COUNT_OF(compared) : COUNT_OF(plain));
    for (int tier = TIER_UNKNOWN + 1; flame->tiers && tier < TIER_COUNT; tier++) {
        if (flame->tiers[ROOT_NODE].amounts[tier] > 0) {
            table_column(table, (struct column){tier_name(tier), tier_name(tier), UNIT_PERCENT, 0});
        }
    }

    struct tree *tree = &flame->tree;
    const struct node *root = &tree->nodes.items[ROOT_NODE];
    double shown = 0;
    for (size_t rank = 0; rank < root->child_count; rank++) {
        shown += tree_child_at(tree, root, rank)->weight;
    }
    size_t count;
    const struct tree_row *rows =
        tree_rows(tree, (struct tree_cut){.min_weight = shown * flame->walk.min_share}, &count);
    add_frame(flame, root, table);
    for (size_t i = 0; i < count; i++) {
        if (!rows[i].folded_count) {
            add_frame(flame, rows[i].node, table);
        }
    }
}

/* Measured on whole stacks, so that it counts frames that are too narrow to draw. */
static void add_search(const struct flame *flame, const struct view *view, const char *search,
                       struct result *result)
{
    const struct model *model = view->model;
    const struct tally *tallies = tally_stacks(view, &result->arena);
    bool *matches = ARENA_NEW(&result->arena, bool, model->frames.keys.count);
    if (!tallies || !matches) {
        return;
    }
    for (uint32_t frame = 0; frame < model->frames.keys.count; frame++) {
        matches[frame] =
            strcasestr(frame_name(flame, model, frame, &result->arena), search) != NULL;
    }
    double whole = 0;
    double matched = 0;
    for (uint32_t id = 0; id < model->stacks.keys.count; id++) {
        struct stack stack = view_stack(view, id);
        bool is_match = false;
        for (size_t i = 0; i < stack.depth && tallies[id].value > 0 && !is_match; i++) {
            is_match = matches[stack.frames[i]];
        }
        whole += tallies[id].value;
        matched += is_match ? tallies[id].value : 0;
    }
    struct table *record = result_table(result, TABLE_RECORD, "search", NULL);
    record_number(record, (struct column){"total", NULL, metric_unit(model, view->metric), 0},
                  matched);
    record_number(record, (struct column){"total_percent", NULL, UNIT_PERCENT, 0},
                  percent_of(matched, whole));
}

void flame_tables(const struct view *view, const struct comparison *comparison,
                  const struct call_walk *walk, bool shows_tiers, struct result *result)
{
    struct flame flame = {comparison ? comparison->views : view, comparison ? SIDE_COUNT : 1,
                          .comparison = comparison, .walk = *walk};
    flame.walk.unfolding = (struct unfolding){0}; /* what is too narrow stays out */
    struct tree *tree = &flame.tree;
    if (tree_start(tree) && tree_add_calls(tree, flame.views, flame.view_count, &flame.walk)) {
        for (size_t id = 0; id < tree->nodes.count; id++) {
            tree->nodes.items[id].weight = width_of(&flame, &tree->nodes.items[id]);
        }
        flame.tiers = shows_tiers && !comparison ? flame_tiers(tree, view, walk, result) : NULL;
        if (tree_sort(tree, 0)) {
            add_frames(&flame, result);
            add_names(&flame, result);
        }
    }
    result->arena.failed |= tree->arena.failed;
    tree_release(tree);
    if (walk->unfolding.search) {
        add_search(&flame, view, walk->unfolding.search, result);
    }
}
