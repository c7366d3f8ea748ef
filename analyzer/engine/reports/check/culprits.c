#include "analyzer/engine/reports/check/culprits.h"

#include <math.h>
#include <string.h>

/* A rise that is a smaller share of the largest is not worth a reviewer's time. */
#define MIN_SHARE_OF_LEADER 0.05

struct search {
    const struct comparison *comparison;
    const struct dimension *dimension;
    bool wants_edits; /* only edited methods, and by their totals */
    struct tree tree;
};

static struct change change_of(const struct search *search, const struct node *node)
{
    const struct tally *sides = search->wants_edits ? node->total : node->self;
    return tally_compare(&sides[SIDE_BEFORE], &sides[SIDE_AFTER], search->comparison->exposure);
}

/* Weighs each node by its rise, and returns the threshold of a significant p-value. */
static double weigh(struct search *search)
{
    struct tree *tree = &search->tree;
    double *p_values = ARENA_NEW(&tree->arena, double, tree->nodes.count);
    size_t count = 0;
    for (size_t id = 1; p_values && id < tree->nodes.count; id++) {
        struct node *node = &tree->nodes.items[id];
        if (!search->wants_edits ||
            code_history_of(search->comparison->builds, tree, node, search->dimension, &tree->arena)
                    .method == CODE_EDITED) {
            struct change change = change_of(search, node);
            node->weight = fmax(change.difference, 0);
            p_values[count++] = change.p_value;
        }
    }
    return significance_threshold(p_values, count);
}

static struct culprits find(struct search *search, struct arena *arena)
{
    const struct view *views = search->comparison->views;
    struct tree *tree = &search->tree;
    struct grouping grouping = {
        .levels = {search->dimension}, .level_count = 1, .levels_with_totals = search->wants_edits};
    struct culprits culprits = {0};
    bool has_tree = tree_start(tree) &&
                    tree_add_groups(tree, &views[SIDE_BEFORE], SIDE_BEFORE, &grouping) &&
                    tree_add_groups(tree, &views[SIDE_AFTER], SIDE_AFTER, &grouping);
    double threshold = has_tree ? weigh(search) : 0;
    has_tree = has_tree && tree_sort(tree, 0);
    for (size_t rank = 0; has_tree && culprits.count < MAX_CULPRITS; rank++) {
        const struct node *node = tree_child_at(tree, tree->nodes.items, rank);
        if (!node || node->weight <= MIN_SHARE_OF_LEADER * culprits.items->change.difference) {
            break;
        }
        struct culprit culprit = {
            arena_format(arena, "%s", tree_name(tree, node)), tree_frame(tree, node),
            change_of(search, node),
            code_history_of(search->comparison->builds, tree, node, search->dimension, arena)};
        if (culprit.code.before_name) {
            culprit.code.before_name = arena_format(arena, "%s", culprit.code.before_name);
        }
        if (culprit.change.p_value <= threshold || (rank == 0 && !search->wants_edits)) {
            culprits.items[culprits.count++] = culprit;
        }
    }
    arena->failed |= tree->arena.failed;
    tree_release(tree);
    return culprits;
}

struct culprits culprits_find(const struct comparison *comparison,
                              const struct dimension *dimension, struct arena *arena)
{
    return find(&(struct search){.comparison = comparison, .dimension = dimension}, arena);
}

/* NULL if it is not known. */
static const char *edit_text(struct code_history code)
{
    if (code.method != CODE_EDITED) {
        return code.method == CODE_SAME ? "the method is unchanged" : NULL;
    }
    if (code.line == CODE_EDITED) {
        return code.before_name ? "this line was edited" : "this line is new";
    }
    return "the method was edited";
}

static const char *rise_text(const struct comparison *comparison, const struct culprit *culprit,
                             bool has_baseline, struct arena *arena)
{
    return arena_format(arena, "%s%s", has_baseline ? "+" : "",
                        comparison_text(comparison, culprit->change.difference, arena));
}

const char *culprit_text(const struct comparison *comparison, const struct culprit *culprit,
                         bool has_baseline, struct arena *arena)
{
    const char *edit = edit_text(culprit->code);
    return arena_format(arena, "%s (%s%s%s)", culprit->name,
                        rise_text(comparison, culprit, has_baseline, arena), edit ? ", " : "",
                        edit ? edit : "");
}

/* "Cart.java:12", which a reviewer can look for among the changed files. */
static const char *place_of(struct frame_reference frame, bool is_line, struct arena *arena)
{
    if (!frame.model || !model_function_of(frame.model, frame.frame)->file) {
        return NULL;
    }
    const struct function *function = model_function_of(frame.model, frame.frame);
    uint32_t line = is_line ? model_frame_at(frame.model, frame.frame)->line : function->first_line;
    const char *file = model_text(frame.model, function->file);
    return line ? arena_format(arena, "%s:%u", file, line) : file;
}

static void add_table(const struct comparison *comparison, const struct culprits *culprits,
                      const struct dimension *dimension, const char *title, bool has_baseline,
                      struct result *result)
{
    struct arena *arena = &result->arena;
    const struct column columns[] = {
        {NULL, dimension->title, UNIT_NAME, 0},
        {.title = "FILE"},
        {.title = "BASELINE"},
        {.title = "THIS RUN"},
        {.title = "CHANGE"},
        {.title = "CODE"},
    };
    bool is_line = dimension != &BY_METHOD;
    struct table *table = culprits->count ? result_table(result, TABLE_ROWS, NULL, title) : NULL;
    table_columns(table, columns, COUNT_OF(columns));
    for (const struct culprit *each = culprits->items; each < culprits->items + culprits->count;
         each++) {
        const char *edit = edit_text(each->code);
        if (!edit && comparison->builds) {
            edit = each->code.before_name ? "not known" : "no samples in the baseline";
        }
        code_note_name(comparison->builds, each->name, result);
        table_row(table, 0);
        table_set_frame(table, each->frame);
        table_text(table, each->name);
        table_text(table, place_of(each->frame, is_line, arena));
        table_text(table,
                   has_baseline ? comparison_text(comparison, each->change.before, arena) : NULL);
        table_text(table, comparison_text(comparison, each->change.after, arena));
        table_text(table, has_baseline ? rise_text(comparison, each, true, arena) : NULL);
        table_text(table, is_line ? edit : NULL);
    }
}

static bool are_same(const struct culprits *first, const struct culprits *second)
{
    bool is_same = first->count == second->count;
    for (size_t i = 0; is_same && i < first->count; i++) {
        is_same = strcmp(first->items[i].name, second->items[i].name) == 0;
    }
    return is_same;
}

void culprits_describe(const struct comparison *comparison, const char *rule, bool has_baseline,
                       struct result *result)
{
    struct arena *arena = &result->arena;
    const char *which = has_baseline ? "rose most" : "cost most";
    struct culprits own = culprits_find(comparison, &BY_OWN, arena);
    struct culprits sites = culprits_find(comparison, &BY_SITE, arena);
    add_table(comparison, &own, &BY_OWN,
              arena_format(arena, "%s: the lines of own code that %s", rule, which), has_baseline,
              result);
    if (!are_same(&own, &sites)) {
        add_table(comparison, &sites, &BY_SITE,
                  arena_format(arena, "%s: the sites in any code that %s", rule, which),
                  has_baseline, result);
    }
    if (!comparison->builds || own.count == 0 || own.items->code.method == CODE_EDITED) {
        return;
    }
    struct search search = {comparison, &BY_METHOD, .wants_edits = true};
    struct culprits edits = find(&search, arena);
    add_table(comparison, &edits, &BY_METHOD,
              arena_format(arena, "%s: edited methods that rose, with what they call", rule), true,
              result);
    if (edits.count == 0 && own.items->code.method == CODE_SAME) {
        result_say(result, "No edited method is seen to cost more, so look for more calls, other "
                           "data or other settings.");
    }
}
