/* The flags of `history`, which the served page takes too. */
#ifndef ANALYZER_FLEET_HISTORY_FLAGS_H
#define ANALYZER_FLEET_HISTORY_FLAGS_H

#include "analyzer/fleet/fleet.h"

extern const struct flag HISTORY_FLAGS[];

/* fleet_history, with the options that HISTORY_FLAGS give. */
bool history_answer(const struct arguments *arguments, const struct fleet_query *query,
                    struct result *result, struct error *error);

#endif
