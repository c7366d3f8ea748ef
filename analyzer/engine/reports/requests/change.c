#include "analyzer/engine/reports/requests/change.h"

#include "analyzer/engine/reports/requests/cost.h"

struct sides {
    const struct comparison *comparison;
    struct request_costs costs[SIDE_COUNT];
    double traffic[SIDE_COUNT]; /* requests per second, or 1 if the comparison is per request */
};

/* One name's requests on both sides. Either may be NULL. */
struct pair {
    const struct endpoint_cost *before;
    const struct endpoint_cost *after;
    double weight;
};

static enum unit unit_of(const struct comparison *comparison)
{
    const struct view *view = &comparison->views[SIDE_AFTER];
    return metric_unit(view->model, view->metric);
}

static void add_part(struct table *table, const char *name, double change, double variance,
                     const char *meaning)
{
    table_row(table, 0);
    table_text(table, name);
    table_number(table, change);
    table_number(table, Z_95 * sqrt(variance));
    table_text(table, meaning);
}

static const char *from_to(double before, double after, enum unit unit, struct arena *arena)
{
    return arena_format(arena, "from %s to %s", quantity_format(before, unit).text,
                        quantity_format(after, unit).text);
}

/* Each step changes one thing: first the traffic, then the mix, and then each name's cost. */
static void add_parts(const struct sides *sides, struct result *result)
{
    const struct comparison *comparison = sides->comparison;
    const struct request_costs *before = &sides->costs[SIDE_BEFORE];
    const struct request_costs *after = &sides->costs[SIDE_AFTER];
    double old_variance;
    double mixed_variance;
    double new_variance;
    double old_mean = request_costs_mean(before, before, &old_variance);
    double mixed_mean = request_costs_mean(before, after, &mixed_variance);
    double new_mean = request_costs_mean(after, after, &new_variance);
    double traffic = sides->traffic[SIDE_AFTER];
    double rise = traffic - sides->traffic[SIDE_BEFORE];

    enum unit unit = unit_of(comparison);
    unsigned rate = comparison->basis == BASIS_SECOND ? COLUMN_PER_SECOND : 0;
    const struct column columns[] = {
        {.key = "name"},
        {"change", "CHANGE", unit, rate | COLUMN_SIGNED},
        {"margin", "+-", unit, rate},
        {NULL, "COMES FROM", UNIT_TEXT, 0},
    };
    struct table *table = result_table(result, TABLE_ROWS, "parts", NULL);
    table_columns(table, columns, COUNT_OF(columns));
    struct arena *arena = &result->arena;
    if (comparison->basis == BASIS_SECOND) {
        add_part(table, "traffic", rise * old_mean, rise * rise * old_variance,
                 arena_format(arena, "traffic: %s requests a second",
                              from_to(sides->traffic[SIDE_BEFORE], traffic, UNIT_NUMBER, arena)));
    }
    add_part(table, "mix", traffic * (mixed_mean - old_mean), NAN, "a different mix of requests");
    add_part(table, "cost", traffic * (new_mean - mixed_mean),
             traffic * traffic * (mixed_variance + new_variance),
             arena_format(arena, "the cost of a request: %s",
                          from_to(mixed_mean, new_mean, unit, arena)));
    struct change outside = tally_compare(&before->outside, &after->outside, comparison->exposure);
    if (outside.before > 0 || outside.after > 0) {
        add_part(table, "outside", outside.difference, pow(outside.margin / Z_95, 2),
                 "work outside requests");
    }
}

static int compare_weights(const void *left, const void *right)
{
    return COMPARE(((const struct pair *)right)->weight, ((const struct pair *)left)->weight);
}

static double amount_of(const struct endpoint_cost *cost, double exposure)
{
    return cost ? cost->each * cost->requests->count / exposure : 0;
}

/* Every name of either side, by the size of its change. */
static struct pair *pair_names(const struct sides *sides, size_t *count, struct arena *arena)
{
    const struct request_costs *before = &sides->costs[SIDE_BEFORE];
    const struct request_costs *after = &sides->costs[SIDE_AFTER];
    struct pair *pairs = ARENA_NEW(arena, struct pair, before->count + after->count);
    *count = 0;
    for (size_t i = 0; pairs && i < after->count; i++) {
        pairs[(*count)++] = (struct pair){
            request_costs_find(before, after->items[i].requests->name), &after->items[i], 0};
    }
    for (size_t i = 0; pairs && i < before->count; i++) {
        if (!request_costs_find(after, before->items[i].requests->name)) {
            pairs[(*count)++].before = &before->items[i];
        }
    }
    struct exposure exposure = sides->comparison->exposure;
    for (size_t i = 0; i < *count; i++) {
        pairs[i].weight = fabs(amount_of(pairs[i].after, exposure.after) -
                               amount_of(pairs[i].before, exposure.before));
    }
    array_sort(pairs, *count, sizeof *pairs, compare_weights);
    return pairs;
}

static void add_pair(struct table *table, const struct comparison *comparison, struct pair pair)
{
    const struct endpoint_cost *both[SIDE_COUNT] = {pair.before, pair.after};
    table_row(table, 0);
    for (int side = 0; side < SIDE_COUNT; side++) {
        table_number(table, both[side] ? both[side]->each : NAN);
    }
    bool has_both = pair.before && pair.after;
    table_number(table, has_both
                            ? percent_of(pair.after->each - pair.before->each, pair.before->each)
                            : NAN);
    table_number(table, has_both ? Z_95 * sqrt(pair.before->variance + pair.after->variance) : NAN);
    for (int side = 0; side < SIDE_COUNT; side++) {
        table_number(table, both[side] ? both[side]->requests->count /
                                             view_seconds(&comparison->views[side])
                                       : 0);
    }
    for (int side = 0; side < SIDE_COUNT; side++) {
        table_number(table, both[side] ? both[side]->requests->p99_ns : NAN);
    }
    const struct endpoint_cost *named = pair.after ? pair.after : pair.before;
    table_text(table, named ? named->requests->name : NULL);
}

static void add_requests(const struct sides *sides, size_t limit, struct result *result)
{
    enum unit unit = unit_of(sides->comparison);
    const struct column columns[] = {
        {"before_per_request", "EACH BEFORE", unit, 0},
        {"after_per_request", "AFTER", unit, 0},
        {"change_percent", "CHANGE", UNIT_PERCENT, COLUMN_SIGNED},
        {"margin", NULL, unit, 0},
        {"before_requests_per_s", "RATE BEFORE", UNIT_NUMBER, COLUMN_PER_SECOND | COLUMN_OPTIONAL},
        {"after_requests_per_s", "AFTER", UNIT_NUMBER, COLUMN_PER_SECOND | COLUMN_OPTIONAL},
        {"before_p99_ns", "P99 BEFORE", UNIT_NANOSECONDS, COLUMN_OPTIONAL},
        {"after_p99_ns", "AFTER", UNIT_NANOSECONDS, COLUMN_OPTIONAL},
        {"name", "REQUEST", UNIT_NAME, 0},
    };
    struct table *table = result_table(result, TABLE_ROWS, "requests", NULL);
    table_columns(table, columns, COUNT_OF(columns));
    size_t count = 0;
    const struct pair *pairs = pair_names(sides, &count, &result->arena);
    for (size_t i = 0; i < count && (limit == 0 || i < limit); i++) {
        add_pair(table, sides->comparison, pairs[i]);
    }
    if (limit > 0 && count > limit) {
        result_say(result, "These %zu of %zu names changed most; --limit 0 shows all.", limit,
                   count);
    }
}

void request_change_tables(const struct comparison *comparison, size_t limit, struct result *result)
{
    const struct view *views = comparison->views;
    if (comparison->basis == BASIS_TOTAL || metric_is_level(views->metric) ||
        !comparison->has_side[SIDE_BEFORE] || !comparison->has_side[SIDE_AFTER] ||
        !model_has_requests(views[SIDE_BEFORE].model) ||
        !model_has_requests(views[SIDE_AFTER].model)) {
        return;
    }
    struct sides sides = {.comparison = comparison};
    const double exposures[SIDE_COUNT] = {comparison->exposure.before, comparison->exposure.after};
    for (int side = 0; side < SIDE_COUNT; side++) {
        sides.costs[side] = request_costs_of(&views[side], COST_EXACT, &result->arena);
    }
    bool is_exact = sides.costs[SIDE_BEFORE].is_exact && sides.costs[SIDE_AFTER].is_exact;
    for (int side = 0; side < SIDE_COUNT; side++) {
        if (sides.costs[side].is_exact != is_exact) {
            sides.costs[side] = request_costs_of(&views[side], COST_SAMPLED, &result->arena);
        }
        sides.traffic[side] = sides.costs[side].requests / exposures[side];
        if (sides.costs[side].requests == 0) {
            return;
        }
    }
    add_parts(&sides, result);
    add_requests(&sides, limit, result);
    if (is_exact) {
        result_say(result, "These two tables use the threads' own counters for requests, so their "
                           "sums can differ from the sampled figures by the noise of those.");
    }
}
