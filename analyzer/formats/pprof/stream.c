#include "analyzer/formats/pprof/stream.h"

static size_t read_bytes(void *source, void *buffer, size_t size)
{
    return source_read(source, buffer, size);
}

struct batch_reader batch_reader_of(struct source *source)
{
    return (struct batch_reader){.input = read_bytes, .context = source};
}

static bool take_batch(struct recording_stream *stream)
{
    /* The model wants no events, so nothing is decoded, and there is nothing to release. */
    struct batch_content content = {.profile = stream->reader.profile};
    stream->recording.format_version = stream->reader.format_version;
    stream->status = recording_add_batch(&stream->recording, &content);
    if (stream->recording.tables.model->failed) {
        stream->status = BATCH_NO_MEMORY;
    }
    return stream->status == BATCH_READ;
}

bool recording_stream_open(struct recording_stream *stream, const char *path, struct error *error)
{
    *stream = (struct recording_stream){.source = source_open(path, error)};
    if (!stream->source) {
        return false;
    }
    struct model *model = stream->recording.tables.model = model_create();
    if (!model) {
        return error_out_of_memory(error);
    }
    model->wanted_events = 0;
    stream->reader = batch_reader_of(stream->source);
    struct bytes head = source_head(stream->source);
    stream->status =
        batch_recognize(head.data, head.size) ? batch_read(&stream->reader) : BATCH_INVALID;
    if (stream->status == BATCH_NO_MEMORY) {
        return error_out_of_memory(error);
    }
    if (stream->status == BATCH_TOO_NEW) {
        return error_set(error, path, "its format is of a newer jvmprof");
    }
    if (!stream->reader.format_version && !source_damage(stream->source)) {
        return error_set(error, path, "it is no jvmprof recording");
    }
    bool is_read =
        stream->status == BATCH_READ && stream->reader.format_version && take_batch(stream);
    if (stream->status == BATCH_NO_MEMORY) {
        return error_out_of_memory(error);
    }
    return is_read || error_set(error, path, "it is damaged or cut off at its start");
}

bool recording_stream_next(struct recording_stream *stream)
{
    stream->status = batch_read(&stream->reader);
    if (stream->status == BATCH_READ && stream->reader.profile->format_version) {
        stream->status = BATCH_INVALID;
    }
    return stream->status == BATCH_READ && take_batch(stream);
}

void recording_stream_close(struct recording_stream *stream)
{
    recording_release(&stream->recording);
    model_destroy(stream->recording.tables.model);
    batch_reader_release(&stream->reader);
    source_close(stream->source);
}
