/* A pprof file's strings, functions and locations, as ids of the model. */
#ifndef ANALYZER_FORMATS_PPROF_TABLES_H
#define ANALYZER_FORMATS_PPROF_TABLES_H

#include "analyzer/engine/model/builder.h"
#include "base/id_map.h"
#include "base/key_index.h"
#include "profile/sample_decoder.h"

#define NO_COLUMN SIZE_MAX

/* Starts zeroed but for `model`. */
struct pprof_tables {
    struct model *model;
    ARRAY(uint32_t) strings;
    ARRAY(uint32_t) sample_types; /* the string of the name of each */
    struct id_map mappings;       /* to the string of the file name */
    struct id_map functions;      /* to a function without its binary */
    struct id_map locations;      /* to a frame, or with INLINED_BIT to a stack of inlined frames */
    ARRAY(uint32_t) frames;       /* the stack being built */
    struct key_index known_stacks;    /* by the hash of a Sample's locations */
    struct key_index known_contexts;  /* by the hash of its labels, plus its thread */
    struct key_index record_contexts; /* by the context of the labels alone, and the thread */
    bool has_dangling_id;             /* something referred to an entry that is not there */
};

/* Adds the batch's new entries. */
void pprof_tables_add(struct pprof_tables *tables, const Pprof__Profile *batch);

/* The model's string or stack. For an entry that is not there they set `has_dangling_id`. */
uint32_t pprof_string(struct pprof_tables *tables, int64_t index);
const char *pprof_text(struct pprof_tables *tables, int64_t index);
uint32_t pprof_stack(struct pprof_tables *tables, const uint64_t *location_ids, size_t count);

/* Fills `list` with a Sample's or a record's labels. `thread` is the model's id, or 0 to go by the
 * label `thread`. */
void pprof_labels(struct pprof_tables *tables, const Pprof__Label *labels, size_t count,
                  uint32_t thread, struct label_list *list);

/* The context of the same. */
uint32_t pprof_context(struct pprof_tables *tables, const struct decoded_sample *sample,
                       uint32_t thread);

/* The position among a Sample's values of the sample type with this name, or NO_COLUMN. */
size_t pprof_column(const struct pprof_tables *tables, const char *name);

/* The thread of the current process that is known only by this string. */
uint32_t pprof_thread_named(struct pprof_tables *tables, uint32_t name);

void pprof_tables_release(struct pprof_tables *tables);

#endif
