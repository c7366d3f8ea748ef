#include "analyzer/heap/hprof/symbols.h"

#include "profile/java_names.h"

#include <stdio.h>
#include <stdlib.h>

static const char UNKNOWN[] = "[unknown]";

enum kind {
    TEXT,            /* its bytes */
    CLASS_BY_ID,     /* the id of its name */
    CLASS_BY_SERIAL, /* its id */
    FRAME,           /* ids of method, signature and file; the class's serial; the line */
    TRACE,           /* the ids of its frames */
};

struct key {
    uint64_t kind;
    uint64_t id;
};

/* The first record with an id counts. */
static bool put(struct hprof_symbols *symbols, struct key key, const uint8_t *bytes, size_t size)
{
    uint32_t index = interner_add(&symbols->keys, &key, sizeof key);
    if (index < symbols->values.count) {
        return true;
    }
    uint8_t *copy = ARENA_NEW(&symbols->storage, uint8_t, size + 1);
    return index != NO_ID && copy != NULL &&
           ARRAY_APPEND(&symbols->values, (struct bytes){memcpy(copy, bytes, size), size});
}

static struct bytes get(const struct hprof_symbols *symbols, enum kind kind, uint64_t id)
{
    uint32_t index = interner_find(&symbols->keys, &(struct key){kind, id}, sizeof(struct key));
    return index < symbols->values.count ? symbols->values.items[index] : (struct bytes){0};
}

/* A value that is one id; 0 if there is none. */
static uint64_t get_id(const struct hprof_symbols *symbols, enum kind kind, uint64_t id)
{
    struct bytes value = get(symbols, kind, id);
    return hprof_number(value.data, (unsigned)value.size);
}

bool hprof_symbols_add(struct hprof_symbols *symbols, const struct hprof_record *record)
{
    unsigned id_size = symbols->id_size;
    const uint8_t *body = record->body;
    size_t size = record->size;
    if (record->tag == HPROF_TEXT && size >= id_size) {
        struct key key = {TEXT, hprof_number(body, id_size)};
        return put(symbols, key, body + id_size, size - id_size);
    }
    if (record->tag == HPROF_LOAD_CLASS && size == 4 + id_size + 4 + id_size) {
        struct key serial = {CLASS_BY_SERIAL, hprof_number(body, 4)};
        struct key id = {CLASS_BY_ID, hprof_number(body + 4, id_size)};
        return put(symbols, serial, body + 4, id_size) &&
               put(symbols, id, body + size - id_size, id_size);
    }
    if (record->tag == HPROF_FRAME && size == 4 * id_size + 4 + 4) {
        struct key key = {FRAME, hprof_number(body, id_size)};
        return put(symbols, key, body + id_size, size - id_size);
    }
    const size_t trace_header_size = 4 + 4 + 4;
    if (record->tag == HPROF_TRACE && size >= trace_header_size) {
        struct key key = {TRACE, hprof_number(body, 4)};
        return put(symbols, key, body + trace_header_size, size - trace_header_size);
    }
    return true;
}

void hprof_symbols_release(struct hprof_symbols *symbols)
{
    interner_release(&symbols->keys);
    free(symbols->values.items);
    arena_release(&symbols->storage);
}

static struct bytes text_or_unknown(const struct hprof_symbols *symbols, uint64_t id)
{
    struct bytes text = get(symbols, TEXT, id);
    text.size = text.size < HPROF_NAME_SIZE ? text.size : HPROF_NAME_SIZE;
    return text.size > 0 ? text : (struct bytes){(const uint8_t *)UNKNOWN, sizeof UNKNOWN - 1};
}

void hprof_symbols_text(const struct hprof_symbols *symbols, uint64_t id, struct hprof_name *name)
{
    struct bytes text = text_or_unknown(symbols, id);
    java_text_to_utf8(name->text, sizeof name->text, (const char *)text.data, text.size);
}

void hprof_symbols_class(const struct hprof_symbols *symbols, uint64_t id, struct hprof_name *name)
{
    struct bytes text = text_or_unknown(symbols, get_id(symbols, CLASS_BY_ID, id));
    if (text.data == (const uint8_t *)UNKNOWN) {
        memcpy(name->text, UNKNOWN, sizeof UNKNOWN);
    } else {
        java_class_name(name->text, sizeof name->text, (const char *)text.data, text.size);
    }
}

bool hprof_symbols_frame(const struct hprof_symbols *symbols, uint32_t trace, uint32_t depth,
                         struct hprof_name *name)
{
    unsigned id_size = symbols->id_size;
    struct bytes frames = get(symbols, TRACE, trace);
    if (depth >= frames.size / id_size) {
        return false;
    }
    uint64_t id = hprof_number(frames.data + (size_t)depth * id_size, id_size);
    const uint8_t *frame = get(symbols, FRAME, id).data;
    if (frame == NULL) {
        return false;
    }
    struct hprof_name method;
    struct hprof_name file;
    struct hprof_name class;
    hprof_symbols_text(symbols, hprof_take(&frame, id_size), &method);
    frame += id_size;
    hprof_symbols_text(symbols, hprof_take(&frame, id_size), &file);
    hprof_symbols_class(symbols, get_id(symbols, CLASS_BY_SERIAL, hprof_take(&frame, 4)), &class);
    int32_t line = (int32_t)hprof_take(&frame, 4);

    size_t room = sizeof name->text;
    if (line <= 0) {
        return snprintf(name->text, room, "%s.%s", class.text, method.text) > 0;
    }
    return snprintf(name->text, room, "%s.%s (%s:%d)", class.text, method.text, file.text, line) >
           0;
}
