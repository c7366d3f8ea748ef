#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "jfr/buffer.h"
#include "jfr/cursor.h"

#define CURSOR(bytes) ((struct jfr_cursor){(bytes), (bytes) + sizeof(bytes), false})

static void integers_may_be_padded_and_use_all_64_bits(void **state)
{
    static const uint8_t bytes[] = {0x85, 0x80, 0x80, 0x00, 0xff, 0xff, 0xff, 0xff,
                                    0xff, 0xff, 0xff, 0xff, 0xff, 0x07, 0x80};
    struct jfr_cursor cursor = CURSOR(bytes);

    (void)state;
    assert_int_equal(jfr_cursor_integer(&cursor), 5);
    assert_int_equal(jfr_cursor_integer(&cursor), UINT64_MAX);
    assert_int_equal(jfr_cursor_integer(&cursor), 7);
    assert_false(cursor.failed);
    jfr_cursor_integer(&cursor);
    assert_true(cursor.failed);
}

static void skipping_lands_where_reading_does(void **state)
{
    enum {
        COUNT = 200
    };
    uint64_t random = 1;

    (void)state;
    for (size_t round = 0; round < 2000; round++) {
        struct buffer buffer = {0};
        uint64_t values[COUNT];
        for (size_t i = 0; i < COUNT; i++) {
            random = random * 6364136223846793005U + 1442695040888963407U;
            values[i] = random >> ((random >> 20) % (round % 64 + 1));
            values[i] >>= round % 3 == 0 ? 56 : 0;
            jfr_buffer_integer(&buffer, values[i]);
        }
        struct jfr_cursor cursor = {buffer.bytes.items, buffer.bytes.items + buffer.bytes.count,
                                    false};
        jfr_cursor_skip_integers(&cursor, round % COUNT);
        for (size_t i = round % COUNT; i < COUNT; i++) {
            assert_int_equal(jfr_cursor_integer(&cursor), values[i]);
        }
        assert_int_equal(jfr_cursor_left(&cursor), 0);
        assert_false(cursor.failed);
        buffer_release(&buffer);
    }
}

static void a_record_of_any_size_counts_its_own_size(void **state)
{
    struct buffer body = {0};

    (void)state;
    for (size_t size = 1; size < 17000; size++) {
        struct buffer record = {0};
        struct jfr_cursor found;
        uint64_t id = 0;
        jfr_buffer_integer(&body, 42);
        jfr_buffer_record(&record, &body);
        struct jfr_cursor cursor = {record.bytes.items, record.bytes.items + record.bytes.count,
                                    false};
        assert_true(jfr_cursor_record(&cursor, &id, &found));
        assert_int_equal(id, 42);
        assert_int_equal(jfr_cursor_left(&found), size - 1);
        assert_int_equal(jfr_cursor_left(&cursor), 0);
        buffer_release(&record);
    }
    buffer_release(&body);
}

static void a_record_of_size_zero_ends_the_scan(void **state)
{
    static const uint8_t zeros[8] = {0};
    struct jfr_cursor cursor = CURSOR(zeros);
    struct jfr_cursor body;
    uint64_t id;

    (void)state;
    assert_false(jfr_cursor_record(&cursor, &id, &body));
}

static void each_string_encoding_gives_utf8(void **state)
{
    static const uint8_t latin1[] = {JFR_STRING_LATIN1, 2, 'a', 0xe9};
    static const uint8_t utf16[] = {JFR_STRING_UTF16, 2, 'a', 0xac, 0x41};
    static const uint8_t utf8[] = {JFR_STRING_UTF8, 3, 'a', 'b', 'c'};
    static const uint8_t cut_off[] = {JFR_STRING_UTF8, 9, 'a'};
    char text[16];

    (void)state;
    jfr_cursor_peek_string(CURSOR(latin1), text, sizeof(text));
    assert_string_equal(text, "a\xc3\xa9");
    jfr_cursor_peek_string(CURSOR(utf16), text, sizeof(text));
    assert_string_equal(text, "a\xe2\x82\xac");
    jfr_cursor_peek_string(CURSOR(utf8), text, 3);
    assert_string_equal(text, "ab");
    assert_int_equal(jfr_cursor_peek_string(CURSOR(cut_off), text, sizeof(text)), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_may_be_padded_and_use_all_64_bits),
        cmocka_unit_test(skipping_lands_where_reading_does),
        cmocka_unit_test(a_record_of_any_size_counts_its_own_size),
        cmocka_unit_test(a_record_of_size_zero_ends_the_scan),
        cmocka_unit_test(each_string_encoding_gives_utf8),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
