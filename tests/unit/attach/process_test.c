/* The files of a process, in a folder that stands in for /proc/PID. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyzer/jvm/process.h"

#define STAT_BEFORE_START "12 (a) b) S 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 "

static void write_file(int folder, const char *name, const char *text)
{
    int file = openat(folder, name, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    assert_int_equal(write(file, text, strlen(text)), strlen(text));
    close(file);
}

static struct process process_with(const char *stat, const char *status)
{
    char path[] = "/tmp/jvmprof-process-XXXXXX";
    assert_non_null(mkdtemp(path));
    struct process process = {.folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    write_file(process.folder, "stat", stat);
    write_file(process.folder, "status", status);
    assert_true(process_refresh(&process));
    unlinkat(process.folder, "stat", 0);
    unlinkat(process.folder, "status", 0);
    process_close(&process);
    rmdir(path);
    return process;
}

static void a_list_of_numbers_ends_at_the_first_other_word(void **state)
{
    (void)state;
    struct process process = process_with(STAT_BEFORE_START "0", "\nTgid:\t12\nNSpid:\t12\t3\tx\n");
    assert_string_equal(process.name, "a) b");
    assert_int_equal(process.pid, 12);
    assert_int_equal(process.inner_pid, 3);
}

static void a_start_beyond_all_clocks_is_taken_as_the_boot(void **state)
{
    (void)state;
    assert_true(process_with(STAT_BEFORE_START "922337203685477580", "").age_ns > 0);
    assert_true(process_with(STAT_BEFORE_START "-922337203685477580", "").age_ns > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_list_of_numbers_ends_at_the_first_other_word),
        cmocka_unit_test(a_start_beyond_all_clocks_is_taken_as_the_boot),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
