#include "analyzer/engine/model/process_cpu.h"

#include "profile/format.h"

#include <math.h>
#include <stdlib.h>

struct load {
    double used_ns;
    double gauged_ns;
};

double process_cpu_estimate_ns(const struct model *model, struct span window)
{
    gauge_series series = model_gauges(model, GAUGE_PROCESS_CPU);
    struct load *loads = calloc(model->process_spans.count + 1, sizeof(*loads));
    double total_ns = NAN;
    for (size_t i = 0; loads && i < series.count; i++) {
        const struct gauge *gauge = &series.items[i];
        struct span span = {gauge->time_ns - gauge->length_ns, gauge->time_ns};
        double overlap_ns = (double)span_overlap(span, window);
        if (overlap_ns > 0 && gauge->process < model->process_spans.count) {
            loads[gauge->process].used_ns +=
                (double)gauge->value * overlap_ns / (double)gauge->length_ns;
            loads[gauge->process].gauged_ns += overlap_ns;
        }
    }
    for (size_t i = 0; loads && i < model->process_spans.count; i++) {
        if (loads[i].gauged_ns > 0) {
            struct span life = span_intersection(model->process_spans.items[i], window);
            double recorded_ns = (double)model_covered_ns(model, life);
            total_ns = fmax(total_ns, 0) + loads[i].used_ns * recorded_ns / loads[i].gauged_ns;
        }
    }
    free(loads);
    return total_ns;
}
