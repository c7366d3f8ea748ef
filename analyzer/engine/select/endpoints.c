#include "analyzer/engine/select/endpoints.h"

#include "analyzer/engine/model/cut_second.h"
#include "profile/format.h"

#include <math.h>
#include <string.h>

/* What is being added up into a request_sum. */
struct gathering {
    struct request_sum sum;
    struct latencies *latencies;
    double cut_max_ns; /* the longest time in the seconds that the window cuts through */
    double latency_ns;
    double unfollowed_ns;
    double handed_on_count;
};

double view_share_of(const struct view *view, const struct request_stats *stats)
{
    if (view->keeps_endpoint && !view->keeps_endpoint[stats->context]) {
        return 0;
    }
    return request_stats_share(stats, view_bounds(view));
}

bool view_has_request(const struct view *view, const struct record *request)
{
    return (!view->keeps_endpoint || view->keeps_endpoint[request->context]) &&
           view_contains(view, request->start_ns + request->length_ns);
}

static void add_amount(struct request_amount *amount, int64_t sum, double squares, double share)
{
    amount->sum += sum < 0 ? NAN : share * (double)sum;
    amount->squares += share * squares;
}

/* Adds those of the second's requests that the view selects, and returns how many they are. */
static struct cut_count add_latencies(struct latencies *latencies, const struct view *view,
                                      const struct request_stats *stats)
{
    struct cut_second cut;
    cut_second_fill(&cut, view->model, stats, view_bounds(view));
    struct cut_count sum = {0};
    for (uint32_t i = 0; i < stats->bucket_count; i++) {
        struct latency_count each = view->model->latency_counts.items[stats->first_bucket + i];
        struct cut_count inside = cut_second_count(&cut, each);
        double slow_share = view->keeps_request
                                ? latency_share_above((uint32_t)each.bucket, view->slower_than_ns,
                                                      (double)stats->max_latency_ns)
                                : 1;
        latencies->counts[each.bucket] += slow_share * inside.count;
        sum.count += slow_share * inside.count;
        sum.estimated += slow_share * inside.estimated;
    }
    latencies->total += sum.count;
    return sum;
}

static void gather(struct gathering *gathering, const struct view *view,
                   const struct request_stats *stats)
{
    double share = view_share_of(view, stats);
    double above_ns = view->keeps_request ? view->slower_than_ns : -1;
    if (share == 0 || (double)stats->max_latency_ns <= above_ns) {
        return;
    }
    struct latencies *latencies = gathering->latencies;
    double *max_ns = share < 1 ? &gathering->cut_max_ns : &latencies->max_ns;
    *max_ns = fmax(*max_ns, (double)stats->max_latency_ns);
    struct cut_count counted = add_latencies(latencies, view, stats);
    if (!view->keeps_request) { /* the count must fit the sums, which can only be shared out */
        counted.count = counted.estimated = share * (double)stats->count;
    }
    double count = counted.count;

    struct request_sum *sum = &gathering->sum;
    sum->count += count;
    /* A second that lies almost wholly inside the window leaves almost nothing to estimate. */
    sum->estimated_count += share < 1 ? counted.estimated * fmin(1, (1 - share) / share) : 0;
    sum->errors += share * (double)stats->errors;
    sum->async_count += share * (double)stats->async_count;
    add_amount(&sum->cpu, stats->cpu_ns, stats->cpu_squares, share);
    add_amount(&sum->alloc, stats->alloc_bytes, stats->alloc_squares, share);
    gathering->latency_ns += share * (double)stats->latency_ns;
    gathering->unfollowed_ns += share * (double)stats->unfollowed_ns;
    /* Without an asynchronous request, the time is that of virtual threads, which are followed
     * whenever they run. */
    if (stats->async_count > 0 && stats->latency_ns > 0) {
        gathering->handed_on_count +=
            count * (double)stats->unfollowed_ns / (double)stats->latency_ns;
    }
}

/* The slowest request of a cut second may have ended outside the window. The slowest few of each
 * second are kept one by one, and tell. */
static double longest_in_window(const struct gathering *gathering, const struct view *view)
{
    const struct model *model = view->model;
    const struct request_sum *sum = &gathering->sum;
    double max_ns = gathering->latencies->max_ns;
    if (gathering->cut_max_ns <= max_ns) {
        return max_ns;
    }
    uint32_t name = context_label(model_context_at(model, sum->context), KEY_REQUEST);
    double above_ns = view->keeps_request ? view->slower_than_ns : 0;
    for (size_t i = 0; i < model->records[RECORD_REQUEST].count; i++) {
        const struct record *request = &model->records[RECORD_REQUEST].items[i];
        if ((double)request->length_ns > fmax(max_ns, above_ns) &&
            view_has_request(view, request) &&
            (!sum->name ||
             context_label(model_context_at(model, request->context), KEY_REQUEST) == name)) {
            max_ns = (double)request->length_ns;
        }
    }
    return max_ns > 0 ? max_ns : gathering->cut_max_ns;
}

static struct request_sum finish(const struct gathering *gathering, const struct view *view)
{
    struct request_sum sum = gathering->sum;
    struct latencies *latencies = gathering->latencies;
    latencies->max_ns = longest_in_window(gathering, view);
    sum.mean_ns = gathering->latency_ns / sum.count;
    sum.p50_ns = latencies_percentile(latencies, 50);
    sum.p90_ns = latencies_percentile(latencies, 90);
    sum.p99_ns = latencies_percentile(latencies, 99);
    sum.max_ns = latencies_percentile(latencies, 100);
    sum.unfollowed_share =
        gathering->latency_ns > 0 ? gathering->unfollowed_ns / gathering->latency_ns : 0;
    sum.handed_on_share = sum.count > 0 ? gathering->handed_on_count / sum.count : 0;
    if (view->keeps_request) {
        sum.mean_ns = latencies_between(latencies, -1, INFINITY).mean_ns;
        sum.errors = sum.async_count = sum.cpu.sum = sum.alloc.sum = NAN;
    }
    return sum;
}

struct request_sum view_requests(const struct view *view, struct latencies *latencies)
{
    struct latencies unwanted;
    struct gathering gathering = {.latencies = latencies ? latencies : &unwanted};
    memset(gathering.latencies, 0, sizeof *gathering.latencies);
    for (size_t i = 0; i < view->model->request_stats.count; i++) {
        gather(&gathering, view, &view->model->request_stats.items[i]);
    }
    return finish(&gathering, view);
}

struct span view_span_of_requests(const struct view *view)
{
    struct span window = view->window;
    struct span span = {window.end_ns, window.start_ns};
    for (size_t i = 0; i < view->model->request_stats.count; i++) {
        const struct request_stats *stats = &view->model->request_stats.items[i];
        struct span second = request_stats_span(stats);
        if (span_overlap(second, window) > 0) {
            span.start_ns = second.start_ns < span.start_ns ? second.start_ns : span.start_ns;
            span.end_ns = second.end_ns > span.end_ns ? second.end_ns : span.end_ns;
        }
    }
    span.start_ns = span.start_ns > window.start_ns ? span.start_ns : window.start_ns;
    span.end_ns = span.end_ns < window.end_ns ? span.end_ns : window.end_ns;
    return span.end_ns > span.start_ns ? span : (struct span){window.start_ns, window.start_ns};
}

static int compare_total_times(const void *left_pointer, const void *right_pointer)
{
    const struct request_sum *left = left_pointer;
    const struct request_sum *right = right_pointer;
    int order = COMPARE(right->count * right->mean_ns, left->count * left->mean_ns);
    return order ? order : strcmp(left->name, right->name);
}

struct endpoints view_endpoints(const struct view *view, struct arena *arena)
{
    const struct model *model = view->model;
    size_t stats_count = model->request_stats.count;
    size_t context_count = stats_count ? model->contexts.keys.count : 0;
    /* Links each name's figures into a list. Indexes are stored plus one, so that 0 ends a list. */
    uint32_t *firsts = ARENA_NEW(arena, uint32_t, context_count);
    uint32_t *nexts = ARENA_NEW(arena, uint32_t, stats_count);
    size_t name_count = 0;
    for (size_t i = stats_count; firsts && nexts && i-- > 0;) {
        uint32_t *first = &firsts[model->request_stats.items[i].context];
        name_count += *first == 0;
        nexts[i] = *first;
        *first = (uint32_t)i + 1;
    }
    struct endpoints endpoints = {ARENA_NEW(arena, struct request_sum, name_count), 0};
    for (uint32_t context = 0; name_count > 0 && endpoints.items && context < context_count;
         context++) {
        if (firsts[context] == 0) {
            continue;
        }
        struct latencies latencies = {.total = 0};
        uint32_t name = context_label(model_context_at(model, context), KEY_REQUEST);
        struct gathering gathering = {{model_text(model, name), context, .count = 0},
                                      .latencies = &latencies};
        for (uint32_t next = firsts[context]; next != 0; next = nexts[next - 1]) {
            gather(&gathering, view, &model->request_stats.items[next - 1]);
        }
        if (gathering.sum.count > 0) {
            endpoints.items[endpoints.count++] = finish(&gathering, view);
        }
    }
    array_sort(endpoints.items, endpoints.count, sizeof *endpoints.items, compare_total_times);
    return endpoints;
}

struct view view_with_endpoint(const struct view *view, const struct request_sum *endpoint,
                               struct arena *arena)
{
    const struct model *model = view->model;
    uint32_t name = context_label(model_context_at(model, endpoint->context), KEY_REQUEST);
    bool *has_name = ARENA_NEW(arena, bool, model->contexts.keys.count);
    bool *is_kept = ARENA_NEW(arena, bool, model->contexts.keys.count);
    struct view changed = *view;
    if (has_name && is_kept) {
        for (uint32_t id = 0; id < model->contexts.keys.count; id++) {
            has_name[id] = context_label(model_context_at(model, id), KEY_REQUEST) == name;
            is_kept[id] = has_name[id] && view->keeps_context[id];
        }
        changed.keeps_endpoint = has_name;
        changed.keeps_context = is_kept;
    }
    return changed;
}

void view_select_slow(struct view *view, struct arena *arena)
{
    const struct model *model = view->model;
    struct slowness slowness = view->selection->slower_than;
    if (!slowness.is_set) {
        return;
    }
    view->keeps_request = NULL;
    view->slower_than_ns = slowness.value;
    if (slowness.is_percentile) {
        struct latencies latencies;
        view_requests(view, &latencies);
        view->slower_than_ns =
            latencies.total > 0 ? latencies_edge(&latencies, slowness.value) : INFINITY;
    }
    bool *is_slow = ARENA_NEW(arena, bool, model->request_count);
    for (size_t i = 0; is_slow && i < model->records[RECORD_REQUEST].count; i++) {
        const struct record *request = &model->records[RECORD_REQUEST].items[i];
        is_slow[request->request] =
            request->request && (double)request->length_ns > view->slower_than_ns;
    }
    view->keeps_request = is_slow;
}

struct request_amount request_amount_of(const struct view *view, const struct request_sum *sum)
{
    const struct selection *selection = view->selection;
    bool is_whole =
        !selection_names_threads(selection) && !selection->root && !selection->own.count;
    for (size_t i = 0; i < selection->labels.count; i++) {
        is_whole &= strcmp(selection->labels.items[i].key, FORMAT_LABEL_REQUEST) == 0;
    }
    if (is_whole && (view->metric == METRIC_CPU || view->metric == METRIC_ALLOC)) {
        return view->metric == METRIC_CPU ? sum->cpu : sum->alloc;
    }
    return (struct request_amount){NAN, NAN};
}

const char *why_no_requests(const struct model *model)
{
    const char *setting = model_fact(model, FACT_REQUESTS);
    if (!setting) {
        return model_fact(model, FACT_AGENT_VERSION)
                   ? "it was recorded by an agent that did not follow requests yet"
                   : "of other tools' files, only those with spans or method traces have requests";
    }
    return strcmp(setting, "off") == 0 ? "it was recorded with requests=off"
                                       : "none ended in a server that the agent knows; "
                                         "trace=CLASS.METHOD makes any method a request";
}
