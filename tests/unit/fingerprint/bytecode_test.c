#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <classfile_constants.h>
#include <cmocka.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "agent/writer/fingerprint.h"
#include "tests/unit/fingerprint/exercise.h"

enum {
    MAX_ENTRIES = 400,
    MAX_BYTES = 8192,
    ROUNDS = 200,
};

struct bytes {
    uint8_t items[MAX_BYTES];
    size_t size;
};

/* `count` is the index of the next entry. */
struct pool {
    struct bytes bytes;
    size_t count;
    unsigned *seed;
};

static void put(struct bytes *bytes, size_t value, size_t size)
{
    while (size-- > 0) {
        bytes->items[bytes->size++] = (uint8_t)(value >> 8 * size);
    }
}

/* Some unused numbers come first, so that no two pools are numbered alike. */
static size_t begin_entry(struct pool *pool, uint8_t tag)
{
    for (int unused = rand_r(pool->seed) % 30; unused > 0; unused--) {
        put(&pool->bytes, JVM_CONSTANT_Long, 1);
        put(&pool->bytes, (size_t)unused, 8);
        pool->count += 2;
    }
    put(&pool->bytes, tag, 1);
    return pool->count++;
}

static size_t add_text(struct pool *pool, const char *text)
{
    size_t index = begin_entry(pool, JVM_CONSTANT_Utf8);
    put(&pool->bytes, strlen(text), 2);
    for (; *text != '\0'; text++) {
        put(&pool->bytes, (uint8_t)*text, 1);
    }
    return index;
}

static size_t add_named(struct pool *pool, uint8_t tag, const char *text)
{
    size_t name = add_text(pool, text);
    size_t index = begin_entry(pool, tag);
    put(&pool->bytes, name, 2);
    return index;
}

/* Of: new CLASS; while (true) { ldc TEXT; } */
static uint32_t fingerprint_loop(unsigned seed, const char *class_name, const char *text)
{
    struct pool pool = {.count = 1, .seed = &seed};
    add_text(&pool, "first");
    add_text(&pool, "second");
    size_t class = add_named(&pool, JVM_CONSTANT_Class, class_name);
    size_t string = add_named(&pool, JVM_CONSTANT_String, text);
    uint32_t hashes[MAX_ENTRIES];
    uint32_t scratch[MAX_ENTRIES];
    assert_true(constant_pool_hash(pool.bytes.items, pool.bytes.size, pool.count, hashes, scratch));

    struct bytes bytes = {0};
    size_t width = string > UINT8_MAX || seed % 2 == 0 ? 2 : 1;
    put(&bytes, JVM_OPC_new, 1);
    put(&bytes, class, 2);
    put(&bytes, width == 2 ? JVM_OPC_ldc_w : JVM_OPC_ldc, 1);
    put(&bytes, string, width);
    put(&bytes, JVM_OPC_goto, 1);
    put(&bytes, 0 - (1 + width), 2);
    struct line line = {0, (int32_t)(seed % 1000)};
    struct bytecode code = {bytes.items, bytes.size, &line, 1, {hashes, pool.count, 0}};
    struct account account = {0};
    struct fingerprint fingerprint = fingerprint_of(&code, &account);
    uint32_t whole = fingerprint.whole;
    fingerprint_release(&fingerprint, &account);
    return whole;
}

static void numbering_makes_no_difference_but_meaning_does(void **state)
{
    (void)state;
    uint32_t first = fingerprint_loop(0, "App$1", "text$1");
    assert_int_not_equal(first, 0);
    for (unsigned seed = 1; seed <= ROUNDS; seed++) {
        char name[32];
        snprintf(name, sizeof name, "App$%u", seed);
        assert_int_equal(fingerprint_loop(seed, name, "text$1"), first);
        assert_int_not_equal(fingerprint_loop(seed, name, "text$2"), first);
        snprintf(name, sizeof name, "App%u", seed);
        assert_int_not_equal(fingerprint_loop(seed, name, "text$1"), first);
    }
}

/* Small values are mostly valid tags, indexes and lengths, so they get far. */
static void any_bytes_are_read_within_their_bounds(void **state)
{
    (void)state;
    unsigned seed = 1;
    for (int round = 0; round < 100 * ROUNDS; round++) {
        size_t size = 1 + (size_t)rand_r(&seed) % 64;
        uint8_t *bytes = malloc(size);
        assert_non_null(bytes);
        for (size_t i = 0; i < size; i++) {
            bytes[i] = (uint8_t)(rand_r(&seed) % (rand_r(&seed) % 3 == 0 ? JVM_OPC_MAX + 2 : 3));
        }
        exercise(bytes, size);
        free(bytes);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbering_makes_no_difference_but_meaning_does),
        cmocka_unit_test(any_bytes_are_read_within_their_bounds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
