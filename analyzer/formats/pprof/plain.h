/* A pprof file from another tool: totals, with no time for each. */
#ifndef ANALYZER_FORMATS_PPROF_PLAIN_H
#define ANALYZER_FORMATS_PPROF_PLAIN_H

#include "analyzer/formats/pprof/tables.h"

/* Adds the reader's current batch, which is the whole file. */
enum batch_status plain_profile_add(struct batch_reader *reader, struct model *model,
                                    const char *path);

#endif
