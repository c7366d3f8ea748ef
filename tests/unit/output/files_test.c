#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
#include <zlib.h>

#include "agent/core/log.h"
#include "agent/options/parse.h"
#include "agent/output/output.h"

#define SECOND INT64_C(1000000000)
#define START (1700000000 * SECOND)
#define BATCH_SIZE ((size_t)1000)
#define FOLDER_TEMPLATE "/tmp/jvmprof-output-XXXXXX"

static char folder[sizeof FOLDER_TEMPLATE];
static struct options options;
static off_t disk_size;
static time_t clock_jump;

/* A disk on which no file can pass `disk_size`. */
ssize_t pwrite(int file, const void *data, size_t size, off_t offset) // NOLINT: libc's names differ
{
    if (disk_size > 0 && offset + (off_t)size > disk_size) {
        if (offset >= disk_size) {
            errno = ENOSPC;
            return -1;
        }
        size = (size_t)(disk_size - offset);
    }
    return syscall(SYS_pwrite64, file, data, size, offset);
}

int clock_gettime(clockid_t clock, struct timespec *out) // NOLINT: libc's names differ
{
    int result = (int)syscall(SYS_clock_gettime, clock, out);
    out->tv_sec += clock == CLOCK_REALTIME ? clock_jump : 0;
    return result;
}

static int set_up(void **state)
{
    (void)state;
    disk_size = 0;
    clock_jump = 0;
    log_open("/dev/null");
    memcpy(folder, FOLDER_TEMPLATE, sizeof folder);
    return chdir(mkdtemp(folder));
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status;
    (void)kind;
    (void)walk;
    return remove(path);
}

static int tear_down(void **state)
{
    (void)state;
    return nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static struct output *begin(const char *text)
{
    assert_true(options_parse(&options, text));
    struct output *output = output_create(&options);
    assert_true(output_begin(output, START));
    return output;
}

/* Random, so that it does not compress. */
static void append(struct output *output)
{
    static unsigned seed = 1;
    uint8_t batch[BATCH_SIZE];
    for (size_t i = 0; i < sizeof batch; i++) {
        batch[i] = (uint8_t)(rand_r(&seed) >> 8);
    }
    struct buffer rest = {.bytes = {.items = batch, .count = sizeof batch}};
    output_append(output, &(struct batch){.sections[BATCH_REST] = rest});
}

static void rotate(struct output *output, int times)
{
    static int64_t now = START;
    for (int i = 0; i < times; i++) {
        append(output);
        assert_true(output_finish(output));
        assert_true(output_begin(output, now += SECOND));
        assert_int_equal(output_poll(output), OUTPUT_READY);
    }
}

/* Checks that the file is exactly one whole gzip member. */
static size_t batches_in(const char *path)
{
    static uint8_t compressed[1 << 20];
    static uint8_t plain[1 << 20];
    int file = open(path, O_RDONLY);
    z_stream stream = {.next_in = compressed, .next_out = plain, .avail_out = sizeof plain};
    stream.avail_in = (uInt)read(file, compressed, sizeof compressed);
    close(file);
    inflateInit2(&stream, MAX_WBITS + 16);
    assert_int_equal(inflate(&stream, Z_FINISH), Z_STREAM_END);
    assert_int_equal(stream.avail_in, 0);
    inflateEnd(&stream);
    return stream.total_out / BATCH_SIZE;
}

static size_t count_files(const char *pattern, off_t *bytes)
{
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    size_t count = found.gl_pathc;
    struct stat status;
    for (size_t i = 0; bytes != NULL && i < count; i++) {
        *bytes += stat(found.gl_pathv[i], &status) == 0 ? status.st_size : 0;
    }
    globfree(&found);
    return count;
}

static void assert_warned(const char *text)
{
    size_t index = 0;
    while (log_warning_at(index) != NULL && strstr(log_warning_at(index), text) == NULL) {
        index++;
    }
    assert_non_null(log_warning_at(index));
}

static void the_file_is_valid_after_every_batch(void **state)
{
    (void)state;
    struct output *output = begin("file=a/b/100%%-%p-%t.pb.gz");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/a/b/100%%-%d-20231114T221320Z.pb.gz", folder, getpid());
    assert_string_equal(output_path(output), path);
    for (size_t count = 0; count < 50; count++) {
        assert_int_equal(batches_in(path), count);
        append(output);
    }
    output_destroy(output);
}

static void only_a_finished_file_is_replaced(void **state)
{
    (void)state;
    struct output *first = begin("file=app.pb.gz");
    append(first);
    struct output *second = begin("file=app.pb.gz");
    assert_int_equal(batches_in("app.pb.gz"), 1);
    assert_int_equal(batches_in("app-2.pb.gz"), 0);
    assert_warned("another process is writing");
    output_destroy(first);
    output_destroy(second);
    output_destroy(begin("file=app.pb.gz"));
    assert_int_equal(batches_in("app.pb.gz"), 0);
}

static void a_full_disk_costs_bounded_memory_and_no_batch(void **state)
{
    (void)state;
    struct output *output = begin("file=f,memlimit=4m");
    disk_size = 2500;
    size_t offered = 0;
    for (; output_poll(output) == OUTPUT_READY; offered++) {
        append(output);
        assert_int_equal(batches_in("f"), offered == 0 ? 1 : 2);
    }
    assert_int_equal(output_poll(output), OUTPUT_BLOCKED);
    assert_in_range(offered * BATCH_SIZE, 510000, 530000);
    assert_warned("No space left");
    disk_size = 0;
    assert_int_equal(output_poll(output), OUTPUT_READY);
    assert_int_equal(batches_in("f"), offered);
    assert_warned("resumed");
    output_destroy(output);
}

static void a_file_size_limit_sends_no_signal(void **state)
{
    (void)state;
    struct output *output = begin("file=f");
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1500, limit.rlim_max});
    append(output);
    append(output);
    bool finished = output_finish(output);
    setrlimit(RLIMIT_FSIZE, &limit);
    assert_false(finished);
    assert_int_equal(batches_in("f"), 1);
    assert_warned("is lost");
    output_destroy(output);
}

static void a_removed_or_emptied_file_is_started_anew(void **state)
{
    (void)state;
    struct output *output = begin("file=d/f");
    for (int round = 0; round < 2; round++) {
        append(output);
        assert_int_equal(round == 0 ? unlink("d/f") + rmdir("d") : truncate("d/f", 0), 0);
        assert_int_equal(output_poll(output), OUTPUT_NEEDS_FILE);
        assert_true(output_begin(output, START));
        append(output);
        assert_int_equal(batches_in("d/f"), 1);
    }
    output_destroy(output);
}

static void pipes_and_folders_are_refused_at_once(void **state)
{
    (void)state;
    static const char *const cases[][2] = {{"file=pipe", "not a pipe"}, {"file=.", "use dir="}};
    assert_int_equal(mkfifo("pipe", 0600), 0);
    for (size_t i = 0; i < 2; i++) {
        log_open("/dev/null");
        options_parse(&options, cases[i][0]);
        struct output *output = output_create(&options);
        assert_false(output_begin(output, START));
        assert_warned(cases[i][1]);
        output_destroy(output);
    }
}

static void retention_deletes_only_our_finished_recordings(void **state)
{
    (void)state;
    struct output *open_one = begin("dir=d,service=shop");
    append(open_one);
    struct output *output = begin("dir=d,service=other");
    rotate(output, 3);
    output_destroy(output);
    output_destroy(begin("file=d/shop-copy.pb.gz"));
    gzclose(gzopen("d/shop-20000101T000000Z-1-000000.pb.gz", "w"));
    assert_int_equal(symlink("shop-copy.pb.gz", "d/shop-20000101T000000Z-2-000000.pb.gz"), 0);
    output = begin("dir=d,service=shop,keep=3");
    rotate(output, 10);
    assert_int_equal(count_files("d/shop-2023*", NULL), 3 + 1);
    assert_int_equal(count_files("d/*-00001[01].pb.gz", NULL), 2);
    assert_int_equal(count_files("d/*", NULL), 3 + 1 + 3 + 3);
    assert_int_equal(batches_in(output_path(open_one)), 1);
    output_destroy(output);
    output_destroy(open_one);
}

static void the_folder_stays_near_its_size(void **state)
{
    (void)state;
    struct output *output = begin("dir=d,maxsize=80k");
    off_t bytes = 0;
    for (int64_t i = 0; i < 300; i++) {
        bool is_full = output_poll(output) == OUTPUT_FULL;
        append(output);
        bytes = 0;
        count_files("d/*", &bytes);
        assert_in_range(bytes, 0, 80 * 1024);
        assert_true(!is_full || output_begin(output, START + i * SECOND));
    }
    assert_true(bytes > 50000);
    for (int i = 0; i < 30; i++) {
        append(output);
    }
    output_destroy(output);
    bytes = 0;
    count_files("d/*", &bytes);
    assert_in_range(bytes, 50000, 80 * 1024);
}

static void age_deletes_but_a_clock_jump_does_not(void **state)
{
    (void)state;
    struct output *output = begin("dir=d,keep=1h");
    char first[PATH_MAX];
    snprintf(first, sizeof first, "%s", output_path(output));
    rotate(output, 2);
    struct timespec old = {.tv_sec = time(NULL) - 7200};
    utimensat(AT_FDCWD, first, (struct timespec[]){old, old}, 0);
    rotate(output, 1);
    assert_int_equal(access(first, F_OK), -1);
    assert_int_equal(count_files("d/*", NULL), 3);
    clock_jump = 86400;
    rotate(output, 2);
    assert_int_equal(count_files("d/*", NULL), 5);
    output_destroy(output);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_file_is_valid_after_every_batch),
        TEST(only_a_finished_file_is_replaced),
        TEST(a_full_disk_costs_bounded_memory_and_no_batch),
        TEST(a_file_size_limit_sends_no_signal),
        TEST(a_removed_or_emptied_file_is_started_anew),
        TEST(pipes_and_folders_are_refused_at_once),
        TEST(retention_deletes_only_our_finished_recordings),
        TEST(the_folder_stays_near_its_size),
        TEST(age_deletes_but_a_clock_jump_does_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
