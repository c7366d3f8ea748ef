#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "jfr/value.h"
#include "jfr/writer.h"

#define START_NS INT64_C(1700000000000000000)

struct file {
    char *bytes;
    size_t size;
    struct jfr_chunk chunk;
};

static enum jfr_status finish_and_open(struct jfr_writer *writer, struct file *file)
{
    FILE *out = open_memstream(&file->bytes, &file->size);
    struct jfr_header header;

    assert_true(jfr_writer_finish(writer, START_NS, 1000, out));
    assert_int_equal(fclose(out), 0);
    assert_int_equal(jfr_header_read(&header, (uint8_t *)file->bytes, file->size), JFR_OK);
    assert_true(header.is_whole);
    return jfr_chunk_open(&file->chunk, &header, NULL);
}

static void release(struct file *file)
{
    jfr_chunk_close(&file->chunk);
    free(file->bytes);
}

static struct jfr_value first_event(const struct jfr_chunk *chunk)
{
    struct jfr_value event = {.chunk = chunk};
    struct jfr_cursor records = chunk->records;
    uint64_t id;

    while (!event.type && jfr_cursor_record(&records, &id, &event.bytes)) {
        event.type = jfr_metadata_type_of_id(&chunk->metadata, id);
    }
    return event;
}

static void fields_are_found_by_name_and_converted_by_unit(void **state)
{
    static const struct jfr_field_spec wrapper[] = {{"text", .type = "java.lang.String"}, {0}};
    static const struct jfr_field_spec fields[] = {
        {"startTime", "long", .unit = JFR_TIME_TICKS},
        {"others", "java.lang.String", .shape = JFR_ARRAY},
        {"limit", "long", .unit = JFR_SPAN_MS},
        {"line", .type = "int"},
        {"load", .type = "float"},
        {"cause", "Wrapper", .shape = JFR_POOLED},
        {0},
    };
    static const struct jfr_type_spec types[] = {
        {"com.oracle.jdk.Thing", .category = "Test", .fields = fields},
        {"Wrapper", .fields = wrapper}};
    struct jfr_writer *writer = jfr_writer_create(types, 2);
    struct file file;
    char text[16];

    (void)state;
    jfr_writer_event(writer, 0);
    JFR_WRITE(writer, 250, 2);
    jfr_writer_string(writer, "skipped");
    jfr_writer_string(writer, NULL);
    JFR_WRITE(writer, 3, UINT32_MAX);
    jfr_writer_float(writer, 0.25F);
    JFR_WRITE(writer, -1);
    jfr_writer_constant(writer, 1, UINT64_MAX);
    jfr_writer_string(writer, "found");
    assert_int_equal(finish_and_open(writer, &file), JFR_OK);

    struct jfr_value event = first_event(&file.chunk);
    assert_ptr_equal(event.type, jfr_metadata_type(&file.chunk.metadata, "jdk.Thing"));
    assert_int_equal(jfr_value_time_ns(event, "startTime", 0), START_NS + 250);
    assert_int_equal(jfr_value_span_ns(event, "limit", 0), 3000000);
    assert_int_equal(jfr_value_integer(event, "line", 0), -1);
    assert_int_equal(jfr_value_integer(event, "absent", 7), 7);
    assert_true(jfr_value_real(event, "load", 0) == 0.25);
    jfr_value_text(jfr_value_member(event, "cause"), text, sizeof(text));
    assert_string_equal(text, "found");
    release(&file);
}

static void types_that_contain_themselves_or_nothing_end_quickly(void **state)
{
    static const struct jfr_field_spec nothing[] = {{0}};
    static const struct jfr_field_spec itself[] = {
        {"a", .type = "Loop"}, {"b", .type = "Loop"}, {0}};
    static const struct jfr_field_spec empties[] = {{"all", "Empty", .shape = JFR_ARRAY}, {0}};
    static const struct jfr_type_spec types[] = {
        {"Loop", .fields = itself}, {"Many", .fields = empties}, {"Empty", .fields = nothing}};

    (void)state;
    for (size_t type = 0; type < 2; type++) {
        struct jfr_writer *writer = jfr_writer_create(types, 3);
        struct file file;
        jfr_writer_constant(writer, type, 1);
        JFR_WRITE(writer, 1, 1, 1);
        assert_int_equal(finish_and_open(writer, &file), JFR_OK);
        assert_true(file.chunk.lost_constants);
        release(&file);
    }
}

static void too_many_fields_are_refused(void **state)
{
    static struct jfr_field_spec fields[JFR_MAX_FIELDS + 2];
    const struct jfr_type_spec type = {"Wide", .fields = fields};
    struct file file;

    (void)state;
    for (size_t i = 0; i <= JFR_MAX_FIELDS; i++) {
        fields[i] = (struct jfr_field_spec){"field", .type = "int"};
    }
    assert_int_equal(finish_and_open(jfr_writer_create(&type, 1), &file), JFR_PAST_LIMIT);
    release(&file);
}

static void other_versions_are_refused(void **state)
{
    uint8_t bytes[JFR_HEADER_SIZE] = {'F', 'L', 'R', 0, 0, 0, 0, 9};
    struct jfr_header header;

    (void)state;
    assert_int_equal(jfr_header_read(&header, bytes, sizeof(bytes)), JFR_VERSION_TOO_OLD);
    assert_non_null(strstr(jfr_status_text(JFR_VERSION_TOO_OLD), "0.9"));
    bytes[JFR_AT_MAJOR + 1] = 3;
    assert_int_equal(jfr_header_read(&header, bytes, sizeof(bytes)), JFR_VERSION_TOO_NEW);
    assert_int_equal(jfr_header_read(&header, bytes, sizeof(bytes) - 1), JFR_NOT_A_CHUNK);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fields_are_found_by_name_and_converted_by_unit),
        cmocka_unit_test(types_that_contain_themselves_or_nothing_end_quickly),
        cmocka_unit_test(too_many_fields_are_refused),
        cmocka_unit_test(other_versions_are_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
