#include "analyzer/input/coverage.h"

#include "analyzer/engine/model/builder.h"
#include "profile/format.h"

#include <stdlib.h>

/* The key's last value among the facts from `first` on, or NULL. */
static const char *fact_since(const struct model *model, size_t first, const char *key)
{
    uint32_t wanted = key ? model_find_string(model, key) : NO_ID;
    for (size_t i = model->facts.count; i-- > first;) {
        if (model->facts.items[i].key == wanted) {
            return model_text(model, model->facts.items[i].value);
        }
    }
    return NULL;
}

void coverage_add_file(struct coverage *coverage, struct model *model, size_t first_fact,
                       size_t first_jvm)
{
    if (!fact_since(model, first_fact, FACT_RECORDING_ID)) {
        return;
    }
    coverage->recordings++;
    for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        const char *interval = fact_since(model, first_fact, EVENT_KINDS[kind].interval_fact);
        bool is_sampled = interval && strtoll(interval, NULL, 10) > 0;
        coverage->sampled[kind] += is_sampled;
        for (size_t i = first_jvm; !is_sampled && i < model->jvms.count; i++) {
            model->jvms.items[i].unsampled_kinds |=
                EVENT_KINDS[kind].interval_fact ? 1U << kind : 0;
        }
    }
}

void coverage_warn(const struct coverage *coverage, struct model *model)
{
    for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        size_t sampled = coverage->sampled[kind];
        if (model_wants(model, kind) && sampled > 0 && sampled < coverage->recordings) {
            model_warn_of(
                model, TOPIC_OF(kind),
                "The metric '%s' was recorded in only %zu of the %zu recordings. Its rates "
                "are divided by the time of those alone.",
                EVENT_KINDS[kind].value_metric.name, sampled, coverage->recordings);
        }
    }
}
