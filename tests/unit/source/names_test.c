#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdlib.h>
#include <string.h>

#include "analyzer/engine/model/builder.h"
#include "profile/kotlin_lines.h"
#include "tests/unit/source/exercise.h"

static uint32_t add(struct model *model, const char *name, const char *file, const char *signature)
{
    return model_function(model, (struct function){.name = model_string(model, name),
                                                   .file = model_string(model, file),
                                                   .kind = FUNCTION_JAVA,
                                                   .signature = model_string(model, signature)});
}

/* Each name must read the same with its file, and as a JFR file has it, without. */
static void check_names(const char *const (*cases)[2], size_t count, const char *file)
{
    struct model *model = model_create();
    add(model, "clojure.lang.RT.seq", "", "");
    add(model, "scala.Option.get", "", "");
    uint32_t first = (uint32_t)model->functions.keys.count;
    for (size_t i = 0; i < 2 * count; i++) {
        add(model, cases[i / 2][0], i % 2 ? file : "", "");
    }
    assert_true(model_finish(model));
    for (uint32_t i = 0; i < 2 * count; i++) {
        assert_string_equal(model_text(model, model_shown_name(model, first + i)),
                            cases[i / 2][cases[i / 2][1] != NULL]);
    }
    model_destroy(model);
}

static void scala_reads_as_its_source(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"a.Cart.$plus$plus", "a.Cart.++"},
        {"a.Cart.size_$eq", "a.Cart.size_="},
        {"scala.collection.immutable.$colon$colon.head", "scala.collection.immutable.::.head"},
        {"a.Main$.main", "a.Main.main"},
        {"a.Main$.$anonfun$run$1", "a.Main.run{lambda#1}"},
        {"a.Main$.$anonfun$run$1$adapted", "a.Main.run{lambda#1}{adapter}"},
        {"a.Cart.$anonfun$$plus$2", "a.Cart.+{lambda#2}"},
        {"a.Cart.run$$anonfun$3", "a.Cart.run{lambda#3}"},
        {"a.Main$$anonfun$run$1.apply$mcVI$sp", "a.Main.run{lambda#1}"},
        {"a.Main$$anonfun$run$1$$anonfun$apply$2.apply", "a.Main.run{lambda#1}{lambda#2}"},
        {"a.Main$.a$Main$$step$1", "a.Main.step{local#1}"},
        {"a.Main$.total$default$1", "a.Main.total{default#1}"},
        {"a.Priced$class.price", "a.Priced.price"},
        {"a.Range.foreach$mVc$sp", "a.Range.foreach"},
        {"a.Main$update$.apply", "a.Main$update.apply"},
    };
    check_names(cases, COUNT_OF(cases), "Main.scala");
}

static void kotlin_reads_as_its_source(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"a.ShopKt.main", "a.Shop.main"},
        {"a.Cart.total$default", "a.Cart.total{defaults}"},
        {"a.Cart.run$lambda$1$lambda$0", "a.Cart.run{lambda#1}{lambda#0}"},
        {"a.Cart.run$lambda-2", "a.Cart.run{lambda#2}"},
        {"a.ShopKt.run$lambda$0$1", "a.Shop.run{lambda#0}{lambda#1}"},
        {"a.Money.grow-impl", "a.Money.grow"},
        {"a.ShopKt.price-Gq7_x-A$default", "a.Shop.price{defaults}"},
        {"a.Cart$load$2.invokeSuspend", "a.Cart.load{lambda#2}"},
        {"a.Priced$DefaultImpls.price", "a.Priced.price"},
        {"kotlin.text.StringsKt__StringsKt.trim", "kotlin.text.Strings.trim"},
        {"a.Tests.new-feature", NULL},
    };
    check_names(cases, COUNT_OF(cases), "Shop.kt");
}

static void clojure_reads_as_its_source(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"my_ns$my_fn__123.invokeStatic", "my-ns/my-fn"},
        {"my_app.core$prime_QMARK_.invoke", "my-app.core/prime?"},
        {"my_app.core$__GT_count_BANG_$fn__7.invoke", "my-app.core/->count!/fn"},
        {"my_app.core$_main.doInvoke", "my-app.core/-main"},
        {"user$eval45.invokeStatic", "user/eval"},
        {"a.core$start$reify__9.run", "a.core/start/reify/run"},
        {"clojure.core__init.load", "clojure.core.load"},
    };
    check_names(cases, COUNT_OF(cases), "core.clj");
}

static void java_names_stay(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"a.Main.lambda$main$0"},    {"a.Main.access$000"},
        {"a.Main$1.invoke"},         {"a.Main$$Lambda.apply"},
        {"a.Main$Plus.do_it"},       {"a.Main.$jacocoInit"},
        {"a.Main.$values"},          {"a.Ktor.run"},
        {"a.Main.lambda$lambda$0"},  {"a.Main.$deserializeLambda$"},
        {"a.Main.$update"},          {"a.Main.$equals"},
        {"jdk.proxy.$Proxy.invoke"}, {"java.lang.invoke.LambdaForm$DMH.invokeStatic"},
    };
    check_names(cases, COUNT_OF(cases), "Main.java");
}

static void overloads_have_their_parameter_types(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"()V", "a.B.c()"},
        {"(IJ[[ZLjava/lang/String;)I", "a.B.c(int, long, boolean[][], String)"},
        {"([Ljava/util/Map$Entry;)V", "a.B.c(Map.Entry[])"},
        {"(Ljava/util/Date;)V", "a.B.c(java.util.Date)"},
        {"(Ljava/sql/Date;)V", "a.B.c(java.sql.Date)"},
        {"(Lbroken", "a.B.c"},
    };
    struct model *model = model_create();
    uint32_t ids[COUNT_OF(cases)];
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ids[i] = add(model, "a.B.c", "", cases[i][0]);
    }
    assert_true(model_finish(model));
    model->shows_signatures = true;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_string_equal(model_text(model, model_shown_name(model, ids[i])), cases[i][1]);
    }
    model_destroy(model);
}

static void inlined_kotlin_has_the_line_of_its_call(void **state)
{
    (void)state;
    static const char MAP[] = "SMAP\nA.kt\nKotlin\n*S Kotlin\n*F\n+ 1 A.kt\nAKt\n*L\n1#1,32:1\n"
                              "1586#2:33\n1661#2,3:34\n1#3:40\n*S KotlinDebug\n*F\n+ 1 A.kt\nAKt\n"
                              "*L\n16#1:33\n17#1:34,3\n20#1,2:37\n*E\n";
    static const int32_t cases[][2] = {{5, 5},   {32, 32}, {33, 16}, {34, 17},
                                       {36, 17}, {38, 20}, {39, 0},  {40, 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(kotlin_source_line(MAP, cases[i][0]), cases[i][1]);
    }
    assert_int_equal(kotlin_source_line("SMAP\na.java\nJSP\n*S JSP\n*L\n1,5:70\n*E\n", 72), 72);
}

static void any_text_gives_well_formed_answers(void **state)
{
    (void)state;
    static const char *const pieces[] = {"run",
                                         "(",
                                         ")",
                                         "{",
                                         "}",
                                         ";",
                                         "\n",
                                         "\r\n",
                                         "\r",
                                         "\t",
                                         " ",
                                         "\"",
                                         "\"\"\"",
                                         "'",
                                         "\\",
                                         "/*",
                                         "*/",
                                         "//",
                                         "$",
                                         ".",
                                         "a",
                                         "Kt",
                                         "$lambda",
                                         "$anonfun",
                                         "1",
                                         "__",
                                         "-",
                                         "$plus",
                                         "$m",
                                         "$sp",
                                         "invoke",
                                         "apply",
                                         "fun",
                                         "def",
                                         "package",
                                         "ns",
                                         "throws",
                                         "\xe9",
                                         "\xc3\xa9",
                                         "[",
                                         "L",
                                         "I",
                                         "\n*S Kotlin\n*L\n1#1,2:1",
                                         "\n*S KotlinDebug\n*L\n",
                                         "#",
                                         ",",
                                         ":",
                                         "access$"};
    unsigned seed = 18;
    for (int round = 0; round < 3000; round++) {
        char text[1024] = "";
        char *end = text;
        for (int count = rand_r(&seed) % 24; count > 0; count--) {
            end = stpcpy(end, pieces[(size_t)rand_r(&seed) % COUNT_OF(pieces)]);
        }
        if (!exercise_source(text, (size_t)(end - text))) {
            fail_msg("round %d: %s", round, text);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scala_reads_as_its_source),
        cmocka_unit_test(kotlin_reads_as_its_source),
        cmocka_unit_test(clojure_reads_as_its_source),
        cmocka_unit_test(java_names_stay),
        cmocka_unit_test(overloads_have_their_parameter_types),
        cmocka_unit_test(inlined_kotlin_has_the_line_of_its_call),
        cmocka_unit_test(any_text_gives_well_formed_answers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
