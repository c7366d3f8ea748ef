#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "agent/options/options.h"
#include "agent/options/parse.h"

#define MS INT64_C(1000000)
#define SECOND (1000 * MS)
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

static struct options options;

static void accept(const char *text)
{
    if (!options_parse(&options, text)) {
        fail_msg("%s", options.error);
    }
}

static void defaults_are_those_of_the_manual(void **state)
{
    (void)state;
    accept(NULL);
    assert_true(options.enabled && options.live && options.gc && options.native_frames);
    assert_int_equal(options.cpu_interval_ns, 10 * MS);
    assert_int_equal(options.wall_interval_ns, 50 * MS);
    assert_int_equal(options.alloc_interval_bytes, 512 << 10);
    assert_int_equal(options.lock_interval_ns, 10 * MS);
    assert_int_equal(options.memory_limit_bytes, 64 << 20);
    assert_int_equal(options.depth, 2048);
    assert_int_equal(options.walker, WALKER_ASGCT);
    assert_int_equal(options.rotate_ns, 0);
    assert_string_equal(options.file, "jvmprof-%p-%t.pb.gz");
    accept("dir=x");
    assert_int_equal(options.rotate_ns, 600 * SECOND);
    assert_string_equal(options.file, "");
}

static void every_option_is_read(void **state)
{
    (void)state;
    accept("cpu=100us,wall=off,alloc=1.5m,lock=0,live=off,gc=no,native=off,tlab=exact,"
           "walker=compare,depth=16384,signal=SIGRTMIN+2,memlimit=16MiB,delay=1.5s,duration=2m,"
           "dir=a=b,rotate=1h,keep=7,keep=2d,maxsize=1g,log=l,owner=o,service=Shop,version=1.2,"
           "label=env:old,label=url:http://x,label=env:new,trace=a.B.c,trace=D.e,trace=a.B.c");
    assert_int_equal(options.cpu_interval_ns, 100000);
    assert_int_equal(options.wall_interval_ns + options.lock_interval_ns, 0);
    assert_int_equal(options.alloc_interval_bytes, 3 << 19);
    assert_false(options.live || options.gc || options.native_frames || !options.exact_tlab);
    assert_int_equal(options.walker, WALKER_COMPARE);
    assert_int_equal(options.depth, 16384);
    assert_int_equal(options.signal, SIGRTMIN + 2);
    assert_int_equal(options.memory_limit_bytes, 16 << 20);
    assert_int_equal(options.delay_ns, 1500 * MS);
    assert_int_equal(options.duration_ns, 120 * SECOND);
    assert_string_equal(options.dir, "a=b");
    assert_int_equal(options.rotate_ns, 3600 * SECOND);
    assert_int_equal(options.keep_files, 7);
    assert_int_equal(options.keep_ns, SECOND * 2 * 86400);
    assert_int_equal(options.max_size_bytes, 1 << 30);
    assert_string_equal(options.log, "l");
    assert_string_equal(options.owner, "o");
    assert_string_equal(options.service, "Shop");
    assert_string_equal(options.version, "1.2");
    assert_int_equal(options.trace_count, 2);
    assert_string_equal(options.traces[1], "D.e");
    assert_int_equal(options.label_count, 2);
    assert_string_equal(options.labels[0].value, "new");
    assert_string_equal(options.labels[1].value, "http://x");
}

static void case_and_blanks_do_not_matter(void **state)
{
    (void)state;
    setenv("HOME", "/home/someone", 1);
    accept("\xef\xbb\xbf CPU = 5 MS ,, Wall=OFF,wall,Walker=VM,signal=vtalrm,FILE=~/A.pb.gz\r\n");
    assert_int_equal(options.cpu_interval_ns, 5 * MS);
    assert_int_equal(options.wall_interval_ns, 50 * MS);
    assert_int_equal(options.walker, WALKER_VM);
    assert_int_equal(options.signal, SIGVTALRM);
    assert_string_equal(options.file, "/home/someone/A.pb.gz");
}

static void a_bad_option_is_named_with_its_cure(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"cup=1ms", "'cup'; the nearest valid one is 'cpu'"},
        {"allocation=1m", "nearest valid one is 'alloc'"},
        {"max=1m", "nearest valid one is 'maxsize'"},
        {"cpu=10", "'cpu=10': expected off, or a time"},
        {"cpu=99us", "from 100us"},
        {"cpu=-1ms", "'cpu=-1ms'"},
        {"cpu=0.0001ns", "'cpu=0.0001ns'"},
        {"cpu=99999999999999999999999d", "from 100us"},
        {"gc=on,cpu=0,5ms", "'cpu=0,5ms': a comma separates options"},
        {"wall=1.5ms", "whole milliseconds"},
        {"depth=0", "from 1 to 16384"},
        {"depth=16385", "from 1 to 16384"},
        {"signal=SIGSEGV", "that the JVM does not use"},
        {"signal=9", "that the JVM does not use"},
        {"walker=fast", "asgct, vm or compare"},
        {"label=prod", "KEY:VALUE"},
        {"trace=run", "CLASS.METHOD"},
        {"trace=a.B.*", "CLASS.METHOD"},
        {"trace=a.B.c(int)", "CLASS.METHOD"},
        {"trace=a.B.c,requests=off", "requests=off forbids"},
        {"file", "needs a value"},
        {"file=", "a path"},
        {"keep=3", "needs dir="},
        {"file=a,dir=b", "either"},
        {"-cpu=1ms", "without a dash"},
        {"-cprof_servce=a", "nearest valid one is '-cprof_service'"},
        {"-cprof_cpu_sampling_period_msec=x", "(from -cprof_cpu_sampling_period_msec)"},
        {"-cprof_enabled=maybe", "true or false"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        char text[OPTIONS_TEXT_SIZE];
        snprintf(text, sizeof text, "%s,log=after", cases[i][0]);
        assert_false(options_parse(&options, text));
        if (strstr(options.error, cases[i][1]) == NULL) {
            fail_msg("%s", options.error);
        }
        assert_string_equal(options.log, "after");
    }
}

static void cloud_profiler_flags_are_translated(void **state)
{
    (void)state;
    accept("-cprof_service=shop,-cprof_service_version=2,-cprof_zone_name=z,-logtostderr,"
           "-cprof_deployment_labels=a=1,b=2,-cprof_project_id=p,"
           "--cprof_cpu_sampling_period_msec=5,-cprof_wall_sampling_period_msec=100,"
           "-cprof_enable_heap_sampling,-cprof_heap_sampling_interval=262144,"
           "-cprof_profile_filename=/out/x_,-cprof_delay_sec=3,-cprof_profile_labels=");
    assert_string_equal(options.service, "shop");
    assert_string_equal(options.version, "2");
    assert_int_equal(options.label_count, 3);
    assert_string_equal(options.labels[0].key, "zone");
    assert_string_equal(options.labels[2].value, "2");
    assert_int_equal(options.cpu_interval_ns, 5 * MS);
    assert_int_equal(options.wall_interval_ns, 100 * MS);
    assert_int_equal(options.alloc_interval_bytes, 262144);
    assert_int_equal(options.delay_ns, 3 * SECOND);
    assert_string_equal(options.file, "/out/x_jvmprof-%p-%t.pb.gz");
    assert_non_null(strstr(options.warning, ": -logtostderr, -cprof_project_id"));
    accept("-cprof_enable_heap_sampling=false,-cprof_heap_sampling_interval=4096,-nocprof_enabled");
    assert_int_equal(options.alloc_interval_bytes, 0);
    assert_false(options.enabled);
    assert_string_equal(options.warning, "");
}

static void overlong_input_is_refused(void **state)
{
    (void)state;
    static char text[1 << 17];
    static const char *const names[] = {
        "service=", "label=k:", "file=", "-cprof_profile_filename="};
    for (size_t i = 0; i < COUNT(names); i++) {
        snprintf(text, sizeof text, "%s%0*d", names[i], PATH_MAX, 1);
        assert_false(options_parse(&options, text));
    }
    memset(text, ',', sizeof text - 1);
    assert_false(options_parse(&options, text));
    assert_non_null(strstr(options.error, "too long"));
}

static void random_text_is_refused_or_in_range(void **state)
{
    (void)state;
    static const char *const pieces[] = {
        "cpu=", "wall=", "depth=", "label=", "keep=", "dir=", "-cprof_profile_labels=",
        "-",    ",",     ",",      "=",      ":",     ".",    "0",
        "1",    "500",   "ms",     "us",     "off",   " ",    "\xff",
    };
    unsigned seed = 1;
    int accepted = 0;
    for (int round = 0; round < 20000; round++) {
        char text[OPTIONS_TEXT_SIZE] = "";
        char *end = text;
        for (int count = rand_r(&seed) % 8; count > 0; count--) {
            end = stpcpy(end, pieces[(size_t)rand_r(&seed) % COUNT(pieces)]);
        }
        bool valid = options_parse(&options, text);
        assert_int_equal(valid, options.error[0] == '\0');
        accepted += valid;
        if (valid) {
            assert_true(options.cpu_interval_ns == 0 || options.cpu_interval_ns >= 100000);
            assert_int_equal(options.wall_interval_ns % MS, 0);
            assert_in_range(options.depth, 1, 16384);
            assert_true((options.file[0] == '\0') != (options.dir[0] == '\0'));
        }
    }
    assert_in_range(accepted, 2000, 18000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(defaults_are_those_of_the_manual),
        cmocka_unit_test(every_option_is_read),
        cmocka_unit_test(case_and_blanks_do_not_matter),
        cmocka_unit_test(a_bad_option_is_named_with_its_cure),
        cmocka_unit_test(cloud_profiler_flags_are_translated),
        cmocka_unit_test(overlong_input_is_refused),
        cmocka_unit_test(random_text_is_refused_or_in_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
