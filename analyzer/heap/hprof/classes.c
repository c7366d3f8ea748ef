/* Reads class records. */
#include "analyzer/heap/hprof/draft.h"

static bool add_field_name(struct draft *draft, const char *text)
{
    uint32_t name = draft_name(draft, text);
    return name != NO_ID && ARRAY_APPEND(&draft->dump->field_names, name);
}

/* Until it has an instance, a class has the fields of an array, which are the first two. */
static bool add_class(struct draft *draft, const char *text, uint32_t mirror)
{
    struct heap_class class = {
        .name = draft_name(draft, text),
        .mirror = mirror,
        .loader = NO_ID,
        .first_static = (uint32_t)draft->dump->field_names.count,
    };
    size_t length = strlen(text);
    struct draft_class details = {.is_array = length > 2 && strcmp(text + length - 2, "[]") == 0};
    return class.name != NO_ID && ARRAY_APPEND(&draft->dump->classes, class) &&
           ARRAY_APPEND(&draft->classes, details);
}

bool draft_begin_classes(struct draft *draft)
{
    static const char *const array_names[HPROF_TYPE_COUNT] = {
        [HPROF_OBJECT] = "java.lang.Object[]",
        [HPROF_BOOLEAN] = "boolean[]",
        [HPROF_CHAR] = "char[]",
        [HPROF_FLOAT] = "float[]",
        [HPROF_DOUBLE] = "double[]",
        [HPROF_BYTE] = "byte[]",
        [HPROF_SHORT] = "short[]",
        [HPROF_INT] = "int[]",
        [HPROF_LONG] = "long[]",
    };
    for (unsigned type = 0; type < HPROF_TYPE_COUNT; type++) {
        if (!add_class(draft, array_names[type] ? array_names[type] : "[unknown]", NO_ID)) {
            return false;
        }
        draft->dump->classes.items[type].role =
            type >= HPROF_BOOLEAN ? HEAP_PRIMITIVE_ARRAY : HEAP_PLAIN;
    }
    draft->dump->mirror_name = draft_name(draft, "java.lang.Class");
    return draft->dump->mirror_name != NO_ID && add_field_name(draft, "") &&
           add_field_name(draft, "<class>");
}

/* Adds a reference from the newest class's mirror. */
static bool add_static_edge(struct draft *draft, const char *name, uint64_t target_id)
{
    const struct heap_dump *dump = draft->dump;
    size_t field =
        dump->field_names.count - dump->classes.items[dump->classes.count - 1].first_static;
    return target_id == 0 ||
           (add_field_name(draft, name) &&
            draft_add_edge(draft, target_id, field < UINT16_MAX ? (uint16_t)field : UINT16_MAX));
}

static bool read_links(struct draft *draft, struct draft_class *class, const uint8_t **cursor)
{
    static const char *const names[HPROF_CLASS_LINKS] = {
        "<superclass>", "<loader>", "<signers>", "<protection domain>", "<other>", "<other>",
    };
    unsigned id_size = draft->scanner.id_size;
    class->super_id = hprof_number(*cursor, id_size);
    class->loader_id = hprof_number(*cursor + id_size, id_size);
    for (size_t i = 0; i < HPROF_CLASS_LINKS; i++) {
        if (!add_static_edge(draft, names[i], hprof_take(cursor, id_size))) {
            return false;
        }
    }
    return true;
}

static void skip_constants(const uint8_t **cursor, unsigned id_size)
{
    for (uint64_t left = hprof_take(cursor, 2); left > 0; left--) {
        *cursor += 2;
        unsigned type = (unsigned)hprof_take(cursor, 1);
        *cursor += hprof_type_size(type, id_size);
    }
}

/* HPROF does not record the JVM's flags, but Unsafe's constants follow from them. */
static void learn_layout(struct heap_layout *layout, const char *constant, uint64_t value)
{
    const uint64_t smallest_array_header = 12;
    const uint64_t largest_array_header = 24;
    if (strcmp(constant, "ARRAY_OBJECT_INDEX_SCALE") == 0 && (value == 4 || value == 8)) {
        layout->reference_size = (unsigned)value;
    } else if (strcmp(constant, "ARRAY_INT_BASE_OFFSET") == 0 && value % 4 == 0 &&
               value >= smallest_array_header && value <= largest_array_header) {
        layout->array_header_size = (unsigned)value;
    }
}

static bool read_statics(struct draft *draft, struct draft_class *class, const uint8_t **cursor,
                         bool is_unsafe)
{
    unsigned id_size = draft->scanner.id_size;
    for (uint64_t left = hprof_take(cursor, 2); left > 0; left--) {
        struct hprof_name name;
        hprof_symbols_text(&draft->symbols, hprof_take(cursor, id_size), &name);
        unsigned type = (unsigned)hprof_take(cursor, 1);
        uint64_t value = hprof_take(cursor, hprof_type_size(type, id_size));
        /* HotSpot lists some of its own links, such as <init_lock>, among the static fields. */
        if (strcmp(name.text, "init_lock") == 0) { /* as JDK 8 spells it */
            name = (struct hprof_name){"<init_lock>"};
        }
        class->static_counts[type] += name.text[0] != '<';
        if (is_unsafe) {
            learn_layout(&draft->dump->layout, name.text, value);
        }
        if (type == HPROF_OBJECT && !add_static_edge(draft, name.text, value)) {
            return false;
        }
    }
    return true;
}

static bool read_fields(struct draft *draft, struct draft_class *class, const uint8_t *cursor,
                        bool is_mirror_class)
{
    class->first_field = (uint32_t)draft->fields.count;
    class->field_count = (uint32_t)hprof_take(&cursor, 2);
    for (uint32_t i = 0; i < class->field_count; i++) {
        struct hprof_name name;
        hprof_symbols_text(&draft->symbols, hprof_take(&cursor, draft->scanner.id_size), &name);
        struct draft_field field = {draft_name(draft, name.text), *cursor++};
        if (field.name == NO_ID || !ARRAY_APPEND(&draft->fields, field)) {
            return false;
        }
        /* Hidden classes, which need this field, came in the same release as the new layout. */
        draft->fills_gaps |= is_mirror_class && strcmp(name.text, "classData") == 0;
    }
    return true;
}

bool draft_add_class(struct draft *draft, const struct hprof_record *record)
{
    uint32_t index = interner_add(&draft->class_ids, &record->id, sizeof record->id);
    if (index == NO_ID) {
        return false;
    }
    index += HPROF_TYPE_COUNT;
    if (index < draft->classes.count) { /* a repeat still takes an object's number */
        draft->unknown_count++;
        return draft_add_object(draft, record->id, DRAFT_UNKNOWN_CLASS, 0);
    }
    struct hprof_name name;
    hprof_symbols_class(&draft->symbols, record->id, &name);
    if (!add_class(draft, name.text, (uint32_t)draft->ids.count) ||
        !draft_add_object(draft, record->id, index | HEAP_MIRROR_BIT, 0)) {
        return false;
    }

    struct draft_class *class = &draft->classes.items[index];
    const uint8_t *cursor = record->body + 4;
    if (!read_links(draft, class, &cursor)) {
        return false;
    }
    cursor += 4; /* the size of an instance's values, which its fields tell as well */
    skip_constants(&cursor, draft->scanner.id_size);
    bool is_unsafe = strcmp(name.text, "jdk.internal.misc.Unsafe") == 0 ||
                     strcmp(name.text, "sun.misc.Unsafe") == 0;
    bool is_mirror_class = draft->dump->classes.items[index].name == draft->dump->mirror_name;
    return read_statics(draft, class, &cursor, is_unsafe) &&
           read_fields(draft, class, cursor, is_mirror_class);
}

uint32_t draft_find_class(const struct draft *draft, uint64_t id)
{
    uint32_t index = interner_find(&draft->class_ids, &id, sizeof id);
    return index == NO_ID ? DRAFT_UNKNOWN_CLASS : index + HPROF_TYPE_COUNT;
}

size_t draft_hierarchy(const struct draft *draft, uint32_t class,
                       uint32_t hierarchy[DRAFT_MAX_HIERARCHY_DEPTH])
{
    size_t depth = 0;
    while (class != DRAFT_UNKNOWN_CLASS && depth < DRAFT_MAX_HIERARCHY_DEPTH) {
        hierarchy[depth++] = class;
        uint64_t super_id = draft->classes.items[class].super_id;
        if (super_id == 0) {
            return depth;
        }
        class = draft_find_class(draft, super_id);
    }
    return 0;
}
