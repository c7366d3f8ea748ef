/* `export --format jfr`: for JDK Mission Control, IDEs and the JDK's jfr tool. */
#include "analyzer/formats/export_format.h"
#include "analyzer/formats/jfr/export.h"

static void export_metrics(struct jfr_output *output)
{
    const struct view *view = output->view;

    for (int metric = 0; metric < metric_count(); metric++) {
        bool is_chosen =
            !view->selection->has_metric || metric_kind(metric) == metric_kind(view->metric);
        if (is_chosen && !metric_describe(metric).adds_counts) {
            struct view of_metric = view_with_metric(view, metric);
            export_samples(output, &of_metric);
        }
    }
}

static bool write_jfr(const struct view *view, FILE *out, struct error *error)
{
    if (view->selection->has_metric && !export_has_event_for(metric_kind(view->metric))) {
        return error_set(error, NULL,
                         "a JFR file cannot hold the samples of --metric %s; use another format",
                         metric_describe(view->metric).name);
    }
    struct jfr_output output = {
        .view = view,
        .model = view->model,
        .writer = jfr_writer_create(JFR_JDK_TYPES, JFR_JDK_TYPE_COUNT),
    };

    if (!output.writer) {
        return error_out_of_memory(error);
    }
    export_jvm(&output);
    export_memory(&output);
    export_requests(&output);
    export_metrics(&output);
    for (size_t i = 0; i < COUNT_OF(output.written); i++) {
        interner_release(&output.written[i]);
    }
    bool is_written = jfr_writer_finish(output.writer, view->window.start_ns,
                                        view->window.end_ns - view->window.start_ns, out);
    return (is_written && !output.failed) || error_out_of_memory(error);
}

const struct export_format jfr_export = {
    .name = "jfr",
    .extension = ".jfr",
    .is_binary = true,
    .takes_all_metrics = true,
    .write = write_jfr,
};
