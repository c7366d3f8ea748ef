/* Writes stacks of a model as plain pprof. Protobuf merges messages that follow each other, so each
 * entry is written as a Profile of its own, when it is first needed. */
#ifndef ANALYZER_FORMATS_PPROF_PPROF_WRITER_H
#define ANALYZER_FORMATS_PPROF_PPROF_WRITER_H

#include "analyzer/engine/model/model.h"
#include "profile/profile.pb-c.h"

/* The file's ids, which count from 1, by the model's. */
struct pprof_ids {
    uint32_t *ids;
    uint32_t count;
};

struct pprof_writer {
    ProtobufCBuffer *out;
    const struct model *model;
    struct arena arena;
    struct interner strings;
    struct pprof_ids mappings; /* by the string of the name */
    struct pprof_ids functions;
    struct pprof_ids locations;
    size_t type_count;
};

/* The model must not grow while it is written. */
void pprof_writer_start(struct pprof_writer *writer, const struct model *model,
                        ProtobufCBuffer *out);

/* Releases the writer. False if memory ran out at any point. */
bool pprof_writer_finish(struct pprof_writer *writer);

/* Writes the fields that are set. `profile.base` need not be. */
void pprof_put(struct pprof_writer *writer, Pprof__Profile profile);

/* Returns the string's index. */
int64_t pprof_put_string(struct pprof_writer *writer, const char *text);

Pprof__ValueType pprof_value_type(struct pprof_writer *writer, const char *name, const char *unit);

/* Adds a sample type, and returns its column. */
size_t pprof_put_type(struct pprof_writer *writer, const char *name, const char *unit);

/* Writes `sample`, which has values and labels, with the locations of `stack`. */
void pprof_put_sample(struct pprof_writer *writer, struct stack stack, Pprof__Sample sample);

#endif
