/* Numbers and names, as they are read and shown. */
#include "analyzer/engine/select/names.h"
#include "analyzer/engine/select/pools.h"
#include "analyzer/formats/demangle.h"
#include "analyzer/render/display.h"
#include "tests/unit/engine/simulation.h"

#include <locale.h>

static void quantities_have_three_digits_and_a_unit(void **state)
{
    (void)state;
    assert_string_equal(quantity_format(999, UNIT_BYTES).text, "999 B");
    assert_string_equal(quantity_format(999999, UNIT_BYTES).text, "1.00 MB");
    assert_string_equal(quantity_format(-12345678, UNIT_NANOSECONDS).text, "-12.3 ms");
    assert_string_equal(quantity_format(1234567, UNIT_COUNT).text, "1,234,567");
    assert_string_equal(quantity_format(20e9, UNIT_OFFSET).text, "20s");
    assert_string_equal(quantity_format(0.25e9, UNIT_OFFSET).text, "0.25s");
}

static void quantities_are_read_as_people_type_them(void **state)
{
    (void)state;
    double value;
    assert_true(quantity_parse("1,5 S", UNIT_NANOSECONDS, &value) && value == 1.5e9);
    assert_true(quantity_parse("2kib", UNIT_BYTES, &value) && value == 2048);
    assert_true(quantity_parse("5m", UNIT_NANOSECONDS, &value) && value == 300e9);
    assert_true(quantity_parse("1d2h3m4.5s", UNIT_NANOSECONDS, &value) && value == 93784.5e9);
    const char *const refused[] = {"",      "1,500",    "-1",      "1e9",  "nan",
                                   "1.2.3", "5 apples", "999999d", "1h30", "1m1h5s"};
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        assert_false(quantity_parse(refused[i], UNIT_NANOSECONDS, &value));
    }
}

static void threads_fall_into_their_pools(void **state)
{
    (void)state;
    struct arena arena = {0};
    assert_string_equal(name_pool(&arena, "pool-2-thread-17"), "pool-2-thread-*");
    assert_string_equal(name_pool(&arena, "GC Thread#0"), "GC Thread#*");
    assert_string_equal(name_pool(&arena, "C2 CompilerThread1"), "C2 CompilerThread*");
    assert_string_equal(name_pool(&arena, "G1 Service"), "G1 Service");
    assert_string_equal(name_pool(&arena, "http-nio-8080-exec-3"), "http-nio-8080-exec-*");
    assert_string_equal(name_pool(&arena, "qtp1330278544-45"), "qtp*-*");
    assert_string_equal(name_pool(&arena, "qtp1330278544-18-acceptor-0@3ab39c39-Connector"),
                        "qtp*-*-acceptor-*@*");
    assert_string_equal(name_pool(&arena, "worker for task 3.0 in stage 12.0 (TID 456)"),
                        "worker for task * in stage * (TID *)");
    assert_string_equal(name_pool(&arena, "app-9b2f6c1e-3d4a-4f5b-8c7d-0a1b2c3d4e5f-Stream-2"),
                        "app-*-Stream-*");
    arena_release(&arena);
}

static void a_shortened_name_keeps_its_method(void **state)
{
    (void)state;
    struct arena arena = {0};
    const char *name = "java.util.concurrent.ConcurrentHashMap.putVal";
    assert_string_equal(display_shorten(&arena, name, 42),
                        "j.util.concurrent.ConcurrentHashMap.putVal");
    assert_string_equal(display_shorten(&arena, name, 30), "j.u.c.ConcurrentHashMap.putVal");
    assert_string_equal(display_shorten(&arena, name, 17), "...HashMap.putVal");
    assert_non_null(setlocale(LC_CTYPE, "C.UTF-8"));
    assert_string_equal(display_shorten(&arena, "\u6ce8\u6587\u51e6\u7406.run", 10),
                        "...\u7406.run");
    arena_release(&arena);
}

static void native_names_lose_parameters_and_template_arguments(void **state)
{
    (void)state;
    const char *const pairs[][2] = {
        {"_ZN13CompileBroker20compiler_thread_loopEv", "CompileBroker::compiler_thread_loop"},
        {"_ZNSt6vectorIiSaIiEE9push_backERKi", "std::vector::push_back"},
        {"_ZN3LoglsEi", "Log::operator<<"},
        {"_ZN4Node4hashEv.part.0", "Node::hash"},
        {"_Z9", "_Z9"},
        {"memcpy", "memcpy"},
    };
    struct model *model = model_create();
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        uint32_t name = demangle(model, model_string(model, pairs[i][0]));
        assert_string_equal(model_text(model, name), pairs[i][1]);
    }
    model_destroy(model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quantities_have_three_digits_and_a_unit),
        cmocka_unit_test(quantities_are_read_as_people_type_them),
        cmocka_unit_test(threads_fall_into_their_pools),
        cmocka_unit_test(a_shortened_name_keeps_its_method),
        cmocka_unit_test(native_names_lose_parameters_and_template_arguments),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
