#include "analyzer/input/progress.h"

#include "base/clock.h"
#include "base/units.h"

#include <math.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"
#define FIRST_DRAW_NS (300 * NS_PER_MILLISECOND)
#define REDRAW_NS (100 * NS_PER_MILLISECOND)

static const char FULL_BAR[] = "##############################";

enum {
    BAR_WIDTH = sizeof FULL_BAR - 1
};

struct progress progress_start(const char *label, uint64_t total)
{
    return (struct progress){.label = label,
                             .total = total,
                             .next_draw_ns = clock_read(CLOCK_MONOTONIC) + FIRST_DRAW_NS,
                             .is_enabled = isatty(STDERR_FILENO)};
}

void progress_update(struct progress *progress, uint64_t done)
{
    if (!progress || !progress->is_enabled ||
        clock_read(CLOCK_MONOTONIC) < progress->next_draw_ns) {
        return;
    }
    progress->next_draw_ns = clock_read(CLOCK_MONOTONIC) + REDRAW_NS;
    progress->is_drawn = true;
    if (progress->total == 0) {
        fprintf(stderr, ERASE_LINE "%s...", progress->label);
        return;
    }
    double share = fmin(1, (double)done / (double)progress->total);
    fprintf(stderr, ERASE_LINE "%s [%-*.*s] %3.0f%%", progress->label, BAR_WIDTH,
            (int)(share * BAR_WIDTH), FULL_BAR, share * 100);
}

void progress_finish(struct progress *progress)
{
    if (progress->is_drawn) {
        fputs(ERASE_LINE, stderr);
        progress->is_drawn = false;
    }
}
