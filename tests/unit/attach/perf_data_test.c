#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdlib.h>
#include <string.h>

#include "analyzer/jvm/perf_data.h"

struct entry {
    uint32_t size;
    uint32_t name_offset;
    uint32_t vector_length;
    char type[4];
    uint32_t data_offset;
    char name[12];
    char data[8];
};

struct counters {
    char start[24];
    uint32_t first_entry;
    uint32_t entry_count;
    struct entry entries[2];
};

static const struct counters COUNTERS = {
    "\xca\xfe\xc0\xc0",
    32,
    2,
    {{40, 20, 0, "J", 32, "number", "\x07"}, {40, 20, 8, "B", 32, "command", "Main"}},
};

static void a_counter_is_found_by_name_and_type(void **state)
{
    (void)state;
    const char *data = (const char *)&COUNTERS;
    assert_string_equal(perf_data_string(data, sizeof COUNTERS, "command"), "Main");
    assert_null(perf_data_string(data, sizeof COUNTERS, "number"));
    assert_int_equal(perf_data_number(data, sizeof COUNTERS, "number"), 7);
    assert_int_equal(perf_data_number(data, sizeof COUNTERS, "command"), -1);
    assert_null(perf_data_string(data, sizeof COUNTERS - 1, "command"));
}

static void damaged_counters_give_no_text_outside_them(void **state)
{
    (void)state;
    unsigned seed = 1;
    for (int round = 0; round < 50000; round++) {
        struct counters copy = COUNTERS;
        char *data = (char *)&copy;
        for (int change = 0; change < 3; change++) {
            data[(size_t)rand_r(&seed) % sizeof copy] = (char)rand_r(&seed);
        }
        const char *text = perf_data_string(data, sizeof copy, "command");
        assert_true(!text || (text >= data && text + strlen(text) < data + sizeof copy));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_counter_is_found_by_name_and_type),
        cmocka_unit_test(damaged_counters_give_no_text_outside_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
