#include "analyzer/formats/pprof/timed_records.h"

#include <string.h>

/* The file's columns, in the order of the kind's. Any may be NULL. */
struct record_columns {
    const Pprof__RecordColumn *numbers[MAX_RECORD_NUMBERS];
    const Pprof__RecordColumn *text;
};

static bool is_consistent(const Pprof__Records *records)
{
    size_t count = records->n_start;
    bool is_whole = records->n_length == count &&
                    (!records->n_thread_id || records->n_thread_id == count) &&
                    (!records->n_id || records->n_id == count);
    for (size_t i = 0; i < records->n_column; i++) {
        const Pprof__RecordColumn *column = records->column[i];
        is_whole &= (!column->n_number || column->n_number == count) &&
                    (!column->n_text || column->n_text == count);
    }
    return is_whole;
}

static const Pprof__RecordColumn *find_column(struct pprof_tables *tables,
                                              const Pprof__Records *records, const char *name)
{
    for (size_t i = 0; name && i < records->n_column; i++) {
        if (strcmp(pprof_text(tables, records->column[i]->name), name) == 0) {
            return records->column[i];
        }
    }
    return NULL;
}

static int64_t scaled(int64_t number, uint64_t unit)
{
    return saturated_product(number, unit ? model_clamp((int64_t)unit) : 1);
}

static void read_columns(struct model *model, const struct record_columns *columns, size_t index,
                         struct record *record)
{
    for (size_t i = 0; i < MAX_RECORD_NUMBERS; i++) {
        const Pprof__RecordColumn *column = columns->numbers[i];
        bool is_known = column && column->n_number > 0 && column->number[index] >= 0;
        record->numbers[i] =
            is_known ? scaled(column->number[index], column->number_unit) : UNKNOWN_AMOUNT;
    }
    if (columns->text && columns->text->n_text > 0) {
        ProtobufCBinaryData text = columns->text->text[index];
        record->text = model_string_sized(model, (const char *)text.data, text.len);
    }
}

static void read_labels(struct pprof_tables *tables, const Pprof__Records *records,
                        struct label_list *list)
{
    Pprof__Label labels[MAX_LABELS];
    size_t count = records->n_label < MAX_LABELS ? records->n_label : MAX_LABELS;
    for (size_t i = 0; i < count; i++) {
        labels[i] = *records->label[i];
    }
    pprof_labels(tables, labels, count, 0, list);
}

/* `labelled_context` differs from `labels` at most in its thread. */
static uint32_t context_of(struct pprof_tables *tables, const struct label_list *labels,
                           uint32_t labelled_context)
{
    uint64_t key = key_of_pair(labelled_context, labels->thread);
    uint32_t context = key_index_value(&tables->record_contexts, key);
    if (context == NO_POSITION) {
        context = model_context(tables->model, labels);
        tables->model->failed |= !key_index_set_value(&tables->record_contexts, key, context);
    }
    return context;
}

static void add_records(struct recording *recording, enum record_kind kind,
                        const Pprof__Records *records)
{
    struct pprof_tables *tables = &recording->tables;
    struct record_columns columns = {
        .text = find_column(tables, records, RECORD_KINDS[kind].text_column)};
    for (size_t i = 0; i < MAX_RECORD_NUMBERS; i++) {
        columns.numbers[i] = find_column(tables, records, RECORD_KINDS[kind].number_columns[i]);
    }
    struct label_list labels;
    read_labels(tables, records, &labels);
    uint32_t labelled_thread = labels.thread;
    uint32_t labelled_context = model_context(tables->model, &labels);
    struct record record = {.stack =
                                pprof_stack(tables, records->location_id, records->n_location_id)};
    int64_t start = 0;
    uint64_t id = 0;
    for (size_t i = 0; i < records->n_id; i++) {
        model_prefetch_request(tables->model, id += (uint64_t)records->id[i]);
    }
    id = 0;
    for (size_t i = 0; i < records->n_start; i++) {
        start = saturated_sum(start, records->start[i]);
        id += records->n_id ? (uint64_t)records->id[i] : 0;
        uint32_t thread =
            records->n_thread_id ? id_map_get(&recording->threads, records->thread_id[i]) : NO_ID;
        labels.thread = thread == NO_ID ? labelled_thread : thread;
        record.start_ns = recording_time(recording, scaled(start, records->time_unit_ns));
        record.length_ns = scaled((int64_t)records->length[i], records->time_unit_ns);
        record.context = context_of(tables, &labels, labelled_context);
        record.request = model_request(tables->model, id);
        read_columns(tables->model, &columns, i, &record);
        model_add_record(tables->model, kind, record);
    }
}

enum batch_status timed_records_add(struct recording *recording, const Pprof__Profile *batch,
                                    bool skips_details)
{
    for (size_t i = 0; i < batch->n_records; i++) {
        const Pprof__Records *records = batch->records[i];
        if (!is_consistent(records)) {
            return BATCH_INVALID;
        }
        recording->event_count += records->n_start;
        if (recording->event_count > recording->event_limit) {
            return BATCH_TOO_LARGE;
        }
        const char *name = pprof_text(&recording->tables, records->kind);
        for (int kind = 0; kind < RECORD_KIND_COUNT; kind++) {
            if (strcmp(RECORD_KINDS[kind].name, name) == 0 &&
                !(skips_details && RECORD_KINDS[kind].is_detail)) {
                add_records(recording, kind, records);
            }
        }
    }
    return BATCH_READ;
}
