/* Makes a finished model ready for more of its recordings. */
#ifndef ANALYZER_ENGINE_MODEL_REOPEN_H
#define ANALYZER_ENGINE_MODEL_REOPEN_H

#include "analyzer/engine/model/builder.h"

/* What the recordings gave, before GC logs were merged into it. It starts zeroed. */
struct before_logs {
    bool is_saved;
    ARRAY(struct gc_pause) pauses;
    ARRAY(struct gc_phase) phases;
    ARRAY(struct record) safepoints;
    ARRAY(gauge_series) gauges;
};

/* Copies it from the model, unless that is done. If memory runs out, the model fails. */
void before_logs_save(struct before_logs *saved, struct model *model);

void before_logs_release(struct before_logs *saved);

/* Takes back what GC logs gave, and empties `saved`. It also drops the facts, warnings and spans,
 * which the caller adds again file by file. All else that recordings gave stays. */
void model_reopen(struct model *model, struct before_logs *saved);

#endif
