/* What a heap dump holds, but for the values of primitive fields and arrays. */
#ifndef ANALYZER_HEAP_DUMP_H
#define ANALYZER_HEAP_DUMP_H

#include "analyzer/heap/graph.h"
#include "base/interner.h"

/* Set in `class_of` for a java.lang.Class object, beside the class that it stands for. */
#define HEAP_MIRROR_BIT (UINT32_C(1) << 31)

/* Classes that are treated in their own way. Subclasses inherit the role. */
enum heap_role {
    HEAP_PLAIN,
    HEAP_PRIMITIVE_ARRAY,
    HEAP_STRING,
    HEAP_FINAL_REFERENCE,
    HEAP_THREAD_LOCAL_ENTRY,
    HEAP_STACK_CHUNK,    /* the frames of a virtual thread that is not running */
    HEAP_BUILT_IN_LOADER /* its classes are never unloaded */
};

/* A field marked "name" is an id for heap_text. */
struct heap_class {
    uint32_t name;
    uint32_t mirror;       /* its java.lang.Class object, or NO_ID */
    uint32_t loader;       /* NO_ID for the boot loader */
    uint32_t first_field;  /* in `field_names`, for the references of its instances */
    uint32_t first_static; /* in `field_names`, for the references of its mirror */
    enum heap_role role;
};

enum heap_root_kind {
    HEAP_ROOT_CLASS,
    HEAP_ROOT_THREAD,
    HEAP_ROOT_OTHER, /* a local variable, a JNI handle, a monitor */
};

struct heap_root {
    uint32_t object;
    uint32_t holder; /* name: its thread, or else its kind */
    uint32_t place;  /* name: where in the thread; or NO_ID */
    enum heap_root_kind kind;
};

/* From a soft, weak, final or phantom reference to its referent. */
struct heap_weak_edge {
    uint32_t source;
    uint32_t target; /* NO_ID if the dump lacks it */
};

/* How the JVM laid objects out. */
struct heap_layout {
    unsigned header_size;
    unsigned array_header_size;
    unsigned reference_size;
    unsigned alignment;
};

struct heap_dump {
    struct heap_graph graph;
    uint32_t *class_of;   /* by object */
    uint16_t *edge_field; /* by edge: which of its source's fields it is */
    ARRAY(struct heap_class) classes;
    ARRAY(uint32_t) field_names;   /* one in angle brackets is a link that only the JVM sees */
    ARRAY(struct heap_root) roots; /* a thread's locals run from its top frame down */
    ARRAY(struct heap_weak_edge) weak_edges; /* by source */
    ARRAY(uint32_t) wide_strings;            /* ascending: strings whose byte[] is UTF-16 */
    struct interner names;
    uint32_t mirror_name; /* java.lang.Class */
    struct heap_layout layout;
    uint64_t time_ms; /* since the epoch */
    bool is_complete;
    ARRAY(const char *) warnings; /* sentences, in `arena` */
    struct arena arena;
    ARRAY(struct hprof_position) bookmarks; /* for hprof/contents.h */
};

void heap_dump_release(struct heap_dump *dump);

static inline const char *heap_text(const struct heap_dump *dump, uint32_t name)
{
    return dump->names.keys.items[name].bytes;
}

static inline bool heap_is_mirror(const struct heap_dump *dump, uint32_t object)
{
    return (dump->class_of[object] & HEAP_MIRROR_BIT) != 0;
}

/* The object's class; for a mirror, the class that it stands for. */
static inline const struct heap_class *heap_class_of(const struct heap_dump *dump, uint32_t object)
{
    return &dump->classes.items[dump->class_of[object] & ~HEAP_MIRROR_BIT];
}

/* The name of the object's own class, which for a mirror is java.lang.Class. */
static inline uint32_t heap_class_name_of(const struct heap_dump *dump, uint32_t object)
{
    return heap_is_mirror(dump, object) ? dump->mirror_name : heap_class_of(dump, object)->name;
}

static inline enum heap_role heap_role_of(const struct heap_dump *dump, uint32_t object)
{
    return heap_is_mirror(dump, object) ? HEAP_PLAIN : heap_class_of(dump, object)->role;
}

/* Whether the class can never be unloaded, and so is a root. */
static inline bool heap_is_permanent(const struct heap_dump *dump, const struct heap_class *class)
{
    return class->loader == NO_ID || heap_role_of(dump, class->loader) == HEAP_BUILT_IN_LOADER;
}

/* The name of the field behind one of `source`'s edges; that of "" for an array's element. */
uint32_t heap_edge_name(const struct heap_dump *dump, uint32_t source, uint32_t edge);

static inline const char *heap_edge_text(const struct heap_dump *dump, uint32_t source,
                                         uint32_t edge)
{
    return heap_text(dump, heap_edge_name(dump, source, edge));
}

/* The object that an instance's field refers to, or NO_ID. `object` may be NO_ID. */
uint32_t heap_follow(const struct heap_dump *dump, uint32_t object, const char *field);

/* A reference object's referent, or NO_ID. */
uint32_t heap_referent(const struct heap_dump *dump, uint32_t object);

bool heap_is_wide_string(const struct heap_dump *dump, uint32_t object);

/* A class's name without its package. */
const char *heap_short_name(const char *class_name);

/* Whether a class, or a method or field with its class, comes with the JDK. */
bool heap_is_jdk_name(const char *name);

/* For sorting and searching items that start with a uint32_t, such as an object's number. */
int heap_compare_leading_ids(const void *left, const void *right);

#endif
