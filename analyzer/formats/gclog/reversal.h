/* Keeps the records of a log that lists its newest first, to pass them on from the oldest. */
#ifndef ANALYZER_FORMATS_GCLOG_REVERSAL_H
#define ANALYZER_FORMATS_GCLOG_REVERSAL_H

#include "analyzer/formats/gclog/unwrap.h"
#include "base/array.h"

struct reversal {
    ARRAY(char) text;
    ARRAY(uint32_t) starts;
    bool failed;       /* memory ran out */
    bool is_too_large; /* over 2 GB */
};

/* A line_sink whose context is a struct reversal, which starts as zeros. */
void reversal_keep(void *context, const char *text, size_t size);

/* Passes the records on, the last first, unless some were not kept. Frees them. */
void reversal_finish(struct reversal *reversal, line_sink *sink, void *context);

#endif
