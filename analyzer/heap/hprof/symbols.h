/* The records outside the heap that others refer to: names, classes, stack frames and traces. */
#ifndef ANALYZER_HEAP_HPROF_SYMBOLS_H
#define ANALYZER_HEAP_HPROF_SYMBOLS_H

#include "analyzer/heap/hprof/scanner.h"
#include "base/interner.h"

enum {
    HPROF_NAME_SIZE = 1024 /* longer names are cut */
};

struct hprof_name {
    char text[HPROF_NAME_SIZE];
};

/* Starts zeroed but for `id_size`. */
struct hprof_symbols {
    unsigned id_size;
    struct interner keys;
    ARRAY(struct bytes) values; /* by key */
    struct arena storage;
};

/* Keeps a record from outside the heap if it is of use. False if memory ran out. */
bool hprof_symbols_add(struct hprof_symbols *symbols, const struct hprof_record *record);
void hprof_symbols_release(struct hprof_symbols *symbols);

/* A field's or a method's name, and a class's name in source form; "[unknown]" if there is none. */
void hprof_symbols_text(const struct hprof_symbols *symbols, uint64_t id, struct hprof_name *name);
void hprof_symbols_class(const struct hprof_symbols *symbols, uint64_t id, struct hprof_name *name);

/* Writes "Class.method (File.java:12)" for a frame of a trace. False if there is no such frame. */
bool hprof_symbols_frame(const struct hprof_symbols *symbols, uint32_t trace, uint32_t depth,
                         struct hprof_name *name);

#endif
