/* Intervals, significance marks and change points, against simulated truth. */
#include "analyzer/engine/reports/diff.h"
#include "analyzer/engine/reports/phases.h"
#include "tests/unit/engine/simulation.h"

#include <math.h>
#include <string.h>

#define MEGABYTE 1e6

static const struct table *table_with_key(const struct result *result, const char *key)
{
    for (size_t i = 0; i < result->tables.count; i++) {
        const char *each = result->tables.items[i]->key;
        if (each && strcmp(each, key) == 0) {
            return result->tables.items[i];
        }
    }
    fail_msg("no table %s", key);
    return NULL;
}

static double number_at(const struct table *table, size_t row, const char *key)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        if (table->columns.items[i].key && strcmp(table->columns.items[i].key, key) == 0) {
            return table_cell(table, row, i).number;
        }
    }
    return NAN;
}

static struct result diff_at(struct simulation *simulation, double middle, double end)
{
    struct view view = simulation_view(simulation, METRIC_ALLOC);
    struct view before = view_between(&view, 0, middle);
    struct view after = view_between(&view, middle, end);
    struct comparison comparison = comparison_of(&before, &after, NULL);
    struct row_options options = {{&BY_SITE}, 1, .key = "rows"};
    struct result result = {0};
    diff_table(&comparison, &options, &result);
    simulation_release(simulation);
    return result;
}

static void intervals_cover_the_true_change_95_times_in_100(void **state)
{
    (void)state;
    enum {
        RUNS = 1500
    };
    const struct {
        double object_bytes;
        double before_rate;
        double after_rate;
        double after_seconds;
    } cases[] = {
        {24, 5 * MEGABYTE, 5 * MEGABYTE, 10},
        {1000, 1 * MEGABYTE, 2 * MEGABYTE, 10},
        {400e3, 4 * MEGABYTE, 12 * MEGABYTE, 2},
        {8e6, 40 * MEGABYTE, 20 * MEGABYTE, 10},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double end = 10 + cases[i].after_seconds;
        int covered = 0;
        for (unsigned seed = 0; seed < RUNS; seed++) {
            struct simulation run = simulation_start(seed, end);
            simulation_allocate(&run, (struct allocator){"a.A.f", cases[i].object_bytes,
                                                         cases[i].before_rate, 0, 10});
            simulation_allocate(&run, (struct allocator){"a.A.f", cases[i].object_bytes,
                                                         cases[i].after_rate, 10, end});
            struct result result = diff_at(&run, 10, end);
            const struct table *rows = table_with_key(&result, "rows");
            double miss =
                number_at(rows, 0, "change") - (cases[i].after_rate - cases[i].before_rate);
            covered += fabs(miss) <= number_at(rows, 0, "margin");
            result_release(&result);
        }
        print_message("case %zu: %.1f%% covered\n", i, 100.0 * covered / RUNS);
        assert_in_range(covered, RUNS * 93 / 100, RUNS * 97 / 100);
    }
}

static void one_real_change_is_marked_and_fifty_steady_rows_rarely_are(void **state)
{
    (void)state;
    enum {
        RUNS = 200,
        STEADY_SITES = 50
    };
    int runs_with_false_marks = 0;
    for (unsigned seed = 0; seed < RUNS; seed++) {
        double end = seed % 2 ? 20 : 11; /* a short window must not make steady rows look gone */
        struct simulation run = simulation_start(seed, end);
        for (int site = 1; site <= STEADY_SITES; site++) {
            const char *method = arena_format(&run.arena, "a.A.steady%d", site);
            simulation_allocate(&run, (struct allocator){method, 64, site * MEGABYTE / 20, 0, end});
        }
        simulation_allocate(&run, (struct allocator){"a.A.added", 64, 30 * MEGABYTE, 10, end});
        struct result result = diff_at(&run, 10, end);
        const struct table *rows = table_with_key(&result, "rows");
        assert_true(number_at(rows, 0, "before") == 0 && number_at(rows, 0, "significant") == 1);
        double false_marks = 0;
        for (size_t row = 1; row < rows->depths.count; row++) {
            false_marks += number_at(rows, row, "significant");
        }
        runs_with_false_marks += false_marks > 0;
        result_release(&result);
    }
    assert_in_range(runs_with_false_marks, 0, RUNS * 5 / 100);
}

/* Finds the phases of a minute, and holds them against the true changes, to a second. */
static void expect_changes(unsigned seed, const struct allocator *allocators, size_t count,
                           const double *seconds, size_t change_count)
{
    struct simulation run = simulation_start(seed, 60);
    for (size_t i = 0; i < count; i++) {
        simulation_allocate(&run, allocators[i]);
    }
    struct view view = simulation_view(&run, METRIC_ALLOC);
    struct result result = {0};
    phases_report(&view, 0, "", &result);
    const struct table *rows = table_with_key(&result, "rows");
    assert_int_equal(rows->depths.count, change_count);
    for (size_t i = 0; i < change_count; i++) {
        assert_true(fabs(number_at(rows, i, "time_ns") / NS_PER_SECOND - seconds[i]) <= 1);
    }
    result_release(&result);
    simulation_release(&run);
}

static void phases_finds_steps_swaps_and_bursts_and_nothing_else(void **state)
{
    (void)state;
    const struct allocator step[] = {{"a.A.f", 64, 20 * MEGABYTE, 0, 60},
                                     {"a.A.f", 64, 30 * MEGABYTE, 41.3, 60}};
    const struct allocator swap[] = {{"a.A.f", 64, 20 * MEGABYTE, 0, 60},
                                     {"a.A.g", 64, 20 * MEGABYTE, 0, 17},
                                     {"a.A.h", 64, 20 * MEGABYTE, 17, 60}};
    const struct allocator burst[] = {{"a.A.f", 64, 20 * MEGABYTE, 0, 60},
                                      {"a.A.g", 64, 80 * MEGABYTE, 30, 32}};
    const struct allocator sparse[] = {{"a.A.f", 64, 2 * MEGABYTE, 0, 60}};
    for (unsigned seed = 0; seed < 15; seed++) {
        expect_changes(seed, step, 1, NULL, 0);
        expect_changes(seed, sparse, 1, NULL, 0);
        expect_changes(seed, step, COUNT_OF(step), (const double[]){41.3}, 1);
        expect_changes(seed, swap, COUNT_OF(swap), (const double[]){17}, 1);
        expect_changes(seed, burst, COUNT_OF(burst), (const double[]){30, 32}, 2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(intervals_cover_the_true_change_95_times_in_100),
        cmocka_unit_test(one_real_change_is_marked_and_fifty_steady_rows_rarely_are),
        cmocka_unit_test(phases_finds_steps_swaps_and_bursts_and_nothing_else),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
