#include "analyzer/formats/pprof/sample_types.h"

#include <string.h>
#include <strings.h>

enum {
    MAX_LISTED_TYPES = 32
};

struct known_type {
    const char *value_type;
    const char *count_type;   /* or NULL */
    const char *samples_type; /* or NULL */
    enum event_kind kind;
    enum tlab tlab;
};

/* What other tools call the types that EVENT_KINDS has under Go's names. */
static const struct known_type OTHER_NAMES[] = {
    /* async-profiler's converter */
    {"allocations", NULL, NULL, EVENT_ALLOC, TLAB_UNKNOWN},
    {"locks", NULL, NULL, EVENT_LOCK, TLAB_UNKNOWN},
    {"malloc", NULL, NULL, EVENT_NATIVE_ALLOC, TLAB_UNKNOWN},
    /* Pyroscope for Java, whose "objects" are the recording's events */
    {"alloc_in_new_tlab_bytes", "alloc_in_new_tlab_objects", "alloc_in_new_tlab_objects",
     EVENT_ALLOC, TLAB_INSIDE},
    {"alloc_outside_tlab_bytes", "alloc_outside_tlab_objects", "alloc_outside_tlab_objects",
     EVENT_ALLOC, TLAB_OUTSIDE},
    {"alloc_sample_bytes", "alloc_sample_objects", NULL, EVENT_ALLOC, TLAB_UNKNOWN},
    {"live", NULL, NULL, EVENT_LIVE, TLAB_UNKNOWN},
    {"malloc_bytes", "malloc_objects", NULL, EVENT_NATIVE_ALLOC, TLAB_UNKNOWN},
    /* Pyroscope for .NET and Go */
    {"alloc_size", "alloc_samples", NULL, EVENT_ALLOC, TLAB_UNKNOWN},
    {"lock_time", "lock_count", NULL, EVENT_LOCK, TLAB_UNKNOWN},
    {"mutex_duration", "mutex_count", NULL, EVENT_LOCK, TLAB_UNKNOWN},
    {"block_duration", "block_count", NULL, EVENT_LOCK, TLAB_UNKNOWN},
    {"exception", NULL, NULL, EVENT_EXCEPTION, TLAB_UNKNOWN},
    /* Node.js */
    {"space", "objects", NULL, EVENT_LIVE, TLAB_UNKNOWN},
    /* Datadog */
    {"cpu-time", NULL, "cpu-samples", EVENT_CPU, TLAB_UNKNOWN},
    {"wall-time", NULL, NULL, EVENT_WALL, TLAB_UNKNOWN},
    {"alloc-size", "alloc-samples", NULL, EVENT_ALLOC, TLAB_UNKNOWN},
    {"inuse-space", "inuse-objects", NULL, EVENT_LIVE, TLAB_UNKNOWN},
    {"lock-time", "lock-count", NULL, EVENT_LOCK, TLAB_UNKNOWN},
    /* The names of our metrics, which --metric could not choose in any other way. */
    {"alloc", "alloc-objects", NULL, EVENT_ALLOC, TLAB_UNKNOWN},
    {"lock", NULL, NULL, EVENT_LOCK, TLAB_UNKNOWN},
    {"native", NULL, NULL, EVENT_NATIVE, TLAB_UNKNOWN},
    {"native-alloc", NULL, NULL, EVENT_NATIVE_ALLOC, TLAB_UNKNOWN},
};

static const struct known_unit {
    const char *name;
    enum unit unit;
    int64_t factor;
} KNOWN_UNITS[] = {
    {"count", UNIT_COUNT, 1}, /* also stands for every unit that is not listed */
    {"nanoseconds", UNIT_NANOSECONDS, 1},
    {"nanosecond", UNIT_NANOSECONDS, 1},
    {"ns", UNIT_NANOSECONDS, 1},
    {"microseconds", UNIT_NANOSECONDS, NS_PER_MICROSECOND},
    {"us", UNIT_NANOSECONDS, NS_PER_MICROSECOND},
    {"milliseconds", UNIT_NANOSECONDS, NS_PER_MILLISECOND},
    {"ms", UNIT_NANOSECONDS, NS_PER_MILLISECOND},
    {"seconds", UNIT_NANOSECONDS, NS_PER_SECOND},
    {"bytes", UNIT_BYTES, 1},
    {"byte", UNIT_BYTES, 1},
    {"kilobytes", UNIT_BYTES, 1 << 10},
    {"megabytes", UNIT_BYTES, 1 << 20},
};

struct choice {
    struct pprof_tables *tables;
    const Pprof__Profile *profile;
    size_t wanted_column; /* or NO_COLUMN for all that are known */
    struct series_list list;
};

static const char *type_name(const struct choice *choice, size_t column)
{
    return pprof_text(choice->tables, choice->profile->sample_type[column]->type);
}

static struct series *add_series(struct choice *choice, struct known_type type, size_t column)
{
    const char *name = pprof_text(choice->tables, choice->profile->sample_type[column]->unit);
    const struct known_unit *unit = &KNOWN_UNITS[0];
    for (size_t i = 0; i < COUNT_OF(KNOWN_UNITS); i++) {
        unit = strcasecmp(name, KNOWN_UNITS[i].name) == 0 ? &KNOWN_UNITS[i] : unit;
    }
    struct series *series = &choice->list.items[choice->list.count++];
    *series = (struct series){
        .kind = type.kind,
        .tlab = type.tlab,
        .value_column = column,
        .count_column = pprof_column(choice->tables, type.count_type),
        .samples_column = pprof_column(choice->tables, type.samples_type),
        .unit = unit->unit,
        .factor = unit->factor,
    };
    return series;
}

/* Two types of one kind would count the same thing twice, but for the two sides of a TLAB. */
static bool is_taken(const struct series_list *list, struct known_type type)
{
    for (size_t i = 0; i < list->count; i++) {
        const struct series *series = &list->items[i];
        if (series->kind == type.kind &&
            (series->tlab == type.tlab || !series->tlab || !type.tlab)) {
            return true;
        }
    }
    return false;
}

/* Pyroscope's server gives one type to a file, so a count may come without its value. */
static void offer_type(struct choice *choice, struct known_type type, bool takes_count)
{
    size_t column = pprof_column(choice->tables, takes_count ? type.count_type : type.value_type);
    bool is_wanted = choice->wanted_column == NO_COLUMN || choice->wanted_column == column;
    if (column != NO_COLUMN && is_wanted && !is_taken(&choice->list, type)) {
        add_series(choice, type, column)->title = takes_count ? type_name(choice, column) : NULL;
    }
}

static void offer_known_types(struct choice *choice, bool takes_counts)
{
    for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        const struct event_kind_description *row = &EVENT_KINDS[kind];
        struct known_type type = {row->value_column, row->count_column, NULL, kind, TLAB_UNKNOWN};
        if (row->shape != SHAPE_COPY) {
            offer_type(choice, type, takes_counts);
        }
    }
    for (size_t i = 0; i < COUNT_OF(OTHER_NAMES); i++) {
        offer_type(choice, OTHER_NAMES[i], takes_counts);
    }
}

static bool is_used(const struct series_list *list, size_t column)
{
    bool is_found = column == list->samples_column;
    for (size_t i = 0; i < list->count; i++) {
        const struct series *series = &list->items[i];
        is_found |= column == series->value_column || column == series->count_column ||
                    column == series->samples_column;
    }
    return is_found;
}

static void report_unused(const struct choice *choice, const char *path)
{
    struct model *model = choice->tables->model;
    struct arena arena = {0};
    const char *names = "";
    for (size_t i = 0; i < choice->profile->n_sample_type && i < MAX_LISTED_TYPES; i++) {
        if (choice->list.count == 0 || !is_used(&choice->list, i)) {
            names = arena_format(&arena, "%s%s%s", names, *names ? ", " : "", type_name(choice, i));
        }
    }
    if (choice->list.count == 0) {
        model->offered_types = model_string(model, names);
        model_warn(model, "%s has no sample type %s, and is left out.", path, model->wanted_type);
    } else if (*names && !model->wanted_type) {
        model_warn(model, "%s also has %s, which --metric can choose.", path, names);
    }
    model->failed |= arena.failed;
    arena_release(&arena);
}

struct series_list series_choose(struct pprof_tables *tables, const Pprof__Profile *profile,
                                 const char *path)
{
    struct model *model = tables->model;
    struct choice choice = {
        tables, profile, pprof_column(tables, model->wanted_type), {.count = 0}};
    size_t samples_column = pprof_column(tables, "samples");
    choice.list.samples_column =
        samples_column == NO_COLUMN ? pprof_column(tables, "sample") : samples_column;
    bool lacks_wanted_type = model->wanted_type && choice.wanted_column == NO_COLUMN;
    if (!lacks_wanted_type) {
        offer_known_types(&choice, false);
        offer_known_types(&choice, true);
    }
    if (!lacks_wanted_type && choice.list.count == 0) { /* the type takes the place of CPU time */
        size_t column =
            model->wanted_type
                ? choice.wanted_column
                : pprof_column(tables, pprof_text(tables, profile->default_sample_type));
        column = column == NO_COLUMN ? profile->n_sample_type - 1 : column;
        add_series(&choice, (struct known_type){.kind = EVENT_CPU}, column)->title =
            type_name(&choice, column);
    }
    report_unused(&choice, path);
    return choice.list;
}
