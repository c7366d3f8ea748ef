/* A limit that `jvmprof check` holds a run to. */
#ifndef ANALYZER_ENGINE_REPORTS_CHECK_RULE_H
#define ANALYZER_ENGINE_REPORTS_CHECK_RULE_H

#include "analyzer/engine/select/metric.h"

enum rule_subject {
    RULE_METRIC,
    RULE_PAUSE,
    RULE_THROUGHPUT,
    RULE_LATENCY,
    RULE_ERRORS, /* the share of requests that failed */
};

struct rule {
    const char *text;
    enum rule_subject subject;
    enum metric metric; /* that the rule limits, or that is to blame for GC */
    double percentile;  /* of a rule for pauses or latency */
    bool is_minimum;
    bool is_relative;    /* `limit` is then a factor of the baseline */
    bool is_per_request; /* of a metric rule; otherwise per second, or a level */
    double limit;
};

/* Reads NAME=LIMIT, such as alloc=+10%, cpu=2ms/request or pause-p99=50ms. A metric's limit is per
 * request if `has_requests`, unless it ends in "/s". `text` must outlive the rule. */
bool rule_parse(struct rule *rule, const char *text, bool is_minimum, bool has_requests,
                struct error *error);

/* Whether it is about the share of something, so that a limit of "5%" is no change but a level. */
static inline bool rule_is_of_share(const struct rule *rule)
{
    return rule->subject == RULE_THROUGHPUT || rule->subject == RULE_ERRORS;
}

#endif
