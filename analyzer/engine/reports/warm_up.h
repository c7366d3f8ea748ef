/* How a JVM warmed up. It is of the whole JVM, whatever else than a window is selected. */
#ifndef ANALYZER_ENGINE_REPORTS_WARM_UP_H
#define ANALYZER_ENGINE_REPORTS_WARM_UP_H

#include "analyzer/engine/reports/result.h"
#include "analyzer/engine/select/view.h"

/* What the input does not give is NAN. */
struct warm_up {
    bool is_known;     /* the input tells when the compiler worked */
    bool is_elapsed;   /* by its elapsed time, for lack of samples; its CPU time may be less */
    bool is_steady;    /* before the window's end */
    int64_t steady_ns; /* from when; the window's start if it had no warm-up */
    double jit_cpu_ns;
    double jit_percent; /* of the CPU time */
    double loaded_classes;
    double compilations;
    double deoptimizations;
};

struct warm_up warm_up_measure(const struct view *view, struct arena *arena);

/* "steady from 4.2s", "steady throughout" or "not steady by the end". It must be known. */
const char *warm_up_text(const struct view *view, const struct warm_up *warm_up,
                         struct arena *arena);

/* Adds the table "warm_up", of the JVM's work over time, if the input tells any of it. */
void warm_up_table(const struct view *view, struct result *result);

#endif
