/* What the sample types of a plain pprof file mean. */
#ifndef ANALYZER_FORMATS_PPROF_SAMPLE_TYPES_H
#define ANALYZER_FORMATS_PPROF_SAMPLE_TYPES_H

#include "analyzer/formats/pprof/tables.h"

/* The comment by which our own exports are known. */
#define EXPORT_COMMENT "Exported by jvmprof"

/* Where one kind of event lies among a Sample's values. */
struct series {
    enum event_kind kind;
    enum tlab tlab;
    size_t value_column;
    size_t count_column;   /* or NO_COLUMN */
    size_t samples_column; /* one that is this series' alone, or NO_COLUMN */
    enum unit unit;
    int64_t factor;    /* turns a value into that unit */
    const char *title; /* if the values are not what the kind says, or NULL */
};

struct series_list {
    struct series items[EVENT_KIND_COUNT * TLAB_COUNT];
    size_t count;
    size_t samples_column; /* one that all series share, or NO_COLUMN */
};

/* The series to read: those of the well-known types, or else that of the file's default type. If
 * the model has a `wanted_type`, only that, or none. Warns of the types that are left over. */
struct series_list series_choose(struct pprof_tables *tables, const Pprof__Profile *profile,
                                 const char *path);

#endif
