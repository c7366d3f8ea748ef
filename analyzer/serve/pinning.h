/* An input's start moves when its oldest files are deleted. Offsets from that start then mean other
 * times, so the page turns them into dates. */
#ifndef ANALYZER_SERVE_PINNING_H
#define ANALYZER_SERVE_PINNING_H

#include "base/arena.h"

#include <stdint.h>

/* The window or the moment, with a date for each offset from `start_ns`. What counts from the end,
 * is open or makes no sense stays as it is. The text lives in the arena. */
const char *pinning_text(const char *text, int64_t start_ns, struct arena *arena);

#endif
