#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>

#include "agent/core/chance.h"
#include "base/array.h"
#include "tests/unit/cgroup/folders.h"

#define DAMAGED_CASES 300
#define MAX_WORDS 16

static int enter(void **state)
{
    (void)state;
    folders_enter();
    return 0;
}

static int leave(void **state)
{
    (void)state;
    folders_leave();
    return 0;
}

static void expect(struct cgroup_cpu expected)
{
    struct cgroup_cpu found = folders_read();
    assert_int_equal(found.quota_millicores, expected.quota_millicores);
    assert_int_equal(found.periods, expected.periods);
    assert_int_equal(found.throttled_periods, expected.throttled_periods);
    assert_int_equal(found.throttled_ns, expected.throttled_ns);
}

static void version_2_takes_the_smallest_quota_above_it(void **state)
{
    (void)state;
    folders_write("cgroup", "0::/pod/app\n");
    folders_write("mountinfo", "1 2 0:3 / other rw - tmpfs tmpfs rw\n"
                               "3 2 0:4 / my\\040tree rw shared:9 - cgroup2 cgroup2 rw\n");
    folders_write("my tree/pod/app/cpu.max", "max 100000\n");
    folders_write("my tree/pod/app/cpu.stat", "nr_periods 0\nnr_throttled 0\nthrottled_usec 0\n");
    expect((struct cgroup_cpu){-1, -1, -1, -1});

    folders_write("my tree/pod/cpu.max", "150000 100000\n");
    folders_write("my tree/pod/cpu.stat",
                  "usage_usec 5\nnr_periods 90\nnr_throttled 40\nthrottled_usec 7000\n");
    expect((struct cgroup_cpu){1500, 90, 40, 7000000});
    folders_write("my tree/pod/app/cpu.max", "25000 50000\n");
    expect((struct cgroup_cpu){500, 0, 0, 0});
}

static void version_1_in_a_container_sees_only_its_own_folder(void **state)
{
    (void)state;
    folders_write("cgroup", "0::/\n5:cpuset:/x\n4:cpuacct,cpu:/docker/abc\n");
    folders_write("mountinfo", "1 2 0:3 / unified rw - cgroup2 cgroup2 rw\n"
                               "2 2 0:4 /x cpuset rw - cgroup cgroup rw,cpuset\n"
                               "3 2 0:5 /docker/abc cpu rw - cgroup cgroup rw,cpuacct,cpu\n");
    folders_write("cpu/cpu.cfs_quota_us", "200000\n");
    folders_write("cpu/cpu.cfs_period_us", "100000\n");
    folders_write("cpu/cpu.stat", "nr_periods 12\nnr_throttled 3\nthrottled_time 450000000\n");
    expect((struct cgroup_cpu){2000, 12, 3, 450000000});
    folders_write("cpu/cpu.cfs_quota_us", "-1\n");
    expect((struct cgroup_cpu){-1, -1, -1, -1});
}

static void expect_bytes(int64_t limit_bytes, int64_t used_bytes)
{
    struct cgroup_memory found = folders_read_memory();
    assert_int_equal(found.limit_bytes, limit_bytes);
    assert_int_equal(found.used_bytes, used_bytes);
}

static void memory_is_of_the_tightest_cgroup_and_without_its_file_cache(void **state)
{
    (void)state;
    folders_write("cgroup", "0::/pod/app\n");
    folders_write("mountinfo", "1 2 0:3 / two rw - cgroup2 cgroup2 rw\n"
                               "2 2 0:4 / one rw - cgroup cgroup rw,memory\n");
    folders_write("two/pod/app/memory.max", "max\n");
    expect_bytes(-1, -1);
    folders_write("two/pod/memory.max", "9000\n");
    folders_write("two/pod/memory.current", "5000\n");
    folders_write("two/pod/memory.stat", "anon 1\ninactive_file 300\nactive_file 20\n");
    expect_bytes(9000, 4680);

    folders_write("cgroup", "0::/pod/app\n4:memory:/app\n");
    folders_write("one/app/memory.limit_in_bytes", "9223372036854771712\n");
    expect_bytes(-1, -1);
    folders_write("one/app/memory.limit_in_bytes", "8000\n");
    folders_write("one/app/memory.usage_in_bytes", "7000\n");
    folders_write("one/app/memory.stat",
                  "active_file 1\ntotal_inactive_file 500\ntotal_active_file 40\n");
    expect_bytes(8000, 6460);
}

static void without_files_nothing_is_known(void **state)
{
    (void)state;
    expect((struct cgroup_cpu){-1, -1, -1, -1});
}

static void damaged_files_give_a_number_or_unknown(void **state)
{
    (void)state;
    static const char *const WORDS[] = {" ",
                                        " ",
                                        "\n",
                                        ":",
                                        "/",
                                        " - ",
                                        "\\",
                                        "\\000",
                                        "0",
                                        "-5",
                                        "99999999999999999999",
                                        "cpu",
                                        "cgroup2",
                                        "nr_periods ",
                                        "throttled_usec "};
    uint64_t random = 1;
    for (int i = 0; i < DAMAGED_CASES; i++) {
        char text[MAX_WORDS * 32] = {(char)(1 + i % 7)};
        char *end = text + 1;
        for (int words = i % MAX_WORDS; words > 0; words--) {
            size_t choices = COUNT_OF(WORDS);
            end = stpcpy(end, WORDS[(size_t)(chance_uniform(&random) * (double)choices) % choices]);
        }
        struct cgroup_cpu cpu = folders_read_damaged((uint8_t *)text, (size_t)(end - text));
        assert_true(cpu.quota_millicores >= -1 && cpu.periods >= -1 && cpu.throttled_ns >= -1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(version_2_takes_the_smallest_quota_above_it, enter, leave),
        cmocka_unit_test_setup_teardown(version_1_in_a_container_sees_only_its_own_folder, enter,
                                        leave),
        cmocka_unit_test_setup_teardown(memory_is_of_the_tightest_cgroup_and_without_its_file_cache,
                                        enter, leave),
        cmocka_unit_test_setup_teardown(without_files_nothing_is_known, enter, leave),
        cmocka_unit_test_setup_teardown(damaged_files_give_a_number_or_unknown, enter, leave),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
