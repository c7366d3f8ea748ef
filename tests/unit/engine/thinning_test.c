#include "tests/unit/engine/simulation.h"

#include "analyzer/engine/model/requests.h"
#include "analyzer/engine/reports/requests/tail.h"
#include "analyzer/engine/select/endpoints.h"
#include "analyzer/engine/stats/tally.h"
#include "analyzer/input/thinning/thinning.h"
#include "profile/format.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    SECONDS = 600,
    THREADS = 8,
    SPARE_COUNT = 8000,
    REQUEST_MS = 50,
    MIN_SLOW_MS = 300,
};

struct service {
    struct simulation simulation;
    uint32_t threads[THREADS];
    uint32_t name;
    uint64_t last_request;
};

/* It runs for 50 ms, in which it has a processor for 40. A slow one then waits for I/O. */
static int64_t serve(struct service *service, uint32_t thread, int64_t start_ns, bool is_slow)
{
    struct model *model = service->simulation.model;
    int64_t slow_ms = MIN_SLOW_MS + nrand48(service->simulation.seed) % 200;
    int64_t length_ns = (is_slow ? slow_ms : REQUEST_MS) * NS_PER_MILLISECOND;
    struct event event = {.request = model_request(model, ++service->last_request),
                          .stack = simulation_stack(&service->simulation, "app.Shop.work"),
                          .context = model_simple_context(model, thread, 0, 0),
                          .value = 10 * NS_PER_MILLISECOND};
    for (int i = 0; i < 4; i++) {
        event.time_ns = start_ns + i * event.value;
        model_add_event(model, EVENT_CPU, event);
    }
    event.context = model_simple_context(model, thread, KEY_STATE, state_string(STATE_RUNNING));
    event.value = REQUEST_MS * NS_PER_MILLISECOND;
    event.time_ns = start_ns + event.value;
    model_add_event(model, EVENT_WALL, event);
    event.stack = simulation_stack(&service->simulation, "app.Shop.fetch");
    event.context = model_simple_context(model, thread, KEY_STATE, state_string(STATE_IO));
    event.value = length_ns - event.value;
    event.time_ns = start_ns + length_ns;
    model_add_event(model, EVENT_WALL, event);
    struct record record = {start_ns,
                            length_ns,
                            {40 * NS_PER_MILLISECOND, UNKNOWN_AMOUNT},
                            .context =
                                model_simple_context(model, thread, KEY_REQUEST, service->name),
                            .request = event.request};
    model_add_record(model, RECORD_REQUEST, record);
    return length_ns;
}

/* One request in 50 is slow. Half of the threads stop in the middle. */
static struct service run_service(unsigned seed)
{
    struct service service = {.simulation = simulation_start(seed, SECONDS)};
    struct model *model = service.simulation.model;
    service.name = model_string(model, "GET /");
    model_set_fact(model, FACT_WALL_INTERVAL, "50000000");
    model_set_fact(model, FACT_AGENT_VERSION, "1");
    for (int i = 0; i < THREADS; i++) {
        char name[16];
        snprintf(name, sizeof name, "worker-%d", i);
        service.threads[i] =
            model_thread(model, (uint64_t)i,
                         (struct thread){.name = model_string(model, name), .is_java = true});
    }
    for (int64_t second = 0; second < SECONDS; second++) {
        for (int i = 0; i < (second < SECONDS / 2 ? THREADS : THREADS / 2); i++) {
            int64_t start_ns = second * NS_PER_SECOND;
            int64_t count = 0;
            for (int64_t done_ns = 0; done_ns < NS_PER_SECOND / 2; count++) {
                done_ns += serve(&service, service.threads[i], start_ns + done_ns,
                                 erand48(service.simulation.seed) < 0.02);
            }
            struct record schedule = {
                start_ns,
                NS_PER_SECOND,
                {count * 40 * NS_PER_MILLISECOND, count * 10 * NS_PER_MILLISECOND},
                .context = model_simple_context(model, service.threads[i], 0, 0)};
            model_add_record(model, RECORD_SCHEDULE, schedule);
        }
    }
    model_derive_request_stats(model, 0);
    return service;
}

struct figures {
    struct tally cpu, wall, late_cpu, runnable;
    struct request_sum requests;
    struct mean_time io_of_slow;
};

static struct figures measure(struct simulation *simulation)
{
    struct view cpu = simulation_view(simulation, METRIC_CPU);
    struct view wall = view_with_metric(&cpu, METRIC_WALL);
    struct view late = view_between(&cpu, SECONDS - 100, SECONDS);
    struct view runnable = view_with_causes(&wall, &simulation->arena);
    runnable.wanted_causes = 1U << CAUSE_RUNNABLE;
    struct figures figures = {tally_view(&cpu), tally_view(&wall), tally_view(&late),
                              tally_view(&runnable), .requests = view_requests(&cpu, NULL)};
    struct tail tail = tail_measure(&cpu, &simulation->arena);
    assert_true(tail.extra.count > 0);
    assert_int_equal(tail.extra.items[0].cause, CAUSE_IO);
    figures.io_of_slow = tail.extra.items[0].time;
    return figures;
}

static void assert_near(double value, double truth, double margin)
{
    if (!(fabs(value - truth) <= margin)) {
        fail_msg("%g is not %g +- %g", value, truth, margin);
    }
}

static void sums_stay_exact_and_the_rest_is_fair(void **state)
{
    (void)state;
    for (unsigned seed = 1; seed <= 4; seed++) {
        struct service service = run_service(seed);
        struct model *model = service.simulation.model;
        struct figures truth = measure(&service.simulation);
        for (size_t spare_count = SPARE_COUNT; spare_count >= SPARE_COUNT / 4; spare_count /= 4) {
            assert_true(thinning_apply(model, spare_count));
            assert_in_range(model->events[EVENT_CPU].length, spare_count / 4, spare_count + 2);
            assert_in_range(model->records[RECORD_SCHEDULE].count, 1, spare_count / 2);
            struct figures thin = measure(&service.simulation);
            assert_near(thin.cpu.value, truth.cpu.value, 0);
            assert_near(thin.cpu.samples, truth.cpu.samples, 0);
            assert_near(thin.cpu.variance, truth.cpu.variance, truth.cpu.variance * 1e-6);
            assert_near(thin.wall.value, truth.wall.value, 0);
            assert_near(thin.wall.samples, truth.wall.samples, 0);
            assert_near(thin.wall.variance, truth.wall.variance, truth.wall.variance * 1e-6);
            assert_near(thin.requests.count, truth.requests.count, 0);
            assert_near(thin.requests.p99_ns, truth.requests.p99_ns, 0);
            assert_near(thin.requests.max_ns, truth.requests.max_ns, 0);

            assert_true(thin.late_cpu.variance > 2 * truth.late_cpu.variance);
            assert_near(thin.late_cpu.value, truth.late_cpu.value, truth.late_cpu.value * 0.02);
            assert_near(thin.runnable.value, truth.runnable.value, truth.runnable.value * 0.1);
            assert_near(thin.io_of_slow.ns, truth.io_of_slow.ns,
                        fmax(truth.io_of_slow.ns * 0.1, Z_95 * sqrt(thin.io_of_slow.variance)));
        }
        simulation_release(&service.simulation);
    }
}

static void the_slowest_requests_keep_their_own_samples(void **state)
{
    (void)state;
    struct service service = run_service(1);
    struct model *model = service.simulation.model;
    assert_true(model_finish(model) && thinning_apply(model, SPARE_COUNT));
    size_t whole_count = 0;
    for (size_t i = 0; i < model->records[RECORD_REQUEST].count; i++) {
        const struct record *request = &model->records[RECORD_REQUEST].items[i];
        if (!model_has_samples_of(model, request)) {
            continue;
        }
        const struct events *wall = &model->events[EVENT_WALL];
        int64_t wall_ns = 0;
        for (size_t event = 0; event < wall->length; event++) {
            wall_ns += wall->request[event] == request->request ? wall->value[event] : 0;
        }
        assert_true(request->length_ns > (MIN_SLOW_MS + 190) * NS_PER_MILLISECOND);
        assert_int_equal(wall_ns, request->length_ns);
        whole_count++;
    }
    assert_true(whole_count > 0);
    simulation_release(&service.simulation);
}

/* The first sample is read a round before the record that names its request. */
static void a_sample_waits_for_the_name_of_its_request(void **state)
{
    (void)state;
    struct simulation simulation = simulation_start(1, SECONDS);
    struct model *model = simulation.model;
    thinning_start(model, (struct thinning_plan){.start_count = 1});
    struct event event = {.value = 7, .stack = simulation_stack(&simulation, "app.Shop.work")};
    event.request = model_request(model, 42);
    model_add_event(model, EVENT_CPU, event);
    event.request = 0;
    model_add_event(model, EVENT_CPU, event);
    model_add_event(model, EVENT_CPU, event);
    thinning_catch_up(model);
    assert_int_equal(model->events[EVENT_CPU].length, 1);

    uint32_t name = model_string(model, "GET /");
    model_add_record(model, RECORD_REQUEST,
                     (struct record){.context = model_simple_context(model, 0, KEY_REQUEST, name),
                                     .request = model_request(model, 42)});
    thinning_finish(model);
    const struct events *cpu = &model->events[EVENT_CPU];
    assert_int_equal(cpu->length, 2);
    for (size_t i = 0; i < cpu->length; i++) {
        bool is_named =
            context_label(model_context_at(model, cpu->context[i]), KEY_REQUEST) == name;
        assert_int_equal(cpu->value[i], is_named ? 7 : 14);
    }
    simulation_release(&simulation);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sums_stay_exact_and_the_rest_is_fair),
        cmocka_unit_test(the_slowest_requests_keep_their_own_samples),
        cmocka_unit_test(a_sample_waits_for_the_name_of_its_request),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
