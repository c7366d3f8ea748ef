/* Latency histograms against sorted lists, and the frames of a result's rows. */
#include "analyzer/engine/model/requests.h"
#include "analyzer/engine/reports/top.h"
#include "analyzer/engine/select/endpoints.h"
#include "tests/unit/engine/simulation.h"

#include <stdlib.h>

enum {
    REQUESTS = 5000,
    SECONDS = 20,
    SEEDS = 20,
};

static void every_time_lies_in_a_narrow_bucket(void **state)
{
    (void)state;
    for (uint32_t bucket = 0; bucket < LATENCY_BUCKET_COUNT; bucket++) {
        uint64_t start = latency_bucket_start_ns(bucket);
        uint64_t end = latency_bucket_start_ns(bucket + 1);
        assert_int_equal(latency_bucket(start), bucket);
        assert_int_equal(latency_bucket(end - 1), bucket);
        assert_true(end - start == 1 || (end - start) * LATENCY_BUCKETS_PER_DOUBLING <= start);
    }
    assert_int_equal(latency_bucket(UINT64_MAX), LATENCY_BUCKET_COUNT - 1);
}

/* Adds requests that take from 1 us to 1 s, and sorts their lengths into `lengths`. */
static void add_requests(struct simulation *run, double *lengths)
{
    uint32_t context =
        model_simple_context(run->model, 0, KEY_REQUEST, model_string(run->model, "GET /"));
    for (int i = 0; i < REQUESTS; i++) {
        lengths[i] = round(pow(10, 3 + 6 * erand48(run->seed)));
        struct record record = {.start_ns =
                                    llround(erand48(run->seed) * (SECONDS - 1) * NS_PER_SECOND) +
                                    run->model->spans.items->start_ns,
                                .length_ns = (int64_t)lengths[i],
                                .numbers = {UNKNOWN_AMOUNT, i},
                                .context = context};
        model_add_record(run->model, RECORD_REQUEST, record);
    }
    model_derive_request_stats(run->model, 0);
    array_sort(lengths, REQUESTS, sizeof *lengths, compare_doubles);
}

static void percentiles_are_close_and_counts_beyond_an_edge_are_exact(void **state)
{
    (void)state;
    static const double PERCENTS[] = {1, 25, 50, 90, 99, 99.9};
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        double lengths[REQUESTS];
        struct simulation run = simulation_start(seed, SECONDS);
        add_requests(&run, lengths);
        struct view view = simulation_view(&run, METRIC_CPU);
        struct latencies latencies;
        struct request_sum sum = view_requests(&view, &latencies);
        assert_true(sum.count == REQUESTS && sum.max_ns == lengths[REQUESTS - 1]);
        assert_true(isnan(sum.cpu.sum) && sum.alloc.sum == REQUESTS * (REQUESTS - 1) / 2.0);
        for (size_t i = 0; i < COUNT_OF(PERCENTS); i++) {
            size_t rank = (size_t)llround(REQUESTS * PERCENTS[i] / 100);
            double error = latencies_percentile(&latencies, PERCENTS[i]) / lengths[rank - 1] - 1;
            assert_true(fabs(error) <= 1.0 / LATENCY_BUCKETS_PER_DOUBLING);

            double edge = latencies_edge(&latencies, PERCENTS[i]);
            size_t beyond = (size_t)llround(latencies_between(&latencies, edge, INFINITY).count);
            assert_in_range(beyond, REQUESTS - rank, REQUESTS);
            assert_true(lengths[REQUESTS - beyond] > edge);
            assert_true(beyond == REQUESTS || lengths[REQUESTS - beyond - 1] <= edge);
        }
        simulation_release(&run);
    }
}

static void a_sample_takes_the_name_that_its_request_got_later(void **state)
{
    (void)state;
    struct simulation run = simulation_start(1, SECONDS);
    struct model *model = run.model;
    uint32_t route = model_string(model, "GET /users/{name}");
    uint32_t request = model_request(model, 7);
    model_add_event(
        model, EVENT_CPU,
        (struct event){.value = 1,
                       .request = request,
                       .context = model_simple_context(model, 0, KEY_REQUEST,
                                                       model_string(model, "GET /users/ann"))});
    model_add_record(
        model, RECORD_REQUEST,
        (struct record){.request = request,
                        .context = model_simple_context(model, 0, KEY_REQUEST, route)});
    simulation_view(&run, METRIC_CPU);
    assert_int_equal(
        context_label(model_context_at(model, model->events[EVENT_CPU].context[0]), KEY_REQUEST),
        route);
    simulation_release(&run);
}

static void a_row_of_code_carries_its_frame(void **state)
{
    (void)state;
    struct simulation run = simulation_start(1, SECONDS);
    model_add_event(run.model, EVENT_CPU,
                    (struct event){.value = 1, .stack = simulation_stack(&run, "a.B.light")});
    model_add_event(run.model, EVENT_CPU,
                    (struct event){.value = 2, .stack = simulation_stack(&run, "a.B.heavy")});
    struct view view = simulation_view(&run, METRIC_CPU);
    struct result result = {0};
    top_table(&view, &(struct row_options){.levels = {&BY_LINE}, .level_count = 1}, &result);
    top_table(&view, &(struct row_options){.levels = {&BY_THREAD}, .level_count = 1}, &result);
    static const char *const METHODS[] = {"a.B.heavy", "a.B.light"};
    for (size_t row = 0; row < COUNT_OF(METHODS); row++) {
        struct frame_reference frame = table_frame(result.tables.items[0], row);
        assert_string_equal(model_method_name(frame.model, frame.frame), METHODS[row]);
    }
    assert_null(table_frame(result.tables.items[1], 0).model);
    result_release(&result);
    simulation_release(&run);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_time_lies_in_a_narrow_bucket),
        cmocka_unit_test(percentiles_are_close_and_counts_beyond_an_edge_are_exact),
        cmocka_unit_test(a_sample_takes_the_name_that_its_request_got_later),
        cmocka_unit_test(a_row_of_code_carries_its_frame),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
