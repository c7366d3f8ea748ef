#include "analyzer/engine/select/metric.h"

#include "profile/format.h"

struct metric_description metric_describe(enum metric metric)
{
    unsigned position = 0;
    for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        const struct event_kind_description *row = &EVENT_KINDS[kind];
        if (row->value_metric.name && position++ == metric) {
            return (struct metric_description){row->value_metric.name, row->value_metric.title,
                                               kind, false};
        }
        if (row->count_metric.name && position++ == metric) {
            return (struct metric_description){row->count_metric.name, row->count_metric.title,
                                               kind, true};
        }
    }
    return (struct metric_description){0};
}

int metric_count(void)
{
    int count = 0;
    while (metric_describe(count).name) {
        count++;
    }
    return count;
}

enum unit metric_usual_unit(enum metric metric)
{
    return metric_describe(metric).adds_counts ? UNIT_COUNT : metric_row(metric)->unit;
}

enum unit metric_unit(const struct model *model, enum metric metric)
{
    return metric_describe(metric).adds_counts ? UNIT_COUNT
                                               : model->events[metric_kind(metric)].unit;
}

const char *metric_title(const struct model *model, enum metric metric)
{
    const char *title = model->events[metric_kind(metric)].title;
    return title ? title : metric_describe(metric).title;
}

const char *metric_unit_name(const struct model *model, enum metric metric)
{
    return event_unit_name(metric_unit(model, metric));
}

bool kind_was_recorded(const struct model *model, enum event_kind kind)
{
    const char *fact = EVENT_KINDS[kind].interval_fact;
    for (size_t i = 0; EVENT_KINDS[kind].shape == SHAPE_SNAPSHOT && i < model->snapshots.count;
         i++) {
        if (model->snapshots.items[i].kind == kind) {
            return true;
        }
    }
    return model->events[kind].length > 0 ||
           (kind == EVENT_LIVE && model_may_have_unread(model, FACT_LIVE)) ||
           (fact && model_fact_number(model, fact) > 0);
}
