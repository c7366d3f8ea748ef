#include "analyzer/cli/answer.h"
#include "analyzer/serve/report_file.h"

#include <stdlib.h>
#include <unistd.h>

static const struct flag FLAGS[] = {
    {"output", "FILE", "the page to write; by default, standard output", 'o'},
    {0},
};

static bool write_report(struct query *query, const struct report_file *report, struct error *error)
{
    FILE *out = query_create_output(query, error);
    if (!out) {
        return false;
    }
    report_file_write(report, out);
    return query_close_output(query, out, true, error);
}

static bool answer(struct query *query, struct error *error)
{
    if (query->arguments->operands.count == 0) {
        return error_usage(error, "name a recording, or another file or folder to read");
    }
    if (!arguments_has(query->arguments, "output") && isatty(STDOUT_FILENO)) {
        return error_usage(error, "name the page to write, as in -o run.html");
    }
    struct page_inputs inputs = {0};
    struct report_file report = {0};
    bool is_written = page_inputs_split(&inputs, query->arguments, error) &&
                      report_file_make(&report, query, &inputs, error) &&
                      write_report(query, &report, error);
    report_file_release(&report);
    free(inputs.operands.items);
    return is_written;
}

const struct command report_command = {
    .name = "report",
    .summary = "Write an interactive page that works offline",
    .usage = "INPUT... -o FILE [FLAGS]",
    .description =
        "The page has a timeline on which dragging selects a window for the flame graph,\n"
        "hotspots, call tree, threads, memory and GC. One of the inputs may be a heap\n"
        "dump. A window and the selection flags choose what the page shows first; it\n"
        "still holds all of the inputs. It holds source files only from --src.\n",
    .examples = "  jvmprof report run.pb.gz -o run.html\n"
                "  jvmprof report run.jfr gc.log app.hprof -o run.html\n",
    .flags = {FLAGS, SOURCE_FLAGS, SELECTION_FLAGS, FLEET_FLAGS},
    .answer = answer,
};
