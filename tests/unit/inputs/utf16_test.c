/* The truth is glibc's iconv. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/utf8.h"

#define MAX_CHARACTERS 20
#define ROOM ((size_t)4 * (MAX_CHARACTERS + 1))

static size_t convert(const char *encoding, const uint32_t *codes, size_t count, char *out)
{
    iconv_t converter = iconv_open(encoding, "WCHAR_T");
    char *input = (char *)codes;
    size_t left = count * sizeof *codes;
    size_t room = ROOM;
    assert_int_equal(iconv(converter, &input, &left, &out, &room), 0);
    iconv_close(converter);
    return ROOM - room;
}

static void random_text_reads_as_iconv_wrote_it(void **state)
{
    (void)state;
    static const uint32_t ranges[][2] = {
        {0, 0x80}, {0x80, 0x800}, {0x800, 0xd800}, {0xe000, 0x10000}, {0x10000, 0x110000}};
    unsigned short seed[3] = {1, 2, 3};
    for (int round = 0; round < 2000; round++) {
        uint32_t codes[MAX_CHARACTERS + 1] = {0xfeff};
        size_t count = (size_t)nrand48(seed) % (MAX_CHARACTERS + 1);
        for (size_t i = 1; i <= count; i++) {
            const uint32_t *range = ranges[(size_t)nrand48(seed) % COUNT_OF(ranges)];
            codes[i] = range[0] + (uint32_t)nrand48(seed) % (range[1] - range[0]);
        }
        char utf16[ROOM];
        char expected[ROOM];
        char actual[2 * ROOM];
        size_t size = convert(round % 2 ? "UTF-16LE" : "UTF-16BE", codes, count + 1, utf16);
        size_t expected_size = convert("UTF-8", codes + 1, count, expected);
        assert_int_equal(utf8_from_utf16((const uint8_t *)utf16, size, actual), expected_size);
        assert_memory_equal(actual, expected, expected_size);
    }
}

static void lone_surrogates_are_replaced_and_half_a_unit_is_dropped(void **state)
{
    (void)state;
    static const uint8_t text[] = {0xfe, 0xff, 0xdc, 0, 0xd8, 0, 0, 'a', 0xd8, 0, 0xdc};
    static const char expected[] = "\uFFFD\uFFFDa\uFFFD";
    char actual[2 * sizeof text];
    assert_int_equal(utf8_from_utf16(text, sizeof text, actual), strlen(expected));
    assert_memory_equal(actual, expected, strlen(expected));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_text_reads_as_iconv_wrote_it),
        cmocka_unit_test(lone_surrogates_are_replaced_and_half_a_unit_is_dropped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
