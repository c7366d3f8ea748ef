/*
 * A dump while it is being read, and the steps that finish it. The file is read once: references
 * are kept as ids, and become numbers of objects when all objects are known.
 *
 * Every function that returns bool fails only if memory ran out.
 */
#ifndef ANALYZER_HEAP_HPROF_DRAFT_H
#define ANALYZER_HEAP_HPROF_DRAFT_H

#include "analyzer/heap/dump.h"
#include "analyzer/heap/hprof/addresses.h"
#include "analyzer/heap/hprof/symbols.h"

/*
 * The first HPROF_TYPE_COUNT classes are made up: class T is that of arrays of type T, and this one
 * stands for any class that the file does not describe.
 */
#define DRAFT_UNKNOWN_CLASS 0
/* A class with more superclasses than this is treated as missing from the file. */
#define DRAFT_MAX_HIERARCHY_DEPTH 256

/* The two fields of an array class. */
enum {
    DRAFT_ELEMENT_FIELD,
    DRAFT_ARRAY_CLASS_FIELD
};

struct draft_field {
    uint32_t name;
    uint8_t type;
};

/* A reference in an instance's field values. */
struct draft_slot {
    uint32_t offset;
    enum {
        SLOT_STRONG,
        SLOT_REFERENT,
        SLOT_IGNORED
    } strength;
};

/* Runs parallel to the dump's classes. */
struct draft_class {
    uint64_t super_id;
    uint64_t loader_id;
    uint32_t first_field; /* in the draft's `fields`: those that it declares itself */
    uint32_t field_count;
    uint32_t static_counts[HPROF_TYPE_COUNT];
    bool is_array;

    /* Set when its first instance is read. */
    bool is_prepared;
    bool has_hidden_fields; /* that the JVM adds, or padding for @Contended */
    uint32_t values_size;   /* of an instance in the file; NO_ID if it cannot be read */
    uint32_t first_slot;
    uint32_t slot_count;
    struct draft_field role_field; /* the field that its role reads; of type 0 if there is none */
    uint32_t role_offset;
};

struct draft_root {
    uint64_t id;
    uint32_t thread; /* serial number */
    uint32_t detail; /* a thread's trace, or the depth of a local's frame */
    uint8_t tag;
};

struct draft {
    struct heap_dump *dump;
    struct hprof_scanner scanner;
    struct hprof_symbols symbols;
    struct hprof_addresses addresses;

    ARRAY(struct draft_class) classes;
    struct interner class_ids; /* class N has the id N - HPROF_TYPE_COUNT */
    ARRAY(struct draft_field) fields;
    ARRAY(struct draft_slot) slots;
    bool fills_gaps; /* a subclass's fields may lie among its superclass's, as from JDK 15 on */

    /* By object. A length is an array's, or the words of a stack chunk; it becomes the size. */
    ARRAY(uint64_t) ids;
    ARRAY(uint32_t) class_of;
    ARRAY(uint32_t) lengths;
    ARRAY(uint32_t) first_edge;

    ARRAY(uint64_t) target_ids;
    ARRAY(uint16_t) edge_fields;
    ARRAY(uint64_t) referent_ids; /* parallel to the dump's weak edges */
    ARRAY(struct draft_root) roots;
    uint32_t unknown_count; /* instances of a class that is not described */
};

/* draft.c: the id of a name, or NO_ID if memory ran out. */
uint32_t draft_name(struct draft *draft, const char *text);
bool draft_warn(struct draft *draft, const char *format, ...) PRINTF_LIKE(2);
bool draft_add_object(struct draft *draft, uint64_t id, uint32_t class, uint32_t length);
void draft_release(struct draft *draft);

/* Adds a reference from the newest object. */
static inline bool draft_add_edge(struct draft *draft, uint64_t target_id, uint16_t field)
{
    return target_id == 0 || (ARRAY_APPEND(&draft->target_ids, target_id) &&
                              ARRAY_APPEND(&draft->edge_fields, field));
}

/* classes.c: adds the made-up classes. */
bool draft_begin_classes(struct draft *draft);
/* Adds a class, and its mirror as an object. */
bool draft_add_class(struct draft *draft, const struct hprof_record *record);
/* The class with this id, or DRAFT_UNKNOWN_CLASS. */
uint32_t draft_find_class(const struct draft *draft, uint64_t id);
/* Lists a class and its superclasses, and returns how many; 0 if one is not described. */
size_t draft_hierarchy(const struct draft *draft, uint32_t class,
                       uint32_t hierarchy[DRAFT_MAX_HIERARCHY_DEPTH]);

/* objects.c: add an instance or an array, with its references. */
bool draft_add_instance(struct draft *draft, const struct hprof_record *record);
bool draft_add_array(struct draft *draft, const struct hprof_record *record);

/* layout.c: turns `lengths` into sizes, in words. Needs `addresses`. */
bool draft_measure(struct draft *draft);

/* omissions.c: the first needs `addresses` and the `lengths` as read, and the second the roots. */
bool draft_warn_of_cut_arrays(struct draft *draft);
bool draft_warn_of_virtual_threads(struct draft *draft);

/* references.c: moves the objects into the dump, with their references. Needs `addresses`. */
bool draft_link(struct draft *draft, struct progress *progress);

/* roots.c: gives the linked dump its roots, and reads the file again for the threads' names. */
bool draft_add_roots(struct draft *draft);

#endif
