#include "analyzer/fleet/amounts.h"

#include "analyzer/engine/select/cursor.h"

#include <math.h>

enum {
    MAX_VARINT = 10
};

struct method_sum {
    int64_t name; /* in the cache */
    uint32_t last_stack;
    double self;
    double total;
};

/* A file without samples of a sampler that was on has a rate of 0, and not an unknown one. */
static bool has_recorded(const struct model *model, enum event_kind kind)
{
    return model->events[kind].unit == EVENT_KINDS[kind].unit && kind_was_recorded(model, kind);
}

int64_t amounts_name_id(struct database *cache, const char *name)
{
    bool is_known =
        DATABASE_RUN(cache, "SELECT id FROM names WHERE name = ?", {.text = name}) ||
        DATABASE_RUN(cache, "INSERT INTO names VALUES (NULL, ?) RETURNING id", {.text = name});
    return is_known ? database_number(cache, 0) : 0;
}

uint32_t amounts_name_of(const struct model *model, uint32_t function)
{
    return model->shows_signatures ? model_shown_name(model, function)
                                   : model_function_at(model, function)->name;
}

/* Fills `sums`, which go by the string of a method's name, and returns the whole. */
static double add_up(const struct view *view, struct method_sum *sums, double *stack_sums)
{
    const struct model *model = view->model;
    double whole = 0;
    struct sample sample;
    for (struct cursor cursor = view_cursor(view); cursor_next(&cursor, &sample);) {
        stack_sums[sample.stack] += sample.value;
        whole += sample.value;
    }
    for (uint32_t id = 0; id < model->stacks.keys.count; id++) {
        struct stack stack = model_stack_at(model, id);
        for (size_t i = 0; stack_sums[id] > 0 && i < stack.depth; i++) {
            struct method_sum *sum =
                &sums[amounts_name_of(model, model_frame_at(model, stack.frames[i])->function)];
            sum->self += i == 0 ? stack_sums[id] : 0;
            sum->total += sum->last_stack == id + 1 ? 0 : stack_sums[id];
            sum->last_stack = id + 1;
        }
    }
    return whole;
}

static int compare_names(const void *left, const void *right)
{
    return COMPARE(((const struct method_sum *)left)->name,
                   ((const struct method_sum *)right)->name);
}

static uint8_t *put_varint(uint8_t *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7) {
        *out++ = (uint8_t)(value | 0x80);
    }
    *out++ = (uint8_t)value;
    return out;
}

static int64_t whole_number(double amount)
{
    return llround(fmin(amount, 0x1p62));
}

static struct bytes encode(const struct method_sum *sums, size_t count, bool uses_totals,
                           uint8_t *buffer)
{
    uint8_t *end = buffer;
    int64_t previous = 0;
    for (size_t i = 0; i < count; i++) {
        int64_t amount = whole_number(uses_totals ? sums[i].total : sums[i].self);
        if (amount > 0) {
            end = put_varint(put_varint(end, (uint64_t)(sums[i].name - previous)), amount);
            previous = sums[i].name;
        }
    }
    return (struct bytes){buffer, (size_t)(end - buffer)};
}

/* `names` remembers the cache's id of each of the model's strings. */
static void store_metric(struct database *cache, int64_t file, const struct view *view,
                         int64_t *names, struct arena *arena)
{
    const struct model *model = view->model;
    size_t string_count = model->strings.keys.count;
    struct method_sum *sums = ARENA_NEW(arena, struct method_sum, string_count);
    double *stack_sums = ARENA_NEW(arena, double, model->stacks.keys.count);
    uint8_t *buffer = ARENA_NEW(arena, uint8_t, string_count * 2 * MAX_VARINT);
    if (arena->failed) {
        return;
    }
    double whole = add_up(view, sums, stack_sums);
    size_t count = 0;
    for (uint32_t text = 0; text < string_count; text++) {
        if (sums[text].total > 0) {
            names[text] =
                names[text] ? names[text] : amounts_name_id(cache, model_text(model, text));
            sums[count] = sums[text];
            sums[count++].name = names[text];
        }
    }
    array_sort(sums, count, sizeof *sums, compare_names);
    for (int uses_totals = 0; uses_totals <= 1; uses_totals++) {
        struct bytes list = encode(sums, count, uses_totals, buffer);
        DATABASE_RUN(cache, "INSERT INTO amounts VALUES (?, ?, ?, ?, ?, ?)", {.number = file},
                     {.text = metric_describe(view->metric).name}, {.number = uses_totals},
                     {.number = model_recorded_ns(model, model->extent)},
                     {.number = whole_number(whole)}, {.blob = &list});
    }
}

static void store_spellings(struct database *cache, const struct model *model)
{
    for (uint32_t id = 0; id < model->functions.keys.count; id++) {
        uint32_t name = amounts_name_of(model, id);
        uint32_t shown = model_shown_name(model, id);
        if (shown != name) {
            DATABASE_RUN(cache, "INSERT OR IGNORE INTO spellings VALUES (?, ?)",
                         {.text = model_text(model, name)}, {.text = model_text(model, shown)});
        }
    }
}

void amounts_store(struct database *cache, int64_t file, const struct model *model)
{
    DATABASE_RUN(cache, "DELETE FROM amounts WHERE file = ?", {.number = file});
    store_spellings(cache, model);
    struct arena arena = {0};
    struct selection everything = {0};
    struct view view;
    struct error no_memory;
    int64_t *names = ARENA_NEW(&arena, int64_t, model->strings.keys.count);
    bool is_open = names && view_open(&view, model, &everything, &arena, &no_memory);
    for (int metric = 0; is_open && metric < metric_count(); metric++) {
        struct view each = view_with_metric(&view, metric);
        if (has_recorded(model, metric_kind(metric))) {
            store_metric(cache, file, &each, names, &arena);
        }
    }
    if (!is_open || arena.failed) {
        cache->failure = SQLITE_NOMEM;
    }
    arena_release(&arena);
}

bool amounts_open(struct amounts *amounts, struct database *cache, int64_t file, enum metric metric,
                  bool uses_totals)
{
    if (!DATABASE_RUN(cache,
                      "SELECT recorded, whole, list FROM amounts "
                      "WHERE file = ? AND metric = ? AND is_total = ?",
                      {.number = file}, {.text = metric_describe(metric).name},
                      {.number = uses_totals})) {
        return false;
    }
    struct bytes list = database_blob(cache, 2);
    *amounts = (struct amounts){.recorded_ns = database_number(cache, 0),
                                .whole = (double)database_number(cache, 1),
                                .list = {list.data, list.data + list.size}};
    return amounts->recorded_ns > 0;
}
