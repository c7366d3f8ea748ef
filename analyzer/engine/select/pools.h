/* The pool of a thread, from its name. Results live in the arena, or are the name itself. */
#ifndef ANALYZER_ENGINE_SELECT_POOLS_H
#define ANALYZER_ENGINE_SELECT_POOLS_H

#include "base/arena.h"

/* The name with '*' for its last number, and for whatever differs from run to run: hashes, UUIDs,
 * and the numbers of tasks and stages. */
const char *name_pool(struct arena *arena, const char *thread);

/* The name with '*' only for its last number, or for all after a hash's '@'. It selects the one
 * pool of one run, where name_pool may join several. */
const char *name_exact_pool(struct arena *arena, const char *thread);

#endif
