/* Writes a made-up recording of a service that keeps all of its cores busy, as the agent would, and
 * prints what it holds. For each core there are 3 threads, and about 150 samples a second.
 * usage: busy_service FILE SECONDS CORES [FIRST_SECOND [unmarked]]
 * With FIRST_SECOND it is a later file of the same JVM. `unmarked` leaves out the signposts. */
#include "profile/batch.h"
#include "profile/event_kinds.h"
#include "profile/format.h"
#include "profile/gzip_appender.h"
#include "profile/latency_buckets.h"

#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "base/interner.h"

#define EPOCH_NS (1767225600 * NS_PER_SECOND)
#define CPU_INTERVAL_NS (10 * NS_PER_MILLISECOND)
#define ALLOC_INTERVAL_BYTES 524288

enum {
    STACKS = 100000,
    LOCATIONS = 12000, /* three lines of each method */
    MAX_DEPTH = 90,
    ENDPOINTS = 20,
    MAX_CORES = 64,
    MAX_EVENTS = 200 * MAX_CORES,
    THREADS_PER_CORE = 3,
    SPANS_PER_THREAD = 7,
    ALLOCATIONS_PER_CORE = 31,
    REQUESTS_PER_CORE = 800,
    COLUMNS = 4, /* cpu, wall, alloc_objects, alloc_space */
};

#define ADD(section, field, record)                                                                \
    do {                                                                                           \
        Pprof__Profile part = PPROF__PROFILE__INIT;                                                \
        __typeof__(*part.field) only = record;                                                     \
        part.field = &only;                                                                        \
        part.n_##field = 1;                                                                        \
        batch_add(&batch, section, &part);                                                         \
    } while (0)

struct event {
    uint32_t stack, thread;
    enum event_kind kind;
    int64_t time_ms, value, request;
};

/* The requests of one endpoint that end in one second and have a sample. */
struct kept {
    int64_t start[MAX_EVENTS], id[MAX_EVENTS], cpu[MAX_EVENTS], last_start, last_id;
    uint64_t length[MAX_EVENTS];
    uint32_t thread[MAX_EVENTS];
    size_t count;
};

static struct batch batch;
static struct interner strings;
static uint64_t seed = 1;
static struct {
    uint64_t frames[MAX_DEPTH]; /* root first */
    size_t depth;
} stacks[STACKS];
static uint32_t by_rank[STACKS];
static struct event events[MAX_EVENTS];
static struct kept kept[2][ENDPOINTS]; /* this second's and the next's */
static int64_t totals[EVENT_KIND_COUNT], event_count, last_request;

static double chance(void)
{
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return (double)(seed >> 11) / 0x1p53;
}

static uint32_t below(size_t limit)
{
    return (uint32_t)(chance() * (double)limit);
}

static int64_t string(const char *text)
{
    size_t known = strings.keys.count;
    uint32_t id = interner_add(&strings, text, strlen(text));
    if (id == known) {
        ADD(BATCH_STRINGS, string_table, ((ProtobufCBinaryData){strlen(text), (uint8_t *)text}));
    }
    return id;
}

static int64_t numbered(const char *before, uint32_t number)
{
    char text[64];
    snprintf(text, sizeof text, "%s%" PRIu32, before, number);
    return string(text);
}

/* Each stack branches off the one before it, so they are in the order in which the agent sorts. */
static void make_stacks(void)
{
    for (uint32_t i = 0; i < STACKS; i++) {
        size_t depth = 0;
        if (i > 0) {
            stacks[i] = stacks[i - 1];
            size_t cut = 1 + (size_t)(-9 * log(1 - chance()));
            depth = stacks[i].depth > 25 + cut ? stacks[i].depth - cut : 25;
        }
        for (size_t end = depth + 3 + below(13);
             (depth < end || depth < 30) && depth < MAX_DEPTH;) {
            stacks[i].frames[depth++] = 1 + (uint64_t)(LOCATIONS * pow(chance(), 2));
        }
        stacks[i].depth = depth;
        uint32_t rank = below(i + 1);
        by_rank[i] = by_rank[rank];
        by_rank[rank] = i;
    }
}

static void write_header(int64_t first_second, int64_t seconds)
{
    static const char *const TYPES[COLUMNS][2] = {{"cpu", "nanoseconds"},
                                                  {"wall", "nanoseconds"},
                                                  {"alloc_objects", "count"},
                                                  {"alloc_space", "bytes"}};
    static const char *const FACTS[][2] = {
        {FACT_AGENT_VERSION, "0.2.0"},   {FACT_RECORDING_ID, "busy"},
        {FACT_CPU_INTERVAL, "10000000"}, {FACT_WALL_INTERVAL, "50000000"},
        {FACT_ALLOC_INTERVAL, "524288"}, {FACT_REQUESTS, "on"},
        {FACT_JVM_MAIN, "shop.Service"}, {FACT_GC, "on"}};
    string("");
    Pprof__Profile header = PPROF__PROFILE__INIT;
    header.format_version = FORMAT_VERSION;
    header.time_nanos = EPOCH_NS + first_second * NS_PER_SECOND;
    batch_add(&batch, BATCH_REST, &header);
    for (size_t i = 0; i < COLUMNS; i++) {
        Pprof__ValueType type = PPROF__VALUE_TYPE__INIT;
        type.type = string(TYPES[i][0]);
        type.unit = string(TYPES[i][1]);
        ADD(BATCH_REST, sample_type, &type);
    }
    for (size_t i = 0; i <= COUNT_OF(FACTS); i++) {
        Pprof__Fact fact = PPROF__FACT__INIT;
        fact.key = string(i < COUNT_OF(FACTS) ? FACTS[i][0] : FACT_RECORDING_SEQUENCE);
        fact.value = i < COUNT_OF(FACTS) ? string(FACTS[i][1])
                                         : numbered("", (uint32_t)(first_second / seconds));
        ADD(BATCH_REST, fact, &fact);
    }
}

static void write_names(uint32_t threads)
{
    for (uint32_t id = 1; id <= LOCATIONS; id++) {
        Pprof__Function function = PPROF__FUNCTION__INIT;
        function.id = (id + 2) / 3;
        if (id % 3 == 1) {
            function.name = numbered(id % 2 ? "shop.Code.call" : "java.util.Code.call", id / 3);
            function.kind = PPROF__FUNCTION_KIND__FUNCTION_KIND_JAVA;
            ADD(BATCH_FUNCTIONS, function, &function);
        }
        Pprof__Line line = PPROF__LINE__INIT;
        line.function_id = function.id;
        line.line = 1 + id % 3;
        Pprof__Location location = PPROF__LOCATION__INIT;
        location.id = id;
        location.line = (Pprof__Line *[]){&line};
        location.n_line = 1;
        ADD(BATCH_LOCATIONS, location, &location);
    }
    for (uint32_t id = 1; id <= threads; id++) {
        Pprof__Thread thread = PPROF__THREAD__INIT;
        thread.id = thread.os_thread_id = id;
        thread.name = numbered("worker-", id);
        thread.is_java = true;
        ADD(BATCH_REST, thread, &thread);
    }
}

/* Most take about 2 ms. One in fifty of the first endpoint's takes 100 ms more. */
static int64_t draw_latency_us(uint32_t endpoint)
{
    double usual = 2000 * exp(1.5 * (chance() + chance() - 1));
    return (int64_t)usual + (endpoint == 0 && chance() < 0.02 ? 100000 : 0);
}

static uint32_t endpoint_of(uint32_t stack)
{
    return stack / (STACKS / ENDPOINTS);
}

/* A few stacks have most of the samples, and the rest form a long tail. */
static struct event draw_event(enum event_kind kind, size_t stack_count, int64_t second,
                               struct event event)
{
    event.kind = kind;
    event.stack = by_rank[(size_t)pow((double)stack_count, sqrt(chance())) - 1];
    event.request = ++last_request;
    int64_t length_us = draw_latency_us(endpoint_of(event.stack));
    int64_t start_us = (second * 1000 + event.time_ms) * 1000 - below((size_t)length_us);
    struct kept *list = &kept[(start_us + length_us) / 1000000 % 2][endpoint_of(event.stack)];
    list->start[list->count] = start_us - list->last_start;
    list->id[list->count] = event.request - list->last_id;
    list->length[list->count] = (uint64_t)length_us;
    list->cpu[list->count] = 1000 + below(500);
    list->thread[list->count++] = event.thread;
    list->last_start = start_us;
    list->last_id = event.request;
    totals[kind] += event.value;
    event_count++;
    return event;
}

static Pprof__Label label_of(const char *key, int64_t value)
{
    Pprof__Label label = PPROF__LABEL__INIT;
    label.key = string(key);
    label.str = value;
    return label;
}

static void write_sample(const struct event *event, const int64_t *thread_names)
{
    uint64_t frames[MAX_DEPTH];
    size_t depth = stacks[event->stack].depth;
    for (size_t i = 0; i < depth; i++) {
        frames[i] = stacks[event->stack].frames[depth - 1 - i];
    }
    int64_t values[COLUMNS] = {0};
    Pprof__Label labels[] = {
        label_of(FORMAT_LABEL_THREAD, thread_names[event->thread]),
        label_of(FORMAT_LABEL_REQUEST, numbered("GET /page", endpoint_of(event->stack))),
        label_of(FORMAT_LABEL_TIER, string(event->stack % 4 ? "c2" : "inlined"))};
    if (event->kind == EVENT_ALLOC) {
        labels[2] = label_of(FORMAT_LABEL_CLASS, numbered("shop.Item", event->stack % 300));
        values[2] = event->value / (16 + 8 * (event->stack % 30));
    } else if (event->kind == EVENT_WALL) {
        labels[2] = label_of(FORMAT_LABEL_STATE, string(event->stack % 3 ? "io" : "running"));
    }
    values[event->kind == EVENT_ALLOC ? 3 : event->kind] = event->value;
    Pprof__Sample sample = PPROF__SAMPLE__INIT;
    sample.location_id = frames;
    sample.n_location_id = depth;
    sample.value = values;
    sample.n_value = COLUMNS;
    sample.label = (Pprof__Label *[]){&labels[0], &labels[1], &labels[2]};
    sample.n_label = COUNT_OF(labels);
    sample.kind = EVENT_KINDS[event->kind].file_number;
    sample.thread_id = event->thread;
    sample.event_time_ms = (int64_t[]){event->time_ms};
    sample.event_request = (int64_t[]){event->request};
    sample.n_event_time_ms = sample.n_event_request = 1;
    ADD(BATCH_SAMPLES, sample, &sample);
}

static int compare_stacks(const void *left, const void *right)
{
    return COMPARE(((const struct event *)left)->stack, ((const struct event *)right)->stack);
}

static void write_samples(int64_t second, uint32_t cores)
{
    uint32_t threads = cores * THREADS_PER_CORE;
    int64_t thread_names[MAX_CORES * THREADS_PER_CORE + 1];
    size_t count = 0;
    for (uint32_t thread = 1; thread <= threads; thread++) {
        thread_names[thread] = numbered("worker-", thread);
        for (int64_t i = 1, start_ms = 0; i <= SPANS_PER_THREAD; i++) {
            int64_t end_ms = i < SPANS_PER_THREAD ? start_ms + 50 * (int64_t)(1 + below(3)) : 1000;
            struct event span = {.thread = thread,
                                 .time_ms = end_ms,
                                 .value = (end_ms - start_ms) * NS_PER_MILLISECOND};
            events[count++] = draw_event(EVENT_WALL, STACKS / 10, second, span);
            start_ms = end_ms;
        }
    }
    for (uint32_t i = 0; i < cores * (100 + ALLOCATIONS_PER_CORE); i++) {
        bool is_cpu = i < cores * 100;
        struct event point = {.thread = 1 + below(threads), .time_ms = below(1000)};
        point.value = is_cpu ? CPU_INTERVAL_NS * (1 + (chance() < 0.01)) : ALLOC_INTERVAL_BYTES;
        events[count++] = is_cpu ? draw_event(EVENT_CPU, STACKS, second, point)
                                 : draw_event(EVENT_ALLOC, STACKS / 5, second, point);
    }
    qsort(events, count, sizeof *events, compare_stacks);
    for (size_t i = 0; i < count; i++) {
        write_sample(&events[i], thread_names);
    }
    Pprof__Profile part = PPROF__PROFILE__INIT;
    part.base_time_ms = second * 1000;
    batch_add(&batch, BATCH_REST, &part);
}

static Pprof__RecordColumn column_of(const char *name, int64_t *numbers, size_t count)
{
    Pprof__RecordColumn column = PPROF__RECORD_COLUMN__INIT;
    column.name = string(name);
    column.number = numbers;
    column.n_number = count;
    column.number_unit = NS_PER_MICROSECOND;
    return column;
}

static void write_requests(int64_t second, uint32_t endpoint, uint32_t cores)
{
    struct kept *list = &kept[second % 2][endpoint];
    Pprof__Label name = label_of(FORMAT_LABEL_REQUEST, numbered("GET /page", endpoint));
    Pprof__RecordColumn cpu = column_of("cpu_ns", list->cpu, list->count);
    Pprof__Records records = PPROF__RECORDS__INIT;
    records.kind = string("request");
    records.label = (Pprof__Label *[]){&name};
    records.column = (Pprof__RecordColumn *[]){&cpu};
    records.n_label = records.n_column = 1;
    records.time_unit_ns = NS_PER_MICROSECOND;
    records.start = list->start;
    records.length = list->length;
    records.thread_id = list->thread;
    records.id = list->id;
    records.n_start = records.n_length = records.n_thread_id = records.n_id = list->count;
    ADD(BATCH_DETAILED_RECORDS, records, &records);

    Pprof__RequestStats stats = PPROF__REQUEST_STATS__INIT;
    uint32_t buckets[LATENCY_BUCKET_COUNT];
    uint64_t counts[LATENCY_BUCKET_COUNT] = {0};
    for (; stats.count < list->count + cores * REQUESTS_PER_CORE / ENDPOINTS; stats.count++) {
        uint64_t length_ns =
            NS_PER_MICROSECOND * (stats.count < list->count ? list->length[stats.count]
                                                            : (uint64_t)draw_latency_us(endpoint));
        counts[latency_bucket(length_ns)]++;
        stats.latency_ns += length_ns;
        stats.max_latency_ns = length_ns > stats.max_latency_ns ? length_ns : stats.max_latency_ns;
    }
    for (uint32_t bucket = 0, last = 0; bucket < LATENCY_BUCKET_COUNT; bucket++) {
        if (counts[bucket] > 0) {
            counts[stats.n_bucket] = counts[bucket];
            buckets[stats.n_bucket++] = bucket - last;
            last = bucket;
        }
    }
    stats.bucket = buckets;
    stats.bucket_count = counts;
    stats.n_bucket_count = stats.n_bucket;
    stats.time_ns = (second + 1) * NS_PER_SECOND;
    stats.length_ns = NS_PER_SECOND;
    stats.name = name.str;
    stats.cpu_ns = (int64_t)stats.count * 1250 * NS_PER_MICROSECOND;
    stats.cpu_squares = (double)stats.count * 1.6e12;
    stats.alloc_bytes = -1;
    ADD(BATCH_REST, request_stats, &stats);
    list->count = 0;
    list->last_start = list->last_id = 0;
}

/* Each thread has a third of a core, and waits a tenth as long for it. */
static void write_schedule(int64_t second, uint32_t threads)
{
    static int64_t start[MAX_CORES * THREADS_PER_CORE];
    static int64_t cpu[COUNT_OF(start)];
    static int64_t wait[COUNT_OF(start)];
    static uint64_t length[COUNT_OF(start)];
    static uint32_t thread[COUNT_OF(start)];
    for (uint32_t i = 0; i < threads; i++) {
        start[i] = i == 0 ? second * 1000000 : 0;
        length[i] = 1000000;
        thread[i] = i + 1;
        cpu[i] = 250000 + 100 * below(1000);
        wait[i] = cpu[i] / 10;
    }
    Pprof__RecordColumn columns[] = {column_of("cpu_ns", cpu, threads),
                                     column_of("runnable_ns", wait, threads)};
    Pprof__Records records = PPROF__RECORDS__INIT;
    records.kind = string("schedule");
    records.column = (Pprof__RecordColumn *[]){&columns[0], &columns[1]};
    records.n_column = COUNT_OF(columns);
    records.time_unit_ns = NS_PER_MICROSECOND;
    records.start = start;
    records.length = length;
    records.thread_id = thread;
    records.n_start = records.n_length = records.n_thread_id = threads;
    ADD(BATCH_DETAILED_RECORDS, records, &records);
}

static void write_pause(int64_t second)
{
    Pprof__GcPause pause = PPROF__GC_PAUSE__INIT;
    pause.start_ns = (second * 1000 + below(980)) * NS_PER_MILLISECOND;
    pause.length_ns = (5 + below(10)) * NS_PER_MILLISECOND;
    pause.kind = PPROF__PAUSE_KIND__PAUSE_KIND_YOUNG;
    ADD(BATCH_REST, gc_pause, &pause);
}

/* Goes through zlib alone, so that it has no signposts. */
static bool write_unmarked(gzFile file)
{
    bool is_written = true;
    for (const struct buffer *part = batch.sections; part < batch.sections + BATCH_SECTION_COUNT;
         part++) {
        is_written &= gzfwrite(part->bytes.items, 1, part->bytes.count, file) == part->bytes.count;
    }
    return is_written;
}

int main(int count, char **words)
{
    int64_t seconds = count > 3 ? strtoll(words[2], NULL, 10) : 0;
    uint32_t cores = count > 3 ? (uint32_t)strtoul(words[3], NULL, 10) : 0;
    int64_t first_second = count > 4 ? strtoll(words[4], NULL, 10) : 0;
    if (seconds <= 0 || cores == 0 || cores > MAX_CORES) {
        fputs("usage: busy_service FILE SECONDS CORES [FIRST_SECOND [unmarked]]\n", stderr);
        return 2;
    }
    int descriptor = open(words[1], O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
    struct gzip_appender *file = gzip_appender_create(descriptor);
    gzFile unmarked = count > 5 ? gzdopen(descriptor, "wb5") : NULL;
    make_stacks();
    seed += (uint64_t)first_second;
    last_request = first_second * MAX_EVENTS;
    write_header(first_second, seconds);
    for (int64_t end = 0; end <= seconds; end++) {
        if (end == 1) {
            write_names(cores * THREADS_PER_CORE);
        }
        if (end > 0) {
            write_samples(end - 1, cores);
            for (uint32_t endpoint = 0; endpoint < ENDPOINTS; endpoint++) {
                write_requests(end - 1, endpoint, cores);
            }
            write_schedule(end - 1, cores * THREADS_PER_CORE);
            write_pause(end - 1);
        }
        bool is_added =
            file &&
            batch_finish(&batch, EPOCH_NS + first_second * NS_PER_SECOND,
                         (end - (end > 0)) * NS_PER_SECOND, end * NS_PER_SECOND,
                         end < seconds ? PPROF__BATCH_END__BATCH_END_MORE
                                       : PPROF__BATCH_END__BATCH_END_CLOSED) &&
            (count > 5 ? write_unmarked(unmarked)
                       : gzip_appender_add(file, &batch) && gzip_appender_write(file) == 0);
        if (!is_added) {
            fputs("busy_service: cannot write the file\n", stderr);
            return 1;
        }
        batch_clear(&batch);
    }
    gzip_appender_destroy(file);
    gzclose(unmarked);
    printf("{\"events\": %" PRId64 ", \"cpu\": %" PRId64 ", \"wall\": %" PRId64
           ", \"alloc\": %" PRId64 "}\n",
           event_count, totals[EVENT_CPU], totals[EVENT_WALL], totals[EVENT_ALLOC]);
    return 0;
}
