#include "analyzer/cli/answer.h"
#include "analyzer/engine/reports/source/listing.h"

static const struct flag FLAGS[] = {
    {"context", "N", "show only N lines around each line that has a cost", 0},
    {0},
};

static bool list(struct query *query, struct source_finder *finder, struct error *error)
{
    struct listing_options options = {
        .finder = finder, .context = ALL_LINES, .has_one_metric = query->selection.has_metric};
    struct name_list inputs;
    if (!arguments_count(query->arguments, "context", &options.context, error) ||
        !query_split_method(query, &inputs, error)) {
        return false;
    }
    if (inputs.count > SIDE_COUNT) {
        return error_usage(error, "give one input, or two to compare; a folder counts as one");
    }
    struct view views[SIDE_COUNT];
    options.method = query->selection.subject;
    return query_open_each(query, inputs.items, inputs.count, ALL_EVENTS, views, error) &&
           source_listing(inputs.count == SIDE_COUNT ? &views[SIDE_BEFORE] : NULL,
                          &views[inputs.count - 1], &options, &query->result, error);
}

static bool answer(struct query *query, struct error *error)
{
    struct source_library library;
    bool is_listed = source_library_open(&library, query->arguments, error) &&
                     list(query, &library.finder, error);
    source_library_close(&library);
    return is_listed;
}

const struct command source_command = {
    .name = "source",
    .summary = "Show a method's source, with the cost of each line",
    .usage = "METHOD INPUT [AFTER] [FLAGS]",
    .description =
        "A line's CPU time, wall time, allocation and lock time include what it calls.\n"
        "With two inputs or windows, it shows how each line's rates changed. Sources come\n"
        "from --src, a -sources.jar beside the method's jar, the Maven or Gradle project\n"
        "under the current folder, and the JDK's src.zip.\n",
    .examples = "  jvmprof source OrderHandler.render run.pb.gz\n"
                "  jvmprof source HashMap.resize run.pb.gz@20s..30s --context 2\n"
                "  jvmprof source Pricing.total old.pb.gz new.pb.gz --src ~/shop\n",
    .flags = {FLAGS, SOURCE_FLAGS, SELECTION_FLAGS, FLEET_FLAGS, OUTPUT_FLAGS},
    .answer = answer,
};
