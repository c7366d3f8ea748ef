#include "agent/writer/request_records.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "agent/core/handler/clock.h"
#include "agent/core/handler/request_context.h"
#include "agent/requests/meter.h"
#include "agent/requests/names.h"
#include "profile/format.h"
#include "profile/record_kinds.h"

#define FIRST_CAPACITY 64
#define TRACE_ID_DIGITS 32
/* Finer digits would be noise, which does not compress. Objects are multiples of 8 bytes. */
#define TIME_UNIT_NS NS_PER_MICROSECOND
#define ALLOCATION_UNIT_BYTES 8

struct kept_request {
    struct finished_request request;
    uint32_t thread_id;
};

/* The lists of one Records message. They share one allocation, which `start` points at. */
struct columns {
    int64_t *start, *id, *cpu, *allocated;
    uint64_t *length;
    ProtobufCBinaryData *trace_id;
    uint32_t *thread_id;
    char (*trace_text)[TRACE_ID_DIGITS + 1];
    bool has_trace_id;
};

void request_records_keep(struct request_records *records, struct timeline *timeline,
                          const struct finished_request *request)
{
    if (records->count == records->capacity) {
        size_t capacity = records->capacity > 0 ? 2 * records->capacity : FIRST_CAPACITY;
        struct kept_request *larger = memory_allocate(&records->account, capacity * sizeof *larger);
        if (records->count > 0) {
            memcpy(larger, records->kept, records->count * sizeof *larger);
        }
        memory_free(&records->account, records->kept);
        records->kept = larger;
        records->capacity = capacity;
    }
    struct event thread = {.thread_index = request->thread_index,
                           .thread_serial = request->thread_serial};
    struct track *track = request->thread_serial != 0 ? timeline_track(timeline, &thread) : NULL;
    struct sample_labels labels = {0};
    if (track != NULL) {
        timeline_label(timeline, track, &labels);
    }
    records->kept[records->count++] = (struct kept_request){*request, labels.thread_id};
}

/* Requests of one group have the same labels. */
static uint32_t group_of(const struct kept_request *kept)
{
    return 2 * context_name(kept->request.context) + kept->request.is_error;
}

static int compare_kept(const void *left_kept, const void *right_kept)
{
    const struct kept_request *left = left_kept;
    const struct kept_request *right = right_kept;
    if (group_of(left) != group_of(right)) {
        return group_of(left) < group_of(right) ? -1 : 1;
    }
    return (left->request.context > right->request.context) -
           (left->request.context < right->request.context);
}

static struct columns allocate_columns(struct account *account, size_t count)
{
    struct columns columns = {0};
    size_t row_size = 5 * sizeof(int64_t) + sizeof *columns.trace_id + sizeof *columns.thread_id +
                      sizeof *columns.trace_text;
    columns.start = memory_allocate(account, count * row_size);
    columns.id = columns.start + count;
    columns.cpu = columns.id + count;
    columns.allocated = columns.cpu + count;
    columns.length = (uint64_t *)(columns.allocated + count);
    columns.trace_id = (ProtobufCBinaryData *)(columns.length + count);
    columns.thread_id = (uint32_t *)(columns.trace_id + count);
    columns.trace_text = (void *)(columns.thread_id + count);
    return columns;
}

static int64_t in_time_units(int64_t time_ns)
{
    return (time_ns + TIME_UNIT_NS / 2) / TIME_UNIT_NS;
}

static void fill_columns(struct columns *columns, const struct kept_request *kept, size_t count,
                         int64_t file_start_ns)
{
    int64_t last_start = 0;
    int64_t last_id = 0;
    for (size_t i = 0; i < count; i++) {
        const struct finished_request *request = &kept[i].request;
        int64_t start = in_time_units(request->start_ns - file_start_ns);
        int64_t id = (int64_t)context_request(request->context);
        columns->start[i] = start - last_start;
        columns->id[i] = id - last_id;
        columns->length[i] = (uint64_t)in_time_units(request->latency_ns);
        columns->thread_id[i] = kept[i].thread_id;
        columns->cpu[i] = in_time_units(request->cpu_ns);
        columns->allocated[i] =
            meter_knows_bytes() ? request->allocated_bytes / ALLOCATION_UNIT_BYTES : -1;
        if ((request->trace_id[0] | request->trace_id[1]) != 0) {
            snprintf(columns->trace_text[i], sizeof columns->trace_text[i],
                     "%016" PRIx64 "%016" PRIx64, request->trace_id[0], request->trace_id[1]);
            columns->trace_id[i] =
                (ProtobufCBinaryData){TRACE_ID_DIGITS, (uint8_t *)columns->trace_text[i]};
            columns->has_trace_id = true;
        }
        last_start = start;
        last_id = id;
    }
}

static Pprof__RecordColumn number_column(struct dictionary *dictionary, int position,
                                         int64_t *numbers, size_t count, uint64_t unit)
{
    Pprof__RecordColumn column = PPROF__RECORD_COLUMN__INIT;
    column.name =
        dictionary_string(dictionary, RECORD_KINDS[RECORD_REQUEST].number_columns[position]);
    column.number = numbers;
    column.n_number = count;
    column.number_unit = unit;
    return column;
}

static Pprof__Label label_of(struct dictionary *dictionary, const char *key, const char *value)
{
    Pprof__Label label = PPROF__LABEL__INIT;
    label.key = dictionary_string(dictionary, key);
    label.str = dictionary_string(dictionary, value != NULL ? value : "");
    return label;
}

static void write_group(struct dictionary *dictionary, const struct finished_request *first,
                        const struct columns *columns, size_t count)
{
    Pprof__Label name =
        label_of(dictionary, FORMAT_LABEL_REQUEST, request_name(context_name(first->context)));
    Pprof__Label error = label_of(dictionary, FORMAT_LABEL_ERROR, "true");
    Pprof__RecordColumn cpu =
        number_column(dictionary, REQUEST_CPU, columns->cpu, count, TIME_UNIT_NS);
    Pprof__RecordColumn allocated =
        number_column(dictionary, REQUEST_ALLOC, columns->allocated, count, ALLOCATION_UNIT_BYTES);
    Pprof__RecordColumn trace_id = PPROF__RECORD_COLUMN__INIT;
    trace_id.name = dictionary_string(dictionary, RECORD_KINDS[RECORD_REQUEST].text_column);
    trace_id.text = columns->trace_id;
    trace_id.n_text = count;

    Pprof__Records out = PPROF__RECORDS__INIT;
    out.kind = dictionary_string(dictionary, RECORD_KINDS[RECORD_REQUEST].name);
    out.label = (Pprof__Label *[]){&name, &error};
    out.n_label = first->is_error ? 2 : 1;
    out.column = (Pprof__RecordColumn *[]){&cpu, &allocated, &trace_id};
    out.n_column = columns->has_trace_id ? 3 : 2;
    out.time_unit_ns = TIME_UNIT_NS;
    out.start = columns->start;
    out.length = columns->length;
    out.thread_id = columns->thread_id;
    out.id = columns->id;
    out.n_start = out.n_length = out.n_thread_id = out.n_id = count;
    DICTIONARY_ADD(dictionary, BATCH_DETAILED_RECORDS, records, &out);
}

void request_records_write(struct request_records *records, struct recording *recording)
{
    if (records->count == 0) {
        return;
    }
    qsort(records->kept, records->count, sizeof *records->kept, compare_kept);
    for (size_t first = 0, end = 0; first < records->count; first = end) {
        const struct kept_request *group = &records->kept[first];
        while (end < records->count && group_of(&records->kept[end]) == group_of(group)) {
            end++;
        }
        struct columns columns = allocate_columns(&records->account, end - first);
        fill_columns(&columns, group, end - first, recording->start_ns);
        write_group(&recording->dictionary, &group->request, &columns, end - first);
        memory_free(&records->account, columns.start);
    }
    request_records_clear(records);
}

void request_records_clear(struct request_records *records)
{
    memory_free(&records->account, records->kept);
    *records = (struct request_records){0};
}
