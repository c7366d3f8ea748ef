/* Our recordings, and pprof files from other tools. */
#include "analyzer/formats/pprof/batch_parts.h"
#include "analyzer/formats/pprof/plain.h"
#include "analyzer/formats/pprof/stream.h"
#include "analyzer/input/reader.h"
#include "profile/format.h"

#include <inttypes.h>

/* An event takes at least a few bits of a real file. Far more is a decompression bomb. */
enum {
    FREE_EVENTS = 1000000,
    EVENTS_PER_FILE_BYTE = 100
};

static bool recognizes(struct bytes head)
{
    return batch_recognize(head.data, head.size);
}

static const char *describe(enum batch_status status, const struct source *source)
{
    if (status == BATCH_TOO_LARGE) {
        return "it is past a limit (1 GiB or 8 million table entries in a batch, 16 MiB in a "
               "sample, 100 events per byte of the file)";
    }
    if (source_damage(source)) {
        return source_damage(source);
    }
    return status == BATCH_CUT_OFF ? "it is cut off" : "its data is damaged";
}

static bool refuse(enum batch_status status, const struct batch_reader *reader, struct error *error)
{
    const char *path = source_path(reader->context);
    if (status == BATCH_NO_MEMORY) {
        return error_out_of_memory(error);
    }
    if (status == BATCH_TOO_NEW) {
        return error_set(error, path,
                         "it has format version %" PRIu64 ", and this jvmprof reads up to version "
                         "%d; use a newer jvmprof",
                         reader->format_version, FORMAT_VERSION);
    }
    return error_set(error, path, "cannot read the profile: %s", describe(status, reader->context));
}

static void warn_of_ending(const struct recording *recording, enum batch_status status,
                           const struct source *source)
{
    struct model *model = recording->tables.model;
    const char *path = source_path(source);
    struct quantity_text length = quantity_format((double)recording->duration_ns, UNIT_OFFSET);
    bool is_intact = status == BATCH_NONE_LEFT && !source_damage(source);
    if (source_has_grown(source)) {
        model_warn(model, "%s is still being written; this is its first %s.", path, length.text);
    } else if (!is_intact && recording->is_closed) {
        model_warn(model, "%s reads to its end, but %s, so its numbers may be wrong.", path,
                   describe(status, source));
    } else if (!is_intact) {
        model_warn(model, "%s is read only up to %s, as %s; whatever followed is missing.", path,
                   length.text, describe(status, source));
    } else if (!recording->is_closed) {
        model_warn(model, "%s ends at %s without being closed: the JVM still runs, or was killed.",
                   path, length.text);
    }
}

/* Reads from the current batch up to the end, or to the first batch of another recording. */
static enum batch_status read_recording(struct batch_reader *reader, struct model *model,
                                        bool *has_data)
{
    struct recording recording = {.tables.model = model};
    enum batch_status status;
    bool has_batches = false;
    do {
        recording.event_limit =
            FREE_EVENTS + EVENTS_PER_FILE_BYTE * source_bytes_read(reader->context);
        recording.event_count += batch_parts_count(reader->profile);
        status = recording.event_count > recording.event_limit
                     ? BATCH_TOO_LARGE
                     : recording_add_batch(&recording, reader);
        has_batches |= status == BATCH_READ;
        status = status == BATCH_READ ? batch_read(reader) : status;
    } while (status == BATCH_READ && !reader->profile->format_version);
    if (has_batches) {
        *has_data = model->has_epoch = true;
        model_add_replica_span(model, recording.start_ns,
                               saturated_sum(recording.start_ns, recording.duration_ns));
        if (status != BATCH_READ) {
            warn_of_ending(&recording, status, reader->context);
        }
    }
    recording_release(&recording);
    return status;
}

static bool read_pprof(struct source *source, struct model *model, struct error *error)
{
    struct batch_reader reader = batch_reader_of(source);
    enum batch_status status = batch_read(&reader);
    bool has_data = false;
    if (status == BATCH_READ && !reader.format_version) {
        status = source_damage(source) ? BATCH_INVALID
                                       : plain_profile_add(&reader, model, source_path(source));
        has_data = status == BATCH_READ;
    }
    while (status == BATCH_READ && reader.format_version) {
        status = read_recording(&reader, model, &has_data);
    }
    has_data &= status != BATCH_NO_MEMORY && status != BATCH_TOO_NEW;
    has_data = has_data || refuse(status, &reader, error);
    batch_reader_release(&reader);
    return has_data;
}

const struct reader pprof_reader = {
    .name = "pprof",
    .evidence = READER_STRUCTURE,
    .recognizes = recognizes,
    .read = read_pprof,
};
