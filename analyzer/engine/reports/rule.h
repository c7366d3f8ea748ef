/* A limit that `jvmprof check` holds a run to. */
#ifndef ANALYZER_ENGINE_REPORTS_RULE_H
#define ANALYZER_ENGINE_REPORTS_RULE_H

#include "analyzer/engine/select/metric.h"

enum rule_subject {
    RULE_METRIC,
    RULE_PAUSE,
    RULE_THROUGHPUT,
};

struct rule {
    const char *text;
    enum rule_subject subject;
    enum metric metric; /* that the rule limits, or that is to blame for GC */
    double percentile;  /* of a pause rule */
    bool is_minimum;
    bool is_relative;    /* `limit` is then a factor of the baseline */
    bool is_per_request; /* of a metric rule; otherwise per second, or a level */
    double limit;
};

/* Reads NAME=LIMIT, such as alloc=+10%, cpu=2ms/request or pause-p99=50ms. A metric's limit is per
 * request if `has_requests`, unless it ends in "/s". `text` must outlive the rule. */
bool rule_parse(struct rule *rule, const char *text, bool is_minimum, bool has_requests,
                struct error *error);

#endif
