/* Windows over events, spans and snapshots. */
#include "analyzer/engine/reports/gc/figures.h"
#include "analyzer/engine/stats/tally.h"
#include "tests/unit/engine/simulation.h"

#include <stdlib.h>

static int64_t total_between(const struct view *view, double start_seconds, double end_seconds)
{
    struct view window = view_between(view, start_seconds, end_seconds);
    return (int64_t)tally_view(&window).value;
}

static void sorting_keeps_each_event_whole_and_is_stable(void **state)
{
    (void)state;
    for (unsigned count = 1; count < 3000; count += count / 3 + 1) {
        struct simulation run = simulation_start(count, 1);
        for (unsigned i = 1; i <= count; i++) {
            int64_t time_ns = nrand48(run.seed) % 100 + (count % 2 ? i : 0);
            model_add_event(run.model, EVENT_CPU, (struct event){time_ns, i, .count = time_ns + i});
        }
        const struct events *events = simulation_view(&run, METRIC_CPU).model->events;
        assert_int_equal(events->length, count);
        for (size_t i = 1; i < count; i++) {
            int order = COMPARE(events->time_ns[i], events->time_ns[i - 1]);
            assert_true(order > 0 || (order == 0 && events->value[i] > events->value[i - 1]));
            assert_int_equal(events->count[i], events->time_ns[i] + events->value[i]);
        }
        simulation_release(&run);
    }
}

static void a_wall_span_is_split_at_the_edges_of_a_window(void **state)
{
    (void)state;
    struct simulation run = simulation_start(0, 10);
    model_add_event(run.model, EVENT_WALL,
                    (struct event){.time_ns = 8 * NS_PER_SECOND, .value = 6 * NS_PER_SECOND});
    struct view view = simulation_view(&run, METRIC_WALL);
    assert_int_equal(total_between(&view, 0, 2), 0);
    assert_int_equal(total_between(&view, 1, 2.5), NS_PER_SECOND / 2);
    assert_int_equal(total_between(&view, 4, 5), NS_PER_SECOND);
    assert_int_equal(total_between(&view, 7, 10), NS_PER_SECOND);
    assert_int_equal(total_between(&view, 8, 10), 0);
    simulation_release(&run);
}

static void neighbouring_windows_add_up_to_the_whole(void **state)
{
    (void)state;
    struct simulation run = simulation_start(0, 2);
    for (int64_t time_ms = 0; time_ms <= 2500; time_ms += 500) {
        model_add_event(run.model, EVENT_CPU,
                        (struct event){.time_ns = time_ms * NS_PER_MILLISECOND, .value = 1});
    }
    struct view view = simulation_view(&run, METRIC_CPU);
    assert_int_equal(total_between(&view, 0, 1), 2);
    assert_int_equal(total_between(&view, 1, 2), 4);
    assert_int_equal(total_between(&view, 0, 2), 6);
    simulation_release(&run);
}

static void add_process(struct model *model, const char *name, int64_t start, int64_t end,
                        int64_t bytes_per_second)
{
    model_enter_process(model, name);
    model_add_span(model, start * NS_PER_SECOND, end * NS_PER_SECOND);
    struct label_list labels = {.thread = model_thread(model, 1, (struct thread){0})};
    for (int64_t second = start + 2; second <= end; second += 2) {
        model_add_snapshot(model, EVENT_LIVE, second * NS_PER_SECOND);
        model_add_event(model, EVENT_LIVE,
                        (struct event){second * NS_PER_SECOND, (second - start) * bytes_per_second,
                                       .context = model_context(model, &labels)});
    }
}

static void the_live_heap_adds_replicas_and_forgets_a_restarted_process(void **state)
{
    (void)state;
    struct simulation run = simulation_start(0, 0);
    add_process(run.model, "first", 0, 10, 1);
    add_process(run.model, "replica", 0, 10, 100);
    add_process(run.model, "restarted", 20, 30, 10000);
    struct view view = simulation_view(&run, METRIC_LIVE);
    assert_int_equal(total_between(&view, 0, 1), 0);
    assert_int_equal(total_between(&view, 4.5, 5), 404);
    assert_int_equal(total_between(&view, 0, 10), 1010);
    assert_int_equal(total_between(&view, 0, 30), 100000);
    assert_int_equal((int)view_seconds(&view), 20);
    simulation_release(&run);
}

static void pauses_of_replicas_add_up_even_where_they_overlap(void **state)
{
    (void)state;
    struct simulation run = simulation_start(0, 0);
    for (int replica = 0; replica < 2; replica++) {
        model_add_replica_span(run.model, 0, 10 * NS_PER_SECOND);
        model_add_pause(run.model, (struct gc_pause){NS_PER_SECOND + replica, NS_PER_SECOND,
                                                     .kind = PAUSE_FULL});
    }
    struct view view = simulation_view(&run, METRIC_CPU);
    struct gc_figures figures = gc_measure(&view, &run.arena);
    assert_float_equal(figures.throughput_percent, 90, 1e-6);
    assert_true(isnan(figures.pauses.min_interval));
    simulation_release(&run);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorting_keeps_each_event_whole_and_is_stable),
        cmocka_unit_test(a_wall_span_is_split_at_the_edges_of_a_window),
        cmocka_unit_test(neighbouring_windows_add_up_to_the_whole),
        cmocka_unit_test(the_live_heap_adds_replicas_and_forgets_a_restarted_process),
        cmocka_unit_test(pauses_of_replicas_add_up_even_where_they_overlap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
