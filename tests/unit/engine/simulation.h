/* Seeded models of made-up programs, whose truth is known. */
#ifndef TESTS_UNIT_ENGINE_SIMULATION_H
#define TESTS_UNIT_ENGINE_SIMULATION_H

#include "analyzer/engine/model/builder.h"
#include "analyzer/engine/select/view.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define SAMPLING_INTERVAL_BYTES 524288.0

struct simulation {
    struct model *model;
    struct selection selection;
    struct arena arena;
    unsigned short seed[3];
};

/* One place that allocates objects of one size, at random times. */
struct allocator {
    const char *method;
    double object_bytes;
    double bytes_per_second;
    double start_seconds;
    double end_seconds;
};

struct simulation simulation_start(unsigned seed, double seconds);

/* A stack of this one Java method. */
uint32_t simulation_stack(struct simulation *simulation, const char *method);

/* Adds the samples that the agent would take of it. */
void simulation_allocate(struct simulation *simulation, struct allocator allocator);

/* Finishes the model, and opens a view of it. */
struct view simulation_view(struct simulation *simulation, enum metric metric);

struct view view_between(const struct view *view, double start_seconds, double end_seconds);

void simulation_release(struct simulation *simulation);

#endif
