#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>

#include "analyzer/fleet/filter.h"

enum {
    ROUNDS = 20000,
    MAX_PIECES = 8
};

static bool parse(struct fleet_filter *filter, const char *selector, struct arena *arena)
{
    struct error error = {0};
    *filter = (struct fleet_filter){0};
    bool is_read = fleet_filter_read(filter, &(struct arguments){0}, selector, arena, &error);
    assert_true(is_read || (error.is_usage && *error.cause));
    return is_read;
}

static void a_selector_comes_back_as_flags(void **state)
{
    (void)state;
    struct arena arena = {0};
    struct fleet_filter filter;
    assert_true(
        parse(&filter, "version=1 b, zone:eu,until=2025-01-31T14:00+01:00,span=2H", &arena));
    assert_string_equal(fleet_filter_words(&filter, &arena),
                        "--version '1 b' --label zone=eu --since 2025-01-31T11:00:00Z "
                        "--until 2025-01-31T13:00:00Z ");
    arena_release(&arena);
}

static void any_selector_gives_a_window_or_a_usage_error(void **state)
{
    (void)state;
    static const char *const PIECES[] = {
        "since=", "until=",     "span=",      ",",         ",",  "7d",    "now", "-",
        "=",      "9999-12-31", "1900-01-01", "99999999d", "0s", "zone=", " ",   "\xff"};
    unsigned seed = 1;
    size_t accepted = 0;
    for (int round = 0; round < ROUNDS; round++) {
        struct arena arena = {0};
        const char *selector = "";
        for (int count = rand_r(&seed) % MAX_PIECES; count >= 0; count--) {
            selector =
                arena_format(&arena, "%s%s", selector, PIECES[rand_r(&seed) % COUNT_OF(PIECES)]);
        }
        struct fleet_filter filter;
        if (parse(&filter, selector, &arena)) {
            struct span window = fleet_filter_window(&filter);
            assert_true(0 <= window.start_ns && window.start_ns <= window.end_ns);
            accepted++;
        }
        arena_release(&arena);
    }
    assert_true(accepted > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_selector_comes_back_as_flags),
        cmocka_unit_test(any_selector_gives_a_window_or_a_usage_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
