#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdio.h>
#include <string.h>

#include "analyzer/engine/model/serialize.h"
#include "analyzer/engine/reports/questions/question.h"
#include "tests/unit/page/planted.h"

enum {
    MAX_QUESTION = 256,
    CUT_STEP = 97
};

static const char *const KINDS[] = {"windows",  "timeline", "phases", "summary", "top",
                                    "growth",   "tree",     "flame",  "graph",   "threads",
                                    "lanes",    "gc",       "pauses", "explain", "tail",
                                    "requests", "slowest",  "heat",   "memory"};

static const char *const FLAGS[] = {
    "--request=/",     "--slower-than=p50", "--label=tlab=inside", "--metric=cpu",
    "--metric=wall",   "--metric=alloc",    "--metric=live",       "--metric=lock",
    "--window=1s..3s", "--window=2s+1ns",   "--baseline=..1s",     "--thread=main",
    "--root=Map.find", "--focus=Map.find",  "--inverted",          "--fold",
    "--search=map",    "--pause=2s",        "--limit=1",           "--hide=java",
    "--state=blocked", "--causes",
};

/* After the count comes the flag of the text that says why there is no answer. */
static bool is_refusal(const struct buffer *answer)
{
    double flag;
    memcpy(&flag, answer->bytes.items + sizeof flag, sizeof flag);
    return flag != 0;
}

static void assert_same_answer(const struct model *model, const struct model *copy,
                               const char *question)
{
    struct buffer expected = planted_ask(model, question, strlen(question));
    struct buffer actual = planted_ask(copy, question, strlen(question));
    if (is_refusal(&expected)) {
        fail_msg("refused: %s", question);
    }
    assert_int_equal(actual.bytes.count, expected.bytes.count);
    assert_memory_equal(actual.bytes.items, expected.bytes.items, expected.bytes.count);
    buffer_release(&expected);
    buffer_release(&actual);
}

static void a_snapshot_answers_every_pair_of_flags_as_its_model_does(void **state)
{
    (void)state;
    struct model *model = planted_model();
    struct buffer snapshot = {0};
    model_serialize(model, &snapshot);
    struct model *copy = model_deserialize(snapshot.bytes.items, snapshot.bytes.count);
    buffer_release(&snapshot);
    assert_non_null(copy);
    for (size_t kind = 0; kind < COUNT_OF(KINDS); kind++) {
        for (size_t first = 0; first < COUNT_OF(FLAGS); first++) {
            for (size_t second = 0; second <= first; second++) {
                char question[MAX_QUESTION];
                snprintf(question, sizeof question, "%s %s %s", KINDS[kind], FLAGS[first],
                         FLAGS[second]);
                assert_same_answer(model, copy, question);
            }
        }
    }
    model_destroy(copy);
    model_destroy(model);
}

static void a_cut_snapshot_is_refused(void **state)
{
    (void)state;
    struct model *model = planted_model();
    struct buffer snapshot = {0};
    model_serialize(model, &snapshot);
    for (size_t size = 0; size < snapshot.bytes.count; size += CUT_STEP) {
        assert_null(model_deserialize(snapshot.bytes.items, size));
    }
    buffer_release(&snapshot);
    model_destroy(model);
}

static void a_bad_question_is_refused(void **state)
{
    (void)state;
    static const char *const QUESTIONS[] = {"",
                                            "report",
                                            "top --output=x",
                                            "top --window=9s..",
                                            "flame --focus=absent",
                                            "tree --by=thread",
                                            "top --baseline=soon"};
    struct model *model = planted_model();
    for (size_t i = 0; i < COUNT_OF(QUESTIONS); i++) {
        struct buffer answer = planted_ask(model, QUESTIONS[i], strlen(QUESTIONS[i]));
        assert_true(is_refusal(&answer));
        buffer_release(&answer);
    }
    model_destroy(model);
}

static bool is_refused_in_first_second(char *words, size_t size)
{
    struct model *model = planted_model();
    struct question_input input = {.model = model, .bounds = {0, NS_PER_SECOND}};
    struct buffer answer = {0};
    question_answer(input, input, words, size, &answer);
    bool is_refused = is_refusal(&answer);
    buffer_release(&answer);
    model_destroy(model);
    return is_refused;
}

static void a_window_must_reach_into_the_bounds(void **state)
{
    (void)state;
    char across[] = "top\0--window=0.5s..3s";
    char outside[] = "top\0--window=2s..3s";
    char baseline_outside[] = "top\0--baseline=2s..3s";
    assert_false(is_refused_in_first_second(across, sizeof across));
    assert_true(is_refused_in_first_second(outside, sizeof outside));
    assert_true(is_refused_in_first_second(baseline_outside, sizeof baseline_outside));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_snapshot_answers_every_pair_of_flags_as_its_model_does),
        cmocka_unit_test(a_cut_snapshot_is_refused),
        cmocka_unit_test(a_bad_question_is_refused),
        cmocka_unit_test(a_window_must_reach_into_the_bounds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
