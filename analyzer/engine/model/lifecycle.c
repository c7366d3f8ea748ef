/* Creating, finishing and destroying a model. */
#include "analyzer/engine/model/requests.h"
#include "analyzer/engine/model/spelling/spelling.h"

#include <stdlib.h>

#define SORT_ADDED(array, sorted)                                                                  \
    sort_by_time((array)->items, (array)->count, sizeof *(array)->items, sorted)
#define SORT_BY_TIME(array) SORT_ADDED(array, 0)

struct model *model_create_blank(void)
{
    struct model *model = calloc(1, sizeof *model);
    struct model_memo *memo = calloc(1, sizeof *memo);
    if (!model || !memo) {
        free(model);
        free(memo);
        return NULL;
    }
    model->memo = memo;
    memo->model = model;
    return model;
}

struct model *model_create(void)
{
    struct model *model = model_create_blank();
    if (!model) {
        return NULL;
    }
    model->wanted_events = ALL_EVENTS;
    for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        model->events[kind].unit = EVENT_KINDS[kind].unit;
    }
    for (int string = 0; string < KNOWN_STRING_COUNT; string++) {
        model_string(model, KNOWN_STRINGS[string]);
    }
    model_code(model, &(struct code){0});
    uint32_t unknown_frame = model_marker_frame(model, "[no stack]");
    model_stack(model, &unknown_frame, 1);
    model_marker_frame(model, "[hidden]");
    model_enter_process(model, "");
    model_thread(model, UINT64_MAX, (struct thread){0});
    model_context(model, &(struct label_list){0});
    model_request(model, 0);
    if (model->failed) {
        model_destroy(model);
        return NULL;
    }
    return model;
}

/* The first `sorted` items are in order. Returns how many of them stayed in their places. */
static size_t sort_by_time(void *items, size_t count, size_t item_size, size_t sorted)
{
    char *bytes = items;
    size_t end = sorted > 0 ? sorted : 1;
    while (end < count &&
           compare_leading_times(bytes + (end - 1) * item_size, bytes + end * item_size) <= 0) {
        end++;
    }
    if (end >= count) {
        return sorted;
    }
    const char *earliest = bytes + end * item_size;
    for (const char *item = earliest; item < bytes + count * item_size; item += item_size) {
        earliest = compare_leading_times(item, earliest) < 0 ? item : earliest;
    }
    while (end > 0 && compare_leading_times(bytes + (end - 1) * item_size, earliest) > 0) {
        end--;
    }
    qsort(bytes + end * item_size, count - end, item_size, compare_leading_times);
    return end < sorted ? end : sorted;
}

void model_join_spans(struct model *model)
{
    SORT_BY_TIME(&model->spans);
    struct span *spans = model->spans.items;
    size_t kept = 0;
    for (size_t i = 0; i < model->spans.count; i++) {
        if (kept == 0 || spans[i].start_ns > spans[kept - 1].end_ns) {
            spans[kept++] = spans[i];
        } else if (spans[i].end_ns > spans[kept - 1].end_ns) {
            spans[kept - 1].end_ns = spans[i].end_ns;
        }
    }
    model->spans.count = kept;
    if (kept > 0) {
        model->extent = (struct span){spans[0].start_ns, spans[kept - 1].end_ns};
    }
}

/* The start of the first process that began after this one had ended, or the end of time. */
static int64_t successor_start(const struct model *model, uint32_t process)
{
    int64_t end_ns = model->process_spans.items[process].end_ns;
    int64_t first = INT64_MAX;
    for (size_t i = 0; i < model->process_spans.count && !model->is_untimed; i++) {
        int64_t start_ns = model->process_spans.items[i].start_ns;
        first = start_ns > end_ns && start_ns < first ? start_ns : first;
    }
    return first;
}

static bool chain_snapshots(struct model *model)
{
    int64_t(*next_ns)[EVENT_KIND_COUNT] = calloc(model->process_spans.count, sizeof *next_ns);
    if (!next_ns) {
        return false;
    }
    for (size_t i = model->snapshots.count; i-- > 0;) {
        struct live_snapshot *snapshot = &model->snapshots.items[i];
        int64_t *next = &next_ns[snapshot->process][snapshot->kind];
        snapshot->until_ns = *next ? *next : successor_start(model, snapshot->process);
        *next = snapshot->time_ns;
    }
    free(next_ns);
    return true;
}

bool model_finish_added(struct model *model, struct finished_part *part)
{
    for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        model->failed |= !events_sort_added(&model->events[kind], &part->events[kind]);
    }
    for (size_t i = 0; i < model->gauges.count; i++) {
        SORT_BY_TIME(&model->gauges.items[i]);
    }
    for (int kind = 0; kind < RECORD_KIND_COUNT; kind++) {
        if (kind == RECORD_REQUEST) {
            part->requests = SORT_ADDED(&model->records[kind], part->requests);
        } else {
            SORT_BY_TIME(&model->records[kind]);
        }
    }
    model->request_count = (uint32_t)model->request_keys.count;
    if (!model->failed) {
        model_name_added_samples(model, part);
    }
    if (!model->failed && part->functions != model->functions.keys.count) {
        model_spell_functions(model);
    }
    for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        part->events[kind] = model->events[kind].length;
    }
    part->requests = model->records[RECORD_REQUEST].count;
    part->functions = model->functions.keys.count;
    SORT_BY_TIME(&model->request_stats);
    SORT_BY_TIME(&model->snapshots);
    SORT_BY_TIME(&model->pauses);
    SORT_BY_TIME(&model->phases);
    model_join_spans(model);
    return !model->failed && chain_snapshots(model);
}

bool model_finish(struct model *model)
{
    struct finished_part nothing = {0};
    bool is_finished = model_finish_added(model, &nothing);
    free(nothing.request_names.items);
    return is_finished;
}

void model_forget_memo(struct model *model)
{
    arena_release(&model->memo->arena);
    *model->memo = (struct model_memo){.model = model};
}

void model_destroy(struct model *model)
{
    if (!model) {
        return;
    }
    struct interner *const sets[] = {&model->strings,     &model->functions,   &model->frames,
                                     &model->stacks,      &model->contexts,    &model->processes,
                                     &model->thread_keys, &model->gauge_names, &model->warnings,
                                     &model->codes};
    for (size_t i = 0; i < COUNT_OF(sets); i++) {
        interner_release(sets[i]);
    }
    key_index_release(&model->request_keys);
    for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        events_clear(&model->events[kind]);
    }
    for (size_t i = 0; i < model->gauges.count; i++) {
        free(model->gauges.items[i].items);
    }
    for (int kind = 0; kind < RECORD_KIND_COUNT; kind++) {
        free(model->records[kind].items);
    }
    free(model->gauges.items);
    free(model->threads.items);
    free(model->spellings.items);
    free(model->sources.items);
    free(model->request_stats.items);
    free(model->latency_counts.items);
    free(model->snapshots.items);
    free(model->pauses.items);
    free(model->phases.items);
    free(model->spans.items);
    free(model->process_spans.items);
    free(model->jvms.items);
    free(model->facts.items);
    free(model->losses.items);
    free(model->warning_topics.items);
    free(model->unparsed_lines.items);
    arena_release(&model->memo->arena);
    free(model->memo);
    free(model);
}
