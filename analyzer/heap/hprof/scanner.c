#include "analyzer/heap/hprof/scanner.h"

#define FILE_HEADER_SIZE (sizeof HPROF_MAGIC + 1 + 4 + 8)
#define RECORD_HEADER_SIZE (1 + 4 + 4)
#define PIECE_SIZE ((size_t)64 << 10)
#define UNBOUNDED UINT64_MAX

static bool stop(struct hprof_scanner *scanner, enum hprof_state state)
{
    scanner->state = state;
    return false;
}

bool hprof_scanner_open(struct hprof_scanner *scanner, struct source *source)
{
    *scanner = (struct hprof_scanner){.state = HPROF_DAMAGED};
    if (!hprof_stream_open(&scanner->stream, source)) {
        return false;
    }
    const uint8_t *header = hprof_stream_take(&scanner->stream, FILE_HEADER_SIZE);
    if (header != NULL && memcmp(header, HPROF_MAGIC, sizeof HPROF_MAGIC - 1) == 0) {
        header += sizeof HPROF_MAGIC + 1;
        scanner->id_size = (unsigned)hprof_take(&header, 4);
        scanner->time_ms = hprof_take(&header, 8);
        if (scanner->id_size == 4 || scanner->id_size == 8) {
            scanner->state = HPROF_READING;
        }
    }
    return true;
}

void hprof_scanner_close(struct hprof_scanner *scanner)
{
    hprof_stream_close(&scanner->stream);
}

/* Looks at the next bytes of a heap record, which must lie inside its segment. */
static const uint8_t *peek_in_segment(struct hprof_scanner *scanner, uint64_t size)
{
    if (size > HPROF_STREAM_WINDOW ||
        size > scanner->segment_end - hprof_stream_offset(&scanner->stream)) {
        stop(scanner, HPROF_DAMAGED);
        return NULL;
    }
    const uint8_t *bytes = hprof_stream_peek(&scanner->stream, size);
    if (bytes == NULL) {
        stop(scanner, HPROF_CUT_OFF);
    }
    return bytes;
}

static const uint8_t *take_in_segment(struct hprof_scanner *scanner, uint64_t size)
{
    return peek_in_segment(scanner, size) ? hprof_stream_take(&scanner->stream, size) : NULL;
}

static bool take_body(struct hprof_scanner *scanner, struct hprof_record *record, uint32_t size)
{
    record->size = size;
    record->body = take_in_segment(scanner, size);
    return record->body != NULL;
}

/* Adds to `*size` one list of a class record: a count, then entries of a key, a type and a value.
 */
static bool measure_list(struct hprof_scanner *scanner, uint32_t *size, unsigned key_size,
                         bool has_values)
{
    *size += 2;
    const uint8_t *bytes = peek_in_segment(scanner, *size);
    if (bytes == NULL) {
        return false;
    }
    for (uint64_t left = hprof_number(bytes + *size - 2, 2); left > 0; left--) {
        *size += key_size + 1;
        bytes = peek_in_segment(scanner, *size);
        if (bytes == NULL) {
            return false;
        }
        unsigned value_size = hprof_type_size(bytes[*size - 1], scanner->id_size);
        if (value_size == 0) {
            return stop(scanner, HPROF_DAMAGED);
        }
        *size += has_values ? value_size : 0;
    }
    return true;
}

static bool read_class(struct hprof_scanner *scanner, struct hprof_record *record)
{
    uint32_t size = 4 + HPROF_CLASS_LINKS * scanner->id_size + 4;
    return measure_list(scanner, &size, 2, true) &&
           measure_list(scanner, &size, scanner->id_size, true) &&
           measure_list(scanner, &size, scanner->id_size, false) &&
           take_body(scanner, record, size);
}

static bool read_instance(struct hprof_scanner *scanner, struct hprof_record *record)
{
    const uint8_t *header = take_in_segment(scanner, 4 + scanner->id_size + 4);
    if (header == NULL) {
        return false;
    }
    header += 4;
    record->class_id = hprof_take(&header, scanner->id_size);
    return take_body(scanner, record, (uint32_t)hprof_take(&header, 4));
}

static bool read_array(struct hprof_scanner *scanner, struct hprof_record *record)
{
    bool primitive = record->tag == HPROF_PRIMITIVE_ARRAY;
    const uint8_t *header = take_in_segment(scanner, 4 + 4 + (primitive ? 1 : scanner->id_size));
    if (header == NULL) {
        return false;
    }
    header += 4;
    record->length = (uint32_t)hprof_take(&header, 4);
    record->element_type = primitive ? *header : HPROF_OBJECT;
    record->class_id = primitive ? 0 : hprof_number(header, scanner->id_size);

    unsigned element_size = hprof_type_size(record->element_type, primitive ? 0 : scanner->id_size);
    scanner->unread = (uint64_t)record->length * element_size;
    if (element_size == 0 || record->length > INT32_MAX ||
        scanner->unread > scanner->segment_end - hprof_stream_offset(&scanner->stream)) {
        return stop(scanner, HPROF_DAMAGED);
    }
    return true;
}

static bool read_heap_record(struct hprof_scanner *scanner, struct hprof_record *record)
{
    const uint8_t *header = take_in_segment(scanner, 1 + scanner->id_size);
    if (header == NULL) {
        return false;
    }
    record->in_heap = true;
    record->tag = header[0];
    record->id = hprof_number(header + 1, scanner->id_size);
    switch (record->tag) {
    case HPROF_INSTANCE:
        return read_instance(scanner, record);
    case HPROF_OBJECT_ARRAY:
    case HPROF_PRIMITIVE_ARRAY:
        return read_array(scanner, record);
    case HPROF_CLASS:
        return read_class(scanner, record);
    case HPROF_ROOT_UNKNOWN:
    case HPROF_ROOT_STICKY_CLASS:
    case HPROF_ROOT_MONITOR:
        return take_body(scanner, record, 0);
    case HPROF_ROOT_JNI_GLOBAL:
        return take_body(scanner, record, scanner->id_size);
    case HPROF_ROOT_NATIVE_STACK:
    case HPROF_ROOT_THREAD_BLOCK:
        return take_body(scanner, record, 4);
    case HPROF_ROOT_JNI_LOCAL:
    case HPROF_ROOT_JAVA_FRAME:
    case HPROF_ROOT_THREAD:
        return take_body(scanner, record, 4 + 4);
    default:
        return stop(scanner, HPROF_DAMAGED);
    }
}

/* JDK 8 fills in a segment's length once it is written, so a killed JVM leaves a length of 0. */
static void enter_segment(struct hprof_scanner *scanner, uint8_t tag, uint32_t length)
{
    scanner->segment_end = hprof_stream_offset(&scanner->stream) + length;
    scanner->heap_closed = tag == HPROF_HEAP && length > 0;
    if (length == 0) {
        const uint8_t *next = hprof_stream_peek(&scanner->stream, 1);
        if (next != NULL && *next != HPROF_HEAP_SEGMENT && *next != HPROF_HEAP_END) {
            scanner->segment_end = UNBOUNDED;
        }
    }
}

/* Returns true with a record. Otherwise it has stopped, or passed one that is not for the caller.
 */
static bool read_outer_record(struct hprof_scanner *scanner, struct hprof_record *record)
{
    const uint8_t *header = hprof_stream_take(&scanner->stream, RECORD_HEADER_SIZE);
    if (header == NULL) {
        return stop(scanner, scanner->heap_closed ? HPROF_COMPLETE : HPROF_CUT_OFF);
    }
    record->in_heap = false;
    record->tag = header[0];
    record->size = (uint32_t)hprof_number(header + 1 + 4, 4);
    if (record->tag == HPROF_HEAP || record->tag == HPROF_HEAP_SEGMENT) {
        enter_segment(scanner, record->tag, record->size);
        return false;
    }
    if (record->tag == HPROF_HEAP_END) {
        /* Reading on has the last gzip checksum checked. */
        hprof_stream_peek(&scanner->stream, 1);
        return stop(scanner, HPROF_COMPLETE);
    }
    if (record->tag == 0) {
        return stop(scanner, HPROF_DAMAGED);
    }
    if (record->size > HPROF_STREAM_WINDOW) {
        scanner->unread = record->size;
        return false;
    }
    record->body = hprof_stream_take(&scanner->stream, record->size);
    return record->body != NULL || stop(scanner, HPROF_CUT_OFF);
}

bool hprof_scanner_next(struct hprof_scanner *scanner, struct hprof_record *record)
{
    while (scanner->state == HPROF_READING) {
        if (!hprof_stream_skip(&scanner->stream, scanner->unread)) {
            return stop(scanner, HPROF_CUT_OFF);
        }
        scanner->unread = 0;
        scanner->record_offset = hprof_stream_offset(&scanner->stream);
        if (scanner->record_offset < scanner->segment_end) {
            return read_heap_record(scanner, record);
        }
        if (read_outer_record(scanner, record)) {
            return true;
        }
    }
    return false;
}

size_t hprof_scanner_elements(struct hprof_scanner *scanner, const uint8_t **bytes)
{
    size_t size = scanner->unread < PIECE_SIZE ? scanner->unread : PIECE_SIZE;
    *bytes = take_in_segment(scanner, size);
    if (*bytes == NULL) {
        return 0;
    }
    scanner->unread -= size;
    return size;
}

struct hprof_position hprof_scanner_position(const struct hprof_scanner *scanner)
{
    return (struct hprof_position){scanner->record_offset, scanner->segment_end};
}

void hprof_scanner_seek(struct hprof_scanner *scanner, struct hprof_position position)
{
    scanner->unread = position.offset - hprof_stream_offset(&scanner->stream);
    scanner->segment_end = position.segment_end;
}
