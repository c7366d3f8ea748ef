#include "analyzer/heap/hprof/contents.h"

#include "profile/java_names.h"

#include <inttypes.h>

enum {
    MAX_CHARACTERS = 200,
    MAX_NUMBERS = 16,
    BYTES_PER_CHARACTER = 3, /* at most, for a UTF-16 unit in modified UTF-8 */
};

bool hprof_contents_open(struct hprof_contents *contents, const struct heap_dump *dump,
                         struct source *source)
{
    *contents = (struct hprof_contents){.dump = dump};
    return source_rewind(source) && hprof_scanner_open(&contents->scanner, source);
}

void hprof_contents_close(struct hprof_contents *contents)
{
    hprof_scanner_close(&contents->scanner);
}

bool hprof_contents_find(struct hprof_contents *contents, uint32_t array,
                         struct hprof_record *record)
{
    uint32_t bookmark = array / HPROF_BOOKMARK_STRIDE;
    if (bookmark * HPROF_BOOKMARK_STRIDE > contents->next_object) {
        hprof_scanner_seek(&contents->scanner, contents->dump->bookmarks.items[bookmark]);
        contents->next_object = bookmark * HPROF_BOOKMARK_STRIDE;
    }
    while (contents->next_object <= array && hprof_scanner_next(&contents->scanner, record)) {
        if (hprof_record_is_object(record) && contents->next_object++ == array) {
            return record->tag == HPROF_PRIMITIVE_ARRAY;
        }
    }
    return false;
}

static size_t put_modified_utf8(uint8_t *out, unsigned unit)
{
    if (unit > 0 && unit < 0x80) {
        out[0] = (uint8_t)unit;
        return 1;
    }
    size_t size = unit < 0x800 ? 2 : 3;
    for (size_t i = size - 1; i > 0; i--, unit >>= 6) {
        out[i] = 0x80 | (unit & 0x3f);
    }
    out[0] = (uint8_t)((size == 2 ? 0xc0 : 0xe0) | unit);
    return size;
}

/* A char[] is big-endian like the rest of the file. A byte[] is as the JVM had it in memory. */
static const char *characters_of(struct bytes elements, bool is_char_array, bool is_wide,
                                 struct arena *arena)
{
    size_t width = is_char_array || is_wide ? 2 : 1;
    size_t count = elements.size / width;
    uint8_t modified[MAX_CHARACTERS * BYTES_PER_CHARACTER];
    size_t size = 0;
    for (size_t i = 0; i < count && i < MAX_CHARACTERS; i++) {
        const uint8_t *unit = elements.data + i * width;
        size += put_modified_utf8(modified + size, width == 2 && !is_char_array
                                                       ? (unsigned)(unit[1] << 8 | unit[0])
                                                       : (unsigned)hprof_number(unit, width));
    }
    char text[sizeof modified + 1];
    java_text_to_utf8(text, sizeof text, (const char *)modified, size);
    return arena_format(arena, "%s%s", text, count > MAX_CHARACTERS ? "..." : "");
}

static const char *number_of(const uint8_t *element, unsigned size, unsigned type,
                             struct arena *arena)
{
    union {
        uint64_t bits;
        double number;
    } wide = {hprof_number(element, size)};
    union {
        uint32_t bits;
        float number;
    } narrow = {(uint32_t)wide.bits};
    if (type == HPROF_FLOAT || type == HPROF_DOUBLE) {
        return arena_format(arena, "%g", type == HPROF_FLOAT ? narrow.number : wide.number);
    }
    uint64_t sign = type == HPROF_CHAR ? 0 : UINT64_C(0x80) << 8 * (size - 1);
    return arena_format(arena, "%" PRId64, (int64_t)((wide.bits ^ sign) - sign));
}

static const char *numbers_of(struct bytes elements, unsigned type, struct arena *arena)
{
    unsigned width = hprof_type_size(type, 0);
    const char *text = "";
    size_t count = 0;
    for (; width > 0 && count * width < elements.size && count < MAX_NUMBERS; count++) {
        const char *number = number_of(elements.data + count * width, width, type, arena);
        text = arena_format(arena, "%s%s%s", text, count > 0 ? ", " : "", number);
    }
    return arena_format(arena, "{%s%s}", text, count * width < elements.size ? ", ..." : "");
}

static const char *read_excerpt(struct hprof_contents *contents,
                                const struct hprof_excerpt *excerpt, struct arena *arena)
{
    struct hprof_record record;
    if (!hprof_contents_find(contents, excerpt->array, &record)) {
        return NULL;
    }
    struct bytes elements;
    elements.size = hprof_scanner_elements(&contents->scanner, &elements.data);
    if (excerpt->string == NO_ID) {
        return numbers_of(elements, record.element_type, arena);
    }
    return characters_of(elements, record.element_type == HPROF_CHAR,
                         heap_is_wide_string(contents->dump, excerpt->string), arena);
}

struct turn {
    uint32_t array;
    struct hprof_excerpt *excerpt;
};

void hprof_contents_excerpts(const struct heap_dump *dump, struct source *source,
                             struct hprof_excerpt *excerpts, size_t count, struct arena *arena)
{
    struct hprof_contents contents;
    struct turn *turns = ARENA_NEW(arena, struct turn, count + 1);
    bool is_open = hprof_contents_open(&contents, dump, source);
    arena->failed |= !is_open && source_rewind(source); /* only a pipe may go without texts */
    if (is_open && turns != NULL) {
        for (size_t i = 0; i < count; i++) {
            turns[i] = (struct turn){excerpts[i].array, &excerpts[i]};
        }
        array_sort(turns, count, sizeof *turns, heap_compare_leading_ids);
        for (size_t i = 0; i < count && turns[i].array != NO_ID; i++) {
            bool is_repeat = i > 0 && turns[i].array == turns[i - 1].array;
            turns[i].excerpt->text = is_repeat ? turns[i - 1].excerpt->text
                                               : read_excerpt(&contents, turns[i].excerpt, arena);
        }
    }
    hprof_contents_close(&contents);
}
