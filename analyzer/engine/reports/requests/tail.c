#include "analyzer/engine/reports/requests/tail.h"

#include "analyzer/engine/reports/describe.h"
#include "analyzer/engine/reports/requests/table.h"

#define DEFAULT_PERCENTILE 99
#define TYPICAL_FROM_PERCENT 25
#define TYPICAL_TO_PERCENT 75
/* If less than this share of a group's requests has records, those are biased towards high CPU
 * use. */
#define REPRESENTATIVE_SHARE 0.8
#define MIN_ROW_SHARE 0.005

enum {
    GROUP_TYPICAL,
    GROUP_SLOW,
    GROUP_COUNT,
    BUCKETS_PER_STRATUM = 8,
    STRATUM_COUNT = LATENCY_BUCKET_COUNT / BUCKETS_PER_STRATUM,
    MIN_CPU_SAMPLES = 30,
    FEW_REQUESTS = 10,
};

/* The requests that are longer than the first time, and no longer than the second. */
struct length_range {
    double above_ns;
    double up_to_ns;
};

/* A weighted mean. */
struct moments {
    double weight;
    double sum;
    double squares;
};

static bool is_member(const struct view *view, const struct record *request,
                      struct length_range range)
{
    return (double)request->length_ns > range.above_ns &&
           (double)request->length_ns <= range.up_to_ns && view_has_request(view, request);
}

static size_t stratum_of(const struct record *request)
{
    return latency_bucket((uint64_t)request->length_ns) / BUCKETS_PER_STRATUM;
}

static void observe(struct moments *moments, double value, double weight)
{
    moments->weight += weight;
    moments->sum += weight * value;
    moments->squares += weight * value * value;
}

/* The error vanishes if every request of the group has a record. */
static struct mean_time mean_of(struct moments moments, double records, double count)
{
    double mean = moments.sum / moments.weight;
    double spread = fmax(0, moments.squares / moments.weight - mean * mean);
    return (struct mean_time){mean, spread * fmax(0, 1 - records / count) / records};
}

/* Longer requests are kept more often, so each record stands for the others of about its length. */
static struct request_group measure_group(const struct view *view,
                                          const struct latencies *latencies,
                                          struct length_range range, double *record_count)
{
    const struct record *requests = view->model->records[RECORD_REQUEST].items;
    size_t count = view->model->records[RECORD_REQUEST].count;
    double kept[STRATUM_COUNT] = {0};
    double weights[STRATUM_COUNT] = {0};
    *record_count = 0;
    for (size_t i = 0; i < count; i++) {
        bool is_kept = is_member(view, &requests[i], range);
        kept[stratum_of(&requests[i])] += is_kept;
        *record_count += is_kept;
    }
    for (uint32_t stratum = 0; stratum < STRATUM_COUNT; stratum++) {
        if (kept[stratum] > 0) {
            double above_ns = (double)latency_bucket_start_ns(stratum * BUCKETS_PER_STRATUM) - 1;
            double up_to_ns =
                (double)latency_bucket_start_ns((stratum + 1) * BUCKETS_PER_STRATUM) - 1;
            struct latency_range all = latencies_between(latencies, fmax(above_ns, range.above_ns),
                                                         fmin(up_to_ns, range.up_to_ns));
            weights[stratum] = fmax(1, all.count / kept[stratum]);
        }
    }
    struct moments cpu = {0};
    struct moments gc = {0};
    for (size_t i = 0; i < count; i++) {
        const struct record *request = &requests[i];
        if (is_member(view, request, range)) {
            double weight = weights[stratum_of(request)];
            observe(&cpu,
                    request->numbers[REQUEST_CPU] < 0 ? NAN : (double)request->numbers[REQUEST_CPU],
                    weight);
            observe(&gc, request_gc_ns(view, request), weight);
        }
    }
    struct latency_range all = latencies_between(latencies, range.above_ns, range.up_to_ns);
    return (struct request_group){all.count, all.mean_ns, mean_of(cpu, *record_count, all.count),
                                  mean_of(gc, *record_count, all.count)};
}

static size_t count_cpu_samples(const struct model *model, const uint32_t *group_of, uint32_t group)
{
    const struct events *events = &model->events[EVENT_CPU];
    size_t count = 0;
    for (size_t i = 0; events->request && i < events->length; i++) {
        count += group_of[events->request[i]] == group + 1;
    }
    return count;
}

/* Replaces the parts of both groups by their differences. */
static void subtract_typical(struct time_parts *parts)
{
    array_sort(parts->items, parts->count, sizeof *parts->items, time_parts_by_line);
    size_t kept = 0;
    for (size_t i = 0; i < parts->count; i++) {
        struct time_part part = parts->items[i];
        part.time.ns *= part.group == GROUP_SLOW ? 1 : -1;
        if (kept > 0 && time_parts_by_line(&parts->items[kept - 1], &part) == 0) {
            parts->items[kept - 1].time.ns += part.time.ns;
            parts->items[kept - 1].time.variance += part.time.variance;
        } else {
            parts->items[kept++] = part;
        }
    }
    parts->count = kept;
    array_sort(parts->items, kept, sizeof *parts->items, time_parts_by_time);
}

/* A second that the window cuts through lends it a share of the requests that have no record. Those
 * that are longer than the window's longest would be slow requests that no sample can explain. */
static void drop_beyond_longest(struct latencies *latencies)
{
    for (uint32_t bucket = latency_bucket((uint64_t)fmin(latencies->max_ns, MAX_LATENCY_NS)) + 1;
         bucket < LATENCY_BUCKET_COUNT; bucket++) {
        latencies->total -= latencies->counts[bucket];
        latencies->counts[bucket] = 0;
    }
}

static bool has_any_record(const struct view *view)
{
    for (size_t i = 0; i < view->model->records[RECORD_REQUEST].count; i++) {
        if (view_has_request(view, &view->model->records[RECORD_REQUEST].items[i])) {
            return true;
        }
    }
    return false;
}

struct tail tail_measure(const struct view *view, struct arena *arena)
{
    const struct model *model = view->model;
    struct view all = *view;
    all.keeps_request = NULL;
    struct latencies latencies;
    bool is_cut = view_requests(&all, &latencies).estimated_count > 0;
    drop_beyond_longest(&latencies);
    struct tail tail = {.above_ns = view->keeps_request
                                        ? view->slower_than_ns
                                        : latencies_edge(&latencies, DEFAULT_PERCENTILE)};
    tail.lacks_records = is_cut && !has_any_record(&all);
    uint32_t *group_of = ARENA_NEW(arena, uint32_t, model->request_count);
    if (!group_of || tail.lacks_records || latencies.total == 0) {
        return tail;
    }
    struct length_range ranges[GROUP_COUNT] = {
        {latencies_edge(&latencies, TYPICAL_FROM_PERCENT),
         fmin(tail.above_ns, latencies_edge(&latencies, TYPICAL_TO_PERCENT))},
        {tail.above_ns, INFINITY},
    };
    if (ranges[GROUP_TYPICAL].above_ns >= ranges[GROUP_TYPICAL].up_to_ns) {
        ranges[GROUP_TYPICAL] = (struct length_range){-1, tail.above_ns};
    }
    struct request_group groups[GROUP_COUNT];
    for (uint32_t group = 0; group < GROUP_COUNT; group++) {
        for (size_t i = 0; i < model->records[RECORD_REQUEST].count; i++) {
            const struct record *request = &model->records[RECORD_REQUEST].items[i];
            if (request->request && is_member(&all, request, ranges[group])) {
                group_of[request->request] = group + 1;
            }
        }
        groups[group] = measure_group(&all, &latencies, ranges[group], &tail.slow_records);
        if (tail.slow_records < REPRESENTATIVE_SHARE * groups[group].count &&
            count_cpu_samples(model, group_of, group) >= MIN_CPU_SAMPLES) {
            groups[group].cpu.ns = NAN;
        }
    }
    tail.typical = groups[GROUP_TYPICAL];
    tail.slow = groups[GROUP_SLOW];
    if (tail.slow.count > 0) {
        tail.extra = time_parts_of(&all, group_of, groups, GROUP_COUNT, arena);
        subtract_typical(&tail.extra);
    }
    return tail;
}

static double extra_ns(const struct tail *tail)
{
    return tail->slow.length_ns - (tail->typical.count > 0 ? tail->typical.length_ns : 0);
}

const char *tail_text(const struct tail *tail, struct arena *arena)
{
    return arena_format(arena, "%s%s: %s", quantity_format(extra_ns(tail), UNIT_NANOSECONDS).text,
                        tail->typical.count > 0 ? " more" : "",
                        time_parts_text(tail->extra.items, tail->extra.count, arena));
}

static void describe_tail(const struct view *view, const struct tail *tail, struct result *result)
{
    const char *names = requests_name_text(view, &result->arena);
    if (tail->slow.count > 0) {
        if (round(tail->slow.count) <= 1) {
            result_say(result, "%s: the slowest request took %s.", names,
                       quantity_format(tail->slow.length_ns, UNIT_NANOSECONDS).text);
        } else {
            result_say(result, "%s: %s requests took over %s, and %s on average.", names,
                       quantity_format(round(tail->slow.count), UNIT_COUNT).text,
                       quantity_format(tail->above_ns, UNIT_NANOSECONDS).text,
                       quantity_format(tail->slow.length_ns, UNIT_NANOSECONDS).text);
        }
        if (tail->typical.count > 0) {
            result_say(result, "A typical one took %s.",
                       quantity_format(tail->typical.length_ns, UNIT_NANOSECONDS).text);
        }
        result_say(result, "%s.", tail_text(tail, &result->arena));
    }
    struct table *record = result_table(result, TABLE_RECORD, NULL, NULL);
    record_text(record, (struct column){.key = "name"}, names);
    describe_window(view, record);
    const struct {
        const char *key;
        double value;
    } fields[] = {
        {"slower_than_ns", round(tail->above_ns)},
        {"slow_count", round(tail->slow.count)},
        {"slow_mean_ns", tail->slow.count > 0 ? round(tail->slow.length_ns) : NAN},
        {"typical_count", round(tail->typical.count)},
        {"typical_mean_ns", tail->typical.count > 0 ? round(tail->typical.length_ns) : NAN},
        {"extra_ns", tail->slow.count > 0 ? round(extra_ns(tail)) : NAN},
    };
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        record_number(record, (struct column){fields[i].key, NULL, UNIT_NUMBER, 0},
                      fields[i].value);
    }
}

static void add_notes(const struct view *view, const struct tail *tail, struct result *result)
{
    if (tail->lacks_records) {
        result_note(result, "None of the requests that were kept one by one ended in this window, "
                            "so there is nothing to explain. Take whole seconds.");
    }
    if (tail->slow.count <= 0) {
        return;
    }
    if (tail->typical.count <= 0) {
        result_note(
            result,
            "Every request counts as slow, so this is their whole time, and not the extra.");
    }
    if (tail->slow.count < FEW_REQUESTS) {
        result_note(result, "With so few slow requests, one of them can decide the order. A longer "
                            "run, or --slower-than p90, has more.");
    }
    if (tail->slow_records > 0 && isnan(tail->slow.gc.ns)) {
        result_note(result, "Time in GC pauses is not known here, and counts as waiting for a CPU: "
                            "the input has no pauses, or is of several JVMs at once.");
    }
    for (size_t i = 0; i < tail->extra.count; i++) {
        const struct time_part *part = &tail->extra.items[i];
        if (part->cause == CAUSE_UNKNOWN && part->time.ns > extra_ns(tail) / 10) {
            result_note(
                result,
                "Time is unknown where no wall sample met these requests: they %s, waited on "
                "another thread or as an unmounted virtual thread, or wall time was not recorded.",
                view->model->events[EVENT_WALL].length ? "were too few or too short" : "have none");
        }
    }
}

void tail_report(const struct view *view, size_t limit, struct result *result)
{
    struct tail tail = tail_measure(view, &result->arena);
    describe_tail(view, &tail, result);
    const struct column columns[] = {
        {"extra_ns", "EXTRA", UNIT_NANOSECONDS, COLUMN_SIGNED},
        {"margin", "+-", UNIT_NANOSECONDS, 0},
        {"cause", "CAUSE", UNIT_TEXT, 0},
        {"name", "OWN CODE", UNIT_NAME, 0},
    };
    struct table *table = result_table(result, TABLE_ROWS, "rows", NULL);
    table_columns(table, columns, COUNT_OF(columns));
    for (size_t i = 0; i < tail.extra.count; i++) {
        const struct time_part *part = &tail.extra.items[i];
        if (limit == 0 || (i < limit && part->time.ns >= extra_ns(&tail) * MIN_ROW_SHARE)) {
            table_row(table, 0);
            table_set_frame(table, part->frame);
            table_number(table, round(part->time.ns));
            table_number(table, round(Z_95 * sqrt(part->time.variance)));
            table_text(table, CAUSES[part->cause].name);
            table_text(table, part->name);
        }
    }
    add_notes(view, &tail, result);
    requests_notes(view, result);
}
