#include "analyzer/engine/model/model.h"

#include "profile/format.h"

#include <stdlib.h>
#include <string.h>

/* The files of one JVM overlap a little where the wall clock was set back. */
enum {
    CLOCK_STEP_DIVISOR = 1000
};

uint32_t model_find_string(const struct model *model, const char *text)
{
    return interner_find(&model->strings, text, strlen(text));
}

gauge_series model_gauges(const struct model *model, const char *name)
{
    uint32_t id = interner_find(&model->gauge_names, name, strlen(name));
    return id < model->gauges.count ? model->gauges.items[id] : (gauge_series){0};
}

const char *model_fact(const struct model *model, const char *key)
{
    uint32_t wanted = model_find_string(model, key);
    for (size_t i = model->facts.count; i-- > 0;) {
        if (model->facts.items[i].key == wanted) {
            return model_text(model, model->facts.items[i].value);
        }
    }
    return NULL;
}

bool model_may_have_unread(const struct model *model, const char *switch_fact)
{
    const char *setting = model->has_unread_time ? model_fact(model, switch_fact) : NULL;
    return setting && strcmp(setting, "on") == 0;
}

bool model_has_requests(const struct model *model)
{
    return model->request_stats.count > 0 || model_may_have_unread(model, FACT_REQUESTS);
}

int64_t model_fact_number(const struct model *model, const char *key)
{
    const char *value = model_fact(model, key);
    return value ? strtoll(value, NULL, 10) : 0;
}

static int64_t sum_overlaps(const struct span *spans, size_t count, struct span window)
{
    int64_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        int64_t overlap = span_overlap(spans[i], window);
        sum = overlap < INT64_MAX - sum ? sum + overlap : INT64_MAX;
    }
    return sum;
}

int64_t model_covered_ns(const struct model *model, struct span window)
{
    return sum_overlaps(model->spans.items, model->spans.count, window);
}

/* The most time that one group of JVMs was recorded for: all of them, or those of each program.
 * Only those count that sampled all of `kinds`. */
static int64_t largest_group_ns(const struct model *model, struct span window, bool is_by_program,
                                uint32_t kinds)
{
    int64_t sums[MAX_PROGRAMS] = {0};
    int64_t covered = model_covered_ns(model, window);
    int64_t largest = 0;
    for (size_t i = 0; i < model->jvms.count; i++) {
        const struct recorded_jvm *jvm = &model->jvms.items[i];
        int64_t *sum = &sums[is_by_program ? jvm->program % MAX_PROGRAMS : 0];
        int64_t overlap = span_overlap(jvm->span, window);
        if (jvm->unsampled_kinds & kinds) {
            covered = covered > overlap ? covered - overlap : 0;
            continue;
        }
        *sum = overlap < INT64_MAX - *sum ? *sum + overlap : INT64_MAX;
        largest = *sum > largest ? *sum : largest;
    }
    return largest > covered ? largest : covered;
}

int64_t model_jvm_time_ns(const struct model *model, struct span window)
{
    return largest_group_ns(model, window, false, 0);
}

int64_t model_recorded_ns(const struct model *model, struct span window)
{
    return largest_group_ns(model, window, true, 0);
}

int64_t model_sampled_ns(const struct model *model, struct span window, enum event_kind kind)
{
    int64_t sampled_ns = largest_group_ns(model, window, true, 1U << kind);
    return sampled_ns > 0 ? sampled_ns : model_recorded_ns(model, window);
}

bool model_had_sampler_off(const struct model *model, struct span window, enum event_kind kind)
{
    bool has_jvm = false;
    for (size_t i = 0; i < model->jvms.count; i++) {
        const struct recorded_jvm *jvm = &model->jvms.items[i];
        if (span_overlap(jvm->span, window) > 0) {
            if (!(jvm->unsampled_kinds & 1U << kind)) {
                return false;
            }
            has_jvm = true;
        }
    }
    return has_jvm;
}

size_t model_programs(const struct model *model, struct span window,
                      const struct recorded_jvm *examples[MAX_PROGRAMS])
{
    bool is_listed[MAX_PROGRAMS] = {false};
    size_t count = 0;
    for (size_t i = 0; i < model->jvms.count; i++) {
        const struct recorded_jvm *jvm = &model->jvms.items[i];
        if (span_overlap(jvm->span, window) > 0 && !is_listed[jvm->program % MAX_PROGRAMS]) {
            is_listed[jvm->program % MAX_PROGRAMS] = true;
            examples[count++] = jvm;
        }
    }
    return count;
}

bool model_has_replicas(const struct model *model, struct span window)
{
    int64_t covered = model_covered_ns(model, window);
    return model_jvm_time_ns(model, window) - covered > covered / CLOCK_STEP_DIVISOR;
}
