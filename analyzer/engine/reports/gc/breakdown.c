/* Pauses by kind and by cause, and concurrent phases by name. */
#include "analyzer/engine/reports/gc/report.h"

#include <stdlib.h>
#include <string.h>

struct group {
    const char *name;
    double total_ns;
    ARRAY(struct gc_pause) pauses;
};

struct groups {
    struct interner names;
    ARRAY(struct group) by_name;
    bool failed;
};

static void add_to_group(struct groups *groups, const char *name, const struct gc_pause *pause)
{
    uint32_t id = interner_add(&groups->names, name, strlen(name));
    if (id == groups->by_name.count) {
        groups->failed |= !ARRAY_APPEND(&groups->by_name, (struct group){.name = name});
    }
    groups->failed |= id >= groups->by_name.count;
    if (!groups->failed) {
        struct group *group = &groups->by_name.items[id];
        group->total_ns += (double)pause->length_ns;
        groups->failed = !ARRAY_APPEND(&group->pauses, *pause);
    }
}

static int compare_groups(const void *left, const void *right)
{
    return COMPARE(((const struct group *)right)->total_ns, ((const struct group *)left)->total_ns);
}

static void add_group_row(struct table *table, const struct group *group, struct arena *scratch)
{
    struct pause_list pauses = {group->pauses.items, group->pauses.count};
    struct pause_figures figures = gc_measure_pauses(pauses, scratch);
    table_row(table, 0);
    table_number(table, figures.count);
    table_number(table, figures.total);
    table_number(table, figures.mean);
    table_number(table, figures.p50);
    table_number(table, figures.p99);
    table_number(table, figures.max);
    table_number(table, gc_measure_heap(pauses, ALL_PAUSE_KINDS).freed);
    table_text(table, group->name);
}

/* Adds the groups as a table, and releases them. */
static void add_table(struct groups *groups, const char *key, const char *name_title,
                      struct result *result)
{
    const struct column columns[] = {
        {"count", "COUNT", UNIT_COUNT, 0},
        {"total_ns", "TOTAL", UNIT_NANOSECONDS, 0},
        {"mean_ns", "MEAN", UNIT_NANOSECONDS, COLUMN_OPTIONAL},
        {"p50_ns", "P50", UNIT_NANOSECONDS, 0},
        {"p99_ns", "P99", UNIT_NANOSECONDS, 0},
        {"max_ns", "LONGEST", UNIT_NANOSECONDS, 0},
        {"freed_bytes", "FREED", UNIT_BYTES, 0},
        {"name", name_title, UNIT_TEXT, 0},
    };
    struct table *table = result_table(result, TABLE_ROWS, key, NULL);
    table_columns(table, columns, COUNT_OF(columns));
    array_sort(groups->by_name.items, groups->by_name.count, sizeof(struct group), compare_groups);
    struct arena scratch = {0};
    for (size_t i = 0; i < groups->by_name.count; i++) {
        add_group_row(table, &groups->by_name.items[i], &scratch);
        free(groups->by_name.items[i].pauses.items);
    }
    result->arena.failed |= groups->failed || scratch.failed;
    arena_release(&scratch);
    free(groups->by_name.items);
    interner_release(&groups->names);
    *groups = (struct groups){0};
}

void gc_breakdowns(const struct view *view, struct result *result)
{
    const struct model *model = view->model;
    struct groups groups = {0};
    for (int by_cause = 0; by_cause <= 1; by_cause++) {
        for (size_t i = 0; i < model->pauses.count; i++) {
            const struct gc_pause *pause = &model->pauses.items[i];
            const char *cause = pause->cause ? model_text(model, pause->cause) : "[none given]";
            if (view_contains(view, pause->start_ns)) {
                add_to_group(&groups, by_cause ? cause : gc_pause_name(model, pause), pause);
            }
        }
        add_table(&groups, by_cause ? "causes" : "kinds", by_cause ? "CAUSE" : "KIND", result);
    }
    for (size_t i = 0; i < model->phases.count; i++) {
        const struct gc_phase *phase = &model->phases.items[i];
        struct gc_pause as_pause = {
            .start_ns = phase->start_ns, .length_ns = phase->length_ns, .heap = phase->heap};
        if (view_contains(view, phase->start_ns)) {
            add_to_group(&groups, model_text(model, phase->name), &as_pause);
        }
    }
    add_table(&groups, "concurrent_phases", "CONCURRENT PHASE", result);
}
