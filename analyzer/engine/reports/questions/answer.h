/* A result as the page receives it, with the titles and units that JSON leaves out.
 *
 * It is a count, that many little-endian doubles, and then texts that each end in a zero byte. The
 * count is a double too. web/src/data/answer.ts takes from the two lists in the order of
 * answer.c. */
#ifndef ANALYZER_ENGINE_REPORTS_QUESTIONS_ANSWER_H
#define ANALYZER_ENGINE_REPORTS_QUESTIONS_ANSWER_H

#include "analyzer/engine/reports/result.h"
#include "base/buffer.h"

/* Appends the result; or, if `error` is not NULL or the result ran out of memory, the failure. */
void answer_encode(const struct result *result, const struct error *error, struct buffer *out);

#endif
