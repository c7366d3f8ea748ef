/* Every prefix of a file, and seeded damage to it. */
#include "profile/format.h"
#include "profile/profile.pb-c.h"
#include "tests/unit/readers/exercise.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum {
    BATCHES = 3,
    CPU_PER_BATCH = 1001,
    REQUEST_NS = 50,
    ROOM = 1024,
    MUTATIONS = 600
};

struct file {
    uint8_t bytes[ROOM];
    size_t size;
    size_t batch_ends[BATCHES];
};

static void add_batch(struct file *file, int index)
{
    ProtobufCBinaryData strings[] = {{0, NULL},
                                     {5, (uint8_t *)"a.B.c"},
                                     {3, (uint8_t *)"cpu"},
                                     {7, (uint8_t *)"request"},
                                     {6, (uint8_t *)"cpu_ns"}};
    Pprof__ValueType type = PPROF__VALUE_TYPE__INIT;
    type.type = 2;
    Pprof__Function function = PPROF__FUNCTION__INIT;
    function.id = function.name = 1;
    Pprof__Line line = PPROF__LINE__INIT;
    line.function_id = 1;
    Pprof__Location location = PPROF__LOCATION__INIT;
    location.id = location.n_line = 1;
    location.line = &(Pprof__Line *){&line};
    Pprof__Sample sample = PPROF__SAMPLE__INIT;
    sample.kind = EVENT_KINDS[EVENT_CPU].file_number;
    sample.n_location_id = sample.n_event_time_ms = 2;
    sample.location_id = (uint64_t[]){1, 1};
    sample.event_time_ms = (int64_t[]){10, 20};
    sample.n_value = 1;
    sample.value = (int64_t[]){CPU_PER_BATCH};
    Pprof__GcPause pause = PPROF__GC_PAUSE__INIT;
    pause.start_ns = pause.length_ns = index + 1;
    sample.n_event_request = 2;
    sample.event_request = (int64_t[]){index + 1, 0};

    Pprof__Label name = PPROF__LABEL__INIT;
    name.key = 3;
    name.str = 1;
    Pprof__RecordColumn cpu = PPROF__RECORD_COLUMN__INIT;
    cpu.name = 4;
    cpu.n_number = 1;
    cpu.number = (int64_t[]){10};
    Pprof__Records request = PPROF__RECORDS__INIT;
    request.kind = 3;
    request.n_label = request.n_column = request.n_start = request.n_length = request.n_id = 1;
    request.label = &(Pprof__Label *){&name};
    request.column = &(Pprof__RecordColumn *){&cpu};
    request.start = request.id = (int64_t[]){index + 1};
    request.length = (uint64_t[]){REQUEST_NS};
    Pprof__RequestStats stats = PPROF__REQUEST_STATS__INIT;
    stats.name = 1;
    stats.count = stats.n_bucket = stats.n_bucket_count = 1;
    stats.time_ns = stats.length_ns = REQUEST_NS;
    stats.latency_ns = stats.max_latency_ns = REQUEST_NS;
    stats.bucket = (uint32_t[]){REQUEST_NS};
    stats.bucket_count = (uint64_t[]){1};

    Pprof__Profile batch = PPROF__PROFILE__INIT;
    if (index == 0) {
        /* As in a real file, the version comes before the tables. */
        Pprof__Profile version = PPROF__PROFILE__INIT;
        version.format_version = FORMAT_VERSION;
        file->size += pprof__profile__pack(&version, file->bytes);
        batch.n_string_table = COUNT_OF(strings);
        batch.n_sample_type = batch.n_function = batch.n_location = 1;
    }
    batch.string_table = strings;
    batch.sample_type = &(Pprof__ValueType *){&type};
    batch.function = &(Pprof__Function *){&function};
    batch.location = &(Pprof__Location *){&location};
    batch.n_sample = batch.n_gc_pause = batch.n_records = batch.n_request_stats = 1;
    batch.records = &(Pprof__Records *){&request};
    batch.request_stats = &(Pprof__RequestStats *){&stats};
    batch.sample = &(Pprof__Sample *){&sample};
    batch.gc_pause = &(Pprof__GcPause *){&pause};
    batch.duration_nanos = (index + 1) * NS_PER_SECOND;
    batch.batch_end = PPROF__BATCH_END__BATCH_END_MORE;
    file->size += pprof__profile__pack(&batch, file->bytes + file->size);
    file->batch_ends[index] = file->size;
}

static struct file make_recording(void)
{
    struct file file = {0};
    for (int index = 0; index < BATCHES; index++) {
        add_batch(&file, index);
    }
    return file;
}

static void a_cut_recording_keeps_exactly_its_complete_batches(void **state)
{
    (void)state;
    struct file file = make_recording();
    int complete = 0;
    for (size_t size = 0; size <= file.size; size++) {
        complete += size == file.batch_ends[complete];
        double total = exercise(&pprof_reader, (struct bytes){file.bytes, size});
        assert_int_equal((int64_t)total, complete ? complete * CPU_PER_BATCH : -1);
    }
}

/* Some damage must be refused and some survived, or the test is not reaching the reader. */
static void mutate(const struct reader *reader, const void *bytes, size_t size, double whole)
{
    assert_true(exercise(reader, (struct bytes){bytes, size}) == whole);
    unsigned short seed[3] = {1, 2, 3};
    int unchanged = 0;
    for (int i = 0; i < MUTATIONS; i++) {
        uint8_t copy[ROOM];
        memcpy(copy, bytes, size);
        for (int flips = 0; flips <= i % 3; flips++) {
            copy[(size_t)nrand48(seed) % size] ^= (uint8_t)(1 << nrand48(seed) % 8);
        }
        unchanged += exercise(reader, (struct bytes){copy, size}) == whole;
    }
    assert_in_range(unchanged, 1, MUTATIONS - 1);
}

static void damaged_files_are_read_or_refused_with_a_cause(void **state)
{
    (void)state;
    static const char COLLAPSED[] = "[main tid=1];a/B.c_[j];_Z1fv;a/B.d(La/C|[I)V:7 30\n"
                                    "La/B:.c;a.B.e(int[], C);f (g.py:1);libc.so.6.h 12\n";
    static const char CPUPROFILE[] =
        "{\"nodes\":[{\"id\":1,\"callFrame\":{\"functionName\":\"(root)\"},\"children\":[2]},"
        "{\"id\":2,\"callFrame\":{\"functionName\":\"f\"},\"children\":[3]},"
        "{\"id\":3,\"callFrame\":{\"functionName\":\"g\"}}],"
        "\"startTime\":0,\"endTime\":30,\"samples\":[2,3],\"timeDeltas\":[5,10]}";
    struct file file = make_recording();
    mutate(&pprof_reader, file.bytes, file.size, BATCHES * CPU_PER_BATCH);
    mutate(&collapsed_reader, COLLAPSED, strlen(COLLAPSED), 42);
    mutate(&cpuprofile_reader, CPUPROFILE, strlen(CPUPROFILE), 25000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cut_recording_keeps_exactly_its_complete_batches),
        cmocka_unit_test(damaged_files_are_read_or_refused_with_a_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
