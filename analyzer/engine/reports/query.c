#include "analyzer/engine/reports/query.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define DEFAULT_MIN_PERCENT 0.1

const struct flag SELECTION_FLAGS[] = {
    {"metric", "METRIC",
     "cpu (default), or one of\n" OTHER_METRIC_NAMES ";\nor any sample type of a pprof file", 'm'},
    {"thread", "NAME", "only this thread or pool; * stands for any text;\nrepeatable", 0},
    {"not-thread", "NAME", "leave this thread or pool out; repeatable", 0},
    {"state", "STATES", "only wall time that is running, blocked, waiting,\nparked, sleeping or io",
     0},
    {"cause", "CAUSES",
     "only wall time of these causes: cpu, runnable, gc,\nsafepoint, lock, io, sleep, wait or "
     "unknown",
     0},
    {"tlab", "WHERE", "only allocation inside or outside a TLAB", 0},
    {"class", "NAME", "only objects, locks or exceptions of this class; repeatable", 0},
    {"request", "NAME", "only what ran for these requests; repeatable", 0},
    {"slower-than", "TIME|pN", "only what ran for requests that took longer, as in\n200ms or p99",
     0},
    {"root", "METHOD", "only what runs in this method and below it", 0},
    {"hide", "NAMES",
     "drop these packages, classes, methods or jars from\nstacks, and charge their callers", 0},
    {"own", "PACKAGES", "only what runs under these, charged to the nearest\nof their frames", 0},
    {"java", NULL, "charge native code and stubs to their Java caller", 0},
    {"signatures", NULL, "tell overloads apart by their parameter types", 0},
    {"regex", NULL, "take names as extended regular expressions", 0},
    {0},
};

const struct flag ROW_FLAGS[] = {
    {"by", "WHAT[,WHAT]",
     "method, line, site, own, request, class, package,\n"
     "binary, thread, pool, state, cause, holder, tlab,\n"
     "size, placement, tier or label:KEY",
     0},
    {"limit", "N", "the most rows to show; 0 shows all", 'n'},
    {"min", "PERCENT", "fold smaller rows (default 0.1%)", 0},
    {0},
};

const struct flag CALL_FLAGS[] = {
    {"by", "WHAT",
     "method (default) or line; with request first, as in\nrequest,line, a tree for each request",
     0},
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

/* Up to the first comma that is not between a method's parameters. */
static size_t word_length(const char *text)
{
    size_t length = strcspn(text, ",(");
    const char *close = text[length] == '(' ? strchr(text + length, ')') : NULL;
    length = close ? (size_t)(close - text) : length;
    return length + strcspn(text + length, ",");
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
            size_t length = word_length(rest);
            words[count++] = arena_format(&query->arena, "%.*s", (int)length, rest);
            rest = rest[length] ? rest + length + 1 : NULL;
        }
    }
    return (struct name_list){words, count};
}

/* A flag that selects by a label. */
static const struct label_flag {
    enum known_string key;          /* also the flag's name */
    enum known_string first_choice; /* with `choice_count`; without, the flag takes names */
    size_t choice_count;
    bool takes_one;     /* only the last value counts */
    enum metric metric; /* chosen unless a flag names one; the first row that is given decides */
} LABEL_FLAGS[] = {
    {KEY_TLAB, FIRST_TLAB_STRING, TLAB_COUNT - 1, true, METRIC_ALLOC},
    {.key = KEY_CLASS, .metric = METRIC_ALLOC},
    {KEY_STATE, FIRST_STATE_STRING, STATE_COUNT - 1, false, METRIC_WALL},
    {.key = KEY_REQUEST, .metric = METRIC_CPU},
};

/* Replaces each value by the choice that it stands for, in that choice's letter case. */
static bool read_choices(struct query *query, const struct label_flag *flag,
                         struct name_list *values, struct error *error)
{
    const char *const *choices = KNOWN_STRINGS + flag->first_choice;
    const char **chosen = ARENA_NEW(&query->arena, const char *, values->count);
    for (size_t i = 0; chosen && i < values->count; i++) {
        size_t choice = 0;
        if (!arguments_choose(KNOWN_STRINGS[flag->key], values->items[i], choices,
                              flag->choice_count, &choice, error)) {
            return false;
        }
        chosen[i] = choices[choice];
    }
    values->items = chosen;
    return chosen || error_out_of_memory(error);
}

static bool read_label_flag(struct query *query, const struct label_flag *flag, struct error *error)
{
    const char *name = KNOWN_STRINGS[flag->key];
    bool takes_names = flag->choice_count == 0;
    struct name_list values = takes_names || flag->takes_one ? whole_values(query->arguments, name)
                                                             : query_list(query, name);
    if (values.count == 0) {
        return true;
    }
    if (flag->takes_one) {
        values = (struct name_list){values.items + values.count - 1, 1};
    }
    if (!takes_names && !read_choices(query, flag, &values, error)) {
        return false;
    }
    struct selection *selection = &query->selection;
    selection->metric = selection->metric == METRIC_CPU ? flag->metric : selection->metric;
    selection_add_filter(selection,
                         (struct label_filter){name, values, name, takes_names, takes_names},
                         &query->arena);
    return true;
}

static bool read_causes(struct query *query, struct error *error)
{
    struct selection *selection = &query->selection;
    struct name_list values = query_list(query, "cause");
    const char *names[CAUSE_COUNT];
    for (int cause = 0; cause < CAUSE_COUNT; cause++) {
        names[cause] = CAUSES[cause].name;
    }
    for (size_t i = 0; i < values.count; i++) {
        size_t cause = 0;
        if (!arguments_choose("cause", values.items[i], names, CAUSE_COUNT, &cause, error)) {
            return false;
        }
        selection->causes |= 1U << cause;
        selection->metric = METRIC_WALL;
    }
    return true;
}

/* Causes and holders belong to one metric each. */
static bool has_metric(const struct query *query, enum metric metric, const char *flag,
                       struct error *error)
{
    return query->selection.metric == metric ||
           error_usage(error, "%s goes with --metric %s, not %s", flag,
                       metric_describe(metric).name, metric_describe(query->selection.metric).name);
}

bool arguments_metric(const struct arguments *arguments, enum metric *metric, struct error *error)
{
    const char *names[MAX_METRICS];
    for (int i = 0; i < metric_count(); i++) {
        names[i] = metric_describe(i).name;
    }
    size_t choice = *metric;
    bool is_read = arguments_choice(arguments, "metric", names, metric_count(), &choice, error);
    *metric = (enum metric)choice;
    return is_read;
}

static bool read_metric(struct query *query, struct error *error)
{
    struct selection *selection = &query->selection;
    selection->has_metric =
        selection->metric != METRIC_CPU || arguments_has(query->arguments, "metric");
    query->is_metric_settled = selection->has_metric;
    if (arguments_metric(query->arguments, &selection->metric, error)) {
        return true;
    }
    if (query->takes_sample_types) { /* whoever reads the input says if it lacks the type */
        selection->sample_type = arguments_value(query->arguments, "metric");
        *error = (struct error){0};
    }
    return query->takes_sample_types;
}

static bool read_slowness(const struct arguments *arguments, struct slowness *slowness,
                          struct error *error)
{
    const char *text = arguments_value(arguments, "slower-than");
    if (!text) {
        return true;
    }
    *slowness = (struct slowness){.is_set = true, .is_percentile = *text == 'p' || *text == 'P'};
    /* A bare number would be taken as seconds, and is far more often meant as milliseconds. */
    bool is_read =
        slowness->is_percentile
            ? quantity_parse(text + 1, UNIT_NUMBER, &slowness->value) && slowness->value < 100
            : quantity_parse(text, UNIT_NANOSECONDS, &slowness->value) &&
                  (slowness->value == 0 || isalpha((unsigned char)text[strlen(text) - 1]));
    return is_read ||
           error_usage(
               error,
               "--slower-than takes a time such as 200ms, or a percentile such as p99, not '%s'",
               text);
}

bool query_read_selection(struct query *query, struct error *error)
{
    const struct arguments *arguments = query->arguments;
    bool uses_patterns = arguments_has(arguments, "regex");
    query->selection = (struct selection){
        .threads = whole_values(arguments, "thread"),
        .not_threads = whole_values(arguments, "not-thread"),
        .root = arguments_value(arguments, "root"),
        .hide = uses_patterns ? whole_values(arguments, "hide") : query_list(query, "hide"),
        .own = uses_patterns ? whole_values(arguments, "own") : query_list(query, "own"),
        .is_java_only = arguments_has(arguments, "java"),
        .shows_signatures = arguments_has(arguments, "signatures"),
        .uses_patterns = uses_patterns,
    };
    for (size_t i = 0; i < COUNT_OF(LABEL_FLAGS); i++) {
        if (!read_label_flag(query, &LABEL_FLAGS[i], error)) {
            return false;
        }
    }
    return read_slowness(arguments, &query->selection.slower_than, error) &&
           read_causes(query, error) && read_metric(query, error) &&
           (!query->selection.causes || has_metric(query, METRIC_WALL, "--cause", error));
}

#define LABEL_PREFIX "label:"

static const struct dimension *read_dimension(struct query *query, const char *word,
                                              struct error *error)
{
    size_t prefix_length = strlen(LABEL_PREFIX);
    if (strncasecmp(word, LABEL_PREFIX, prefix_length) == 0 && word[prefix_length]) {
        const struct dimension *dimension =
            dimension_of_label(word + prefix_length, &query->result.arena);
        if (!dimension) {
            error_out_of_memory(error);
        }
        return dimension;
    }
    size_t count = 0;
    while (ALL_DIMENSIONS[count]) {
        count++;
    }
    const char **names = ARENA_NEW(&query->arena, const char *, count + 1);
    if (!names) {
        error_out_of_memory(error);
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        names[i] = ALL_DIMENSIONS[i]->name;
    }
    names[count] = LABEL_PREFIX "KEY"; /* only for the message */
    size_t choice = 0;
    return arguments_choose("by", word, names, count + 1, &choice, error) ? ALL_DIMENSIONS[choice]
                                                                          : NULL;
}

/* Grouping by something that only one metric has chooses that metric, unless a flag did. */
static void imply_metric(struct query *query, const struct dimension *dimension)
{
    if (!query->is_metric_settled && dimension->usual_metric != METRIC_CPU) {
        query->selection.metric = dimension->usual_metric;
        query->is_metric_settled = true;
    }
}

bool query_read_rows(struct query *query, struct row_options *options, struct error *error)
{
    const struct arguments *arguments = query->arguments;
    struct name_list levels = query_list(query, "by");
    if (levels.count > MAX_SHOWN_LEVELS) {
        return error_usage(error, "--by takes at most %d levels", MAX_SHOWN_LEVELS);
    }
    for (size_t i = 0; i < levels.count; i++) {
        options->levels[i] = read_dimension(query, levels.items[i], error);
        if (!options->levels[i]) {
            return false;
        }
        options->level_count = i + 1;
        imply_metric(query, options->levels[i]);
        query->selection.splits_causes |= options->levels[i] == &BY_CAUSE;
        if ((options->levels[i] == &BY_CAUSE &&
             !has_metric(query, METRIC_WALL, "--by cause", error)) ||
            (options->levels[i] == &BY_HOLDER &&
             !has_metric(query, METRIC_LOCK, "--by holder", error))) {
            return false;
        }
        query->selection.names_holders |= options->levels[i] == &BY_HOLDER;
    }
    if (!arguments_count(arguments, "limit", &options->limit, error)) {
        return false;
    }
    bool shows_all = arguments_has(arguments, "limit") && options->limit == 0;
    options->min_percent = shows_all ? 0 : DEFAULT_MIN_PERCENT;
    options->key = "rows";
    return arguments_quantity(arguments, "min", UNIT_PERCENT, &options->min_percent, error);
}

bool query_read_calls(struct query *query, struct call_tree_options *options, struct error *error)
{
    struct row_options rows = {.levels = {&BY_METHOD}, .level_count = 1, .limit = options->limit};
    if (!query_read_rows(query, &rows, error)) {
        return false;
    }
    if (rows.levels[0] == &BY_REQUEST) {
        options->walk.first_level = &BY_REQUEST;
        rows.levels[0] = --rows.level_count ? rows.levels[1] : &BY_METHOD;
    }
    if (rows.level_count > 1 || (rows.levels[0] != &BY_METHOD && rows.levels[0] != &BY_LINE)) {
        return error_usage(
            error, "calls go --by request, method or line; 'jvmprof top --by' takes the rest");
    }
    options->walk.dimension = rows.levels[0];
    options->walk.min_share = rows.min_percent / 100;
    options->limit = rows.limit;
    return arguments_count(query->arguments, "depth", &options->max_depth, error);
}
