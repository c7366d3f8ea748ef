#include "analyzer/engine/model/reopen.h"

#include <stdlib.h>
#include <string.h>

/* Into an array that has room, or is the one that was copied and so has had it. */
#define COPY(to, from)                                                                             \
    ((to)->count = copy_items((to)->items, (from)->items, (from)->count, sizeof *(to)->items))
#define SAVE(to, from) (ARRAY_RESERVE(to, (from)->count) && (COPY(to, from), true))

static size_t copy_items(void *to, const void *from, size_t count, size_t item_size)
{
    if (count > 0) {
        memcpy(to, from, count * item_size);
    }
    return count;
}

void before_logs_save(struct before_logs *saved, struct model *model)
{
    if (saved->is_saved) {
        return;
    }
    saved->is_saved = true;
    model->failed |= !SAVE(&saved->pauses, &model->pauses) ||
                     !SAVE(&saved->phases, &model->phases) ||
                     !SAVE(&saved->safepoints, &model->records[RECORD_SAFEPOINT]);
    for (size_t i = 0; i < model->gauges.count && !model->failed; i++) {
        model->failed = !ARRAY_APPEND(&saved->gauges, (gauge_series){0}) ||
                        !SAVE(&saved->gauges.items[i], &model->gauges.items[i]);
    }
}

void before_logs_release(struct before_logs *saved)
{
    for (size_t i = 0; i < saved->gauges.count; i++) {
        free(saved->gauges.items[i].items);
    }
    free(saved->gauges.items);
    free(saved->safepoints.items);
    free(saved->phases.items);
    free(saved->pauses.items);
    *saved = (struct before_logs){0};
}

static void take_back_logs(struct model *model, const struct before_logs *saved)
{
    COPY(&model->pauses, &saved->pauses);
    COPY(&model->phases, &saved->phases);
    COPY(&model->records[RECORD_SAFEPOINT], &saved->safepoints);
    for (size_t i = 0; i < model->gauges.count; i++) {
        gauge_series series = i < saved->gauges.count ? saved->gauges.items[i] : (gauge_series){0};
        COPY(&model->gauges.items[i], &series);
    }
    model->unparsed_lines.count = 0;
    model->unparsed_line_count = 0;
    model->is_untimed = model->has_gc_log = model->has_pause_log = model->may_lack_pauses = false;
}

void model_reopen(struct model *model, struct before_logs *saved)
{
    if (saved->is_saved) {
        take_back_logs(model, saved);
        before_logs_release(saved);
    }
    for (size_t i = 0; i < model->process_spans.count; i++) {
        model->process_spans.items[i] = (struct span){INT64_MAX, 0};
    }
    model->spans.count = model->jvms.count = model->facts.count = model->file_count = 0;
    model->extent = (struct span){0};
    model->has_epoch = false;
    interner_release(&model->warnings);
    model->warning_topics.count = 0;
    model_forget_memo(model);
}
