#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "agent/core/chance.h"
#include "agent/core/handler/clock.h"
#include "agent/footprint/mappings.h"
#include "agent/footprint/pace.h"
#include "agent/footprint/pages.h"
#include "base/array.h"

#define RANDOM_CASES 500
#define MAPPED_PAGES 10000

static size_t below(uint64_t *random, size_t limit)
{
    return (size_t)(chance_uniform(random) * (double)limit) % limit;
}

static void a_line_gives_back_what_was_printed(void **state)
{
    (void)state;
    static const char *const NAMES[] = {"", "[heap]", "/a b/lib.so (deleted)"};
    uint64_t random = 1;
    for (int i = 0; i < RANDOM_CASES; i++) {
        uintptr_t start = below(&random, 1U << 30) * PAGE_BYTES;
        uintptr_t end = start + (1 + below(&random, 1U << 20)) * PAGE_BYTES;
        const char *name = NAMES[below(&random, COUNT_OF(NAMES))];
        bool is_shared = below(&random, 2);
        char line[128];
        size_t length = (size_t)snprintf(
            line, sizeof line, "%08" PRIxPTR "-%08" PRIxPTR " r-x%c 0001f000 fe:01 %d   %s", start,
            end, is_shared ? 's' : 'p', i, name);
        struct mapping mapping;
        assert_true(mapping_parse(line, &mapping));
        assert_true(mapping.start == start && mapping.end == end);
        assert_true(mapping.is_readable && !mapping.is_writable && mapping.is_shared == is_shared);
        assert_string_equal(mapping.name, name);

        size_t cut = below(&random, length);
        line[cut] = '\0';
        assert_true(!mapping_parse(line, &mapping) || mapping.name <= line + cut);
    }
}

static void ranges_in_one_mapping_get_their_own_touched_pages(void **state)
{
    (void)state;
    const size_t size = MAPPED_PAGES * PAGE_BYTES;
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_true(memory != MAP_FAILED);
    madvise(memory, size, MADV_NOHUGEPAGE);
    const size_t heap_end = 4999;
    const size_t code_start = 5003;
    int64_t expected[PART_COUNT] = {0};
    uint64_t random = 2;
    for (size_t page = 0; page < MAPPED_PAGES; page += 1 + below(&random, 4)) {
        memory[page * PAGE_BYTES] = 1;
        expected[page < heap_end ? PART_HEAP : PART_CODE_CACHE] +=
            page < heap_end || page >= code_start ? (int64_t)PAGE_BYTES : 0;
    }
    uintptr_t start = (uintptr_t)memory;
    struct known_range ranges[] = {{start + code_start * PAGE_BYTES, start + size, PART_CODE_CACHE},
                                   {start, start + heap_end * PAGE_BYTES, PART_HEAP}};
    struct mapping_sums sums;
#ifndef __SANITIZE_ADDRESS__ /* whose terabytes of mappings take too long */
    assert_true(
        mappings_add_up(ranges, COUNT_OF(ranges), false, &sums, &(struct library_pages){0}));
    assert_int_equal(sums.parts[PART_HEAP], expected[PART_HEAP]);
    assert_int_equal(sums.parts[PART_CODE_CACHE], expected[PART_CODE_CACHE]);
#endif
    (void)ranges, (void)sums;
    assert_int_equal(pages_resident_bytes(start, start + heap_end * PAGE_BYTES),
                     expected[PART_HEAP]);
    munmap(memory, size);
}

static void a_slow_reading_is_taken_seldom_and_a_quick_one_always(void **state)
{
    (void)state;
    const int seconds = 1000;
    const int64_t costs_ms[] = {1, 100};
    const int expected[] = {seconds, 10};
    for (size_t i = 0; i < COUNT_OF(costs_ms); i++) {
        struct pace pace = {.divisor = 1000, .burst_ns = 0};
        int readings = 0;
        for (int64_t now_ns = 0; now_ns < seconds * NS_PER_SECOND; now_ns += NS_PER_SECOND) {
            if (pace_allows(&pace, now_ns)) {
                pace_spend(&pace, now_ns, costs_ms[i] * NS_PER_MILLISECOND);
                readings++;
            }
        }
        assert_int_equal(readings, expected[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_line_gives_back_what_was_printed),
        cmocka_unit_test(ranges_in_one_mapping_get_their_own_touched_pages),
        cmocka_unit_test(a_slow_reading_is_taken_seldom_and_a_quick_one_always),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
