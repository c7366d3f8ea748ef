#include "analyzer/engine/reports/query.h"

#include <string.h>

#define DEFAULT_LEAST_PERCENT 0.1

const struct flag SELECTION_FLAGS[] = {
    {"metric", "METRIC", "cpu (default), wall, alloc, alloc-objects, live, lock", 'm'},
    {"thread", "NAME", "only this thread, or this pool; repeatable", 0},
    {"state", "STATES", "only wall time that is running, blocked, waiting,\nparked, sleeping or io",
     0},
    {"tlab", "WHERE", "only allocation inside or outside a TLAB", 0},
    {"class", "NAME", "only objects or locks of this class; repeatable", 0},
    {"root", "METHOD", "only what runs in this method and below it", 0},
    {"hide", "NAMES",
     "drop these packages, classes, methods or jars from\nstacks, and charge their callers", 0},
    {"own", "PACKAGES", "drop all other frames, and charge the nearest own one", 0},
    {"java", NULL, "charge native code and stubs to their Java caller", 0},
    {"regex", NULL, "take names as extended regular expressions", 0},
    {0},
};

const struct flag ROW_FLAGS[] = {
    {"by", "WHAT[,WHAT]",
     "method, line, site, own, class, package, binary,\nthread, pool, state, tlab, size or "
     "placement",
     0},
    {"limit", "N", "the most rows to show; 0 shows all", 'n'},
    {"min", "PERCENT", "fold smaller rows (default 0.1%)", 0},
    {0},
};

const struct flag CALL_FLAGS[] = {
    {"by", "WHAT", "method (default) or line", 0},
    {"depth", "N", "the most levels to show", 0},
    {"limit", "N", "show about the N heaviest rows; 0 shows all", 'n'},
    {"min", "PERCENT", "fold smaller rows (default 0.1%)", 0},
    {0},
};

static struct name_list whole_values(const struct arguments *arguments, const char *flag)
{
    struct name_list list;
    list.items = arguments_values(arguments, flag, &list.count);
    return list;
}

struct name_list query_list(struct query *query, const char *flag)
{
    struct name_list values = whole_values(query->arguments, flag);
    size_t room = 0;
    for (size_t i = 0; i < values.count; i++) {
        room += strlen(values.items[i]) + 1;
    }
    const char **words = ARENA_NEW(&query->arena, const char *, room);
    size_t count = 0;
    for (size_t i = 0; words && i < values.count; i++) {
        for (const char *rest = values.items[i]; rest;) {
            rest += strspn(rest, " ");
            words[count++] = arena_format(&query->arena, "%.*s", (int)strcspn(rest, ","), rest);
            rest = strchr(rest, ',');
            rest = rest ? rest + 1 : NULL;
        }
    }
    return (struct name_list){words, count};
}

static bool read_labels(struct query *query, struct error *error)
{
    struct selection *selection = &query->selection;
    struct name_list states = query_list(query, "state");
    size_t choice = 0;
    for (size_t i = 0; i < states.count; i++) {
        if (!arguments_choose("state", states.items[i], STATE_NAMES + 1, STATE_COUNT - 1, &choice,
                              error)) {
            return false;
        }
        selection->states |= 1U << (choice + 1);
    }
    if (!arguments_choice(query->arguments, "tlab", TLAB_NAMES + 1, TLAB_COUNT - 1, &choice,
                          error)) {
        return false;
    }
    selection->tlab = arguments_has(query->arguments, "tlab") ? choice + 1 : TLAB_UNKNOWN;
    return true;
}

bool arguments_metric(const struct arguments *arguments, enum metric *metric, struct error *error)
{
    const char *names[METRIC_COUNT];
    for (int i = 0; i < METRIC_COUNT; i++) {
        names[i] = METRICS[i].name;
    }
    size_t choice = *metric;
    bool is_read = arguments_choice(arguments, "metric", names, METRIC_COUNT, &choice, error);
    *metric = (enum metric)choice;
    return is_read;
}

static bool read_metric(struct query *query, struct error *error)
{
    struct selection *selection = &query->selection;
    selection->metric = METRIC_CPU;
    if (selection->tlab || selection->classes.count) {
        selection->metric = METRIC_ALLOC;
    } else if (selection->states) {
        selection->metric = METRIC_WALL;
    }
    selection->has_metric =
        selection->metric != METRIC_CPU || arguments_has(query->arguments, "metric");
    query->is_metric_settled = selection->has_metric;
    return arguments_metric(query->arguments, &selection->metric, error);
}

bool query_read_selection(struct query *query, struct error *error)
{
    const struct arguments *arguments = query->arguments;
    bool uses_patterns = arguments_has(arguments, "regex");
    query->selection = (struct selection){
        .threads = whole_values(arguments, "thread"),
        .classes = whole_values(arguments, "class"),
        .root = arguments_value(arguments, "root"),
        .hide = uses_patterns ? whole_values(arguments, "hide") : query_list(query, "hide"),
        .own = uses_patterns ? whole_values(arguments, "own") : query_list(query, "own"),
        .is_java_only = arguments_has(arguments, "java"),
        .uses_patterns = uses_patterns,
    };
    return read_labels(query, error) && read_metric(query, error);
}

/* Grouping by a label that only one metric has chooses that metric, unless a flag did. */
static void imply_metric(struct query *query, enum dimension dimension)
{
    bool is_of_objects = dimension == BY_TLAB || dimension == BY_SIZE || dimension == BY_PLACEMENT;
    if (!query->is_metric_settled && (is_of_objects || dimension == BY_STATE)) {
        query->selection.metric = is_of_objects ? METRIC_ALLOC : METRIC_WALL;
        query->is_metric_settled = true;
    }
}

bool query_read_rows(struct query *query, struct row_options *options, struct error *error)
{
    const struct arguments *arguments = query->arguments;
    const char *names[DIMENSION_COUNT];
    for (int i = 0; i < DIMENSION_COUNT; i++) {
        names[i] = dimension_name(i);
    }
    struct name_list levels = query_list(query, "by");
    if (levels.count > MAX_SHOWN_LEVELS) {
        return error_usage(error, "--by takes at most %d levels", MAX_SHOWN_LEVELS);
    }
    for (size_t i = 0; i < levels.count; i++) {
        size_t choice;
        if (!arguments_choose("by", levels.items[i], names, DIMENSION_COUNT, &choice, error)) {
            return false;
        }
        options->levels[i] = (enum dimension)choice;
        options->level_count = i + 1;
        imply_metric(query, options->levels[i]);
    }
    if (!arguments_count(arguments, "limit", &options->limit, error)) {
        return false;
    }
    bool shows_all = arguments_has(arguments, "limit") && options->limit == 0;
    options->least_percent = shows_all ? 0 : DEFAULT_LEAST_PERCENT;
    options->key = "rows";
    return arguments_quantity(arguments, "min", UNIT_PERCENT, &options->least_percent, error);
}

bool query_read_calls(struct query *query, struct call_tree_options *options, struct error *error)
{
    struct row_options rows = {.levels = {BY_METHOD}, .level_count = 1, .limit = options->limit};
    if (!query_read_rows(query, &rows, error)) {
        return false;
    }
    if (rows.level_count > 1 || (rows.levels[0] != BY_METHOD && rows.levels[0] != BY_LINE)) {
        return error_usage(error,
                           "calls go --by method or line; 'jvmprof top --by' takes the rest");
    }
    options->walk.dimension = rows.levels[0];
    options->walk.least_share = rows.least_percent / 100;
    options->limit = rows.limit;
    return arguments_count(query->arguments, "depth", &options->most_depth, error);
}

bool query_read_per(struct query *query, size_t count, const double **requests, struct error *error)
{
    struct name_list words = query_list(query, "per");
    *requests = NULL;
    if (words.count == 0) {
        return true;
    }
    if (words.count != 1 && words.count != count) {
        return error_usage(error,
                           "--per takes one count of requests for all inputs, or %zu in their "
                           "order, without thousands separators",
                           count);
    }
    double *counts = ARENA_NEW(&query->arena, double, count);
    for (size_t i = 0; counts && i < count; i++) {
        const char *word = words.items[words.count > 1 ? i : 0];
        if (!quantity_parse(word, UNIT_COUNT, &counts[i]) || counts[i] == 0 || *word == '0') {
            return error_usage(error,
                               "--per takes counts above 0 without separators, such as 2500, "
                               "not '%s'",
                               word);
        }
    }
    *requests = counts;
    return counts || error_out_of_memory(error);
}
