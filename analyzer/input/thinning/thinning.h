/* Keeps a model of very many events small, by merging like events while they are read.
 *
 * Events are alike if they have the same stack and labels, and their threads are of one pool. A
 * merged event has the exact sums of its members, and the time, thread and request of one of them,
 * drawn by weight. So sums by stack, label and pool are exact, and all others are fair estimates.
 */
#ifndef ANALYZER_INPUT_THINNING_THINNING_H
#define ANALYZER_INPUT_THINNING_THINNING_H

#include "analyzer/engine/model/model.h"
#include "analyzer/input/thinning/plan.h"

/* Sets `model->thinning`, or `model->failed`. */
void thinning_start(struct model *model, struct thinning_plan plan);

/* Merges what was added since the last time, if that is enough. A reader calls it when it holds no
 * index of an event or record, and no id of a request. */
void thinning_catch_up(struct model *model);

/* Makes thinning_catch_up do nothing from now on. */
void thinning_hold(struct model *model);

/* If anything was merged, merges the rest too, and gives the events back to the model, which must
 * then be finished. Either way it ends the thinning. */
void thinning_finish(struct model *model);

/* Thins a finished model, or thins it further. False if memory ran out. */
bool thinning_apply(struct model *model, size_t spare_count);

#endif
