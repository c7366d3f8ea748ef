/* A pprof file's strings, functions and locations, as ids of the model. */
#ifndef ANALYZER_FORMATS_PPROF_TABLES_H
#define ANALYZER_FORMATS_PPROF_TABLES_H

#include "analyzer/engine/model/builder.h"
#include "base/id_map.h"
#include "profile/sample_decoder.h"

enum label {
    LABEL_THREAD,
    LABEL_STATE,
    LABEL_CLASS,
    LABEL_TLAB,
    LABEL_COUNT,
};

/* Starts zeroed but for `model`. */
struct pprof_tables {
    struct model *model;
    ARRAY(uint32_t) strings;
    struct id_map mappings;  /* to the string of the file name */
    struct id_map functions; /* to a function without its binary */
    struct id_map locations; /* to a frame, or with INLINED_BIT to a stack of inlined frames */
    ARRAY(uint32_t) frames;  /* the stack being built */
    uint32_t label_keys[LABEL_COUNT];
    uint32_t state_names[STATE_COUNT];
    uint32_t tlab_names[TLAB_COUNT];
    bool has_dangling_id; /* something referred to an entry that is not there */
};

/* Adds the batch's new entries. */
void pprof_tables_add(struct pprof_tables *tables, const Pprof__Profile *batch);

/* The model's string or stack. For an entry that is not there they set `has_dangling_id`. */
uint32_t pprof_string(struct pprof_tables *tables, int64_t index);
const char *pprof_text(struct pprof_tables *tables, int64_t index);
uint32_t pprof_stack(struct pprof_tables *tables, const uint64_t *location_ids, size_t count);

/* The context that the sample's labels give. `thread` is the model's id, or 0 to go by the label.
 */
uint32_t pprof_context(struct pprof_tables *tables, const struct decoded_sample *sample,
                       uint32_t thread);

/* The thread of the current process that is known only by this string. */
uint32_t pprof_thread_named(struct pprof_tables *tables, uint32_t name);

void pprof_tables_release(struct pprof_tables *tables);

#endif
