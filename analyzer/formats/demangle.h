/* Native symbols as pprof shows them. */
#ifndef ANALYZER_FORMATS_DEMANGLE_H
#define ANALYZER_FORMATS_DEMANGLE_H

#include "analyzer/engine/model/builder.h"

/* The string id of a C++ symbol's name without parameters and template arguments. Any other name
 * is returned as it is. */
uint32_t demangle(struct model *model, uint32_t name);

#endif
