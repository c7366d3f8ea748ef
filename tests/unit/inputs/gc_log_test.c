#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "profile/format.h"
#include "tests/unit/inputs/loading.h"

#define MS NS_PER_MILLISECOND
#define US NS_PER_MICROSECOND
#define KB INT64_C(1024)
#define MB (KB * KB)
#define JVM_START_NS INT64_C(1700000000000000000)

static struct model *model;

static int create_model(void **state)
{
    (void)state;
    model = model_create();
    return 0;
}

static int destroy_model(void **state)
{
    (void)state;
    model_destroy(model);
    return 0;
}

/* Reads one log, or two, and returns the pauses. */
static const struct gc_pause *load(const char *first, const char *second, size_t pause_count)
{
    const struct bytes logs[] = {{(const uint8_t *)first, strlen(first)},
                                 {(const uint8_t *)second, second ? strlen(second) : 0}};
    size_t count = second ? 2 : 1;
    struct error error = {0};

    assert_int_equal(loading_add(model, &gc_log_reader, logs, count, &error), count);
    assert_true(model_finish(model));
    assert_int_equal(model->pauses.count, pause_count);
    return model->pauses.items;
}

static void assert_change(struct heap_change change, int64_t before_bytes, int64_t after_bytes)
{
    assert_true(change.is_known);
    assert_int_equal(change.before_bytes, before_bytes);
    assert_int_equal(change.after_bytes, after_bytes);
}

static void pauses_phases_and_safepoints_stay_apart(void **state)
{
    const struct gc_pause *pauses = load(
        "[0.010s][info][gc,init] Heap Region Size: 2M\n"
        "[1.000s][info][gc,start] GC(0) Pause Young (Mixed) (G1 Evacuation Pause)\n"
        "[1.010s][info][gc,heap ] GC(0) Eden regions: 10->0(12)\n"
        "[1.010s][info][gc,heap ] GC(0) Survivor regions: 1->2(2)\n"
        "[1.010s][info][gc,heap ] GC(0) Old regions: 9->10\n"
        "[1.010s][info][gc] GC(0) Pause Young (Mixed) (G1 Evacuation Pause) 40M->23M(64M) "
        "10.000ms\n"
        "[1.011s][info][safepoint] Safepoint \"G1CollectForAllocation\", Time since last: 9 ns, "
        "Reaching safepoint: 700 ns, At safepoint: 10100000 ns, Total: 10100700 ns\n"
        "[1.100s][info][gc] GC(1) Concurrent Mark (1.020s, 1.100s) 80.000ms\n"
        "[1.102s][info][gc] GC(1) Pause Remark 30M->29M(64M) 1.500ms\n",
        NULL, 2);

    (void)state;
    assert_int_equal(pauses[0].kind, PAUSE_MIXED);
    assert_int_equal(pauses[0].start_ns, 1000 * MS);
    assert_int_equal(pauses[0].time_to_safepoint_ns, 700);
    assert_string_equal(model_text(model, pauses[0].cause), "G1 Evacuation Pause");
    assert_change(pauses[0].young, 22 * MB, 4 * MB);
    assert_change(pauses[0].old, 18 * MB, 19 * MB);
    assert_string_equal(model_text(model, pauses[1].name), "Remark");
    assert_int_equal(model->phases.count, 1);
    assert_int_equal(model->phases.items[0].length_ns, 80 * MS);
    assert_int_equal(model->records[RECORD_SAFEPOINT].count, 1);
    assert_int_equal(model->unparsed_line_count, 0);
}

static void one_stop_is_one_pause(void **state)
{
    const struct gc_pause *pauses =
        load("[0.001s] Using Serial\n"
             "[1.100s] GC(4) Pause Full (Allocation Failure) 90M->30M(99M) 99.000ms\n"
             "[1.100s] GC(3) Pause Young (Allocation Failure) 90M->30M(99M) 100.000ms\n"
             "[2.000s] GC(5) Pause Young (Allocation Failure) 90M->90M(99M) 0.100ms\n"
             "[2.050s] GC(6) Pause Full (Allocation Failure) 90M->30M(99M) 50.000ms\n"
             "[3.000s] GC(8) Pause Young (CMS Final Remark) 50M->40M(99M) 3.000ms\n"
             "[3.004s] GC(7) Pause Remark 50M->40M(99M) 7.000ms\n",
             NULL, 3);

    (void)state;
    assert_int_equal(pauses[0].kind, PAUSE_FULL);
    assert_int_equal(pauses[0].length_ns, 100 * MS);
    assert_int_equal(pauses[1].kind, PAUSE_FULL);
    assert_int_equal(pauses[1].length_ns, 50100 * US);
    assert_int_equal(pauses[2].kind, PAUSE_CYCLE);
}

static void zgc_pauses_take_the_cause_of_their_cycle(void **state)
{
    const struct gc_pause *pauses =
        load("[1.000s] GC(0) Major Collection (Warmup)\n"
             "[1.001s] GC(0) Y: Pause Mark Start (Major) 0.018ms\n"
             "[1.100s] GC(1) Minor Collection (Allocation Rate)\n"
             "[1.101s] GC(1) y: Pause Mark Start 0.010ms\n"
             "[1.150s] Allocation Stall (pool 1) 2.500ms\n"
             "[1.200s] GC(0) O: Pause Mark End 0.020ms\n"
             "[1.300s] GC(0) Major Collection (Warmup) 80M(10%)->16M(2%) 0.300s\n",
             NULL, 3);

    (void)state;
    assert_string_equal(model_text(model, pauses[1].cause), "Allocation Rate");
    assert_string_equal(model_text(model, pauses[2].cause), "Warmup");
    assert_change(model->phases.items[0].heap, 80 * MB, 16 * MB);
    assert_true(loading_warned(model, "1 allocation stall"));
}

static void a_jdk8_pause_survives_what_is_written_into_it(void **state)
{
    const struct gc_pause *pauses = load(
        "5,000: [GC (Allocation Failure) 5,000: [ParNew5,002: [CMS-concurrent-preclean: "
        "0,300/2,000 secs] [Times: user=1,00 sys=0,00, real=2,00 secs]\n"
        "[INFO] the application says 3 things]\n"
        "Desired survivor size 100 bytes, new threshold 1 (max 6)\n"
        ": 900K->100K(1000K), 0,0390000 secs] 1400K->700K(5000K), 0,0400000 secs]\n"
        "6,000: [GC (Allocation Failure) 6,000: [ParNew (promotion failed): 900K->900K(1000K), "
        "0,1 secs]6,100: [CMS: 3900K->2000K(4000K), 0,4 secs] 4700K->2000K(5000K), "
        "[Metaspace: 9K->9K(99K)], 0,5000000 secs]\n"
        "7,000: [Pause Init Mark, 0,419 ms]\n",
        NULL, 3);

    (void)state;
    assert_int_equal(pauses[0].start_ns, 5000 * MS);
    assert_int_equal(pauses[0].length_ns, 40 * MS);
    assert_change(pauses[0].old, 500 * KB, 600 * KB);
    assert_int_equal(model->phases.items[0].length_ns, 2000 * MS);
    assert_int_equal(pauses[1].kind, PAUSE_FULL);
    assert_change(pauses[1].heap, 4700 * KB, 2000 * KB);
    assert_change(pauses[1].young, 900 * KB, 0);
    assert_int_equal(pauses[2].length_ns, 419 * US);
    assert_int_equal(model->unparsed_line_count, 0);
}

static void lines_that_are_cut_off_are_reported(void **state)
{
    (void)state;
    load("on Failure) 68M->32M(247M) 31.208ms\n"
         "[2.000s] GC(1) Pause Young (Allocation Failure) 68M->32M(247M) 1.000ms\n"
         "The Pause button was pressed\n"
         "[3.000s] GC(2) Pause Young (Allocation Failure) 68M->3",
         "4.000: [Full GC (System.gc())  9K->5K(99K), 0.1 secs]\n"
         "5.000: [GC (Allocation Failure) [PSYoungGen: 9K->",
         2);
    assert_int_equal(model->unparsed_line_count, 3);
    assert_int_equal(model->unparsed_lines.items[1].number, 4);
}

#define YOUNG(stamp, id, length)                                                                   \
    "[" stamp "s] GC(" id ") Pause Young (Allocation Failure) 9M->1M(20M) " length "ms\n"

static void a_prefix_or_a_colour_makes_no_difference(void **state)
{
    (void)state;
    load("\x1b[36mapp_1 |\x1b[0m [1.001s] GC(0) Pause Remark 9M->1M(20M) 1.000ms\n"
         "[pod/app-1/app] [2.001s] GC(1) Pause Remark 9M->1M(20M) 1.000ms\n"
         "2024-01-01T00:00:00Z stdout F [3.001s] GC(2) Pause Remark 9M->1M(20M) 1.000ms\n"
         "\x1b[32m[4.001s] GC(3) Pause Remark 9M->1M(20M) 1.000ms\x1b[0m\n"
         "[5.001s] GC(4) Pause\xc2\xa0Remark 9M->1M(20M) 1.000ms\n",
         NULL, 4);
    assert_int_equal(model->unparsed_line_count, 1);
}

static void rotated_files_join_in_any_order(void **state)
{
    (void)state;
    load(YOUNG("9.001", "7", "1.000"), YOUNG("2.001", "5", "1.000") YOUNG("4.001", "6", "1.000"),
         3);
    assert_int_equal(model_recorded_ns(model, model->extent), 7001 * MS);
}

static void a_missing_file_is_no_recorded_time(void **state)
{
    (void)state;
    load(YOUNG("2.001", "5", "1.000"), YOUNG("9.001", "70", "1.000"), 2);
    assert_int_equal(model_recorded_ns(model, model->extent), 2 * MS);
    assert_true(loading_warned(model, "GC(6) to GC(69)"));
}

static void two_logs_of_one_run_count_once(void **state)
{
    const char *log = YOUNG("2.001", "0", "1.000") YOUNG("4.001", "1", "2.000");

    (void)state;
    load(log, log, 2);
}

static void a_log_can_be_added_to_a_model_that_has_more_logged_pauses(void **state)
{
    static const char first[] =
        YOUNG("2.001", "0", "1.000") YOUNG("4.001", "1", "2.000") YOUNG("6.001", "2", "3.000");
    struct error error = {0};

    (void)state;
    loading_add(model, &gc_log_reader, &(struct bytes){(const uint8_t *)first, strlen(first)}, 1,
                &error);
    const struct gc_pause *pauses = load(YOUNG("4.001", "1", "2.000"), NULL, 3);
    assert_int_equal(pauses[1].length_ns, 2 * MS);
}

static void the_log_of_another_run_goes_last(void **state)
{
    const struct gc_pause *pauses =
        load(YOUNG("1.001", "0", "1.000") YOUNG("5.001", "1", "1.000"),
             YOUNG("2.003", "0", "3.000") YOUNG("3.003", "1", "3.000"), 4);

    (void)state;
    assert_int_equal(pauses[2].start_ns, 5001 * MS);
    assert_true(loading_warned(model, "another JVM"));
}

static const char LOG_OF_RECORDING[] = YOUNG("0.500", "0", "4.000") YOUNG("10.005", "1", "5.000")
    YOUNG("10.307", "2", "7.000") YOUNG("11.006", "3", "6.000");

/* The recording starts at an uptime of 9 s. Its clock is 40 ms off from the log's. */
static void add_recording(int64_t pause_ns)
{
    static const int64_t starts_ms[] = {10000, 10300, 11000};
    static const int64_t extra_ms[] = {0, 2, 1};

    model->has_epoch = true;
    model_add_span(model, JVM_START_NS + 9000 * MS, JVM_START_NS + 12000 * MS);
    for (size_t i = 0; i < COUNT_OF(starts_ms); i++) {
        model_add_pause(model,
                        (struct gc_pause){JVM_START_NS + (starts_ms[i] + 40) * MS,
                                          pause_ns + extra_ms[i] * MS, .time_to_safepoint_ns = 9});
    }
}

static void a_log_lines_up_with_a_recording_by_their_pauses(void **state)
{
    (void)state;
    add_recording(5050 * US);
    const struct gc_pause *pauses = load(LOG_OF_RECORDING, NULL, 3);
    assert_int_equal(pauses[0].start_ns, JVM_START_NS + 10040 * MS);
    assert_int_equal(pauses[0].time_to_safepoint_ns, 9);
    assert_change(pauses[0].heap, 9 * MB, MB);
    assert_int_equal(model_recorded_ns(model, model->extent), 3000 * MS);
    assert_true(loading_warned(model, "1 pause outside"));
}

static void each_file_of_a_rotation_lines_up_with_a_longer_recording(void **state)
{
    (void)state;
    add_recording(5050 * US);
    for (int64_t i = 0; i < 200; i++) {
        model_add_pause(model, (struct gc_pause){JVM_START_NS + (11500 + i * (i + 20)) * MS,
                                                 .length_ns = 6 * MS});
    }
    const struct gc_pause *pauses = load(LOG_OF_RECORDING, YOUNG("11.466", "4", "6.000"), 203);
    assert_change(pauses[2].heap, 9 * MB, MB);
    assert_false(loading_warned(model, "is left out"));
}

static void the_log_of_another_jvm_is_left_out(void **state)
{
    (void)state;
    add_recording(90 * MS);
    model_offer_number(model, FACT_JVM_START, JVM_START_NS);
    assert_int_equal(load(LOG_OF_RECORDING, NULL, 3)->length_ns, 90 * MS);
    assert_true(loading_warned(model, "another JVM"));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, create_model, destroy_model)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(pauses_phases_and_safepoints_stay_apart),
        TEST(one_stop_is_one_pause),
        TEST(zgc_pauses_take_the_cause_of_their_cycle),
        TEST(a_jdk8_pause_survives_what_is_written_into_it),
        TEST(lines_that_are_cut_off_are_reported),
        TEST(a_prefix_or_a_colour_makes_no_difference),
        TEST(rotated_files_join_in_any_order),
        TEST(a_missing_file_is_no_recorded_time),
        TEST(two_logs_of_one_run_count_once),
        TEST(a_log_can_be_added_to_a_model_that_has_more_logged_pauses),
        TEST(the_log_of_another_run_goes_last),
        TEST(a_log_lines_up_with_a_recording_by_their_pauses),
        TEST(each_file_of_a_rotation_lines_up_with_a_longer_recording),
        TEST(the_log_of_another_jvm_is_left_out),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
