#include "analyzer/formats/jfr/merge.h"

#include <stdio.h>
#include <stdlib.h>

#include "analyzer/formats/jfr/handlers.h"

/* A chunk that was not finished has no length, or an old one, so its events have to tell. */
static struct span span_of(const struct decoded_chunk *decoded)
{
    const struct jfr_header *header = &decoded->chunk.header;
    int64_t end_ns = header->is_whole ? header->start_ns + header->duration_ns
                                      : jfr_chunk_last_time_ns(&decoded->chunk);

    return (struct span){header->start_ns, end_ns};
}

static struct jfr_value find_jvm_information(const struct decoded_chunk *decoded)
{
    const struct jfr_type *type = jfr_metadata_type(&decoded->chunk.metadata, "jdk.JVMInformation");

    for (size_t i = 0; i < decoded->others.count; i++) {
        if (decoded->others.items[i].value.type == type) {
            return decoded->others.items[i].value;
        }
    }
    return (struct jfr_value){0};
}

/* The JDK and a profiler can each write chunks for one JVM, and they disagree on its start. */
static void enter_process(struct merge *merge, const struct chunk_job *job, struct span span)
{
    struct jfr_value information = find_jvm_information(merge->decoded);
    int64_t pid = jfr_value_integer(information, "pid", 0);
    bool is_near = span.start_ns - NS_PER_SECOND < merge->span.end_ns &&
                   span.end_ns + NS_PER_SECOND > merge->span.start_ns;
    bool is_same_file = merge->process != 0 && merge->file == job->file;
    char identity[sizeof("JFR -9223372036854775808 -9223372036854775808")];

    if (information.type ? is_same_file && is_near && pid == merge->pid
                         : is_same_file || (is_near && !job->header.is_whole)) {
        merge->model->process = merge->process;
    } else if (information.type) {
        snprintf(identity, sizeof(identity), "JFR %lld %lld", (long long)pid,
                 (long long)jfr_value_integer(information, "jvmStartTime", 0));
        model_enter_process(merge->model, identity);
        merge->pid = pid;
    } else {
        model_enter_process(merge->model, job->path);
    }
    merge->process = merge->model->process;
    merge->file = job->file;
    merge->span = span;
}

static void report_damage(struct merge *merge, const struct chunk_job *job)
{
    const struct decoded_chunk *decoded = merge->decoded;
    struct model *model = merge->model;

    if (!job->header.is_whole) {
        model_warn(model,
                   "%s has a chunk that is cut off or was still being written. What it holds was "
                   "read, up to %s.",
                   job->path, timestamp_format(merge->span.end_ns).text);
    } else if (decoded->unread_bytes > 0 || decoded->damaged_events > 0 ||
               decoded->chunk.lost_constants) {
        model_warn(model, "%s is damaged, so some of its events, stacks or names are missing.",
                   job->path);
    }
    model_add_loss(model, (struct loss){merge->span.end_ns, model_string(model, "damaged event"),
                                        decoded->damaged_events});
    model_add_loss(model,
                   (struct loss){merge->span.end_ns, model_string(model, "stack not in the file"),
                                 decoded->samples_without_pool});
}

/*
 * A dump and the repository that it came from have the same chunks. Within one file a repeat counts
 * again, as it does to the JDK.
 */
static bool is_in_another_file(struct merge *merge, const struct jfr_header *header, size_t file)
{
    const int64_t identity[] = {header->start_ns, header->start_ticks, header->duration_ns,
                                (int64_t)header->size};
    uint32_t id = interner_add(&merge->seen_chunks, identity, sizeof(identity));

    if (id < merge->file_of_chunk.count) {
        return merge->file_of_chunk.items[id] != file;
    }
    merge->model->failed |= id == NO_ID || !ARRAY_APPEND(&merge->file_of_chunk, file);
    return false;
}

static bool is_usable(struct merge *merge, const struct decoded_chunk *decoded,
                      const struct chunk_job *job)
{
    struct model *model = merge->model;

    model->failed |= decoded->failed || decoded->status == JFR_NO_MEMORY;
    if (model->failed) {
        return false;
    }
    if (decoded->status != JFR_OK) {
        model_warn(model, "A chunk of %s is left out: %s.", job->path,
                   jfr_status_text(decoded->status));
        return false;
    }
    if (is_in_another_file(merge, &decoded->chunk.header, job->file)) {
        model_warn(model, "%s repeats chunks that were already read. Each is counted once.",
                   job->path);
        return false;
    }
    return true;
}

void merge_chunk(struct merge *merge, struct decoded_chunk *decoded, const struct chunk_job *job)
{
    if (!is_usable(merge, decoded, job)) {
        return;
    }
    merge->decoded = decoded;
    merge->writer = decoded->writer;
    merge->settings = &merge->settings_of[merge->writer];
    enter_process(merge, job, span_of(decoded));
    model_add_span(merge->model, merge->span.start_ns, merge->span.end_ns);
    for (size_t i = 0; i < decoded->others.count; i++) {
        decoded->others.items[i].handler->handle(merge, decoded->others.items[i].value);
    }
    merge_stacks(merge);
    if (!merge->model->failed) {
        merge_samples(merge);
    }
    merge_count_unused(merge);
    report_damage(merge, job);
    free(merge->stacks);
    merge->stacks = NULL;
    merge->memos.count = 0;
}

void merge_finish(struct merge *merge)
{
    merge_finish_gc(merge);
    merge_finish_jvm(merge);
    merge_choose_origins(merge);
    counters_finish(&merge->counters, merge->model);
    merge_finish_exceptions(merge);
    merge_finish_unused(merge);
    native_blocks_finish(&merge->native_blocks, merge->model);
    calls_finish(&merge->calls, merge->model);
    interner_release(&merge->seen_chunks);
    free(merge->file_of_chunk.items);
    free(merge->batches.items);
    free(merge->cpu_loads.items);
    free(merge->cpu_counts.items);
    free(merge->threads.items);
    free(merge->memos.items);
    free(merge->pins.items);
    free(merge->throwables.items);
    free(merge->unused.items);
    interner_release(&merge->unused_names);
    counters_release(&merge->counters);
}
