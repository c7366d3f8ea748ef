/* Our recordings, and pprof files from other tools. */
#include "analyzer/formats/pprof/batches.h"
#include "analyzer/formats/pprof/plain.h"
#include "analyzer/formats/pprof/stream.h"
#include "analyzer/input/reader.h"
#include "profile/format.h"

#include <inttypes.h>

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
                           const struct batches *batches)
{
    const struct source *source = batches->reader.context;
    struct model *model = recording->tables.model;
    const char *path = source_path(source);
    struct quantity_text length = quantity_format((double)recording->duration_ns, UNIT_OFFSET);
    bool is_intact = status == BATCH_NONE_LEFT && !source_damage(source);
    if (batches->has_stopped_early) {
        model->lacks_details = true;
        model_warn(model, "%s was read only up to %s, as the window needs no more.", path,
                   length.text);
    } else if (source_has_grown(source)) {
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
static enum batch_status read_recording(struct batches *batches, struct model *model,
                                        bool *has_data)
{
    struct recording recording = {.tables.model = model};
    enum batch_status status = batches_read_recording(batches, &recording);
    if (recording.has_batches) {
        *has_data = model->has_epoch = true;
        model_add_replica_span(model, recording.layout.start_ns,
                               recording_time(&recording, recording.duration_ns));
        if (status != BATCH_READ) {
            warn_of_ending(&recording, status, batches);
        }
    }
    recording_release(&recording);
    return status;
}

static enum batch_status read_plain(struct batch_reader *reader, struct model *model)
{
    enum batch_status status =
        source_damage(reader->context)
            ? BATCH_INVALID
            : batch_unpack(reader->fields, &reader->other_fields, &reader->profile);
    return status == BATCH_READ ? plain_profile_add(reader, model, source_path(reader->context))
                                : status;
}

static bool read_pprof(struct source *source, struct model *model, struct error *error)
{
    struct batches batches = {.reader = batch_reader_of(source)};
    struct batch_reader *reader = &batches.reader;
    enum batch_status status = batch_find(reader);
    bool has_data = false;
    if (status == BATCH_READ && !reader->format_version) {
        status = read_plain(reader, model);
        has_data = status == BATCH_READ;
    }
    while (status == BATCH_READ && reader->format_version) {
        status = read_recording(&batches, model, &has_data);
    }
    has_data &= status != BATCH_NO_MEMORY && status != BATCH_TOO_NEW;
    has_data = has_data || refuse(status, reader, error);
    batches_release(&batches);
    return has_data;
}

const struct reader pprof_reader = {
    .name = "pprof",
    .evidence = READER_STRUCTURE,
    .allows_thinning = true,
    .recognizes = recognizes,
    .read = read_pprof,
};
