#include "analyzer/formats/pprof/peek.h"

#include "analyzer/formats/pprof/batches.h"
#include "analyzer/formats/pprof/stream.h"

#include <zlib.h>

/* The agent's first batch takes less. */
enum {
    PEEK_SIZE = 4096
};

static size_t read_gzip(void *file, void *buffer, size_t size)
{
    return gzfread(buffer, 1, size, file);
}

static bool add_first_batch(struct batch_reader *reader, struct recording *recording)
{
    uint8_t head[PEEK_SIZE];
    if (!batch_recognize(head, read_gzip(reader->context, head, sizeof head)) ||
        gzrewind(reader->context) != 0 || batch_read(reader) != BATCH_READ ||
        !reader->format_version) {
        return false;
    }
    recording->format_version = reader->format_version;
    struct batch_content content = {.profile = reader->profile};
    return recording_add_batch(recording, &content) == BATCH_READ;
}

struct model *recording_peek(const char *path, int64_t *start_ns)
{
    struct batch_reader reader = {
        .input = read_gzip, .context = gzopen(path, "rbe"), .read_size = PEEK_SIZE};
    struct model *model = reader.context ? model_create() : NULL;
    struct recording recording = {.tables.model = model};
    if (model) {
        model->wanted_events = 0;
    }
    if (model && !add_first_batch(&reader, &recording)) {
        model_destroy(model);
        model = NULL;
    }
    *start_ns = model_clamp(recording.layout.start_ns);
    recording_release(&recording);
    batch_reader_release(&reader);
    gzclose_r(reader.context);
    return model;
}

static int64_t end_of_last_batch(struct batches *batches, int64_t start_ns)
{
    struct batch_reader *reader = &batches->reader;
    int64_t end_ns = start_ns;
    enum batch_status status;
    while ((status = batch_find(reader)) == BATCH_READ) {
        if (reader->is_first) {
            status = batch_unpack(reader->fields, &reader->other_fields, &reader->profile);
            if (status != BATCH_READ || !batches_leave_out_details(batches)) {
                return 0;
            }
            start_ns = reader->profile->time_nanos;
        }
        int64_t time_ns = model_clamp(saturated_sum(start_ns, reader->duration_ns));
        end_ns = time_ns > end_ns ? time_ns : end_ns;
    }
    return status == BATCH_NO_MEMORY ? 0 : end_ns;
}

int64_t recording_find_end(const char *path, int64_t start_ns)
{
    struct signpost last;
    if (signpost_at_end(path, &last) && last.file_start_ns == start_ns) {
        return model_clamp(saturated_sum(start_ns, last.to_ns));
    }
    struct error ignored; /* reading the file then says why */
    struct source *source = source_open(path, &ignored);
    struct batches batches = {.reader = batch_reader_of(source)};
    int64_t end_ns = source ? end_of_last_batch(&batches, start_ns) : 0;
    batches_release(&batches);
    source_close(source);
    return end_ns;
}
