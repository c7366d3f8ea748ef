#include "analyzer/cli/answer.h"
#include "analyzer/engine/reports/describe.h"
#include "analyzer/formats/export_format.h"

#include <string.h>
#include <strings.h>
#include <unistd.h>

static const struct flag FLAGS[] = {
    {"format", "FORMAT", "by default, what the output's name ends in", 'f'},
    {"output", "FILE", "by default, standard output", 'o'},
    {0},
};

static const struct export_format *format_of_path(const char *path)
{
    for (size_t i = 0; path && all_exports[i]; i++) {
        const char *extension = all_exports[i]->extension;
        if (strlen(path) >= strlen(extension) &&
            strcasecmp(path + strlen(path) - strlen(extension), extension) == 0) {
            return all_exports[i];
        }
    }
    return NULL;
}

static const struct export_format *choose_format(struct query *query, const char *path,
                                                 struct error *error)
{
    const char *name = arguments_value(query->arguments, "format");
    if (!name) {
        const struct export_format *format = format_of_path(path);
        if (!format) {
            error_usage(error, "give --format, or -o with a name that tells it, such as cpu.svg");
        }
        return format;
    }
    size_t count = 0;
    while (all_exports[count]) {
        count++;
    }
    const char **names = ARENA_NEW(&query->arena, const char *, count);
    if (!names) {
        error_out_of_memory(error);
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        names[i] = all_exports[i]->name;
    }
    size_t choice;
    return arguments_choose("format", name, names, count, &choice, error) ? all_exports[choice]
                                                                          : NULL;
}

static bool answer(struct query *query, struct error *error)
{
    const char *path = arguments_value(query->arguments, "output");
    const struct export_format *format = choose_format(query, path, error);
    if (!format) {
        return false;
    }
    bool uses_stdout = !path || strcmp(path, "-") == 0;
    if (uses_stdout && format->is_binary && isatty(STDOUT_FILENO)) {
        return error_usage(error, "%s is binary; name a file with -o", format->name);
    }
    bool takes_all = format->takes_all_metrics && !query->selection.has_metric;
    struct view view;
    if (!query_open_all(query, takes_all ? ALL_EVENTS : METRIC_EVENTS, &view, error)) {
        return false;
    }
    if (!takes_all && tally_view(&view).samples == 0) {
        describe_emptiness(&view, &query->result);
    }
    describe_input(&view, &query->result);
    const char *left_out = format->left_out ? format->left_out(&view) : NULL;
    if (left_out) {
        result_note(&query->result, "%s", left_out);
    }
    FILE *out = query_create_output(query, error);
    return out && query_close_output(query, out, format->write(&view, out, error), error);
}

const struct command export_command = {
    .name = "export",
    .summary = "Write the selection for another viewer",
    .usage = "INPUT... [--format FORMAT] [-o FILE] [FLAGS]",
    .description = "FORMAT      FILE               for\n"
                   "pprof       .pb.gz             go tool pprof, and whatever reads its format\n"
                   "collapsed   .collapsed         flamegraph.pl, and scripts\n"
                   "speedscope  .speedscope.json   speedscope\n"
                   "cpuprofile  .cpuprofile        the Performance panel of Chrome DevTools\n"
                   "trace       .trace.json        Perfetto: threads over time, with GC pauses\n"
                   "svg         .svg               a browser: a flame graph\n"
                   "jfr         .jfr               JDK Mission Control, and IDEs\n",
    .examples = "  jvmprof export run.pb.gz -o cpu.svg\n"
                "  jvmprof export run.pb.gz@30s..40s --metric alloc --format collapsed\n",
    .flags = {FLAGS, SELECTION_FLAGS, FLEET_FLAGS},
    .answer = answer,
};
