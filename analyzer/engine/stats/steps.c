#include "analyzer/engine/stats/steps.h"

#include <math.h>

static int64_t round_length(int64_t needed_ns)
{
    static const int64_t ROUND_MS[] = {1,     2,      5,      10,     20,      50,     100,   200,
                                       250,   500,    1000,   2000,   5000,    10000,  15000, 30000,
                                       60000, 120000, 300000, 600000, 1800000, 3600000};
    int64_t unit_ns = 0;
    for (size_t i = 0; i < COUNT_OF(ROUND_MS) && unit_ns < needed_ns; i++) {
        unit_ns = ROUND_MS[i] * NS_PER_MILLISECOND;
    }
    return unit_ns ? (needed_ns + unit_ns - 1) / unit_ns * unit_ns : 1;
}

struct steps steps_of(const struct view *view, size_t max_count, int64_t min_step_ns)
{
    int64_t whole_ns = view->window.end_ns - view->window.start_ns;
    int64_t needed_ns = (whole_ns + (int64_t)max_count - 1) / (int64_t)max_count;
    struct steps steps = {view->window,
                          round_length(needed_ns > min_step_ns ? needed_ns : min_step_ns), 0};
    if (!view->model->is_untimed && whole_ns > 0) {
        steps.count = (size_t)((whole_ns - 1) / steps.length_ns + 1);
    }
    return steps;
}

size_t steps_index(const struct steps *steps, int64_t time_ns)
{
    int64_t index = (time_ns - steps->window.start_ns) / steps->length_ns;
    if (index <= 0) {
        return 0;
    }
    return index < (int64_t)steps->count ? (size_t)index : steps->count - 1;
}

struct span steps_span(const struct steps *steps, size_t index)
{
    int64_t start_ns = steps->window.start_ns + (int64_t)index * steps->length_ns;
    return (struct span){start_ns, index + 1 < steps->count ? start_ns + steps->length_ns
                                                            : steps->window.end_ns};
}

const char *steps_block(double share)
{
    static const char *const BLOCKS[] = {"\u00b7", "\u2581", "\u2582", "\u2583", "\u2584",
                                         "\u2585", "\u2586", "\u2587", "\u2588"};
    const size_t highest = COUNT_OF(BLOCKS) - 1;
    return BLOCKS[(size_t)ceil(fmin(share, 1) * (double)highest)];
}
