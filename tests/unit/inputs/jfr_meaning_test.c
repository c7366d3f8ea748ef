/* What events weigh, in files that are built to look like each writer's. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "analyzer/engine/model/process_cpu.h"
#include "analyzer/engine/reports/warm_up.h"
#include "jfr/jdk_types.h"
#include "jfr/layout.h"
#include "profile/format.h"
#include "tests/unit/inputs/loading.h"

#define START_NS INT64_C(1700000000000000000)
#define MS NS_PER_MILLISECOND

/* Types that are added to the usual ones, or that take the weight event's place. */
enum {
    MARK = JFR_WEIGHT,
    DATADOG_OBJECT = JFR_JDK_TYPE_COUNT,
    DATADOG_CONFIGURATION,
    EXCEPTION_THROW,
    EXCEPTION_STATISTICS,
    CPU_THROTTLING,
    COMPILER_STATISTICS,
    TYPE_COUNT,
};

enum key {
    THREAD = 1,
    STACK = 1,
    RUNNABLE = 1,
    DEFAULT_STATE = 2,
    PLAIN_CLASS = 1,
    LOCK_CLASS = 2,
    CONDITION_CLASS = 3,
};

static const char JDK[] = "jdk.Unused";
static const char ASYNC_PROFILER[] = "profiler.types.LogLevel";
static const char DATADOG[] = "datadog.ExecutionSample";

static struct jfr_type_spec types[TYPE_COUNT];

static void add_text(struct jfr_writer *writer, size_t type, uint64_t key, const char *text)
{
    jfr_writer_constant(writer, type, key);
    jfr_writer_string(writer, text);
}

static void add_constants(struct jfr_writer *writer)
{
    static const char *const symbols[] = {
        "app/Main", "java/util/concurrent/locks/ReentrantLock$NonfairSync",
        "java/util/concurrent/locks/AbstractQueuedSynchronizer$ConditionObject", "run"};

    for (int64_t key = 1; key <= 4; key++) {
        add_text(writer, JFR_SYMBOL, (uint64_t)key, symbols[key - 1]);
        jfr_writer_constant(writer, JFR_CLASS, (uint64_t)key);
        JFR_WRITE(writer, 0, key, 0, 0);
    }
    jfr_writer_constant(writer, JFR_METHOD, 1);
    JFR_WRITE(writer, PLAIN_CLASS, 4, 0, 0, 0);
    jfr_writer_constant(writer, JFR_STACK_TRACE, STACK);
    JFR_WRITE(writer, true, 1, 1, 42, 0, 0);
    add_text(writer, JFR_THREAD, THREAD, "worker");
    JFR_WRITE(writer, 77, 0 /* no Java name */, 0);
    add_text(writer, JFR_THREAD_STATE, RUNNABLE, "STATE_RUNNABLE");
    add_text(writer, JFR_THREAD_STATE, DEFAULT_STATE, "STATE_DEFAULT");
}

#define KEY(name, type)                                                                            \
    {                                                                                              \
        name, type, .shape = JFR_POOLED                                                            \
    }
#define START                                                                                      \
    {                                                                                              \
        "startTime", "long", .unit = JFR_TIME_TICKS                                                \
    }
#define DATADOG_START                                                                              \
    START, KEY("eventThread", "java.lang.Thread"), KEY("stackTrace", "jdk.types.StackTrace")

static struct jfr_writer *start_file(const char *mark)
{
    static const struct jfr_field_spec sample[] = {DATADOG_START, {"weight", .type = "long"}, {0}};
    static const struct jfr_field_spec object[] = {DATADOG_START,
                                                   KEY("objectClass", "java.lang.Class"),
                                                   {"size", .type = "long"},
                                                   {"weight", .type = "float"},
                                                   {0}};
    static const struct jfr_field_spec configuration[] = {
        {"startTime", .type = "long"}, {"cpuInterval", "long", .unit = JFR_SPAN_MS}, {0}};
    static const struct jfr_field_spec thrown[] = {
        DATADOG_START, KEY("thrownClass", "java.lang.Class"), {0}};
    static const struct jfr_field_spec throwables[] = {START, {"throwables", .type = "long"}, {0}};
    static const struct jfr_field_spec throttling[] = {
        START,
        {"cpuElapsedSlices", .type = "long"},
        {"cpuThrottledSlices", .type = "long"},
        {"cpuThrottledTime", "long", .unit = JFR_SPAN_MS},
        {0}};
    static const struct jfr_field_spec compiler[] = {
        START, {"totalTimeSpent", "long", .unit = JFR_SPAN_MS}, {0}};

    memcpy(types, JFR_JDK_TYPES, sizeof(JFR_JDK_TYPES));
    types[MARK] = (struct jfr_type_spec){mark, .fields = sample};
    types[DATADOG_OBJECT] = (struct jfr_type_spec){"datadog.ObjectSample", .fields = object};
    types[DATADOG_CONFIGURATION] =
        (struct jfr_type_spec){"datadog.DatadogProfilerConfig", .fields = configuration};
    types[EXCEPTION_THROW] = (struct jfr_type_spec){"jdk.JavaExceptionThrow", .fields = thrown};
    types[EXCEPTION_STATISTICS] =
        (struct jfr_type_spec){"jdk.ExceptionStatistics", .fields = throwables};
    types[CPU_THROTTLING] =
        (struct jfr_type_spec){"jdk.ContainerCPUThrottling", .fields = throttling};
    types[COMPILER_STATISTICS] =
        (struct jfr_type_spec){"jdk.CompilerStatistics", .fields = compiler};
    struct jfr_writer *writer = jfr_writer_create(types, TYPE_COUNT);
    add_constants(writer);
    return writer;
}

#define EVENT(writer, type, ...) (jfr_writer_event(writer, type), JFR_WRITE(writer, __VA_ARGS__))

static void add_setting(struct jfr_writer *writer, const char *name, const char *value)
{
    EVENT(writer, JFR_ACTIVE_SETTING, 0, (int64_t)jfr_writer_type_id(JFR_EXECUTION_SAMPLE));
    jfr_writer_string(writer, name);
    jfr_writer_string(writer, value);
}

/* Chunks are appended to one file. */
static struct {
    FILE *stream;
    char *bytes;
    size_t size;
    struct model *model;
} file;

static int open_file(void **state)
{
    (void)state;
    file.stream = open_memstream(&file.bytes, &file.size);
    file.model = NULL;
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

static void end_chunk(struct jfr_writer *writer, int64_t from_ms, int64_t to_ms)
{
    assert_true(
        jfr_writer_finish(writer, START_NS + from_ms * MS, (to_ms - from_ms) * MS, file.stream));
    assert_int_equal(fflush(file.stream), 0);
}

static size_t load_first(size_t size)
{
    struct error error = {0};

    model_destroy(file.model);
    file.model = model_create();
    size_t count = loading_add(file.model, &jfr_reader,
                               &(struct bytes){(uint8_t *)file.bytes, size}, 1, &error);
    assert_true(model_finish(file.model));
    return count;
}

static void load(void)
{
    assert_int_equal(load_first(file.size), 1);
}

static int64_t total(enum event_kind kind)
{
    int64_t sum = 0;

    for (size_t i = 0; i < file.model->events[kind].length; i++) {
        sum += file.model->events[kind].value[i];
    }
    return sum;
}

static void an_execution_sample_weighs_its_period_and_keeps_its_stack(void **state)
{
    struct jfr_writer *writer = start_file(JDK);

    (void)state;
    EVENT(writer, JFR_EXECUTION_SAMPLE, 5 * MS, THREAD, STACK, RUNNABLE);
    add_setting(writer, "period", "7 ms");
    end_chunk(writer, 0, 1000);
    load();

    const struct model *model = file.model;
    const struct events *events = &model->events[EVENT_CPU];
    struct stack stack = model_stack_at(model, events->stack[0]);
    assert_int_equal(total(EVENT_CPU), 7 * MS);
    assert_int_equal(events->time_ns[0], START_NS + 5 * MS);
    assert_int_equal(stack.depth, 2);
    assert_string_equal(model_text(model, model_function_of(model, stack.frames[0])->name),
                        "app.Main.run");
    assert_int_equal(model_frame_at(model, stack.frames[0])->line, 42);
    assert_string_equal(model_text(model, model_function_of(model, stack.frames[1])->name),
                        "[truncated]");
    assert_true(loading_warned(model, "only threads that run Java code"));
}

static void tlab_events_and_allocation_samples_are_not_added_up(void **state)
{
    struct jfr_writer *writer = start_file(JDK);

    (void)state;
    EVENT(writer, JFR_ALLOCATION_IN_NEW_TLAB, 1, THREAD, STACK, PLAIN_CLASS, 16, 4000);
    EVENT(writer, JFR_ALLOCATION_OUTSIDE_TLAB, 2, THREAD, STACK, PLAIN_CLASS, 500);
    EVENT(writer, JFR_ALLOCATION_SAMPLE, 2, THREAD, STACK, PLAIN_CLASS, 4500);
    end_chunk(writer, 0, 1000);
    /* Here the samples have all the bytes, and the TLAB events only some. */
    writer = start_file(JDK);
    EVENT(writer, JFR_ALLOCATION_OUTSIDE_TLAB, 2 * MS, THREAD, STACK, PLAIN_CLASS, 30);
    EVENT(writer, JFR_ALLOCATION_SAMPLE, 2 * MS, THREAD, STACK, PLAIN_CLASS, 70);
    end_chunk(writer, 1000, 2000);
    load();
    assert_int_equal(total(EVENT_ALLOC), 4570);
    assert_int_equal(file.model->events[EVENT_ALLOC].count[0], 250);
}

static void a_first_allocation_sample_is_cut_to_the_mean(void **state)
{
    static const int64_t weights[] = {1000000000, 100, 300};
    struct jfr_writer *writer = start_file(JDK);

    (void)state;
    for (int64_t i = 0; i < 3; i++) {
        EVENT(writer, JFR_ALLOCATION_SAMPLE, i, THREAD, STACK, PLAIN_CLASS, weights[i]);
    }
    end_chunk(writer, 0, 1000);
    load();
    assert_int_equal(total(EVENT_ALLOC), 600);
    assert_true(loading_warned(file.model, "before the recording"));
}

static void only_a_park_for_a_lock_is_contention(void **state)
{
    struct jfr_writer *writer = start_file(JDK);

    (void)state;
    EVENT(writer, JFR_THREAD_PARK, 0, 20 * MS, THREAD, STACK, LOCK_CLASS, 0, 0, 0);
    EVENT(writer, JFR_THREAD_PARK, 30 * MS, 500 * MS, THREAD, STACK, CONDITION_CLASS, 0, 0, 0);
    EVENT(writer, JFR_MONITOR_ENTER, 600 * MS, 11 * MS, THREAD, STACK, PLAIN_CLASS, 0, 0);
    end_chunk(writer, 0, 1000);
    load();
    assert_int_equal(total(EVENT_LOCK), 31 * MS);
    assert_int_equal(total(EVENT_WALL), 531 * MS);
    assert_int_equal(file.model->events[EVENT_WALL].time_ns[1], START_NS + 530 * MS);
}

static void async_profiler_mixes_cpu_and_wall_and_batches_idle_samples(void **state)
{
    struct jfr_writer *writer = start_file(ASYNC_PROFILER);

    (void)state;
    add_setting(writer, "interval", "2000000");
    add_setting(writer, "wall", "30000000");
    EVENT(writer, JFR_EXECUTION_SAMPLE, 1, THREAD, STACK, DEFAULT_STATE);
    EVENT(writer, JFR_EXECUTION_SAMPLE, 2, THREAD, STACK, RUNNABLE);
    EVENT(writer, JFR_WALL_CLOCK_SAMPLE, 100 * MS, THREAD, STACK, RUNNABLE, 10, 270 * MS);
    end_chunk(writer, 0, 1000);
    load();
    assert_int_equal(total(EVENT_CPU), 2 * MS);
    assert_int_equal(total(EVENT_WALL), 330 * MS);
    assert_int_equal(file.model->events[EVENT_WALL].time_ns[1], START_NS + 370 * MS);
}

static void datadog_replaces_the_jdk_only_while_it_runs(void **state)
{
    struct jfr_writer *writer = start_file(JDK);

    (void)state;
    add_setting(writer, "period", "20 ms");
    EVENT(writer, JFR_EXECUTION_SAMPLE, 100 * MS, THREAD, STACK, RUNNABLE);
    EVENT(writer, JFR_EXECUTION_SAMPLE, 700 * MS, THREAD, STACK, RUNNABLE);
    end_chunk(writer, 0, 1000);
    writer = start_file(DATADOG);
    EVENT(writer, DATADOG_CONFIGURATION, 0, 9);
    EVENT(writer, MARK, 200 * MS, THREAD, STACK, 3);
    EVENT(writer, DATADOG_OBJECT, 200 * MS, THREAD, STACK, PLAIN_CLASS, 100);
    jfr_writer_float(writer, 12.5F);
    end_chunk(writer, 500, 1000);
    load();
    assert_int_equal(total(EVENT_CPU), (20 + 3 * 9) * MS);
    assert_int_equal(total(EVENT_ALLOC), 1250);
}

static void an_age_past_the_range_stays_the_largest(void **state)
{
    const int64_t fifty_days_ns = NS_PER_SECOND * 3600 * 24 * 50;
    struct jfr_writer *writer = start_file(ASYNC_PROFILER);

    (void)state;
    EVENT(writer, JFR_LIVE_OBJECT, 0, THREAD, STACK, PLAIN_CLASS, 100, -fifty_days_ns);
    end_chunk(writer, 0, 1000);
    load();
    assert_int_equal(file.model->events[EVENT_LIVE].age_ms[0], UINT32_MAX);
}

/* One second of a JVM that uses half of its machine. */
static void add_half_loaded_jvm(int64_t pid, int64_t cpu_count, int64_t from_ms)
{
    struct jfr_writer *writer = start_file(JDK);

    EVENT(writer, JFR_JVM_INFORMATION, 0, 0, 0, 0, 0, 0 /* five null texts */, 0, pid);
    EVENT(writer, JFR_CPU_INFORMATION, 0, cpu_count, cpu_count);
    for (int64_t second = 0; second <= 1; second++) {
        EVENT(writer, JFR_CPU_LOAD, second * NS_PER_SECOND);
        jfr_writer_float(writer, 0.25F);
        jfr_writer_float(writer, 0.25F);
        jfr_writer_float(writer, 1);
    }
    end_chunk(writer, from_ms, from_ms + 1000);
}

static void a_load_is_a_share_of_its_own_machine(void **state)
{
    (void)state;
    add_half_loaded_jvm(1, 2, 0);
    add_half_loaded_jvm(2, 16, 5000);
    add_half_loaded_jvm(3, 0 /* unknown */, 10000);
    load();
    assert_int_equal(model_gauges(file.model, GAUGE_PROCESS_CPU).count, 3);
    assert_int_equal(model_gauges(file.model, GAUGE_PROCESS_CPU).items[0].value, 1000 * MS);
    assert_int_equal(model_gauges(file.model, GAUGE_PROCESS_CPU).items[1].value, 8000 * MS);
    assert_int_equal(model_gauges(file.model, GAUGE_PROCESS_CPU).items[2].value, 8000 * MS);
}

static void the_mean_load_stands_for_the_time_without_one(void **state)
{
    (void)state;
    add_half_loaded_jvm(1, 2, 0);
    end_chunk(start_file(JDK), 1000, 3000);
    load();
    assert_int_equal(process_cpu_estimate_ns(file.model, file.model->extent), 3000 * MS);
}

static void exceptions_add_up_to_the_count_of_their_second(void **state)
{
    (void)state;
    struct jfr_writer *writer = start_file(JDK);
    EVENT(writer, EXCEPTION_STATISTICS, 0, 500);
    for (int64_t i = 1; i <= 3; i++) {
        EVENT(writer, EXCEPTION_THROW, i * MS, THREAD, STACK, PLAIN_CLASS);
    }
    EVENT(writer, EXCEPTION_STATISTICS, 1000 * MS, 1500);
    EVENT(writer, EXCEPTION_STATISTICS, 2000 * MS, 1570);
    EVENT(writer, EXCEPTION_THROW, 2001 * MS, THREAD, STACK, PLAIN_CLASS);
    end_chunk(writer, 0, 3000);
    load();
    const int64_t expected[] = {333, 333, 334, 70, 1};
    const struct events *events = &file.model->events[EVENT_EXCEPTION];
    assert_int_equal(events->length, COUNT_OF(expected));
    assert_memory_equal(events->value, expected, sizeof(expected));
    assert_int_equal(events->stack[3], 0);
}

static void totals_become_amounts_but_not_across_unrecorded_time(void **state)
{
    (void)state;
    for (int64_t dump = 0; dump < 2; dump++) {
        struct jfr_writer *writer = start_file(JDK);
        EVENT(writer, CPU_THROTTLING, 0, 1000 * dump, 500 * dump, 9000 * dump);
        EVENT(writer, CPU_THROTTLING, 1000 * MS, 1000 * dump + 10, 500 * dump + 7,
              9000 * dump + 40);
        EVENT(writer, COMPILER_STATISTICS, 0, 9000 * dump);
        EVENT(writer, COMPILER_STATISTICS, 1000 * MS, 9000 * dump + 300);
        end_chunk(writer, dump * 60000, dump * 60000 + 1000);
    }
    load();
    const struct {
        const char *name;
        int64_t value;
    } expected[] = {{GAUGE_CGROUP_PERIODS, 10},
                    {GAUGE_CGROUP_THROTTLED_PERIODS, 7},
                    {GAUGE_CGROUP_THROTTLED, 40 * MS},
                    {GAUGE_COMPILE_TIME, 300 * MS}};
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        gauge_series series = model_gauges(file.model, expected[i].name);
        assert_int_equal(series.count, 2);
        assert_int_equal(series.items[0].value, expected[i].value);
        assert_int_equal(series.items[1].value, expected[i].value);
    }
}

/* The JVM uses one core. For 3 s the compiler's elapsed time is more than that, and then next to
 * none. */
static void a_warm_up_goes_by_the_compilers_elapsed_time(void **state)
{
    (void)state;
    struct jfr_writer *writer = start_file(JDK);
    EVENT(writer, JFR_CPU_INFORMATION, 0, 2, 2);
    for (int64_t second = 0; second <= 10; second++) {
        EVENT(writer, JFR_CPU_LOAD, second * NS_PER_SECOND);
        jfr_writer_float(writer, 0.5F);
        jfr_writer_float(writer, 0);
        jfr_writer_float(writer, 1);
        EVENT(writer, COMPILER_STATISTICS, second * NS_PER_SECOND,
              second < 3 ? 1500 * second : 4500);
    }
    end_chunk(writer, 0, 10000);
    load();
    struct arena arena = {0};
    struct error error = {0};
    struct view view;
    const struct selection everything = {0};
    assert_true(view_open(&view, file.model, &everything, &arena, &error));
    struct warm_up warm_up = warm_up_measure(&view, &arena);
    assert_true(warm_up.is_known && warm_up.is_elapsed && warm_up.is_steady);
    assert_int_equal(warm_up.steady_ns, START_NS + 3000 * MS);
    assert_int_equal(warm_up.jit_cpu_ns, 3000 * MS);
    arena_release(&arena);
}

static void a_cycle_without_pause_events_keeps_its_sum_and_its_longest(void **state)
{
    (void)state;
    struct jfr_writer *writer = start_file(JDK);
    EVENT(writer, JFR_GARBAGE_COLLECTION, 0, 500 * MS, 1, 0, 0, 22 * MS, 10 * MS);
    end_chunk(writer, 0, 1000);
    load();
    assert_int_equal(file.model->pauses.count, 3);
    assert_int_equal(file.model->pauses.items[0].length_ns, 10 * MS);
    assert_int_equal(file.model->pauses.items[1].length_ns, 6 * MS);
    assert_int_equal(file.model->pauses.items[2].length_ns, 6 * MS);
    assert_int_equal(file.model->pauses.items[2].start_ns, START_NS + 494 * MS);
}

static void add_sampled_chunk(int64_t from_ms)
{
    struct jfr_writer *writer = start_file(JDK);

    for (int64_t i = 1; i <= 50; i++) {
        EVENT(writer, JFR_EXECUTION_SAMPLE, i * MS, THREAD, STACK, RUNNABLE);
    }
    end_chunk(writer, from_ms, from_ms + 100);
}

static void a_chunk_that_two_files_have_counts_once(void **state)
{
    struct error error = {0};

    (void)state;
    for (int64_t i = 0; i < 20; i++) {
        add_sampled_chunk(i * 100);
    }
    const struct bytes files[] = {{(uint8_t *)file.bytes, file.size / 2},
                                  {(uint8_t *)file.bytes, file.size}};
    file.model = model_create();
    assert_int_equal(loading_add(file.model, &jfr_reader, files, 2, &error), 2);
    assert_int_equal(file.model->events[EVENT_CPU].length, 20 * 50);
    assert_true(loading_warned(file.model, "counted once"));
}

static void a_longer_start_of_a_file_never_gives_less(void **state)
{
    size_t previous = 0;

    (void)state;
    add_sampled_chunk(0);
    size_t chunk_size = file.size;
    add_sampled_chunk(100);
    for (size_t size = chunk_size + 1; size < file.size; size += 53) {
        assert_int_equal(load_first(size), 1);
        const struct events *events = &file.model->events[EVENT_CPU];
        assert_true(events->length >= previous && events->length >= 50);
        assert_true(loading_warned(file.model, "cut off") ||
                    loading_warned(file.model, "left out"));
        /* Where its own pools are gone, the second chunk borrows those of the first. */
        assert_int_equal(events->stack[events->length - 1], events->stack[0]);
        previous = events->length;
    }
    assert_int_equal(previous, 100);
}

static void an_unfinished_chunk_with_a_header_of_noise_borrows_the_clock(void **state)
{
    (void)state;
    add_sampled_chunk(0);
    size_t chunk_size = file.size;
    add_sampled_chunk(100);
    memset(file.bytes + chunk_size + JFR_AT_SIZE, 0x77, JFR_AT_TICKS_PER_SECOND - JFR_AT_SIZE);
    load();
    assert_int_equal(file.model->events[EVENT_CPU].length, 100);
    assert_int_equal(file.model->extent.start_ns, START_NS);
}

static void damage_never_adds_samples_out_of_proportion(void **state)
{
    uint64_t random = 1;

    (void)state;
    add_sampled_chunk(0);
    for (size_t round = 0; round < 600; round++) {
        size_t at = loading_random(&random, round % 2 ? file.size : 900);
        at = round % 3 == 0 ? file.size - 1 - at : at;
        char original = file.bytes[at];
        file.bytes[at] = (char)loading_random(&random, 256);
        load_first(file.size);
        assert_true(file.model->events[EVENT_CPU].length <= 51);
        file.bytes[at] = original;
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, open_file, close_file)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(an_execution_sample_weighs_its_period_and_keeps_its_stack),
        TEST(tlab_events_and_allocation_samples_are_not_added_up),
        TEST(a_first_allocation_sample_is_cut_to_the_mean),
        TEST(only_a_park_for_a_lock_is_contention),
        TEST(async_profiler_mixes_cpu_and_wall_and_batches_idle_samples),
        TEST(datadog_replaces_the_jdk_only_while_it_runs),
        TEST(an_age_past_the_range_stays_the_largest),
        TEST(a_load_is_a_share_of_its_own_machine),
        TEST(the_mean_load_stands_for_the_time_without_one),
        TEST(exceptions_add_up_to_the_count_of_their_second),
        TEST(totals_become_amounts_but_not_across_unrecorded_time),
        TEST(a_warm_up_goes_by_the_compilers_elapsed_time),
        TEST(a_cycle_without_pause_events_keeps_its_sum_and_its_longest),
        TEST(a_chunk_that_two_files_have_counts_once),
        TEST(a_longer_start_of_a_file_never_gives_less),
        TEST(an_unfinished_chunk_with_a_header_of_noise_borrows_the_clock),
        TEST(damage_never_adds_samples_out_of_proportion),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
