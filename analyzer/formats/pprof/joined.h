/* Notices that several gzipped files were joined into one, as `cat` joins them. */
#ifndef ANALYZER_FORMATS_PPROF_JOINED_H
#define ANALYZER_FORMATS_PPROF_JOINED_H

#include "analyzer/input/source.h"

/* Whether the source might hold a second recording. It goes through the file without inflating it.
 */
bool source_may_be_joined(const struct source *source);

#endif
