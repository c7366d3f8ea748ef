#include "analyzer/engine/reports/questions/heat_map.h"

#include "analyzer/engine/model/cut_second.h"
#include "analyzer/engine/reports/describe.h"
#include "analyzer/engine/select/endpoints.h"
#include "analyzer/engine/stats/steps.h"

#include <math.h>

/* The edges of bands are round times, as they become values of --slower-than. */
static const double EDGES_IN_DECADE[] = {1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8};

enum {
    MAX_STEPS = 160,
    DECADES = 12,    /* from a microsecond to beyond MAX_LATENCY_NS */
    SPARE_BANDS = 2, /* above the slowest request, where a drag can start */
    BAND_COUNT = DECADES * COUNT_OF(EDGES_IN_DECADE),
};

/* Most requests are only known to the second. */
#define MIN_STEP_NS (200 * NS_PER_MILLISECOND)

struct heat_map {
    struct steps steps;
    double (*counts)[BAND_COUNT]; /* by step */
    double edges[BAND_COUNT + 1]; /* a band's times are longer than its edge, up to the next one */
    uint8_t first_bands[LATENCY_BUCKET_COUNT];
};

static void lay_out_bands(struct heat_map *map)
{
    double decade_ns = NS_PER_MICROSECOND;
    for (size_t i = 0; i < BAND_COUNT; i++) {
        decade_ns *= i > 0 && i % COUNT_OF(EDGES_IN_DECADE) == 0 ? 10 : 1;
        map->edges[i + 1] = round(decade_ns * EDGES_IN_DECADE[i % COUNT_OF(EDGES_IN_DECADE)]);
    }
    uint8_t band = 0;
    for (uint32_t bucket = 0; bucket < LATENCY_BUCKET_COUNT; bucket++) {
        while ((double)latency_bucket_start_ns(bucket) > map->edges[band + 1]) {
            band++;
        }
        map->first_bands[bucket] = band;
    }
}

/* A bucket is narrower than a band, so at most one edge parts it. It is parted as by --slower-than.
 */
static void add_second(struct heat_map *map, const struct view *view,
                       const struct request_stats *stats, size_t step)
{
    struct view inside = view_with_window(view, steps_span(&map->steps, step));
    struct cut_second cut;
    cut_second_fill(&cut, view->model, stats, view_bounds(&inside));
    for (uint32_t i = 0; cut.share > 0 && i < stats->bucket_count; i++) {
        struct latency_count each = view->model->latency_counts.items[stats->first_bucket + i];
        double count = cut_second_count(&cut, each).count;
        size_t band = map->first_bands[each.bucket];
        double above = latency_share_above((uint32_t)each.bucket, map->edges[band + 1],
                                           (double)stats->max_latency_ns);
        map->counts[step][band] += count * (1 - above);
        map->counts[step][band + 1] += count * above;
    }
}

static void add_requests(struct heat_map *map, const struct view *view)
{
    for (size_t i = 0; i < view->model->request_stats.count; i++) {
        const struct request_stats *stats = &view->model->request_stats.items[i];
        if (view_share_of(view, stats) > 0) {
            struct span second = request_stats_span(stats);
            size_t last = steps_index(&map->steps, second.end_ns);
            for (size_t step = steps_index(&map->steps, second.start_ns); step <= last; step++) {
                add_second(map, view, stats, step);
            }
        }
    }
}

static void add_tables(const struct heat_map *map, struct result *result)
{
    size_t lowest = BAND_COUNT;
    size_t highest = 0;
    for (size_t step = 0; step < map->steps.count; step++) {
        for (size_t band = 0; band < BAND_COUNT; band++) {
            lowest = map->counts[step][band] > 0 && band < lowest ? band : lowest;
            highest = map->counts[step][band] > 0 && band > highest ? band : highest;
        }
    }
    struct table *bands = result_table(result, TABLE_ROWS, "bands", NULL);
    table_column(bands, (struct column){"above_ns", NULL, UNIT_NANOSECONDS, 0});
    table_column(bands, (struct column){"up_to_ns", NULL, UNIT_NANOSECONDS, 0});
    struct table *cells = result_table(result, TABLE_ROWS, "cells", NULL);
    table_column(cells, (struct column){"step", NULL, UNIT_ID, 0});
    table_column(cells, (struct column){"band", NULL, UNIT_ID, 0});
    table_column(cells, (struct column){"count", NULL, UNIT_COUNT, 0});
    for (size_t band = lowest; band <= highest + SPARE_BANDS; band++) {
        table_row(bands, 0);
        table_number(bands, map->edges[band]);
        table_number(bands, map->edges[band + 1]);
        for (size_t step = 0; step < map->steps.count; step++) {
            if (map->counts[step][band] > 0) {
                table_row(cells, 0);
                table_number(cells, (double)step);
                table_number(cells, (double)(band - lowest));
                table_number(cells, map->counts[step][band]);
            }
        }
    }
}

void chart_heat_map(const struct view *view, struct result *result)
{
    struct heat_map map = {.steps = steps_of(view, MAX_STEPS, MIN_STEP_NS)};
    struct table *record = result_table(result, TABLE_RECORD, NULL, NULL);
    describe_window(view, record);
    record_number(record, (struct column){"step_ns", NULL, UNIT_NANOSECONDS, 0},
                  (double)map.steps.length_ns);
    map.counts =
        (double(*)[BAND_COUNT])ARENA_NEW(&result->arena, double, map.steps.count *BAND_COUNT);
    if (map.counts && map.steps.count > 0) {
        lay_out_bands(&map);
        add_requests(&map, view);
        add_tables(&map, result);
    }
}
