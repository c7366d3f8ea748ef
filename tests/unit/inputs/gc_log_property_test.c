/* Random pauses, written with any decorators, locale, line end and noise, must read back. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

#include "analyzer/formats/gclog/gclog.h"
#include "tests/unit/inputs/loading.h"

#define PAUSE_COUNT 20
#define MIDNIGHT_MS INT64_C(1704067200000) /* 2024-01-01 in UTC, when the JVM starts */

enum decorator {
    TIME = 1 << 0,
    UTC_TIME = 1 << 1,
    UPTIME = 1 << 2,
    TIME_MILLIS = 1 << 3,
    UPTIME_MILLIS = 1 << 4,
    TIME_NANOS = 1 << 5,
    UPTIME_NANOS = 1 << 6,
    HOST_AND_IDS = 1 << 7,
    LEVEL_AND_TAGS = 1 << 8,
    COMBINATIONS = 1 << 9,
};

#define DATES (TIME | UTC_TIME | TIME_MILLIS)
#define TIMES (DATES | UPTIME | UPTIME_MILLIS | TIME_NANOS | UPTIME_NANOS)

struct style {
    unsigned decorators;
    char mark;
    const char *line_end;
};

static void put_decorators(FILE *out, struct style style, long ms)
{
    unsigned chosen = style.decorators;

    if (chosen & TIME) {
        fprintf(out, "[2023-12-31T18:30:%02ld.%03ld-0530]", ms / 1000, ms % 1000);
    }
    if (chosen & UTC_TIME) {
        fprintf(out, "[2024-01-01T00:00:%02ld.%03ld+0000]", ms / 1000, ms % 1000);
    }
    if (chosen & UPTIME) {
        fprintf(out, "[%ld%c%03lds]", ms / 1000, style.mark, ms % 1000);
    }
    if (chosen & TIME_MILLIS) {
        fprintf(out, "[%ldms]", (long)MIDNIGHT_MS + ms);
    }
    if (chosen & UPTIME_MILLIS) {
        fprintf(out, "[%ldms ]", ms);
    }
    if (chosen & TIME_NANOS) {
        fprintf(out, "[%ld000000ns]", 987654321 + ms);
    }
    if (chosen & UPTIME_NANOS) {
        fprintf(out, "[%ld000000ns]", ms);
    }
    fputs(chosen & HOST_AND_IDS ? "[5secure-host][4242][4250]" : "", out);
    fputs(chosen & LEVEL_AND_TAGS ? "[info   ][gc     ]" : "", out);
    fputs(chosen ? " " : "", out);
}

static void put_noise(FILE *out, struct style style, uint64_t *random)
{
    static const char *const lines[] = {"", "[main] INFO served 5 requests in 3ms",
                                        "\tat a.B.c(B.java:1)",
                                        "2024-01-01 00:00:01 [pool-1] Pause requested", "]]] [["};

    if (loading_random(random, 200) == 0) {
        fprintf(out, "%*s", 5 * GCLOG_MAX_LINE_SIZE, "long");
    }
    fprintf(out, "%s%s", lines[loading_random(random, COUNT_OF(lines))], style.line_end);
}

static void check_style(struct style style, uint64_t *random)
{
    struct model *model = model_create();
    struct error error = {0};
    long end_ms[PAUSE_COUNT];
    long length_us[PAUSE_COUNT];
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);

    fputs(loading_random(random, 2) ? "\xef\xbb\xbf" : "", out);
    for (long i = 0; i < PAUSE_COUNT; i++) {
        end_ms[i] = 1000 * (i + 1) + (long)loading_random(random, 400);
        length_us[i] = 1 + (long)loading_random(random, 500000);
        put_decorators(out, style, end_ms[i]);
        fprintf(out, "GC(%ld) Pause Full (System.gc()) 9M->1M(20M) %ld%c%03ldms%s", i,
                length_us[i] / 1000, style.mark, length_us[i] % 1000, style.line_end);
        put_noise(out, style, random);
    }
    assert_int_equal(fclose(out), 0);
    loading_add(model, &gc_log_reader, &(struct bytes){(uint8_t *)text, size}, 1, &error);

    const struct gc_pause *pauses = model->pauses.items;
    assert_int_equal(model->pauses.count, PAUSE_COUNT);
    assert_int_equal(model->unparsed_line_count, 0);
    assert_int_equal(model->has_epoch, (style.decorators & DATES) != 0);
    assert_int_equal(model->is_untimed, (style.decorators & TIMES) == 0);
    int64_t origin_ns = model->has_epoch ? MIDNIGHT_MS * NS_PER_MILLISECOND
                                         : pauses[0].start_ns + pauses[0].length_ns -
                                               end_ms[0] * NS_PER_MILLISECOND;
    for (size_t i = 0; i < PAUSE_COUNT; i++) {
        assert_int_equal(pauses[i].length_ns, length_us[i] * NS_PER_MICROSECOND);
        assert_true(model->is_untimed || pauses[i].start_ns + pauses[i].length_ns ==
                                             origin_ns + end_ms[i] * NS_PER_MILLISECOND);
    }
    model_destroy(model);
    free(text);
}

static void every_combination_of_decorators_reads_back(void **state)
{
    uint64_t random = 1;

    (void)state;
    for (unsigned decorators = 0; decorators < COMBINATIONS; decorators++) {
        struct style style = {decorators, loading_random(&random, 2) ? '.' : ',',
                              loading_random(&random, 2) ? "\n" : "\r\n"};
        check_style(style, &random);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_combination_of_decorators_reads_back)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
