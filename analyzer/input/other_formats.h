/* Formats that people bring and that jvmprof does not read. */
#ifndef ANALYZER_INPUT_OTHER_FORMATS_H
#define ANALYZER_INPUT_OTHER_FORMATS_H

#include "analyzer/input/source.h"

/* If a source's head is of such a format: what it is and what to do, for an error. Or NULL. */
const char *other_format_of(struct bytes head);

#endif
