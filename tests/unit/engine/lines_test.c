#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdlib.h>

#include "analyzer/engine/stats/builds/lines.h"

enum {
    ROUNDS = 2000,
    MAX_LINES = 40,
    KINDS_OF_LINE = 4, /* so that most lines have a twin */
    SHAPE_COUNT = 64,
    TOO_LONG = 3000,
};

static struct method_lines new_method(size_t room, struct arena *arena)
{
    struct method_lines method = {arena_allocate(arena, 1, code_size(room)),
                                  ARENA_NEW(arena, bool, room), ARENA_NEW(arena, uint32_t, room)};
    assert_false(arena->failed);
    return method;
}

static uint32_t append(struct method_lines *method, uint32_t hash, bool has_samples)
{
    struct code *code = (struct code *)method->code;
    ((bool *)method->has_samples)[code->line_count] = has_samples;
    code->lines[code->line_count] = (struct code_line){code->line_count + 1, hash};
    return code->line_count++;
}

/* Cold lines are put in anywhere, and one hot line gets another constant. */
static void every_old_line_is_found_again(void **state)
{
    (void)state;
    unsigned seed = 1;
    for (int round = 0; round < ROUNDS; round++) {
        struct arena arena = {0};
        struct method_lines before = new_method(MAX_LINES, &arena);
        struct method_lines after = new_method((size_t)2 * MAX_LINES, &arena);
        uint32_t count = 1 + (uint32_t)rand_r(&seed) % MAX_LINES;
        uint32_t edited = (uint32_t)rand_r(&seed) % count;
        uint32_t truth[MAX_LINES];
        for (uint32_t i = 0; i < count; i++) {
            uint32_t hash = (uint32_t)rand_r(&seed) % KINDS_OF_LINE;
            if (rand_r(&seed) % 3 == 0) {
                append(&after, KINDS_OF_LINE + (uint32_t)rand_r(&seed) % KINDS_OF_LINE, false);
            }
            append(&before, hash, true);
            truth[i] = append(&after, i == edited ? hash + SHAPE_COUNT : hash, true);
        }
        assert_true(lines_pair(&before, &after, &arena));
        for (uint32_t i = 0; i < count; i++) {
            assert_int_equal(before.partners[i], truth[i]);
            assert_int_equal(after.partners[truth[i]], i);
        }
        arena_release(&arena);
    }
}

static void a_very_long_method_is_paired_only_if_it_is_unchanged(void **state)
{
    (void)state;
    struct arena arena = {0};
    struct method_lines before = new_method(TOO_LONG, &arena);
    struct method_lines after = new_method(TOO_LONG + 1, &arena);
    for (uint32_t i = 0; i < TOO_LONG; i++) {
        append(&before, i, false);
        append(&after, i, false);
    }
    assert_true(lines_pair(&before, &after, &arena));
    append(&after, 0, false);
    assert_false(lines_pair(&before, &after, &arena));
    assert_false(arena.failed);
    arena_release(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_old_line_is_found_again),
        cmocka_unit_test(a_very_long_method_is_paired_only_if_it_is_unchanged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
