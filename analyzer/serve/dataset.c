#include "analyzer/serve/dataset.h"

#include "analyzer/engine/reports/describe.h"
#include "analyzer/engine/reports/gc/figures.h"
#include "analyzer/engine/reports/questions/answer.h"
#include "analyzer/engine/select/names.h"
#include "analyzer/heap/hprof/read.h"
#include "analyzer/heap/views/live_sites.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>

enum {
    SHOWN_HOLDERS = 2000
};

static bool is_dump(const char *path)
{
    struct stat status;
    struct error ignored; /* the path is opened again, and then reported */
    bool is_file = stat(path, &status) == 0 && S_ISREG(status.st_mode);
    struct source *source = is_file ? source_open(path, &ignored) : NULL;
    bool is_recognized = source && hprof_recognizes(source_head(source));
    source_close(source);
    return is_recognized;
}

bool page_inputs_split(struct page_inputs *inputs, const struct arguments *arguments,
                       struct error *error)
{
    for (size_t i = 0; i < arguments->operands.count; i++) {
        const char *operand = arguments->operands.items[i];
        if (!is_dump(operand)) {
            if (!ARRAY_APPEND(&inputs->operands, operand)) {
                return error_out_of_memory(error);
            }
        } else if (inputs->dump) {
            return error_usage(error, "a page shows one heap dump; 'jvmprof diff' compares two");
        } else {
            inputs->dump = operand;
        }
    }
    return true;
}

bool dataset_open(struct query *query, const char *const *operands, size_t count, unsigned wanted,
                  struct view *view, struct error *error)
{
    if (count > 0) {
        return query_open(query, operands, count, ALL_EVENTS | WHOLE_TIME | wanted, view, error);
    }
    struct loaded_input empty = {.name = "", .model = model_create()};
    if (!empty.model || !model_finish(empty.model) || !ARRAY_APPEND(&query->inputs, empty)) {
        model_destroy(empty.model);
        return error_out_of_memory(error);
    }
    return view_open(view, empty.model, &query->selection, &query->arena, error) ||
           view->lacks_a_name;
}

static void add_setting(struct table *table, const char *name, const char *value)
{
    table_row(table, 0);
    table_text(table, name);
    table_text(table, value);
}

void dataset_add_flags(struct table *opening, const struct arguments *arguments,
                       const struct flag *flags)
{
    for (const struct flag *flag = flags; flag->name; flag++) {
        size_t count;
        const char *const *values = arguments_values(arguments, flag->name, &count);
        for (size_t i = 0; i < count; i++) {
            add_setting(opening, flag->name, values[i] ? values[i] : "on");
        }
    }
}

struct table *dataset_opening(const struct arguments *arguments, struct result *result)
{
    const struct column columns[] = {{.key = "name"}, {.key = "value"}};
    struct table *table = result_table(result, TABLE_ROWS, "opening", NULL);
    table_columns(table, columns, COUNT_OF(columns));
    dataset_add_flags(table, arguments, SELECTION_FLAGS);
    return table;
}

/* The values of --label that select samples. Those that select recordings have done their work. */
static void add_sample_labels(struct table *opening, const struct selection *selection,
                              struct arena *arena)
{
    for (size_t i = 0; i < selection->labels.count; i++) {
        const struct label_filter *filter = &selection->labels.items[i];
        for (size_t j = 0; strcmp(filter->flag, "label") == 0 && j < filter->values.count; j++) {
            add_setting(opening, "label",
                        arena_format(arena, "%s=%s", filter->key, filter->values.items[j]));
        }
    }
}

static void add_metrics(const struct model *model, struct result *result)
{
    const struct column columns[] = {{.key = "name"}, {.key = "title"}};
    struct table *table = result_table(result, TABLE_ROWS, "metrics", NULL);
    table_columns(table, columns, COUNT_OF(columns));
    for (int metric = 0; metric < metric_count(); metric++) {
        if (model->events[metric_kind(metric)].length > 0) {
            add_setting(table, metric_describe(metric).name, metric_title(model, metric));
        }
    }
}

void dataset_describe(const struct query *query, const struct view *view, const char *dump,
                      struct buffer *out)
{
    const struct model *model = view->model;
    struct result result = {0};
    struct table *record = result_table(&result, TABLE_RECORD, NULL, NULL);
    record_text(record, (struct column){.key = "input"}, view->input);
    record_text(record, (struct column){.key = "dump"}, dump ? name_of_file(dump) : NULL);
    record_text(record, (struct column){.key = "metric"}, metric_describe(view->metric).name);
    record_number(record, (struct column){"length_ns", NULL, UNIT_OFFSET, 0},
                  model->is_untimed ? 0 : view_offset(view, model->extent.end_ns));
    record_number(record, (struct column){"epoch_ns", NULL, UNIT_NANOSECONDS, 0},
                  model->has_epoch ? (double)model->extent.start_ns : NAN);
    record_number(record, (struct column){"has_gc", NULL, UNIT_BOOLEAN, 0}, gc_is_recorded(model));
    add_metrics(model, &result);
    struct table *opening = dataset_opening(query->arguments, &result);
    add_sample_labels(opening, view->selection, &result.arena);
    if (view->window.start_ns > model->extent.start_ns ||
        view->window.end_ns < model->extent.end_ns) {
        add_setting(opening, "window", window_text(view, &result.arena));
    }
    for (size_t i = 0; i < query->result.notes.count; i++) {
        result_note(&result, "%s", query->result.notes.items[i]);
    }
    answer_encode(&result, NULL, out);
    result_release(&result);
}

static bool find_holders(const char *dump, const struct view *view, struct result *result,
                         struct error *error)
{
    /* The dump is of one moment, whatever the page selects. */
    struct view whole = view_unfiltered(view, &result->arena);
    whole.window = view->model->extent;
    struct heap heap = {0};
    struct heap_options options = {.limit = SHOWN_HOLDERS, .source = source_open(dump, error)};
    bool is_found =
        options.source &&
        (heap_live_sites(&whole, &options, &result->arena) || error_out_of_memory(error)) &&
        heap_load(&heap, options.source, error) && heap_holders(&heap, &options, result, error);
    heap_release(&heap);
    source_close(options.source);
    return is_found;
}

bool dataset_holders(const char *dump, const struct view *view, struct buffer *out,
                     struct error *error)
{
    struct result result = {0};
    bool is_found = !dump || find_holders(dump, view, &result, error);
    answer_encode(&result, NULL, out);
    result_release(&result);
    return is_found;
}
