#include "analyzer/model/model.h"

#include <stdlib.h>
#include <string.h>

const char *const STATE_NAMES[STATE_COUNT] = {"unknown", "running",  "blocked", "waiting",
                                              "parked",  "sleeping", "io"};
const char *const TLAB_NAMES[TLAB_COUNT] = {"unknown", "inside", "outside"};

const char *model_fact(const struct model *model, const char *key)
{
    uint32_t wanted = interner_find(&model->strings, key, strlen(key));
    for (size_t i = model->facts.count; i-- > 0;) {
        if (model->facts.items[i].key == wanted) {
            return model_text(model, model->facts.items[i].value);
        }
    }
    return NULL;
}

int64_t model_fact_number(const struct model *model, const char *key)
{
    const char *value = model_fact(model, key);
    return value ? strtoll(value, NULL, 10) : 0;
}

int64_t span_overlap(struct span first, struct span second)
{
    int64_t start = first.start_ns > second.start_ns ? first.start_ns : second.start_ns;
    int64_t end = first.end_ns < second.end_ns ? first.end_ns : second.end_ns;
    return end > start ? end - start : 0;
}

int64_t model_recorded_ns(const struct model *model, struct span window)
{
    int64_t recorded = 0;
    for (size_t i = 0; i < model->spans.count; i++) {
        recorded += span_overlap(model->spans.items[i], window);
    }
    return recorded;
}
