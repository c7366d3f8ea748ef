#include "tests/unit/engine/simulation.h"

#include <math.h>
#include <stdlib.h>

static int64_t nanoseconds_of(double seconds)
{
    return llround(seconds * (double)NS_PER_SECOND);
}

struct simulation simulation_start(unsigned seed, double seconds)
{
    /* Neighbouring seeds would give erand48 related streams. */
    uint64_t mixed = (seed + 1) * UINT64_C(0x9e3779b97f4a7c15);
    mixed = (mixed ^ mixed >> 29) * UINT64_C(0xbf58476d1ce4e5b9);
    struct simulation simulation = {.model = model_create(),
                                    .seed = {(unsigned short)(mixed >> 16),
                                             (unsigned short)(mixed >> 32),
                                             (unsigned short)(mixed >> 48)}};
    assert_non_null(simulation.model);
    model_add_span(simulation.model, 0, nanoseconds_of(seconds));
    return simulation;
}

uint32_t simulation_stack(struct simulation *simulation, const char *method)
{
    struct model *model = simulation->model;
    struct function function = {.name = model_string(model, method), .kind = FUNCTION_JAVA};
    uint32_t frame = model_frame(model, model_function(model, function), 0);
    return model_stack(model, &frame, 1);
}

void simulation_allocate(struct simulation *simulation, struct allocator allocator)
{
    double chance = -expm1(-allocator.object_bytes / SAMPLING_INTERVAL_BYTES);
    double samples_per_second = allocator.bytes_per_second / allocator.object_bytes * chance;
    struct event event = {.stack = simulation_stack(simulation, allocator.method)};
    double seconds = allocator.start_seconds;
    while ((seconds -= log1p(-erand48(simulation->seed)) / samples_per_second) <
           allocator.end_seconds) {
        event.time_ns = nanoseconds_of(seconds);
        event.count = (int64_t)(1 / chance + erand48(simulation->seed));
        event.value = event.count * (int64_t)allocator.object_bytes;
        model_add_event(simulation->model, EVENT_ALLOC, event);
    }
}

struct view simulation_view(struct simulation *simulation, enum metric metric)
{
    struct view view;
    struct error error = {0};
    simulation->selection.metric = metric;
    assert_true(model_finish(simulation->model));
    assert_true(
        view_open(&view, simulation->model, &simulation->selection, &simulation->arena, &error));
    return view;
}

struct view view_between(const struct view *view, double start_seconds, double end_seconds)
{
    return view_with_window(
        view, (struct span){nanoseconds_of(start_seconds), nanoseconds_of(end_seconds)});
}

void simulation_release(struct simulation *simulation)
{
    model_destroy(simulation->model);
    arena_release(&simulation->arena);
}
