/*
 * Reads Flight Recorder files. A file is only split into chunks when it is met. They queue up with
 * those of the next files, so that a repository, which has a file for each chunk, is decoded in
 * parallel too, and so that its last chunk can borrow from the one before.
 */
#include <stdlib.h>

#include "analyzer/formats/jfr/pipeline.h"
#include "analyzer/input/reader.h"

#define MAX_EXPANDED_SIZE ((size_t)2000000000) /* of a gzipped file or a pipe */
#define MAX_QUEUED_SIZE ((size_t)256 << 20)
#define MAX_QUEUED_FILES 1024

struct queue {
    struct merge merge;
    ARRAY(struct chunk_job) jobs;
    ARRAY(struct kept_contents) files;
    size_t size;
    size_t file_count;
    struct jfr_header last; /* of the last chunk that was queued */
};

static bool recognizes(struct bytes head)
{
    return jfr_has_magic(head.data, head.size);
}

/* Reads the queued chunks, and releases their files but for the last `keep_count`. */
static void drain(struct queue *queue, size_t keep_count)
{
    pipeline_run(&queue->merge, queue->jobs.items, queue->jobs.count);
    queue->jobs.count = 0;
    queue->size = 0;
    for (size_t i = 0; i + keep_count < queue->files.count; i++) {
        kept_contents_release(&queue->files.items[i]);
    }
    if (keep_count > 0) {
        queue->files.items[0] = queue->files.items[queue->files.count - 1];
    }
    queue->files.count = keep_count;
}

/* Returns JFR_OK if any of the chunks can be read, or else why the first cannot. */
static enum jfr_status add_jobs(struct queue *queue, struct chunk_job job, struct bytes rest)
{
    struct model *model = queue->merge.model;
    enum jfr_status verdict = jfr_header_read(&job.header, rest.data, rest.size);

    if (verdict != JFR_OK) {
        return verdict;
    }
    verdict = jfr_chunk_check(&job.header, job.previous.bytes ? &job.previous : NULL);
    for (enum jfr_status status = JFR_OK; status == JFR_OK;) {
        if (!ARRAY_APPEND(&queue->jobs, job)) {
            return JFR_NO_MEMORY;
        }
        rest = (struct bytes){rest.data + job.header.size, rest.size - job.header.size};
        job.previous = job.header;
        status = jfr_header_read(&job.header, rest.data, rest.size);
        if (status == JFR_OK && verdict != JFR_OK && jfr_chunk_check(&job.header, NULL) == JFR_OK) {
            verdict = JFR_OK;
        }
        if (status != JFR_OK && verdict == JFR_OK && rest.size > 0) {
            model_warn(model, "The last %s of %s are left out: %s.",
                       quantity_format((double)rest.size, UNIT_BYTES).text, job.path,
                       jfr_status_text(status));
        }
    }
    return verdict;
}

static bool queue_file(struct queue *queue, struct source *source, struct error *error)
{
    struct model *model = queue->merge.model;
    struct kept_contents contents = source_keep_contents(source);
    size_t job_count = queue->jobs.count;
    struct chunk_job job = {
        .previous = queue->last,
        .is_mapped = contents.is_mapped,
        .file = queue->file_count++,
        .path = model_text(model, model_string(model, source_path(source))),
    };
    enum jfr_status status = add_jobs(queue, job, contents.bytes);

    if (status == JFR_OK && !ARRAY_APPEND(&queue->files, contents)) {
        status = JFR_NO_MEMORY;
    }
    if (status != JFR_OK) {
        queue->jobs.count = job_count;
        kept_contents_release(&contents);
        if (status == JFR_NO_MEMORY) {
            return error_out_of_memory(error);
        }
        return error_set(error, source_path(source), "%s", jfr_status_text(status));
    }
    queue->last = queue->jobs.items[queue->jobs.count - 1].header;
    queue->size += contents.bytes.size;
    return true;
}

static bool read_file(struct source *source, struct model *model, struct error *error)
{
    struct queue *queue = model->reader_state ? model->reader_state : calloc(1, sizeof(*queue));
    struct bytes bytes;

    if (!queue) {
        return error_out_of_memory(error);
    }
    model->reader_state = queue;
    queue->merge.model = model;
    if (!source_contents(source, MAX_EXPANDED_SIZE, &bytes, error) ||
        !queue_file(queue, source, error)) {
        return false;
    }
    if (source_damage(source)) {
        model_warn(model, "Only the start of %s was read: %s.", source_path(source),
                   source_damage(source));
    }
    model->has_epoch = true;
    if (queue->size > MAX_QUEUED_SIZE || queue->files.count > MAX_QUEUED_FILES) {
        drain(queue, 1);
    }
    return true;
}

static void finish(struct model *model)
{
    struct queue *queue = model->reader_state;

    drain(queue, 0);
    merge_finish(&queue->merge);
    free(queue->jobs.items);
    free(queue->files.items);
    free(queue);
}

const struct reader jfr_reader = {
    .name = "JFR",
    .evidence = READER_MAGIC,
    .recognizes = recognizes,
    .read = read_file,
    .finish = finish,
};
