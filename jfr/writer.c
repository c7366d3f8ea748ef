/* The file is a header, the metadata, the events and one checkpoint. */
#include "jfr/writer.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "jfr/declare.h"
#include "jfr/layout.h"

#define MAJOR_VERSION 2
#define METADATA_VERSION 0x6a766d70 /* unlike the JDK's, so that files can be joined */

struct pool {
    struct buffer constants;
    size_t count;
};

struct jfr_writer {
    size_t type_count;
    struct buffer records;
    struct buffer event;   /* the one being written */
    struct buffer *target; /* where fields go */
    struct pool pools[];
};

struct jfr_writer *jfr_writer_create(const struct jfr_type_spec *types, size_t type_count)
{
    struct jfr_writer *writer = calloc(1, sizeof(*writer) + type_count * sizeof(struct pool));

    if (writer) {
        writer->type_count = type_count;
        writer->target = &writer->event;
        jfr_declare(&writer->records, types, type_count, METADATA_VERSION);
    }
    return writer;
}

static void end_event(struct jfr_writer *writer)
{
    if (writer->event.bytes.count > 0 || writer->event.failed) {
        jfr_buffer_record(&writer->records, &writer->event);
        writer->event.bytes.count = 0;
    }
}

static void start_record(struct jfr_writer *writer, uint64_t type_id)
{
    end_event(writer);
    writer->target = &writer->event;
    jfr_buffer_integer(writer->target, type_id);
}

void jfr_writer_event(struct jfr_writer *writer, size_t type)
{
    start_record(writer, jfr_writer_type_id(type));
}

void jfr_writer_constant(struct jfr_writer *writer, size_t type, uint64_t key)
{
    writer->pools[type].count++;
    writer->target = &writer->pools[type].constants;
    jfr_buffer_integer(writer->target, key);
}

void jfr_writer_integers(struct jfr_writer *writer, const int64_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        jfr_buffer_integer(writer->target, (uint64_t)values[i]);
    }
}

void jfr_writer_float(struct jfr_writer *writer, float value)
{
    uint32_t bits;

    memcpy(&bits, &value, sizeof(bits));
    jfr_buffer_big_endian(writer->target, bits, sizeof(bits));
}

void jfr_writer_string(struct jfr_writer *writer, const char *text)
{
    jfr_buffer_string(writer->target, text);
}

/* Returns its offset in the chunk. The JDK refuses a pool that is empty. */
static size_t add_checkpoint(struct jfr_writer *writer)
{
    int64_t pool_count = 0;

    start_record(writer, JFR_CHECKPOINT_ID);
    size_t offset = JFR_HEADER_SIZE + writer->records.bytes.count;
    for (size_t i = 0; i < writer->type_count; i++) {
        pool_count += writer->pools[i].count > 0;
    }
    JFR_WRITE(writer, 0 /* start */, 0 /* duration */, 0 /* none before */, 1 /* a flush */,
              pool_count);
    for (size_t i = 0; i < writer->type_count; i++) {
        if (writer->pools[i].count > 0) {
            JFR_WRITE(writer, (int64_t)jfr_writer_type_id(i), (int64_t)writer->pools[i].count);
            buffer_append(&writer->event, &writer->pools[i].constants);
        }
        buffer_release(&writer->pools[i].constants);
    }
    end_event(writer);
    return offset;
}

bool jfr_writer_finish(struct jfr_writer *writer, int64_t start_ns, int64_t duration_ns, FILE *out)
{
    size_t checkpoint_offset = add_checkpoint(writer);
    const uint64_t fields[] = {
        JFR_HEADER_SIZE + writer->records.bytes.count,
        checkpoint_offset,
        JFR_HEADER_SIZE, /* the metadata */
        (uint64_t)start_ns,
        (uint64_t)duration_ns,
        0, /* ticks at the start */
        NS_PER_SECOND,
    };
    struct buffer header = {0};

    jfr_buffer_big_endian(&header, MAJOR_VERSION, sizeof(uint16_t));
    jfr_buffer_big_endian(&header, 0, sizeof(uint16_t));
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        jfr_buffer_big_endian(&header, fields[i], sizeof(fields[i]));
    }
    jfr_buffer_big_endian(&header, JFR_FLAG_COMPRESSED_INTEGERS, sizeof(uint32_t));
    bool has_memory = !header.failed && !writer->records.failed;
    if (has_memory) {
        fwrite(JFR_MAGIC, 1, sizeof(JFR_MAGIC), out);
        fwrite(header.bytes.items, 1, header.bytes.count, out);
        fwrite(writer->records.bytes.items, 1, writer->records.bytes.count, out);
    }
    buffer_release(&header);
    buffer_release(&writer->records);
    buffer_release(&writer->event);
    free(writer);
    return has_memory;
}
