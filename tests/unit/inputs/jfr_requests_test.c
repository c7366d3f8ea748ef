/* Spans as requests, in files that are built to look like async-profiler's. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "analyzer/formats/export_format.h"
#include "jfr/jdk_types.h"
#include "tests/unit/inputs/loading.h"

#define START_NS INT64_C(1700000000000000000)
#define MS NS_PER_MILLISECOND
#define CPU_INTERVAL_NS (10 * MS)
#define WALL_INTERVAL_NS (50 * MS)

extern const struct export_format jfr_export;

enum {
    PROFILER_MARK = JFR_WEIGHT, /* the type by which async-profiler's files are known */
    SPAN = JFR_JDK_TYPE_COUNT,
    TYPE_COUNT,
};

enum {
    WORKER = 1,
    OTHER_WORKER = 2,
};

/* Chunks are appended to one file. */
static struct {
    FILE *stream;
    char *bytes;
    size_t size;
    struct jfr_writer *chunk;
    struct model *model;
} file;

static void start_chunk(void)
{
    static const struct jfr_field_spec span[] = {
        {"startTime", "long", .unit = JFR_TIME_TICKS},
        {"duration", "long", .unit = JFR_SPAN_TICKS},
        {"eventThread", "java.lang.Thread", .shape = JFR_POOLED},
        {"tag", .type = "java.lang.String"},
        {0}};
    static struct jfr_type_spec types[TYPE_COUNT];

    memcpy(types, JFR_JDK_TYPES, sizeof(JFR_JDK_TYPES));
    types[PROFILER_MARK].name = "profiler.types.LogLevel";
    types[SPAN] = (struct jfr_type_spec){"profiler.Span", .fields = span};
    file.chunk = jfr_writer_create(types, TYPE_COUNT);
    for (int64_t thread = WORKER; thread <= OTHER_WORKER; thread++) {
        jfr_writer_constant(file.chunk, JFR_THREAD, (uint64_t)thread);
        jfr_writer_string(file.chunk, "worker");
        JFR_WRITE(file.chunk, thread, 0 /* no Java name */, 0);
    }
}

static void end_chunk(int64_t from_ms, int64_t to_ms)
{
    assert_true(jfr_writer_finish(file.chunk, START_NS + from_ms * MS, (to_ms - from_ms) * MS,
                                  file.stream));
    assert_int_equal(fflush(file.stream), 0);
}

static int open_file(void **state)
{
    (void)state;
    file.stream = open_memstream(&file.bytes, &file.size);
    file.model = NULL;
    start_chunk();
    return 0;
}

static int close_file(void **state)
{
    (void)state;
    model_destroy(file.model);
    int status = fclose(file.stream);
    free(file.bytes);
    return status;
}

/* Times are since the chunk's start. */
static void add_span(int64_t thread, int64_t from_ms, int64_t to_ms, const char *tag)
{
    jfr_writer_event(file.chunk, SPAN);
    JFR_WRITE(file.chunk, from_ms * MS, (to_ms - from_ms) * MS, thread);
    jfr_writer_string(file.chunk, tag);
}

static void add_cpu_sample(int64_t thread, int64_t time_ms)
{
    jfr_writer_event(file.chunk, JFR_EXECUTION_SAMPLE);
    JFR_WRITE(file.chunk, time_ms * MS, thread, 0, 0);
}

static void add_idle_samples(int64_t first_ms, int64_t count)
{
    jfr_writer_event(file.chunk, JFR_WALL_CLOCK_SAMPLE);
    JFR_WRITE(file.chunk, first_ms * MS, WORKER, 0, 0, count, (count - 1) * WALL_INTERVAL_NS);
}

static size_t try_to_load(void)
{
    struct error error = {0};

    model_destroy(file.model);
    file.model = model_create();
    size_t count = loading_add(file.model, &jfr_reader,
                               &(struct bytes){(uint8_t *)file.bytes, file.size}, 1, &error);
    assert_true(model_finish(file.model));
    return count;
}

static void load(void)
{
    assert_int_equal(try_to_load(), 1);
}

/* Replaces the file with the export of what it gave, and loads that. */
static void export_and_load(void)
{
    const struct selection everything = {0};
    struct arena arena = {0};
    struct error error = {0};
    struct view view;

    assert_int_equal(fclose(file.stream), 0);
    free(file.bytes);
    file.stream = open_memstream(&file.bytes, &file.size);
    assert_true(view_open(&view, file.model, &everything, &arena, &error));
    assert_true(jfr_export.write(&view, file.stream, &error));
    assert_int_equal(fflush(file.stream), 0);
    arena_release(&arena);
    load();
}

static bool is_named(uint32_t context, const char *name)
{
    uint32_t label = context_label(model_context_at(file.model, context), KEY_REQUEST);

    return strcmp(model_text(file.model, label), name) == 0;
}

/* The sum of the samples of the requests with this name; with "", of those in no request. */
static int64_t total(enum event_kind kind, const char *name)
{
    const struct events *events = &file.model->events[kind];
    int64_t sum = 0;

    for (size_t i = 0; i < events->length; i++) {
        assert_int_equal(events->request[i] == 0, is_named(events->context[i], ""));
        sum += is_named(events->context[i], name) ? events->value[i] : 0;
    }
    return sum;
}

static int64_t request_count(const char *name)
{
    int64_t count = 0;

    for (size_t i = 0; i < file.model->request_stats.count; i++) {
        const struct request_stats *stats = &file.model->request_stats.items[i];
        int64_t in_histogram = 0;
        for (uint32_t j = 0; j < stats->bucket_count; j++) {
            in_histogram += file.model->latency_counts.items[stats->first_bucket + j].count;
        }
        assert_int_equal(in_histogram, stats->count);
        assert_true(stats->cpu_ns < 0 && stats->alloc_bytes < 0);
        count += is_named(stats->context, name) ? stats->count : 0;
    }
    return count;
}

static void a_nested_span_is_part_of_the_outermost(void **state)
{
    (void)state;
    add_cpu_sample(WORKER, 15);
    add_cpu_sample(WORKER, 45);
    add_cpu_sample(WORKER, 60);
    add_cpu_sample(OTHER_WORKER, 15);
    add_span(WORKER, 10, 20, "inner");
    add_span(WORKER, 10, 50, "outer");
    add_span(OTHER_WORKER, 20, 30, NULL);
    end_chunk(0, 1000);
    load();

    assert_int_equal(total(EVENT_CPU, "outer"), 2 * CPU_INTERVAL_NS);
    assert_int_equal(total(EVENT_CPU, ""), 2 * CPU_INTERVAL_NS);
    assert_int_equal(request_count("outer"), 1);
    assert_int_equal(request_count("inner"), 0);
    assert_int_equal(request_count("[span without a tag]"), 1);
    assert_true(loading_warned(file.model, "inside another"));
}

static void a_span_takes_its_samples_from_earlier_chunks(void **state)
{
    (void)state;
    add_cpu_sample(WORKER, 100);
    add_cpu_sample(WORKER, 900);
    end_chunk(0, 1000);
    start_chunk();
    add_cpu_sample(WORKER, 100);
    add_span(WORKER, -500, 200, "long");
    end_chunk(1000, 2000);
    load();

    assert_int_equal(total(EVENT_CPU, "long"), 2 * CPU_INTERVAL_NS);
    assert_int_equal(total(EVENT_CPU, ""), CPU_INTERVAL_NS);
}

/* Spans that touch, overlap and nest at random, held against a search through all of them. */
static void each_idle_sample_goes_to_the_span_that_started_first(void **state)
{
    enum {
        SPANS = 26,
        SAMPLES = 200,
        MAX_SPAN_MS = 600
    };
    int64_t starts[SPANS];
    int64_t ends[SPANS];
    int64_t expected[SPANS + 1] = {0};
    uint64_t random = 1;

    (void)state;
    for (int i = 0; i < SPANS; i++) {
        starts[i] = (i > 0 ? starts[i - 1] : 0) + 25 * (1 + (int64_t)loading_random(&random, 24));
        ends[i] = starts[i] + 25 * (int64_t)loading_random(&random, MAX_SPAN_MS / 25);
        add_span(WORKER, starts[i], ends[i], (char[]){(char)('a' + i), '\0'});
    }
    for (int64_t time_ms = 0; time_ms < SAMPLES * WALL_INTERVAL_NS / MS;
         time_ms += WALL_INTERVAL_NS / MS) {
        int first = 0;
        while (first < SPANS && (time_ms < starts[first] || time_ms > ends[first])) {
            first++;
        }
        expected[first] += WALL_INTERVAL_NS;
    }
    add_idle_samples(0, SAMPLES);
    end_chunk(0, SAMPLES * WALL_INTERVAL_NS / MS);
    load();

    for (int pass = 0; pass < 2; pass++, export_and_load()) {
        for (int i = 0; i < SPANS; i++) {
            assert_int_equal(total(EVENT_WALL, (char[]){(char)('a' + i), '\0'}), expected[i]);
        }
        assert_int_equal(total(EVENT_WALL, ""), expected[SPANS]);
    }
}

static void damage_never_adds_requests_out_of_proportion(void **state)
{
    uint64_t random = 1;

    (void)state;
    add_cpu_sample(WORKER, 15);
    add_span(WORKER, 10, 20, "a");
    add_span(WORKER, 30, 90, "a");
    end_chunk(0, 1000);
    load();
    export_and_load();
    assert_int_equal(request_count("a"), 2);
    assert_int_equal(total(EVENT_CPU, "a"), CPU_INTERVAL_NS);
    for (size_t round = 0; round < 600; round++) {
        size_t at = loading_random(&random, 400); /* the events come first */
        char original = file.bytes[at];
        file.bytes[at] = (char)loading_random(&random, 256);
        try_to_load();
        assert_true(file.model->records[RECORD_REQUEST].count <= 3);
        assert_true(file.model->latency_counts.count <= file.size);
        file.bytes[at] = original;
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, open_file, close_file)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_nested_span_is_part_of_the_outermost),
        TEST(a_span_takes_its_samples_from_earlier_chunks),
        TEST(each_idle_sample_goes_to_the_span_that_started_first),
        TEST(damage_never_adds_requests_out_of_proportion),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
