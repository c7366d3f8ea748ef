/* Tells how much of the time in which threads were running, and not stopped by the JVM, they had a
 * processor. docs/waiting.md has the method. */
#ifndef ANALYZER_ENGINE_SELECT_PROCESSOR_SHARES_H
#define ANALYZER_ENGINE_SELECT_PROCESSOR_SHARES_H

#include "analyzer/engine/model/model.h"
#include "base/arena.h"

/* What the two leave of 1 is not explained. */
struct processor_share {
    float cpu;
    float runnable;
};

/* `free_ns` has, for each wall event, the time in which it was running and not stopped. The result
 * is by wall event too, and lives in the arena. NULL if memory ran out. */
const struct processor_share *processor_shares_of(const struct model *model, const int64_t *free_ns,
                                                  struct arena *arena);

#endif
