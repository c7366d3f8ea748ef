/* The events that give the process's resident size, its limit and its parts. */
#include <stdio.h>
#include <string.h>

#include "analyzer/formats/jfr/handlers.h"
#include "analyzer/formats/jfr/merge.h"
#include "jfr/jdk_types.h"
#include "profile/format.h"
#include "profile/memory_parts.h"

#define MAX_GAUGE_NAME_SIZE 80
#define MILLICORES_PER_CORE 1000

static struct gauge level_of(struct jfr_value event, const char *field)
{
    return (struct gauge){model_clamp(jfr_value_time_ns(event, "startTime", 0)),
                          .value = jfr_value_integer(event, field, UNKNOWN_AMOUNT)};
}

/* Our own exports have every level but the resident size in an event of their own as well. */
static void add_from_jdk(struct merge *merge, const char *name, struct gauge level)
{
    if (merge->writer != WRITER_JVMPROF) {
        model_add_gauge(merge->model, name, level);
        model_add_gauge(merge->model, GAUGE_PARTS_COMMITTED,
                        (struct gauge){level.time_ns, .value = 1});
    }
}

static void handle_resident_size(struct merge *merge, struct jfr_value event)
{
    if (merge->writer == WRITER_JVMPROF) {
        model_add_gauge(merge->model, GAUGE_RESIDENT, level_of(event, "size"));
    }
    add_from_jdk(merge, GAUGE_RESIDENT, level_of(event, "size"));
}

static void handle_direct_buffers(struct merge *merge, struct jfr_value event)
{
    add_from_jdk(merge, MEMORY_PARTS[PART_DIRECT_BUFFERS].gauge, level_of(event, "memoryUsed"));
}

/* Without a limit it is -1, or with cgroup version 1 perhaps a huge number. */
static void handle_container(struct merge *merge, struct jfr_value event)
{
    struct gauge limit = level_of(event, "memoryLimit");
    int64_t quota_ns = jfr_value_span_ns(event, "cpuQuota", 0);
    int64_t period_ns = jfr_value_span_ns(event, "cpuSlicePeriod", 0);

    if (quota_ns > 0 && period_ns > 0) {
        int64_t millicores = saturated_product(quota_ns, MILLICORES_PER_CORE) / period_ns;
        model_add_gauge(merge->model, GAUGE_CGROUP_QUOTA,
                        (struct gauge){limit.time_ns, .value = millicores});
    }
    if (limit.value > 0 && limit.value < MODEL_TIME_LIMIT) {
        model_add_gauge(merge->model, GAUGE_CGROUP_MEMORY_LIMIT, limit);
    }
}

/* PART_COUNT for "Other", which is mostly the direct buffers. */
static enum memory_part part_of_category(const char *name)
{
    static const struct {
        const char *name;
        enum memory_part part;
    } CATEGORIES[] = {
        {"Java Heap", PART_HEAP},
        {"Class", PART_METASPACE},
        {"Metaspace", PART_METASPACE},
        {"Code", PART_CODE_CACHE},
        {"Thread Stack", PART_THREAD_STACKS},
        {"Shared class space", PART_LIBRARIES},
        {"Other", PART_COUNT},
    };

    for (size_t i = 0; i < COUNT_OF(CATEGORIES); i++) {
        if (strcmp(name, CATEGORIES[i].name) == 0) {
            return CATEGORIES[i].part;
        }
    }
    return PART_JVM;
}

/* The categories of one period follow each other, and have the same time. */
static void handle_tracked_memory(struct merge *merge, struct jfr_value event)
{
    struct gauge level = level_of(event, "committed");
    const char *category = event_text(merge, event, "type");
    enum memory_part part = part_of_category(category);
    char name[MAX_GAUGE_NAME_SIZE];

    if (level.value <= 0) {
        return;
    }
    if (snprintf(name, sizeof(name), GAUGE_TRACKED_PREFIX "%s", category) < (int)sizeof(name)) {
        model_add_gauge(merge->model, name, level);
    }
    if (part == PART_COUNT) {
        return;
    }
    gauge_series series = model_gauges(merge->model, MEMORY_PARTS[part].gauge);
    struct gauge *last = series.count > 0 ? &series.items[series.count - 1] : NULL;
    if (last && last->time_ns == level.time_ns && last->process == merge->process) {
        last->value = saturated_sum(last->value, level.value);
    } else {
        model_add_gauge(merge->model, MEMORY_PARTS[part].gauge, level);
    }
}

static void handle_exported_level(struct merge *merge, struct jfr_value event)
{
    model_add_gauge(merge->model, event_text(merge, event, "name"), level_of(event, "value"));
}

const struct event_handler MEMORY_HANDLERS[] = {
    {"jdk.ResidentSetSize", handle_resident_size},
    {"jdk.DirectBufferStatistics", handle_direct_buffers},
    {"jdk.ContainerConfiguration", handle_container},
    {"jdk.NativeMemoryUsage", handle_tracked_memory},
    {JFR_MEMORY_LEVEL_EVENT, handle_exported_level},
    {0},
};
