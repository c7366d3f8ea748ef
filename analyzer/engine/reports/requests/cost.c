#include "analyzer/engine/reports/requests/cost.h"

#include "profile/format.h"

#include <stdlib.h>
#include <string.h>

/* An early second is cold if a request in it costs this much more than in the later half. */
#define COLD_FACTOR 1.1

enum {
    MIN_SECONDS_FOR_SPREAD = 5
};

/* Sums over the seconds of one name, from which the spread of its cost between seconds follows. */
struct seconds {
    double count;
    double requests;
    double amount;
    double request_squares; /* of each single request's amount */
    double amount_squares;  /* of each second's amount */
    double products;        /* of each second's amount and requests */
    double count_squares;   /* of each second's requests */
};

/* The figures of one name. Its seconds count from the first that has requests in the view. */
struct endpoint_seconds {
    bool has_begun;
    bool is_cold;        /* the view has the name's first second after the JVM's launch */
    size_t second_count; /* in all */
    size_t seconds_seen; /* so far, in one pass over them */
    size_t seconds_left_out;
    struct seconds steady; /* the later half */
    struct seconds kept;
};

static void add_seconds(struct seconds *sum, struct seconds part)
{
    sum->count += part.count;
    sum->requests += part.requests;
    sum->amount += part.amount;
    sum->request_squares += part.request_squares;
    sum->amount_squares += part.amount_squares;
    sum->products += part.products;
    sum->count_squares += part.count_squares;
}

static struct seconds second_of(const struct view *view, const struct request_stats *stats)
{
    bool is_cpu = view->metric == METRIC_CPU;
    double share = view_share_of(view, stats);
    double requests = share * (double)stats->count;
    double amount = share * (double)(is_cpu ? stats->cpu_ns : stats->alloc_bytes);
    double squares = share * (is_cpu ? stats->cpu_squares : stats->alloc_squares);
    return (struct seconds){
        share, requests, amount, squares, amount * amount, amount * requests, requests * requests};
}

/* A table by context, with each name's count of seconds and its later half. */
static struct endpoint_seconds *find_steady_costs(const struct view *view, bool skips_cold,
                                                  struct arena *arena)
{
    const struct model *model = view->model;
    const char *attached = model_fact(model, FACT_ATTACHED);
    bool may_be_cold = skips_cold && attached && strcmp(attached, "false") == 0;
    struct endpoint_seconds *table =
        ARENA_NEW(arena, struct endpoint_seconds, model->contexts.keys.count);
    for (size_t i = 0; table && i < model->request_stats.count; i++) {
        const struct request_stats *stats = &model->request_stats.items[i];
        struct endpoint_seconds *endpoint = &table[stats->context];
        bool is_in_view = second_of(view, stats).requests > 0;
        endpoint->is_cold |= may_be_cold && !endpoint->has_begun && is_in_view;
        endpoint->has_begun = true;
        endpoint->second_count += is_in_view;
    }
    for (size_t i = 0; table && i < model->request_stats.count; i++) {
        struct endpoint_seconds *endpoint = &table[model->request_stats.items[i].context];
        struct seconds second = second_of(view, &model->request_stats.items[i]);
        if (second.requests > 0 && endpoint->seconds_seen++ >= endpoint->second_count / 2) {
            add_seconds(&endpoint->steady, second);
        }
    }
    return table;
}

/* Leaves out a cold name's first seconds for as long as they cost more than its later half. */
static void keep_warm_seconds(struct endpoint_seconds *table, const struct view *view,
                              struct request_costs *costs)
{
    const struct model *model = view->model;
    for (size_t i = 0; i < model->request_stats.count; i++) {
        struct endpoint_seconds *endpoint = &table[model->request_stats.items[i].context];
        struct seconds second = second_of(view, &model->request_stats.items[i]);
        if (second.requests <= 0) {
            continue;
        }
        bool is_in_first_half = endpoint->seconds_left_out < endpoint->second_count / 2;
        if (endpoint->is_cold && endpoint->kept.count == 0 && is_in_first_half &&
            second.amount / second.requests >
                COLD_FACTOR * endpoint->steady.amount / endpoint->steady.requests) {
            endpoint->seconds_left_out++;
            costs->skips_cold_start = true;
        } else {
            add_seconds(&endpoint->kept, second);
        }
    }
}

/* The counters are exact, but another run would get other requests. There are two estimates of how
 * much that matters: the spread between requests, which assumes that they come at random, and the
 * spread between seconds, which does not. Allocation depends only on the code and its input, so it
 * takes the smaller estimate. CPU time also drifts with the machine, so it takes the larger. */
static double variance_of(const struct seconds *sum, enum metric metric)
{
    double each = sum->amount / sum->requests;
    double by_request = fmax(0, sum->request_squares / sum->requests - each * each) / sum->requests;
    if (sum->count < MIN_SECONDS_FOR_SPREAD) {
        return by_request;
    }
    double deviations =
        sum->amount_squares - 2 * each * sum->products + each * each * sum->count_squares;
    double by_second =
        fmax(0, deviations) * sum->count / (sum->count - 1) / (sum->requests * sum->requests);
    return metric == METRIC_CPU ? fmax(by_request, by_second) : fmin(by_request, by_second);
}

static void measure_exactly(struct request_costs *costs, const struct view *view, bool skips_cold,
                            struct arena *arena)
{
    struct endpoint_seconds *table = find_steady_costs(view, skips_cold, arena);
    if (!table) {
        return;
    }
    keep_warm_seconds(table, view, costs);
    for (size_t i = 0; i < costs->count; i++) {
        struct endpoint_cost *cost = &costs->items[i];
        const struct endpoint_seconds *endpoint = &table[cost->requests->context];
        cost->each = endpoint->kept.amount / endpoint->kept.requests;
        cost->variance = variance_of(&endpoint->kept, view->metric);
        /* With nothing later to compare it to, all of a first second could be class loading. */
        if (endpoint->is_cold && endpoint->second_count == 1) {
            cost->variance += cost->each * cost->each;
            costs->has_only_cold_name = true;
        }
    }
}

static void measure_samples(struct request_costs *costs, const struct view *view,
                            struct arena *arena)
{
    const struct model *model = view->model;
    /* The position of each name's cost, plus one, by its string. */
    uint32_t *positions = ARENA_NEW(arena, uint32_t, model->strings.keys.count);
    for (uint32_t i = 0; positions && i < costs->count; i++) {
        positions[model_find_string(model, costs->items[i].requests->name)] = i + 1;
    }
    struct sample sample;
    for (struct cursor cursor = view_cursor(view); positions && cursor_next(&cursor, &sample);) {
        struct tally tally = tally_of(&cursor, &sample);
        uint32_t position = positions[context_label(sample.context, KEY_REQUEST)];
        tally_add(&costs->sampled, &tally);
        if (position == 0 || !costs->items) {
            tally_add(&costs->outside, &tally);
        } else {
            struct endpoint_cost *cost = &costs->items[position - 1];
            cost->each += tally.value / cost->requests->count;
            cost->variance += tally.variance / pow(cost->requests->count, 2);
        }
    }
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(((const struct endpoint_cost *)left)->requests->name,
                  ((const struct endpoint_cost *)right)->requests->name);
}

struct request_costs request_costs_of(const struct view *view, enum cost_source source,
                                      struct arena *arena)
{
    struct endpoints endpoints = view_endpoints(view, arena);
    struct request_costs costs = {.items = ARENA_NEW(arena, struct endpoint_cost, endpoints.count),
                                  .is_exact = source != COST_SAMPLED};
    for (size_t i = 0; costs.items && i < endpoints.count; i++) {
        costs.items[costs.count++].requests = &endpoints.items[i];
        costs.requests += endpoints.items[i].count;
        costs.is_exact &= !isnan(request_amount_of(view, &endpoints.items[i]).sum);
    }
    array_sort(costs.items, costs.count, sizeof *costs.items, compare_names);
    measure_samples(&costs, view, arena);
    if (costs.is_exact) {
        measure_exactly(&costs, view, source == COST_EXACT_WHEN_WARM, arena);
    }
    return costs;
}

const struct endpoint_cost *request_costs_find(const struct request_costs *costs, const char *name)
{
    struct endpoint_cost wanted = {.requests = &(struct request_sum){.name = name}};
    return costs->count ? bsearch(&wanted, costs->items, costs->count, sizeof wanted, compare_names)
                        : NULL;
}

double request_costs_mean(const struct request_costs *costs, const struct request_costs *mix,
                          double *variance)
{
    double mean = 0;
    *variance = 0;
    for (size_t i = 0; i < mix->count; i++) {
        const struct endpoint_cost *cost = request_costs_find(costs, mix->items[i].requests->name);
        double share = mix->items[i].requests->count / mix->requests;
        mean += share * (cost ? cost : &mix->items[i])->each;
        *variance += cost ? share * share * cost->variance : 0;
    }
    return mean;
}
