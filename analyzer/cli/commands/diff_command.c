#include "analyzer/cli/answer.h"
#include "analyzer/engine/reports/diff.h"
#include "analyzer/engine/reports/requests/change.h"
#include "analyzer/engine/reports/requests/per.h"
#include "analyzer/input/reader.h"

#include <sys/stat.h>

enum {
    MAIN_ROWS = 10,
    BRIEF_ROWS = 5
};

static const struct flag FLAGS[] = {
    {"per", "request|N,M",
     "divide by requests, not by seconds: those that the\ninputs counted, or before=N,after=M", 0},
    {"total", NULL, "compare totals, which include callees, and not self", 0},
    {"tree", NULL, "show the changes as a call tree", 0},
    {"depth", "N", "with --tree: the most levels to show", 0},
    {0},
};

/* The reader of a file whose format compares itself; NULL for anything else. */
static const struct reader *comparing_reader(const char *path)
{
    struct stat status;
    struct error ignored; /* the path is opened again, and then reported */
    bool is_file = stat(path, &status) == 0 && S_ISREG(status.st_mode);
    struct source *source = is_file ? source_open(path, &ignored) : NULL;
    const struct reader *reader = source ? reader_for(source, &ignored) : NULL;
    source_close(source);
    return reader && reader->compare ? reader : NULL;
}

static bool open_comparison(struct query *query, size_t limit, struct comparison *comparison,
                            struct error *error)
{
    struct view views[SIDE_COUNT];
    struct per per;
    if (!per_read(&per, query, SIDE_COUNT, error) ||
        !query_open_each(query, query->arguments->operands.items, SIDE_COUNT, METRIC_EVENTS, views,
                         error) ||
        !per_check(&per, views, SIDE_COUNT, error)) {
        return false;
    }
    const struct builds *builds = builds_match(views, &query->arena);
    *comparison =
        per.is_given && !per.counts
            ? comparison_per_request(&views[SIDE_BEFORE], &views[SIDE_AFTER], &query->arena)
            : comparison_of(&views[SIDE_BEFORE], &views[SIDE_AFTER], per.counts);
    comparison->builds = builds;
    diff_describe(comparison, &query->result);
    if (!per.counts) {
        request_change_tables(comparison, limit > BRIEF_ROWS ? BRIEF_ROWS : limit, &query->result);
    }
    return true;
}

static void add_brief_table(const struct comparison *comparison, struct row_options options,
                            const struct dimension *dimension, const char *key,
                            struct result *result)
{
    options.levels[0] = dimension;
    options.key = key;
    options.limit = options.limit > BRIEF_ROWS ? BRIEF_ROWS : options.limit;
    options.is_brief = true;
    diff_table(comparison, &options, result);
}

static bool compare_rows(struct query *query, struct error *error)
{
    struct row_options options = {.limit = MAIN_ROWS,
                                  .uses_totals = arguments_has(query->arguments, "total")};
    struct comparison comparison;
    if (!query_read_rows(query, &options, error) ||
        !open_comparison(query, options.limit, &comparison, error)) {
        return false;
    }
    bool is_default = options.level_count == 0;
    bool has_classes = !dimension_names_frames(&BY_CLASS, query->selection.metric);
    if (is_default) {
        options.levels[options.level_count++] =
            has_classes && !options.uses_totals ? &BY_SITE : &BY_METHOD;
        add_brief_table(&comparison, options, &BY_OWN, "own_code", &query->result);
    }
    if (is_default && has_classes) {
        add_brief_table(&comparison, options, &BY_CLASS, "classes", &query->result);
    }
    diff_table(&comparison, &options, &query->result);
    return true;
}

static bool compare_calls(struct query *query, struct error *error)
{
    struct call_tree_options options = {0};
    struct comparison comparison;
    if (!query_read_calls(query, &options, error) ||
        !open_comparison(query, BRIEF_ROWS, &comparison, error)) {
        return false;
    }
    diff_call_tree(&comparison, &options, &query->result);
    return true;
}

static bool answer(struct query *query, struct error *error)
{
    const struct arguments *arguments = query->arguments;
    if (arguments->operands.count != SIDE_COUNT) {
        return error_usage(error, "give two inputs or windows: BEFORE and AFTER");
    }
    const char *before = arguments->operands.items[SIDE_BEFORE];
    const char *after = arguments->operands.items[SIDE_AFTER];
    const struct reader *reader = comparing_reader(before);
    if (reader && reader == comparing_reader(after)) {
        return reader->compare(before, after, arguments, &query->result, error);
    }
    if (!(arguments_has(arguments, "tree") ? compare_calls : compare_rows)(query, error)) {
        return false;
    }
    result_say(&query->result, "* is more than sampling noise, allowing for the number of rows. "
                               "+- is a 95%% interval.");
    return query_quote_sources(query, error);
}

const struct command diff_command = {
    .name = "diff",
    .summary = "Show what changed between two windows or two files",
    .usage = "BEFORE AFTER [FLAGS]",
    .description =
        "Compares rates per second, or per request with --per. If the inputs have requests,\n"
        "it first says how much of the change is more traffic, a different mix of requests,\n"
        "or a higher cost for each. Without --by it then lists your own code, and classes\n"
        "and sites, or methods. It also compares two heap dumps. AFTER may be only a window\n"
        "of the same input.\n\n"
        "Between two builds, a row has the later one's name and line, however the code moved.\n"
        "It is marked 'edited' if its method's bytecode changed.\n",
    .examples = "  jvmprof diff run.pb.gz@0s..30s run.pb.gz@30s.. --metric alloc\n"
                "  jvmprof diff old.pb.gz new.pb.gz --per request\n"
                "  jvmprof diff /var/lib/jvmprof@version=1.4 @version=1.5 --service shop\n"
                "  jvmprof diff run.pb.gz@..30s @30s.. --tree --own com.acme\n",
    .flags = {FLAGS, ROW_FLAGS, SOURCE_FLAGS, SELECTION_FLAGS, FLEET_FLAGS, OUTPUT_FLAGS},
    .answer = answer,
};
