/* A batch's timed records, of every kind in profile/record_kinds.c. */
#ifndef ANALYZER_FORMATS_PPROF_TIMED_RECORDS_H
#define ANALYZER_FORMATS_PPROF_TIMED_RECORDS_H

#include "analyzer/formats/pprof/recording_state.h"

/* Returns BATCH_READ, BATCH_INVALID or BATCH_TOO_LARGE. A kind that is not known is skipped. */
enum batch_status timed_records_add(struct recording *recording, const Pprof__Profile *batch,
                                    bool skips_details);

#endif
