#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "profile/java_names.h"

#define REPLACEMENT "\xef\xbf\xbd"

static void class_names_take_their_source_form(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"java/util/Map$Entry", "java.util.Map$Entry"},
        {"Ljava/lang/String;", "java.lang.String"},
        {"[[I", "int[][]"},
        {"[Ljava.lang.Object;", "java.lang.Object[]"},
        {"byte[]", "byte[]"},
        {"I", "I"},
        {"[unknown]", "[unknown]"},
        {"a/Outer$1", "a.Outer$1"},
        {"a/Face", "a.Face"},
        {"a/Main$Proxy2Handler", "a.Main$Proxy2Handler"},
        /* Lambdas: JDK 8 and 11, 17, then 21 and 25; as symbol, signature and in JFR. */
        {"a/Main$$Lambda$12", "a.Main$$Lambda"},
        {"La/Main$$Lambda$12/791452441;", "a.Main$$Lambda"},
        {"a.Main$$Lambda$12/0x0000000840060840", "a.Main$$Lambda"},
        {"a/Main$$Lambda$12+0x0000000800c01000", "a.Main$$Lambda"},
        {"La/Main$$Lambda$12.0x0000000800c01000;", "a.Main$$Lambda"},
        {"a/Main$$Lambda$12+0x0000000800c01000/1349393271", "a.Main$$Lambda"},
        {"[La/Main$$Lambda$12;", "a.Main$$Lambda[]"},
        {"a/Main$$Lambda+0x80000002a", "a.Main$$Lambda"},
        {"a.Main$$Lambda.0x00007f3c1c000a00.123", "a.Main$$Lambda"},
        {"[La/Main$$Lambda.0x00007f3c1c000a00;", "a.Main$$Lambda[]"},
        {"java/lang/invoke/LambdaForm$MH+0x00007f00", "java.lang.invoke.LambdaForm$MH"},
        {"Ljava/lang/invoke/LambdaForm$DMH/925858445;", "java.lang.invoke.LambdaForm$DMH"},
        {"com/sun/proxy/$Proxy31", "com.sun.proxy.$Proxy"},
        {"Ljdk/proxy2/$Proxy7;", "jdk.proxy.$Proxy"},
        {"jdk/MHProxy1/Runnable+0x00007f00", "jdk.MHProxy.Runnable"},
        {"sun/reflect/GeneratedMethodAccessor12", "sun.reflect.GeneratedMethodAccessor"},
        {"jdk/internal/reflect/GeneratedConstructorAccessor3",
         "jdk.internal.reflect.GeneratedConstructorAccessor"},
        {"a/B$$EnhancerBySpringCGLIB$$f1e2d3$$FastClassBySpringCGLIB$$9a8b",
         "a.B$$EnhancerBySpringCGLIB$$FastClassBySpringCGLIB"},
        {"a/B$HibernateProxy$Xy12AbCd", "a.B$HibernateProxy"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        char out[128];
        size_t length = java_class_name(out, sizeof out, cases[i][0], strlen(cases[i][0]));
        assert_string_equal(out, cases[i][1]);
        assert_int_equal(length, strlen(out));
    }
}

static void modified_utf8_becomes_utf8(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"\xed\xa0\xbd\xed\xb8\x80", "\xf0\x9f\x98\x80"},
        {"\xf0\x9f\x98\x80\xc3\xa9", "\xf0\x9f\x98\x80\xc3\xa9"},
        {"x\xc0\x80y", "x" REPLACEMENT "y"},
        {"\xed\xa0\xbdz\xed\xb8\x80", REPLACEMENT "z" REPLACEMENT},
        {"\xff\xe2\x82", REPLACEMENT REPLACEMENT},
    };
    char out[32];
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        java_text_to_utf8(out, sizeof out, cases[i][0], strlen(cases[i][0]));
        assert_string_equal(out, cases[i][1]);
    }
    assert_int_equal(java_text_to_utf8(out, 3, "a\xc3\xa9z", 4), 1);
}

static void any_bytes_give_valid_text_that_fits(void **state)
{
    (void)state;
    static const char alphabet[] = "[L;/.+$0x1I]\0\xc0\x80\xed\xa0\xb8\xf0\x9f\xe2";
    assert_non_null(setlocale(LC_CTYPE, "C.UTF-8"));
    unsigned seed = 1;
    for (int round = 0; round < 100000; round++) {
        size_t length = 1 + (size_t)rand_r(&seed) % 12;
        size_t capacity = 1 + (size_t)rand_r(&seed) % 40;
        char *text = malloc(length);
        char *out = malloc(capacity);
        for (size_t i = 0; i < length; i++) {
            text[i] = alphabet[(size_t)rand_r(&seed) % sizeof alphabet];
        }
        size_t size =
            (round % 2 ? java_class_name : java_text_to_utf8)(out, capacity, text, length);
        assert_true(size < capacity && size == strlen(out));
        assert_int_not_equal(mbstowcs(NULL, out, 0), (size_t)-1);
        free(text);
        free(out);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(class_names_take_their_source_form),
        cmocka_unit_test(modified_utf8_becomes_utf8),
        cmocka_unit_test(any_bytes_give_valid_text_that_fits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
