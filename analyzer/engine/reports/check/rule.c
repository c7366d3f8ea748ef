#include "analyzer/engine/reports/check/rule.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#define NAME_ENDS "=:<>+ "

enum {
    MAX_RULE = 64
};

/* Reads PREFIX followed by "max" or by a percentile such as "p99.9". */
static bool parse_percentile(struct rule *rule, const char *name, const char *prefix)
{
    size_t length = strlen(prefix);
    if (strncasecmp(name, prefix, length) != 0) {
        return false;
    }
    name += length;
    rule->percentile = 100;
    return (*prefix && strcasecmp(name, "max") == 0) ||
           ((*name == 'p' || *name == 'P') &&
            quantity_parse(name + 1, UNIT_NUMBER, &rule->percentile) && rule->percentile <= 100);
}

static bool parse_subject(struct rule *rule, const char *name)
{
    for (int metric = 0; metric < metric_count(); metric++) {
        if (strcasecmp(name, metric_describe(metric).name) == 0) {
            rule->metric = metric;
            return true;
        }
    }
    if (parse_percentile(rule, name, "latency-") || parse_percentile(rule, name, "")) {
        rule->subject = RULE_LATENCY;
        return true;
    }
    if (strcasecmp(name, "errors") == 0) {
        rule->subject = RULE_ERRORS;
        return true;
    }
    rule->metric = METRIC_ALLOC;
    rule->subject = strcasecmp(name, "throughput") == 0 ? RULE_THROUGHPUT : RULE_PAUSE;
    return rule->subject == RULE_THROUGHPUT || parse_percentile(rule, name, "pause-");
}

static enum unit unit_of(const struct rule *rule)
{
    if (rule->subject != RULE_METRIC) {
        return rule_is_of_share(rule) ? UNIT_PERCENT : UNIT_NANOSECONDS;
    }
    return metric_usual_unit(rule->metric);
}

/* Takes "/s" or "/request" off the limit. */
static bool parse_basis(struct rule *rule, char *limit, bool has_requests)
{
    bool is_rate = rule->subject == RULE_METRIC && !metric_is_level(rule->metric);
    char *slash = strchr(limit, '/');
    rule->is_per_request = is_rate && has_requests;
    if (!slash) {
        return true;
    }
    *slash = '\0';
    rule->is_per_request = !strcasecmp(slash + 1, "request") || !strcasecmp(slash + 1, "req");
    return is_rate && (rule->is_per_request || strcasecmp(slash + 1, "s") == 0);
}

static bool parse_limit(struct rule *rule, const char *limit)
{
    bool is_signed = *limit == '+' || *limit == '-';
    rule->is_relative = is_signed || (strchr(limit, '%') && !rule_is_of_share(rule));
    if (!rule->is_relative) {
        return quantity_parse(limit, unit_of(rule), &rule->limit);
    }
    double percent;
    if (!strchr(limit, '%') || !quantity_parse(limit + is_signed, UNIT_PERCENT, &percent)) {
        return false;
    }
    bool is_drop = *limit == '-' || (!is_signed && rule->is_minimum);
    rule->limit = 1 + (is_drop ? -percent : percent) / 100;
    return true;
}

bool rule_parse(struct rule *rule, const char *text, bool is_minimum, bool has_requests,
                struct error *error)
{
    *rule = (struct rule){.text = text, .is_minimum = is_minimum};
    size_t name_length = strcspn(text, NAME_ENDS);
    char name[MAX_RULE];
    char limit[MAX_RULE];
    snprintf(name, sizeof name, "%.*s", (int)name_length, text);
    snprintf(limit, sizeof limit, "%s", text + name_length + strspn(text + name_length, "=:<> "));
    if (!parse_subject(rule, name)) {
        return error_usage(error,
                           "the rule '%s' must start with cpu, " OTHER_METRIC_NAMES
                           ", latency-p99 or pause-p99 (any percentile), latency-max, "
                           "pause-max, errors or throughput",
                           text);
    }
    if (!parse_basis(rule, limit, has_requests) || !parse_limit(rule, limit)) {
        return error_usage(error,
                           "the rule '%s' needs a limit, as in alloc=+10%%, "
                           "alloc=20kB/request, cpu=1.5s/s or pause-p99=50ms",
                           text);
    }
    if (rule->subject == RULE_THROUGHPUT && !is_minimum) {
        return error_usage(error, "throughput takes a lower limit: --min throughput=95%% or "
                                  "--min throughput=-2%%");
    }
    return true;
}
