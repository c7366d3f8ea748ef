/* Our recordings, and pprof files from other tools. */
#include "analyzer/formats/pprof/batches.h"
#include "analyzer/formats/pprof/plain.h"
#include "analyzer/formats/pprof/stream.h"
#include "analyzer/input/reader.h"
#include "profile/format.h"

#include <inttypes.h>
#include <stdlib.h>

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
        model->lacks_details = model->has_unread_time = true;
        model_warn(model,
                   "%s was read only up to %s, as the window needs no more. So its checksum was "
                   "not checked, and damage could go unnoticed.",
                   path, length.text);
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

/* The state of a bookmark. */
struct open_recording {
    struct recording recording;
    bool knows_details;
};

struct file_reading {
    struct batches batches;
    struct recording recording; /* the latest */
    size_t recording_count;     /* of those that have batches */
    bool has_ending_warning;
};

/* Reads up to the end, or to the first batch of another recording. */
static enum batch_status read_recording(struct file_reading *file)
{
    struct recording *recording = &file->recording;
    struct model *model = recording->tables.model;
    enum batch_status status = batches_read_recording(&file->batches, recording);
    if (recording->has_batches) {
        file->recording_count++;
        model->has_epoch = true;
        model_add_replica_span(model, recording->layout.start_ns,
                               recording_time(recording, recording->duration_ns));
    }
    if (status == BATCH_READ) {
        recording_release(recording);
        *recording = (struct recording){.tables.model = model};
    } else if (recording->has_batches) {
        size_t warning_count = model->warnings.keys.count;
        warn_of_ending(recording, status, &file->batches);
        file->has_ending_warning = model->warnings.keys.count > warning_count;
    }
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

static void release_bookmark(struct bookmark *bookmark)
{
    struct open_recording *open = bookmark->state;
    if (open) {
        recording_release(&open->recording);
        free(open);
    }
    source_mark_destroy(bookmark->mark);
    *bookmark = (struct bookmark){0};
}

/* Moves the recording out of the bookmark. */
static void take_bookmark(struct file_reading *file, struct bookmark *bookmark)
{
    struct open_recording *open = bookmark->state;
    file->recording = open->recording;
    file->batches.knows_details = open->knows_details;
    file->batches.reader.format_version = open->recording.format_version;
    open->recording = (struct recording){0};
    release_bookmark(bookmark);
}

/* Moves the recording into the bookmark, if more of it can follow. A write that came while the file
 * was read has replaced its ending, which then looks cut off. */
static void leave_bookmark(struct file_reading *file, enum batch_status status,
                           struct bookmark *bookmark)
{
    const struct batch_reader *reader = &file->batches.reader;
    bookmark->has_ending_warning = file->has_ending_warning;
    if (!file->recording.has_batches || file->recording.is_closed ||
        (status != BATCH_NONE_LEFT && status != BATCH_CUT_OFF)) {
        return;
    }
    struct open_recording *open = malloc(sizeof *open);
    bookmark->mark =
        open ? source_take_mark(reader->context, reader->buffer.count - reader->start) : NULL;
    if (!bookmark->mark) {
        free(open);
        return;
    }
    *open = (struct open_recording){file->recording, file->batches.knows_details};
    file->recording = (struct recording){0};
    bookmark->state = open;
}

/* `bookmark` may be NULL. */
static bool read_on(struct source *source, struct model *model, struct bookmark *bookmark,
                    struct error *error)
{
    struct file_reading file = {.batches.reader = batch_reader_of(source),
                                .recording.tables.model = model};
    struct batch_reader *reader = &file.batches.reader;
    enum batch_status status = BATCH_READ;
    if (bookmark && bookmark->state) {
        take_bookmark(&file, bookmark);
    } else {
        status = batch_find(reader);
    }
    bool is_plain = status == BATCH_READ && !reader->format_version;
    if (is_plain) {
        status = read_plain(reader, model);
    }
    while (status == BATCH_READ && !is_plain) {
        status = read_recording(&file);
    }
    bool has_data = is_plain ? status == BATCH_READ : file.recording_count > 0;
    has_data &= status != BATCH_NO_MEMORY && status != BATCH_TOO_NEW;
    if (bookmark && !is_plain && file.recording_count == (has_data ? 1 : 0)) {
        bookmark->can_be_kept = true;
        leave_bookmark(&file, status, bookmark);
    }
    has_data = has_data || refuse(status, reader, error);
    recording_release(&file.recording);
    batches_release(&file.batches);
    return has_data;
}

static bool read_pprof(struct source *source, struct model *model, struct error *error)
{
    return read_on(source, model, NULL, error);
}

const struct reader pprof_reader = {
    .name = "pprof",
    .evidence = READER_STRUCTURE,
    .allows_thinning = true,
    .recognizes = recognizes,
    .read = read_pprof,
    .read_on = read_on,
    .release_bookmark = release_bookmark,
};
