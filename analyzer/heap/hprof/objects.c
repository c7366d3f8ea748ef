/* Reads instances and arrays. */
#include "analyzer/heap/hprof/draft.h"

struct known_class {
    const char *name;
    const char *role_field;
    enum heap_role role;
    bool has_hidden_fields;
};

/* Hidden fields are those that javaClasses.hpp injects, and the padding for @Contended. */
static const struct known_class KNOWN_CLASSES[] = {
    {"java.lang.String", "coder", HEAP_STRING, false},
    {"java.lang.ref.FinalReference", "next", HEAP_FINAL_REFERENCE, false},
    {"java.lang.ThreadLocal$ThreadLocalMap$Entry", NULL, HEAP_THREAD_LOCAL_ENTRY, false},
    {"jdk.internal.vm.StackChunk", "size", HEAP_STACK_CHUNK, true},
    {"jdk.internal.loader.BuiltinClassLoader", NULL, HEAP_BUILT_IN_LOADER, true},
    {"sun.misc.Launcher$AppClassLoader", NULL, HEAP_BUILT_IN_LOADER, true},
    {"sun.misc.Launcher$ExtClassLoader", NULL, HEAP_BUILT_IN_LOADER, true},
    {"java.lang.Class", NULL, HEAP_PLAIN, true},
    {"java.lang.ClassLoader", NULL, HEAP_PLAIN, true},
    {"java.lang.InternalError", NULL, HEAP_PLAIN, true},
    {"java.lang.Module", NULL, HEAP_PLAIN, true},
    {"java.lang.StackFrameInfo", NULL, HEAP_PLAIN, true},
    {"java.lang.Thread", NULL, HEAP_PLAIN, true},
    {"java.lang.invoke.CallSite", NULL, HEAP_PLAIN, true},
    {"java.lang.invoke.MemberName", NULL, HEAP_PLAIN, true},
    {"java.lang.invoke.MethodHandleNatives$CallSiteContext", NULL, HEAP_PLAIN, true},
    {"java.lang.invoke.ResolvedMethodName", NULL, HEAP_PLAIN, true},
    {"java.lang.reflect.Field", NULL, HEAP_PLAIN, true}, /* from JDK 27 */
    {"java.util.concurrent.ConcurrentHashMap$CounterCell", NULL, HEAP_PLAIN, true},
    {"java.util.concurrent.Exchanger$Node", NULL, HEAP_PLAIN, true},
    {"java.util.concurrent.Exchanger$Slot", NULL, HEAP_PLAIN, true},
    {"java.util.concurrent.ForkJoinPool", NULL, HEAP_PLAIN, true},
    {"java.util.concurrent.ForkJoinPool$WorkQueue", NULL, HEAP_PLAIN, true},
    {"java.util.concurrent.SubmissionPublisher$BufferedSubscription", NULL, HEAP_PLAIN, true},
    {"java.util.concurrent.atomic.Striped64$Cell", NULL, HEAP_PLAIN, true},
};

static const struct known_class *known_class(const struct draft *draft, const uint32_t *hierarchy,
                                             size_t depth)
{
    static const struct known_class plain = {0};
    for (size_t level = 0; level < depth; level++) {
        const char *name =
            heap_text(draft->dump, draft->dump->classes.items[hierarchy[level]].name);
        for (size_t i = 0; i < COUNT_OF(KNOWN_CLASSES); i++) {
            if (strcmp(name, KNOWN_CLASSES[i].name) == 0) {
                return &KNOWN_CLASSES[i];
            }
        }
    }
    return &plain;
}

static struct draft_slot slot_at(uint32_t offset, const char *owner, const char *field)
{
    struct draft_slot slot = {offset, SLOT_STRONG};
    if (strcmp(owner, "java.lang.ref.Reference") == 0) {
        if (strcmp(field, "referent") == 0) {
            slot.strength = SLOT_REFERENT;
        } else if (strcmp(field, "discovered") == 0) { /* a list of the collector's own */
            slot.strength = SLOT_IGNORED;
        }
    }
    return slot;
}

/*
 * Adds to `class` the fields that `owner` declares. It stops once they exceed `size_limit`, so the
 * work never outgrows the instance in the file that asked for it.
 */
static bool inherit_fields(struct draft *draft, struct draft_class *class, uint32_t owner,
                           const char *role_field, uint32_t size_limit)
{
    struct heap_dump *dump = draft->dump;
    const struct draft_class *declared = &draft->classes.items[owner];
    const char *owner_name = heap_text(dump, dump->classes.items[owner].name);
    for (uint32_t i = 0; i < declared->field_count && class->values_size <= size_limit; i++) {
        struct draft_field field = draft->fields.items[declared->first_field + i];
        const char *name = heap_text(dump, field.name);
        if (role_field != NULL && strcmp(name, role_field) == 0) {
            class->role_field = field;
            class->role_offset = class->values_size;
        }
        if (field.type == HPROF_OBJECT &&
            !(ARRAY_APPEND(&draft->slots, slot_at(class->values_size, owner_name, name)) &&
              ARRAY_APPEND(&dump->field_names, field.name))) {
            return false;
        }
        class->values_size += hprof_type_size(field.type, draft->scanner.id_size);
    }
    return true;
}

/* Works out where the references lie in a class's instances, from the first one. */
static bool prepare(struct draft *draft, uint32_t index, uint32_t values_size)
{
    struct heap_dump *dump = draft->dump;
    struct draft_class *class = &draft->classes.items[index];
    uint32_t hierarchy[DRAFT_MAX_HIERARCHY_DEPTH];
    size_t depth = class->is_array ? 0 : draft_hierarchy(draft, index, hierarchy);
    const struct known_class *known = known_class(draft, hierarchy, depth);
    uint32_t first_field = (uint32_t)dump->field_names.count;

    class->is_prepared = true;
    class->first_slot = (uint32_t)draft->slots.count;
    for (size_t level = 0; level < depth; level++) {
        if (!inherit_fields(draft, class, hierarchy[level], known->role_field, values_size)) {
            return false;
        }
    }
    class->slot_count = (uint32_t)draft->slots.count - class->first_slot;
    if (depth == 0 || class->values_size != values_size || class->slot_count > UINT16_MAX) {
        class->values_size = NO_ID;
        return true;
    }
    class->has_hidden_fields = known->has_hidden_fields;
    dump->classes.items[index].role = known->role;
    dump->classes.items[index].first_field = first_field;
    uint32_t class_link = dump->field_names.items[DRAFT_ARRAY_CLASS_FIELD];
    return ARRAY_APPEND(&dump->field_names, class_link);
}

static bool add_weak_edge(struct draft *draft, uint64_t target_id)
{
    struct heap_weak_edge edge = {.source = (uint32_t)draft->ids.count - 1};
    return target_id == 0 || (ARRAY_APPEND(&draft->dump->weak_edges, edge) &&
                              ARRAY_APPEND(&draft->referent_ids, target_id));
}

static bool add_field_edges(struct draft *draft, const struct draft_class *class,
                            const uint8_t *values, bool holds_referent)
{
    for (uint32_t i = 0; i < class->slot_count; i++) {
        struct draft_slot slot = draft->slots.items[class->first_slot + i];
        uint64_t target_id = hprof_number(values + slot.offset, draft->scanner.id_size);
        if (slot.strength == SLOT_IGNORED) {
            continue;
        }
        bool is_strong = slot.strength == SLOT_STRONG || holds_referent;
        if (!(is_strong ? draft_add_edge(draft, target_id, (uint16_t)i)
                        : add_weak_edge(draft, target_id))) {
            return false;
        }
    }
    return true;
}

/* An object keeps its class loaded. The boot loader's classes stay anyway. */
static bool add_class_edge(struct draft *draft, const struct draft_class *class, uint64_t class_id,
                           uint32_t field)
{
    return class->loader_id == 0 || draft_add_edge(draft, class_id, (uint16_t)field);
}

bool draft_add_instance(struct draft *draft, const struct hprof_record *record)
{
    uint32_t index = draft_find_class(draft, record->class_id);
    const struct draft_class *class = &draft->classes.items[index];
    if (!class->is_prepared && !prepare(draft, index, record->size)) {
        return false;
    }
    if (class->values_size != record->size) {
        draft->unknown_count++;
        return draft_add_object(draft, record->id, DRAFT_UNKNOWN_CLASS, record->size);
    }

    enum heap_role role = draft->dump->classes.items[index].role;
    unsigned role_size = hprof_type_size(class->role_field.type, draft->scanner.id_size);
    uint64_t role_value = hprof_number(record->body + class->role_offset, role_size);
    if (role == HEAP_STRING && role_value != 0 &&
        !ARRAY_APPEND(&draft->dump->wide_strings, (uint32_t)draft->ids.count)) {
        return false;
    }
    uint32_t stack_words = role == HEAP_STACK_CHUNK ? (uint32_t)role_value & INT32_MAX : 0;
    /* Once `next` is set, the referent waits for its finalizer, and the queue does hold it. */
    bool holds_referent = role == HEAP_FINAL_REFERENCE && role_value != 0;
    return draft_add_object(draft, record->id, index, stack_words) &&
           add_field_edges(draft, class, record->body, holds_referent) &&
           add_class_edge(draft, class, record->class_id, class->slot_count);
}

static bool add_element_edges(struct draft *draft)
{
    unsigned id_size = draft->scanner.id_size;
    const uint8_t *bytes;
    for (size_t size; (size = hprof_scanner_elements(&draft->scanner, &bytes)) > 0;) {
        for (size_t offset = 0; offset < size; offset += id_size) {
            if (!draft_add_edge(draft, hprof_number(bytes + offset, id_size),
                                DRAFT_ELEMENT_FIELD)) {
                return false;
            }
        }
    }
    return true;
}

bool draft_add_array(struct draft *draft, const struct hprof_record *record)
{
    if (record->tag == HPROF_PRIMITIVE_ARRAY) {
        return draft_add_object(draft, record->id, record->element_type, record->length);
    }
    uint32_t index = draft_find_class(draft, record->class_id);
    index = draft->classes.items[index].is_array ? index : HPROF_OBJECT;
    return draft_add_object(draft, record->id, index, record->length) && add_element_edges(draft) &&
           add_class_edge(draft, &draft->classes.items[index], record->class_id,
                          DRAFT_ARRAY_CLASS_FIELD);
}
