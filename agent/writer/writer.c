#include "agent/writer/writer.h"

#include <sys/mman.h>
#include <unistd.h>

#include "agent/core/chance.h"
#include "agent/core/handler/clock.h"
#include "agent/core/log.h"
#include "agent/hotspot/warm_up.h"
#include "agent/native/native.h"
#include "agent/samplers/gc.h"
#include "agent/writer/gauges.h"
#include "agent/writer/header.h"
#include "agent/writer/intake.h"
#include "agent/writer/request_stats.h"

#define LAST_DRAIN_ATTEMPTS 100

struct writer {
    struct output *output;
    struct writer_start start;
    struct file_identity file;
    bool has_header;
    size_t warnings_written;
    struct meter_reading last_batch;
    int64_t next_batch_ns;
    struct intake intake;
    struct live live;
    struct native_blocks native_blocks;
    struct request_samples request_samples;
    struct recording recording;
    struct timeline timeline;
};

struct writer *writer_create(JNIEnv *env, const struct options *options, struct output *output,
                             const struct writer_start *start)
{
    /* Mapped, so that the tracks of threads that never exist take no memory. */
    struct writer *writer =
        mmap(NULL, sizeof *writer, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (writer == MAP_FAILED) {
        return NULL;
    }
    madvise(writer, sizeof *writer, MADV_NOHUGEPAGE);
    struct recording *recording = &writer->recording;
    recording->env = env;
    recording->options = options;
    recording->start_ns = start->time_ns;
    recording->symbolizer = (struct symbolizer){.env = env, .dictionary = &recording->dictionary};
    recording->symbolizer.code_reader.limit_bytes =
        (size_t)options->memory_limit_bytes / SHARE_OF_POOLS;
    recording->stacks.symbolizer = &recording->symbolizer;
    recording->stacks.limit_bytes = (size_t)options->memory_limit_bytes / SHARE_OF_STACKS;
    gauges_start(env);
    writer->output = output;
    writer->start = *start;
    writer->file.recording_id = chance_seed((uint64_t)(start->epoch_ns + getpid()));
    writer->file.sequence = -1;
    writer->file.is_attached = start->is_attached;
    writer->last_batch = (struct meter_reading){start->time_ns, start->process_cpu_ns, 0, 0};
    warm_up_start();
    writer->next_batch_ns = start->time_ns + NS_PER_SECOND;
    writer->request_samples.recording = recording;
    writer->timeline.recording = recording;
    writer->timeline.request_samples = &writer->request_samples;
    writer->live.recording = recording;
    writer->live.sites.kind = EVENT_LIVE;
    writer->native_blocks.recording = recording;
    writer->native_blocks.sites.kind = EVENT_NATIVE;
    writer->live.random = chance_seed(writer->file.recording_id);
    writer->intake = (struct intake){.recording = recording,
                                     .timeline = &writer->timeline,
                                     .live = &writer->live,
                                     .native_blocks = &writer->native_blocks,
                                     .request_samples = &writer->request_samples};
    return writer;
}

static size_t names_memory_bytes(const struct recording *recording)
{
    return dictionary_memory_bytes(&recording->dictionary) +
           symbolizer_memory_bytes(&recording->symbolizer);
}

static size_t memory_bytes(const struct writer *writer)
{
    const struct recording *recording = &writer->recording;
    return 2 * writer->intake.max_run_bytes + names_memory_bytes(recording) +
           batch_memory_bytes(&recording->dictionary.batch) +
           recording->stacks.table.account.bytes + samples_memory_bytes(&recording->samples) +
           live_memory_bytes(&writer->live) + native_blocks_memory_bytes(&writer->native_blocks) +
           writer->timeline.account.bytes + request_samples_memory_bytes(&writer->request_samples) +
           writer->intake.request_records.account.bytes + request_stats_memory_bytes() +
           output_memory_bytes(writer->output) + native_memory_bytes();
}

static void append_batch(struct writer *writer, int64_t from_ns, int64_t to_ns, Pprof__BatchEnd end)
{
    int64_t start_ns = writer->recording.start_ns;
    struct dictionary *dictionary = &writer->recording.dictionary;
    for (const char *text; (text = log_warning_at(writer->warnings_written)) != NULL;) {
        DICTIONARY_ADD(dictionary, BATCH_REST, warning, dictionary_string(dictionary, text));
        writer->warnings_written++;
    }
    if (!batch_finish(&dictionary->batch, writer->file.epoch_ns, from_ns - start_ns,
                      to_ns - start_ns, end)) {
        memory_abandon();
    }
    output_append(writer->output, &dictionary->batch);
    batch_clear(&dictionary->batch);
}

static int64_t epoch_of(const struct writer *writer, int64_t time_ns)
{
    return writer->start.epoch_ns + time_ns - writer->start.time_ns;
}

/* A file starts where the last batch ended. It is valid from its first batch, which is a header. */
static void start_file(struct writer *writer)
{
    struct recording *recording = &writer->recording;
    symbolizer_forget(&recording->symbolizer);
    dictionary_begin_file(&recording->dictionary);
    recording->start_ns = writer->last_batch.time_ns;
    writer->file.epoch_ns = epoch_of(writer, recording->start_ns);
    writer->file.sequence++;
    writer->warnings_written = 0;
    writer->has_header = true;
    header_write(recording, &writer->file);
    append_batch(writer, recording->start_ns, recording->start_ns,
                 PPROF__BATCH_END__BATCH_END_MORE);
}

/* Samples that are numbered for a file which is gone keep only their weight. */
static void give_up_file(struct writer *writer)
{
    writer->has_header = false;
    writer->recording.is_stalled = true;
    intake_stall_samples(&writer->intake);
}

/* The first whole millisecond after now, so that every event so far lies before it. */
static int64_t batch_end_ns(const struct writer *writer)
{
    const struct recording *recording = &writer->recording;
    return recording->start_ns + (recording_ms(recording, clock_now()) + 1) * NS_PER_MILLISECOND;
}

/* Returns the output's state, having stalled or resumed the recording to match. */
static enum output_state check_output(struct writer *writer)
{
    struct recording *recording = &writer->recording;
    enum output_state state = output_poll(writer->output);
    if (state == OUTPUT_NEEDS_FILE) {
        if (writer->has_header) {
            give_up_file(writer);
        }
        if (output_begin(writer->output, epoch_of(writer, writer->last_batch.time_ns))) {
            state = output_poll(writer->output);
        }
    }
    if (state == OUTPUT_NEEDS_FILE || state == OUTPUT_BLOCKED) {
        recording->is_stalled = true;
        return state;
    }
    if (!writer->has_header) {
        start_file(writer);
    }
    if (recording->is_stalled) {
        recording->is_stalled = false;
        int64_t now = clock_now();
        timeline_cut(&writer->timeline, writer->last_batch.time_ns, now, CUT_AFTER_STALL);
        intake_write_stalled(&writer->intake, now);
    }
    return state;
}

static void tidy(struct writer *writer)
{
    struct recording *recording = &writer->recording;
    stacks_drop_unused(&recording->stacks);
    if (names_memory_bytes(recording) >
        (size_t)recording->options->memory_limit_bytes / SHARE_OF_DICTIONARY) {
        symbolizer_forget(&recording->symbolizer);
        dictionary_forget(&recording->dictionary);
    }
}

static void write_samples(struct writer *writer)
{
    struct recording *recording = &writer->recording;
    request_samples_release_all(&writer->request_samples);
    request_records_write(&writer->intake.request_records, recording);
    samples_write(&recording->samples, &recording->dictionary,
                  recording_ms(recording, writer->last_batch.time_ns));
}

/* Gets samples out of memory before the second is over. Spans and gauges wait for its end. */
static void write_early_batch(struct writer *writer)
{
    struct recording *recording = &writer->recording;
    check_output(writer);
    if (!recording->is_stalled) {
        write_samples(writer);
        append_batch(writer, writer->last_batch.time_ns, batch_end_ns(writer),
                     PPROF__BATCH_END__BATCH_END_MORE);
        tidy(writer);
    }
}

static void write_batch(struct writer *writer, bool ends_file)
{
    struct recording *recording = &writer->recording;
    struct meter_reading now = gauges_read_meters(batch_end_ns(writer));
    int64_t from_ns = writer->last_batch.time_ns;
    if (from_ns == recording->start_ns) {
        header_write_late_facts(recording);
    }
    timeline_cut(&writer->timeline, writer->last_batch.time_ns, now.time_ns,
                 ends_file ? CUT_FILE : CUT_BATCH);
    live_write(&writer->live, now.time_ns, ends_file);
    native_blocks_write(&writer->native_blocks, now.time_ns, ends_file);
    size_t used_bytes = memory_bytes(writer);
    request_stats_write(&writer->timeline, &writer->intake.request_records, from_ns, now.time_ns);
    write_samples(writer);
    gauges_write(recording, &writer->last_batch, now, used_bytes,
                 writer->intake.lost_pauses + gc_take_lost_pauses());
    writer->intake.lost_pauses = 0;
    append_batch(writer, from_ns, now.time_ns,
                 ends_file ? PPROF__BATCH_END__BATCH_END_CLOSED : PPROF__BATCH_END__BATCH_END_MORE);
}

static bool drain(struct writer *writer)
{
    enum intake_result result;
    while ((result = intake_drain(&writer->intake)) == INTAKE_BATCH_FULL) {
        write_early_batch(writer);
    }
    return result == INTAKE_DONE;
}

static bool is_rotation_due(const struct writer *writer, enum output_state state)
{
    int64_t rotate_ns = writer->recording.options->rotate_ns;
    int64_t age_ns = clock_now() - writer->recording.start_ns;
    /* Batches end a little after each second, so a file's age is rounded to the nearest. */
    return state == OUTPUT_FULL || (rotate_ns > 0 && age_ns + NS_PER_SECOND / 2 >= rotate_ns);
}

void writer_tick(struct writer *writer)
{
    if (writer->file.sequence < 0 && !writer->recording.is_stalled) {
        /* Stacks are named even if no file can be begun. */
        dictionary_begin_file(&writer->recording.dictionary);
        check_output(writer);
    }
    drain(writer);
    int64_t late_ns = clock_now() - writer->next_batch_ns;
    if (late_ns < 0) {
        return;
    }
    writer->next_batch_ns += (late_ns / NS_PER_SECOND + 1) * NS_PER_SECOND;
    enum output_state state = check_output(writer);
    if (!writer->recording.is_stalled) {
        bool rotates = is_rotation_due(writer, state);
        write_batch(writer, rotates);
        if (rotates) {
            output_finish(writer->output);
            writer->has_header = false;
            check_output(writer);
        }
    }
    tidy(writer);
}

void writer_finish(struct writer *writer)
{
    check_output(writer);
    for (int i = 0; i < LAST_DRAIN_ATTEMPTS && !drain(writer); i++) {
        nanosleep(&(struct timespec){.tv_nsec = NS_PER_MILLISECOND}, NULL);
    }
    drain(writer);
    if (!writer->recording.is_stalled) {
        write_batch(writer, true);
    }
}

void writer_destroy(struct writer *writer)
{
    intake_discard(&writer->intake);
    live_clear(&writer->live);
    native_blocks_clear(&writer->native_blocks);
    timeline_clear(&writer->timeline);
    request_samples_clear(&writer->request_samples);
    recording_clear(&writer->recording);
    request_stats_clear();
    munmap(writer, sizeof *writer);
}
