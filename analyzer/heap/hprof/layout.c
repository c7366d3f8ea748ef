/* The sizes that objects had in the JVM. A dump lists their fields, but neither headers nor gaps.
 */
#include "analyzer/heap/hprof/draft.h"

#include <limits.h>
#include <stdlib.h>

enum {
    MAX_HEADER = 16,
    MAX_ALIGNMENT = 256,
    USUAL_ARRAY_HEADER = 16,
    ARRAY_HEADER_32_BIT = 12,
    ARRAY_LENGTH_SIZE = 4,
    /* More room than this after an object is free space, and not padding or hidden fields. */
    MAX_HIDDEN_BYTES = 640,
};

/* How many fields there are of each size. */
struct field_counts {
    uint64_t longs;
    uint64_t ints;
    uint64_t shorts;
    uint64_t bytes;
    uint64_t references;
};

static uint64_t round_up(uint64_t size, uint64_t unit)
{
    return (size + unit - 1) & ~(unit - 1);
}

static struct field_counts count_by_size(const uint32_t types[HPROF_TYPE_COUNT])
{
    return (struct field_counts){
        .longs = (uint64_t)types[HPROF_LONG] + types[HPROF_DOUBLE],
        .ints = (uint64_t)types[HPROF_INT] + types[HPROF_FLOAT],
        .shorts = (uint64_t)types[HPROF_SHORT] + types[HPROF_CHAR],
        .bytes = (uint64_t)types[HPROF_BYTE] + types[HPROF_BOOLEAN],
        .references = types[HPROF_OBJECT],
    };
}

static uint64_t primitive_bytes(struct field_counts counts)
{
    return 8 * counts.longs + 4 * counts.ints + 2 * counts.shorts + counts.bytes;
}

/* Takes out of `counts` the fields that go into a gap of 4 bytes. */
static void fill_gap(struct field_counts *counts, unsigned reference_size)
{
    if (counts->ints > 0) {
        counts->ints--;
    } else if (counts->shorts + counts->bytes > 0) {
        uint64_t shorts = counts->shorts < 2 ? counts->shorts : 2;
        uint64_t room = 4 - 2 * shorts;
        counts->shorts -= shorts;
        counts->bytes -= counts->bytes < room ? counts->bytes : room;
    } else if (counts->references > 0 && reference_size == 4) {
        counts->references--;
    }
}

/* Where a class's fields end if those of its superclass end at `offset`. */
static uint64_t end_of_fields(const struct draft *draft, uint32_t index, uint64_t offset)
{
    unsigned reference_size = draft->dump->layout.reference_size;
    const struct draft_class *class = &draft->classes.items[index];
    uint32_t types[HPROF_TYPE_COUNT] = {0};
    for (uint32_t i = 0; i < class->field_count; i++) {
        types[draft->fields.items[class->first_field + i].type]++;
    }
    struct field_counts counts = count_by_size(types);
    if (draft->fills_gaps) { /* the gaps that remain add up to less than a word */
        return offset + primitive_bytes(counts) + counts.references * reference_size;
    }
    if (counts.longs > 0 && offset % 8 != 0) {
        fill_gap(&counts, reference_size);
        offset = round_up(offset, 8);
    }
    return round_up(offset + primitive_bytes(counts), reference_size) +
           counts.references * reference_size;
}

/* An instance's size by its declared fields; for an array, that of its header. */
static uint64_t fixed_size(const struct draft *draft, uint32_t index)
{
    const struct heap_layout *layout = &draft->dump->layout;
    const struct draft_class *class = &draft->classes.items[index];
    if (class->is_array) {
        return layout->array_header_size;
    }
    uint64_t size = layout->header_size;
    if (class->is_prepared && class->values_size != NO_ID) {
        uint32_t hierarchy[DRAFT_MAX_HIERARCHY_DEPTH];
        for (size_t level = draft_hierarchy(draft, index, hierarchy); level-- > 0;) {
            size = end_of_fields(draft, hierarchy[level], size);
        }
    }
    return round_up(size, HEAP_WORD_BYTES);
}

/* A mirror ends with its class's static fields, references first. */
static uint64_t static_bytes(const struct draft *draft, uint32_t index)
{
    struct field_counts counts = count_by_size(draft->classes.items[index].static_counts);
    uint64_t references = counts.references * draft->dump->layout.reference_size;
    return (counts.longs > 0 ? round_up(references, 8) : references) + primitive_bytes(counts);
}

/* What an instance or an array takes beyond its class's fixed size. */
static uint64_t variable_size(const struct draft *draft, uint32_t index, uint64_t length)
{
    unsigned reference_size = draft->dump->layout.reference_size;
    if (draft->classes.items[index].is_array) {
        return length *
               hprof_type_size(index < HPROF_TYPE_COUNT ? index : HPROF_OBJECT, reference_size);
    }
    if (draft->dump->classes.items[index].role == HEAP_STACK_CHUNK) {
        uint64_t word_size = draft->scanner.id_size;
        uint64_t bitmap_bits = length * word_size / reference_size;
        return length * word_size + round_up(bitmap_bits, word_size * CHAR_BIT) / CHAR_BIT;
    }
    return length;
}

/*
 * Hidden fields differ between releases and flags. They show in the addresses: an instance is no
 * larger than the distance to the next object, and in a compacted heap it is just as large.
 */
static void measure_hidden_fields(const struct draft *draft, uint64_t *fixed, uint64_t *min_room)
{
    const struct hprof_addresses *addresses = &draft->addresses;
    for (size_t index = 0; index < draft->classes.count; index++) {
        min_room[index] = UINT64_MAX;
    }
    for (uint32_t i = 0; i + 1 < addresses->count; i++) {
        uint32_t object = addresses->sorted[i];
        uint32_t index = draft->class_of.items[object];
        if (!(index & HEAP_MIRROR_BIT) && draft->classes.items[index].has_hidden_fields) {
            uint64_t room = addresses->ids[addresses->sorted[i + 1]] - addresses->ids[object] -
                            variable_size(draft, index, draft->lengths.items[object]);
            min_room[index] = room < min_room[index] ? room : min_room[index];
        }
    }
    for (size_t index = 0; index < draft->classes.count; index++) {
        if (min_room[index] > fixed[index] && min_room[index] <= fixed[index] + MAX_HIDDEN_BYTES) {
            fixed[index] = min_room[index];
        }
    }
}

static bool settle_layout(struct draft *draft)
{
    struct heap_layout *layout = &draft->dump->layout;
    uint64_t bits = MAX_ALIGNMENT;
    for (size_t object = 0; object < draft->ids.count; object++) {
        bits |= draft->ids.items[object];
    }
    unsigned lowest_bit = (unsigned)(bits & -bits);
    layout->alignment = lowest_bit > HEAP_WORD_BYTES ? lowest_bit : HEAP_WORD_BYTES;

    bool is_shown = layout->reference_size != 0 && layout->array_header_size != 0;
    /* The old hprof agent numbers its objects, in 4 bytes on any JVM. Other ids are addresses. */
    if (!is_shown && draft->scanner.id_size == 4 && lowest_bit >= HEAP_WORD_BYTES) {
        layout->reference_size = 4;
        layout->array_header_size = ARRAY_HEADER_32_BIT;
    } else if (!is_shown) {
        layout->reference_size = 4;
        layout->array_header_size = USUAL_ARRAY_HEADER;
        if (!draft_warn(draft, "The dump does not show how the JVM laid objects out. Sizes assume "
                               "compressed pointers.")) {
            return false;
        }
    }
    unsigned header_size = layout->array_header_size - ARRAY_LENGTH_SIZE;
    layout->header_size = header_size < MAX_HEADER ? header_size : MAX_HEADER;
    return true;
}

static void store_sizes(struct draft *draft, const uint64_t *fixed)
{
    const struct heap_dump *dump = draft->dump;
    uint64_t mirror_size = dump->layout.header_size;
    for (size_t index = 0; index < dump->classes.count; index++) {
        if (dump->classes.items[index].name == dump->mirror_name) {
            mirror_size = fixed[index];
        }
    }
    for (size_t object = 0; object < draft->ids.count; object++) {
        uint32_t index = draft->class_of.items[object];
        uint64_t size =
            index & HEAP_MIRROR_BIT
                ? mirror_size + static_bytes(draft, index & ~HEAP_MIRROR_BIT)
                : fixed[index] + variable_size(draft, index, draft->lengths.items[object]);
        draft->lengths.items[object] =
            (uint32_t)(round_up(size, dump->layout.alignment) / HEAP_WORD_BYTES);
    }
}

bool draft_measure(struct draft *draft)
{
    uint64_t *fixed = calloc(draft->classes.count, sizeof *fixed);
    uint64_t *min_room = calloc(draft->classes.count, sizeof *min_room);
    bool has_memory = fixed && min_room && settle_layout(draft);
    if (has_memory) {
        for (uint32_t index = 0; index < draft->classes.count; index++) {
            fixed[index] = fixed_size(draft, index);
        }
        measure_hidden_fields(draft, fixed, min_room);
        store_sizes(draft, fixed);
    }
    free(fixed);
    free(min_room);
    return has_memory;
}
