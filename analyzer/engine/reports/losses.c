#include "analyzer/engine/reports/losses.h"

#include "analyzer/engine/select/cursor.h"

#include <string.h>

#define LOSSES_KEY "losses"

/* Losses that keep their weight, under a frame of that name in brackets. */
static const struct reason {
    const char *name;
    const char *words;
    bool is_always_said;
} REASONS[] = {
    {"buffer full", "the agent's buffer was full; raise its memlimit=", true},
    {"memory limit", "the agent reached its memory limit; raise its memlimit=", true},
    {"write failed", "the recording could not be written for a while", true},
    {"truncated", "the stack was deeper than the profiler keeps", false},
    {"broken stack", "the stack could not be followed to its root", false},
    {"fault in walk", "the stack could not be followed to its root", false},
    {"deoptimizing", "the JVM was rewriting the thread's frames", false},
    {"stopped by GC", "a collection was under way", false},
    {"unknown native code", "native code could not be unwound", false},
    {"frames on the heap", "a virtual thread's frames were being moved", false},
    {"method without id", "a method could not be named", false},
    {"unloaded code", "code was unloaded before it got its name", false},
    {"sampler busy", "too many samples were taken at once", false},
    {"no room for a signal", "a native thread's stack is too small to sample", false},
    {"signal blocked", "a thread blocks the sampling signal", false},
    {"before sampling", "threads ran before the agent found them", false},
    {"after sampling", "threads ran on after their last sample", false},
    {"too short to sample", "threads ended before their first sample", false},
};

static const struct reason *find_reason(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(REASONS); i++) {
        if (strcmp(REASONS[i].name, name) == 0) {
            return &REASONS[i];
        }
    }
    return NULL;
}

/* A comparison describes several views, whose counts are added up. */
static void count_loss(struct result *result, const char *name, double count)
{
    struct table *record = NULL;
    for (size_t i = 0; i < result->tables.count; i++) {
        const char *key = result->tables.items[i]->key;
        record = key && strcmp(key, LOSSES_KEY) == 0 ? result->tables.items[i] : record;
    }
    for (size_t i = 0; record && i < record->cells.count; i++) {
        if (strcmp(record->columns.items[i].key, name) == 0) {
            record->cells.items[i].number += count;
            return;
        }
    }
    record = record ? record : result_table(result, TABLE_RECORD, LOSSES_KEY, NULL);
    const char *key = arena_format(&result->arena, "%s", name);
    record_number(record, (struct column){key, NULL, UNIT_COUNT, 0}, count);
}

static void say_loss(struct result *result, const char *name, double count)
{
    const struct reason *reason = find_reason(name);
    struct quantity_text number = quantity_format(count, UNIT_COUNT);
    if (!reason) {
        result_note(result, "The input misses events, so totals may be too low: %s (%s).", name,
                    number.text);
    } else if (reason->is_always_said) {
        result_note(result, "%s sample%s only under [%s], because %s.", number.text,
                    count == 1 ? " counts" : "s count", name, reason->words);
    }
}

void describe_losses(const struct view *view, struct result *result)
{
    const struct model *model = view->model;
    size_t reasons = model->losses.count ? model->strings.keys.count : 0;
    double *counts = ARENA_NEW(&result->arena, double, reasons);
    for (size_t i = 0; counts && i < model->losses.count; i++) {
        const struct loss *loss = &model->losses.items[i];
        counts[loss->reason] += view_contains(view, loss->time_ns - 1) ? (double)loss->count : 0;
    }
    for (uint32_t reason = 0; counts && reason < reasons; reason++) {
        if (counts[reason] > 0) {
            count_loss(result, model_text(model, reason), counts[reason]);
            say_loss(result, model_text(model, reason), counts[reason]);
        }
    }
}

const char *incomplete_stack_reason(const struct view *view, struct arena *arena)
{
    const struct model *model = view->model;
    double *amounts = ARENA_NEW(arena, double, model->frames.keys.count);
    if (!amounts) {
        return NULL;
    }
    uint32_t largest = 0;
    struct sample sample;
    for (struct cursor cursor = view_cursor(view); cursor_next(&cursor, &sample);) {
        struct stack stack = model_stack_at(model, sample.stack);
        uint32_t root = stack.frames[stack.depth - 1];
        if (model_function_of(model, root)->kind == FUNCTION_MARKER) {
            amounts[root] += sample.value;
            largest = amounts[root] > amounts[largest] ? root : largest;
        }
    }
    const char *name = model_method_name(model, largest);
    name += strspn(name, "[");
    const struct reason *reason =
        find_reason(arena_format(arena, "%.*s", (int)strcspn(name, "]"), name));
    return reason ? reason->words : NULL;
}
