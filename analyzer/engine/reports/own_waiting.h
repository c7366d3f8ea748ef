/* Time off the CPU under the user's own code, with that of threads that have no work set apart. */
#ifndef ANALYZER_ENGINE_REPORTS_OWN_WAITING_H
#define ANALYZER_ENGINE_REPORTS_OWN_WAITING_H

#include "analyzer/engine/select/view.h"

struct own_waiting {
    struct view view; /* wall time, without the idle loops */
    double idle_ns;
};

/* The view's tables live in the arena. */
struct own_waiting own_waiting_select(const struct view *view, struct arena *arena);

#endif
