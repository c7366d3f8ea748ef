#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <string.h>

#include "agent/core/chance.h"
#include "agent/writer/table.h"

#define KEYS 3000
#define LONGEST_KEY 40

/* Keys of many lengths, which differ only at their end. */
static size_t make_key(uint8_t key[LONGEST_KEY], uint16_t number)
{
    size_t size = sizeof number + number % (LONGEST_KEY - sizeof number);
    memset(key, 0, size);
    memcpy(key + size - sizeof number, &number, sizeof number);
    return size;
}

static bool is_even(void *value, void *context)
{
    (void)context;
    return *(int *)value % 2 == 0;
}

static void it_agrees_with_an_array(void **state)
{
    (void)state;
    static int counts[KEYS];
    struct table table = {0};
    uint8_t key[LONGEST_KEY];
    uint64_t random = 3;
    for (int i = 0; i < 3 * KEYS; i++) {
        uint16_t number = (uint16_t)(chance_uniform(&random) * KEYS);
        int *count = table_get(&table, key, make_key(key, number), sizeof *count);
        assert_int_equal((*count)++, counts[number]++);
    }
    table_filter(&table, is_even, NULL);
    for (uint16_t number = 0; number < KEYS; number++) {
        size_t size = make_key(key, number);
        const int *count = table_find(&table, key, size);
        assert_int_equal(count != NULL ? *count : 0, counts[number] % 2 == 0 ? counts[number] : 0);
        if (count != NULL) {
            size_t kept_size = 0;
            assert_memory_equal(table_key(count, &kept_size), key, size);
            assert_int_equal(kept_size, size);
        }
    }
    table_clear(&table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(it_agrees_with_an_array)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
