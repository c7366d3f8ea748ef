/* Equal strings and primitive arrays, told by a 64-bit hash of their elements. */
#include "analyzer/heap/hprof/contents.h"
#include "analyzer/heap/views/rows.h"

#include <stdlib.h>
#include <xxhash.h>

enum {
    PROGRESS_STRIDE = 1 << 12,
    /* Added to an array's hash, so that a string equals only strings of its encoding. */
    NARROW_STRING_SALT = 1,
    WIDE_STRING_SALT = 2,
};

static const struct column COLUMNS[] = {
    {"savable_bytes", "Savable", UNIT_BYTES, 0}, {"copies", "Copies", UNIT_COUNT, 0},
    {"bytes_each", "Each", UNIT_BYTES, 0},       {"name", "Class", UNIT_NAME, 0},
    {"holder", "Typical holder", UNIT_NAME, 0},  {"contents", "", UNIT_TEXT, COLUMN_OWN_LINE},
};

/* A string with its array, or an array that is no string's. */
struct copy {
    uint32_t array;
    uint32_t string; /* or NO_ID */
    uint64_t hash;
};

struct duplicate {
    struct copy example;
    uint32_t copies;
    uint32_t holder;
    uint64_t savable_bytes;
};

struct query {
    const struct heap *heap;
    const struct heap_options *options;
    ARRAY(struct copy) copies;
    ARRAY(struct duplicate) duplicates;
    struct arena scratch;
};

static uint64_t hash_elements(struct hprof_scanner *scanner, uint8_t type)
{
    const uint8_t *bytes;
    size_t size = hprof_scanner_elements(scanner, &bytes);
    uint64_t hash = XXH3_64bits_withSeed(bytes, size, type);
    while ((size = hprof_scanner_elements(scanner, &bytes)) > 0) {
        hash = XXH3_64bits_withSeed(bytes, size, hash);
    }
    return hash;
}

static bool hash_arrays(struct query *query, struct hprof_contents *contents)
{
    const struct heap *heap = query->heap;
    struct progress progress = progress_start("Comparing arrays", heap->dump.graph.object_count);
    bool has_memory = true;
    for (uint32_t object = 0; has_memory && object < heap->dump.graph.object_count; object++) {
        struct hprof_record record;
        if (heap_role_of(&heap->dump, object) == HEAP_PRIMITIVE_ARRAY &&
            heap_is_reachable(heap, object) && hprof_contents_find(contents, object, &record)) {
            uint64_t hash = hash_elements(&contents->scanner, record.element_type);
            has_memory = ARRAY_APPEND(&query->copies, (struct copy){object, NO_ID, hash});
        }
        if (object % PROGRESS_STRIDE == 0) {
            progress_update(&progress, object);
        }
    }
    progress_finish(&progress);
    return has_memory;
}

/* The first string of an array takes over its entry, and further ones get their own. */
static bool add_strings(struct query *query)
{
    const struct heap_dump *dump = &query->heap->dump;
    size_t array_count = query->copies.count;
    for (uint32_t object = 0; array_count > 0 && object < dump->graph.object_count; object++) {
        if (heap_role_of(dump, object) != HEAP_STRING || !heap_is_reachable(query->heap, object)) {
            continue;
        }
        uint32_t array = heap_follow(dump, object, "value");
        struct copy *entry = bsearch(&array, query->copies.items, array_count, sizeof *entry,
                                     heap_compare_leading_ids);
        if (entry != NULL && entry->string == NO_ID) {
            entry->string = object;
            entry->hash +=
                heap_is_wide_string(dump, object) ? WIDE_STRING_SALT : NARROW_STRING_SALT;
        } else if (entry != NULL) {
            struct copy copy = {array, object, entry->hash};
            if (!ARRAY_APPEND(&query->copies, copy)) {
                return false;
            }
        }
    }
    return true;
}

static int compare_copies(const void *left, const void *right)
{
    const struct copy *one = left;
    const struct copy *other = right;
    return one->hash != other->hash ? COMPARE(one->hash, other->hash)
                                    : COMPARE(one->array, other->array);
}

static uint32_t outer_object(struct copy copy)
{
    return copy.string != NO_ID ? copy.string : copy.array;
}

static uint64_t string_size(const struct heap *heap, struct copy copy)
{
    return copy.string != NO_ID ? heap_graph_size(&heap->dump.graph, copy.string) : 0;
}

/* The holder is found by Boyer and Moore's vote: if one has most of the copies, it wins. */
static struct duplicate sum_copies(const struct heap *heap, const struct copy *copies, size_t count)
{
    struct duplicate duplicate = {.example = copies[0], .copies = (uint32_t)count};
    size_t lead = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t holder = heap->ownership.holder[outer_object(copies[i])];
        duplicate.holder = lead == 0 ? holder : duplicate.holder;
        lead = holder == duplicate.holder ? lead + 1 : lead - 1;
        if (i > 0) {
            duplicate.savable_bytes += string_size(heap, copies[i]);
        }
        if (i > 0 && copies[i].array != copies[i - 1].array) {
            duplicate.savable_bytes += heap_graph_size(&heap->dump.graph, copies[i].array);
        }
    }
    return duplicate;
}

static int compare_duplicates(const void *left, const void *right)
{
    const struct duplicate *one = left;
    const struct duplicate *other = right;
    return one->savable_bytes != other->savable_bytes
               ? COMPARE(other->savable_bytes, one->savable_bytes)
               : COMPARE(one->example.array, other->example.array);
}

static bool find_duplicates(struct query *query)
{
    struct copy *copies = query->copies.items;
    array_sort(copies, query->copies.count, sizeof *copies, compare_copies);
    for (size_t start = 0, end = 0; start < query->copies.count; start = end) {
        while (end < query->copies.count && copies[end].hash == copies[start].hash) {
            end++;
        }
        if (end - start > 1 &&
            !ARRAY_APPEND(&query->duplicates,
                          sum_copies(query->heap, copies + start, end - start))) {
            return false;
        }
    }
    array_sort(query->duplicates.items, query->duplicates.count, sizeof(struct duplicate),
               compare_duplicates);
    return true;
}

static void add_row(struct query *query, const struct duplicate *duplicate, const char *contents,
                    struct table *table)
{
    const struct heap *heap = query->heap;
    struct copy example = duplicate->example;
    table_row(table, 0);
    table_number(table, (double)duplicate->savable_bytes);
    table_number(table, duplicate->copies);
    table_number(table, (double)(heap_graph_size(&heap->dump.graph, example.array) +
                                 string_size(heap, example)));
    table_text(table,
               heap_text(&heap->dump, heap_class_name_of(&heap->dump, outer_object(example))));
    table_text(table, heap_holder_name(&heap->ownership, duplicate->holder));
    table_text(table, contents && example.string != NO_ID
                          ? arena_format(&query->scratch, "\"%s\"", contents)
                          : contents);
}

static void add_total(const struct query *query, struct result *result)
{
    uint64_t total = 0;
    for (size_t i = 0; i < query->duplicates.count; i++) {
        total += query->duplicates.items[i].savable_bytes;
    }
    record_number(result_table(result, TABLE_RECORD, NULL, NULL),
                  (struct column){"savable_bytes", NULL, UNIT_BYTES, 0}, (double)total);
    if (total == 0) {
        result_note(result, "No two strings or arrays are equal.");
        return;
    }
    result_say(result, "Sharing all equal strings and arrays would save %s.%s",
               quantity_format((double)total, UNIT_BYTES).text,
               query->options->shows_contents ? "" : " --contents shows what is in them.");
}

static bool add_rows(struct query *query, struct result *result)
{
    const struct heap_options *options = query->options;
    size_t count = heap_rows_shown(options->limit, query->duplicates.count);
    struct hprof_excerpt *excerpts = ARENA_NEW(&query->scratch, struct hprof_excerpt, count + 1);
    if (excerpts == NULL) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        struct copy example = query->duplicates.items[i].example;
        excerpts[i] = (struct hprof_excerpt){example.array, example.string, NULL};
    }
    if (options->shows_contents) {
        hprof_contents_excerpts(&query->heap->dump, options->source, excerpts, count,
                                &query->scratch);
    }
    struct table *table =
        heap_rows_begin(query->heap, result, TABLE_ROWS, COLUMNS, COUNT_OF(COLUMNS));
    for (size_t i = 0; i < count; i++) {
        add_row(query, &query->duplicates.items[i], excerpts[i].text, table);
    }
    heap_rows_end(result, options->limit, query->duplicates.count, "values");
    add_total(query, result);
    return !query->scratch.failed;
}

bool heap_duplicates(const struct heap *heap, const struct heap_options *options,
                     struct result *result, struct error *error)
{
    struct query query = {.heap = heap, .options = options};
    struct hprof_contents contents;
    bool is_open = hprof_contents_open(&contents, &heap->dump, options->source);
    bool has_memory = is_open && hash_arrays(&query, &contents);
    hprof_contents_close(&contents);
    has_memory =
        has_memory && add_strings(&query) && find_duplicates(&query) && add_rows(&query, result);
    free(query.copies.items);
    free(query.duplicates.items);
    arena_release(&query.scratch);
    if (!is_open) {
        return error_set(error, source_path(options->source),
                         "duplicates need a second pass, so save the dump to a file first");
    }
    return has_memory || error_out_of_memory(error);
}
