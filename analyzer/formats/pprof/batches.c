#include "analyzer/formats/pprof/batches.h"

#include "analyzer/formats/pprof/batch_parts.h"
#include "analyzer/formats/pprof/joined.h"
#include "analyzer/input/relay.h"
#include "analyzer/input/thinning/thinning.h"

#include <stdlib.h>

enum {
    /* An event takes at least a few bits of a real file. Far more is a decompression bomb. */
    FREE_EVENTS = 1000000,
    EVENTS_PER_FILE_BYTE = 100,
    MIN_SIZE_FOR_THREADS = 256 * 1024,
    /* A smaller file is read to its end in a moment, which checks it and gives all its warnings. */
    MIN_SIZE_TO_STOP_EARLY = 4 * 1024 * 1024,
};

struct job {
    struct buffer bytes;
    bool has_detail; /* that the source left out */
    struct detail detail;
    uint64_t event_limit;

    enum batch_status status;
    struct buffer scratch;
    struct batch_content content;
};

struct reading {
    struct batches *batches;
    struct source *source;
    struct recording *recording;
    /* Copies, which any thread may read while the recording and the model change. */
    struct sample_layout layout;
    struct wanted_time wanted_time;
    unsigned wanted_events;

    enum batch_status take_status;
    enum batch_status finish_status;
    struct job jobs[MAX_RELAY_THREADS];
};

static void fill_job(struct reading *reading, struct job *job)
{
    const struct batch_reader *reader = &reading->batches->reader;
    job->bytes.bytes.count = 0;
    buffer_add(&job->bytes, reader->fields.next,
               (size_t)(reader->fields.end - reader->fields.next));
    job->has_detail = details_take(&reading->batches->details, reader->signpost, &job->detail);
    job->event_limit = FREE_EVENTS + EVENTS_PER_FILE_BYTE * source_bytes_read(reading->source);
}

static bool may_stop_here(struct reading *reading)
{
    struct batches *batches = reading->batches;
    int64_t stop_ns = reading->wanted_time.stop_ns;
    if (stop_ns == 0 || batches->knows_details || batches->may_be_joined ||
        source_file_size(reading->source) < MIN_SIZE_TO_STOP_EARLY ||
        saturated_sum(reading->layout.start_ns, batches->reader.duration_ns) <= stop_ns) {
        return false;
    }
    batches->may_be_joined = source_may_be_joined(reading->source);
    return !batches->may_be_joined;
}

static bool take(void *context, size_t slot)
{
    struct reading *reading = context;
    struct batches *batches = reading->batches;
    batches->has_stopped_early = may_stop_here(reading);
    reading->take_status =
        batches->has_stopped_early ? BATCH_NONE_LEFT : batch_find(&batches->reader);
    bool has_job = reading->take_status == BATCH_READ && !batches->reader.is_first;
    if (has_job) {
        fill_job(reading, &reading->jobs[slot]);
    }
    return has_job;
}

static bool wants_time(const struct reading *reading, int64_t start_ns, int64_t from_ns,
                       int64_t to_ns)
{
    struct span span = {saturated_sum(start_ns, from_ns), saturated_sum(start_ns, to_ns)};
    return to_ns <= from_ns || wanted_time_meets(&reading->wanted_time, span);
}

static enum batch_status unpack(const struct reading *reading, struct job *job)
{
    struct batch_content *content = &job->content;
    const struct signpost *signpost = &job->detail.signpost;
    content->skips_details = job->has_detail && !wants_time(reading, signpost->file_start_ns,
                                                            signpost->from_ns, signpost->to_ns);
    enum batch_status status = job->bytes.failed ? BATCH_NO_MEMORY : BATCH_READ;
    if (status == BATCH_READ && job->has_detail && !content->skips_details) {
        status = detail_read(&job->detail, reading->source, &job->bytes);
    }
    const uint8_t *bytes = job->bytes.bytes.items;
    content->fields = (struct wire){bytes, bytes + job->bytes.bytes.count};
    return status == BATCH_READ ? batch_unpack(content->fields, &job->scratch, &content->profile)
                                : status;
}

static void prepare(void *context, size_t slot)
{
    const struct reading *reading = context;
    struct job *job = &((struct reading *)context)->jobs[slot];
    struct batch_content *content = &job->content;
    content->is_decoded = false;
    job->status = unpack(reading, job);
    const Pprof__Profile *batch = content->profile;
    if (job->status != BATCH_READ || batch->format_version) {
        return;
    }
    content->skips_details |=
        !job->has_detail && !wants_time(reading, reading->layout.start_ns,
                                        saturated_product(batch->base_time_ms, NS_PER_MILLISECOND),
                                        batch->duration_nanos);
    /* A failure shows again when the batch is added, with the layout of that moment. */
    batch_content_decode(content, &reading->layout, reading->wanted_events, job->event_limit);
}

static bool finish(void *context, size_t slot)
{
    struct reading *reading = context;
    struct recording *recording = reading->recording;
    struct job *job = &reading->jobs[slot];
    if (job->status == BATCH_READ) {
        recording->event_limit = job->event_limit;
        recording->event_count += batch_parts_count(job->content.profile);
        job->status = recording->event_count > recording->event_limit
                          ? BATCH_TOO_LARGE
                          : recording_add_batch(recording, &job->content);
    }
    if (job->status == BATCH_READ) {
        thinning_catch_up(recording->tables.model);
    }
    reading->finish_status = job->status;
    return job->status == BATCH_READ;
}

bool batches_leave_out_details(struct batches *batches)
{
    if (!batches->reader.signpost.next || batches->knows_details) {
        return true;
    }
    batches->knows_details = true;
    return details_leave_out(&batches->details, batches->reader.context);
}

static void read_all(struct reading *reading)
{
    struct batches *batches = reading->batches;
    bool goes_on = reading->recording->has_batches;
    if (!goes_on) {
        reading->recording->format_version = batches->reader.format_version;
        fill_job(reading, reading->jobs);
        prepare(reading, 0);
        if (!finish(reading, 0)) {
            return;
        }
    }
    if (goes_on ? batches->knows_details && !details_leave_out(&batches->details, reading->source)
                : !batches_leave_out_details(batches)) {
        reading->finish_status = BATCH_NO_MEMORY;
        return;
    }
    reading->layout = reading->recording->layout;
    uint64_t size = source_file_size(reading->source);
    relay_run((struct relay){reading, take, prepare, finish},
              size == 0 || size >= MIN_SIZE_FOR_THREADS ? MAX_RELAY_THREADS : 1);
}

enum batch_status batches_read_recording(struct batches *batches, struct recording *recording)
{
    const struct model *model = recording->tables.model;
    struct reading reading = {.batches = batches,
                              .source = batches->reader.context,
                              .recording = recording,
                              .wanted_time = model->wanted_time,
                              .wanted_events = model->wanted_events};
    read_all(&reading);
    for (size_t slot = 0; slot < MAX_RELAY_THREADS; slot++) {
        struct job *job = &reading.jobs[slot];
        buffer_release(&job->bytes);
        buffer_release(&job->scratch);
        batch_content_release(&job->content);
    }
    if (reading.finish_status != BATCH_READ) {
        batches->has_stopped_early = false;
        return reading.finish_status;
    }
    /* Then a signpost was not where it belongs. */
    bool lacks_details = reading.take_status == BATCH_NONE_LEFT && batches->details.count > 0;
    return lacks_details ? BATCH_INVALID : reading.take_status;
}

void batches_release(struct batches *batches)
{
    batch_reader_release(&batches->reader);
    free(batches->details.items);
}
