/* Two views that are compared, what they are divided by, and the headline of their difference. */
#ifndef ANALYZER_ENGINE_REPORTS_COMPARISON_H
#define ANALYZER_ENGINE_REPORTS_COMPARISON_H

#include "analyzer/engine/reports/code_changes.h"
#include "analyzer/engine/stats/divisor.h"

enum basis {
    BASIS_SECOND,
    BASIS_REQUEST,
    BASIS_TOTAL, /* for the live heap, and for inputs without a duration */
};

struct comparison {
    struct view views[SIDE_COUNT];
    enum basis basis;
    struct exposure exposure;
    bool has_side[SIDE_COUNT];           /* a side whose sampler was off has no figure, and not 0 */
    struct divisor requests[SIDE_COUNT]; /* if the inputs counted them; else zeroed */
    const struct builds *builds;         /* from builds_match, for the caller to set; or NULL */
};

/* `requests` has a count for each side, or is NULL to compare per second. */
struct comparison comparison_of(const struct view *before, const struct view *after,
                                const double *requests);

/* Compares per request, by the counts in the inputs. Its tables live in the arena. */
struct comparison comparison_per_request(const struct view *before, const struct view *after,
                                         struct arena *arena);

/* Adds the headline, the top-level fields and the notes. */
void diff_describe(const struct comparison *comparison, struct result *result);

/* "12.0 MB/s", "12.0 kB per request" or "12.0 MB". */
const char *comparison_text(const struct comparison *comparison, double value, struct arena *arena);

enum unit comparison_unit(const struct comparison *comparison);

/* A side's amount for each second, whatever the basis; NAN for a level. */
double comparison_rate(const struct view *view, double value);

/* The change, with NAN for all that depends on a side that has no figure. */
struct change comparison_known_part(const struct comparison *comparison, struct change change);

#endif
