/* A progress bar on standard error. It shows only on a terminal, and only for work that lasts. */
#ifndef ANALYZER_INPUT_PROGRESS_H
#define ANALYZER_INPUT_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

struct progress {
    const char *label; /* must outlive the bar */
    uint64_t total;
    int64_t next_draw_ns;
    bool is_enabled;
    bool is_drawn;
};

/* `total` is in any unit, or 0 if it is unknown. */
struct progress progress_start(const char *label, uint64_t total);

/* Reads the clock, so call it at most every few microseconds. `progress` may be NULL. */
void progress_update(struct progress *progress, uint64_t done);

/* Erases the bar. */
void progress_finish(struct progress *progress);

#endif
