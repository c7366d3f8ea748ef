#include "analyzer/open/loading.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A batch is written up to a second after its samples, and most requests are much shorter. */
#define FIRST_MARGIN_NS (5 * NS_PER_SECOND)

enum {
    MARGIN_GROWTH = 12,
    MAX_WIDENINGS = 3, /* after those, all is read */
    /* How many events and requests there are when merging starts. */
    SUMS_START_COUNT = 1 << 18,
    THINNING_START_COUNT = 2 << 20,
    LATE_THINNING_START_COUNT = 8 << 20,
};

static enum metric first_metric_with_samples(const struct model *model)
{
    for (int metric = 0; metric < metric_count(); metric++) {
        if (model->events[metric_kind(metric)].length > 0) {
            return metric;
        }
    }
    return METRIC_CPU;
}

static bool can_be_read_twice(const struct operands *operands)
{
    for (size_t i = 0; i < operands->count; i++) {
        struct stat status;
        if (stat(operands->paths[i], &status) == 0 && !S_ISREG(status.st_mode) &&
            !S_ISDIR(status.st_mode)) {
            return false;
        }
    }
    return true;
}

/* For a --metric that is none of ours. Its events take the place of whichever metric fits. */
static struct model *load_named_type(struct query *query, const struct operands *operands,
                                     struct error *error)
{
    struct selection *selection = &query->selection;
    struct model *model =
        load_planned(operands->paths, operands->count,
                     &(struct load_plan){.wanted_type = selection->sample_type}, error);
    if (!model && (error->is_out_of_memory || access(operands->paths[0], F_OK) == 0)) {
        return NULL;
    }
    if (model && model->has_wanted_type) {
        enum metric metric = first_metric_with_samples(model);
        selection->metric = model->events[metric_kind(metric)].length ? metric : selection->metric;
        model->shows_signatures = selection->shows_signatures;
        return model;
    }
    arguments_metric(query->arguments, &selection->metric, error);
    if (model && model->offered_types) {
        error_usage(error, "%s; it also takes the input's sample types: %s", error->cause,
                    model_text(model, model->offered_types));
    }
    model_destroy(model);
    return NULL;
}

/* Whether a value of --by or --label has the word, or it is the key of a selector. */
static bool mentions(const struct query *query, const struct selection *selection, const char *word)
{
    static const char *const FLAGS[] = {"by", "label"};
    bool is_found = false;
    for (size_t i = 0; i < COUNT_OF(FLAGS); i++) {
        size_t count;
        const char *const *values = arguments_values(query->arguments, FLAGS[i], &count);
        for (size_t j = 0; j < count; j++) {
            is_found |= strcasestr(values[j], word) != NULL;
        }
    }
    for (size_t i = 0; i < selection->labels.count; i++) {
        is_found |= strcmp(selection->labels.items[i].key, word) == 0;
    }
    return is_found;
}

static struct thinning_plan plan_thinning(const struct query *query,
                                          const struct selection *selection, unsigned wanted)
{
    struct thinning_plan plan = {.keeps_threads =
                                     selection_names_threads(selection) ||
                                     mentions(query, selection, KNOWN_STRINGS[KEY_THREAD])};
    bool needs_each_event = selection->causes || selection->splits_causes ||
                            selection->names_holders || selection->slower_than.is_set;
    if (wanted & MAY_THIN_LATE) {
        return (struct thinning_plan){LATE_THINNING_START_COUNT, THINNED_SPARE_COUNT, false, {0}};
    }
    if ((wanted & (TOTALS_ONLY | MAY_THIN)) && !needs_each_event) {
        plan.start_count = wanted & TOTALS_ONLY ? SUMS_START_COUNT : THINNING_START_COUNT;
        plan.spare_count = wanted & TOTALS_ONLY ? 0 : THINNED_SPARE_COUNT;
    }
    return plan;
}

/* The bits for the model's `wanted_events`. */
static unsigned plan_events(const struct query *query, const struct windows *windows,
                            const struct selection *selection, unsigned wanted)
{
    /* CPU samples stand in for the scheduler's statistics, in an input that has none. */
    bool has_causes = selection->causes || selection->splits_causes;
    /* In a JFR file, only a sample's time tells its request. */
    bool needs_times = has_causes || !windows_are_all_time(windows) ||
                       selection->slower_than.is_set ||
                       arguments_has(query->arguments, "request") ||
                       mentions(query, selection, KNOWN_STRINGS[KEY_REQUEST]);
    return (wanted & ALL_EVENTS) | (needs_times ? 0 : wanted & TOTALS_ONLY) |
           (has_causes ? 1U << EVENT_WALL | 1U << EVENT_CPU : 0);
}

static bool lacks_cpu_samples(const struct model *model)
{
    return model->events[EVENT_CPU].length == 0 &&
           !(model->lacks_details && kind_was_recorded(model, EVENT_CPU));
}

/* With no CPU samples, the default metric is what the input does have. That is rare, so the other
 * events are read in a second pass, unless the input is a pipe. */
static struct model *load_metric(const struct query *query, const struct operands *operands,
                                 struct load_plan plan, bool may_need_all, struct error *error)
{
    if (may_need_all && !can_be_read_twice(operands)) {
        plan.wanted_events |= ALL_EVENTS;
        may_need_all = false;
    }
    struct model *model = load_planned(operands->paths, operands->count, &plan, error);
    if (model && may_need_all && lacks_cpu_samples(model)) {
        struct error ignored; /* the first model then stands */
        plan.wanted_events |= ALL_EVENTS;
        struct model *whole = load_planned(operands->paths, operands->count, &plan, &ignored);
        if (whole) {
            model_destroy(model);
            model = whole;
        }
    }
    if (model) {
        model->shows_signatures = query->selection.shows_signatures;
    }
    return model;
}

/* A name that occurs only at other times gives an empty answer, and not an error. */
static bool has_names(const struct model *model, const struct selection *selection)
{
    struct arena arena = {0};
    struct error ignored;
    struct view view;
    bool has_all =
        view_open(&view, model, selection, &arena, &ignored)
            ? !selection->subject || view_find_method(&view, selection->subject, &arena, &ignored)
            : !view.lacks_a_name;
    arena_release(&arena);
    return has_all;
}

static bool has_whole_requests(const struct model *model, const struct reach *reach,
                               const struct selection *selection, unsigned wanted)
{
    return !model->lacks_details ||
           ((!(wanted & WHOLE_REQUESTS) || reach_has_ended_requests(reach, model)) &&
            (!selection->slower_than.is_set || reach_has_running_requests(reach, model)));
}

static bool knows_of_requests(const struct model *model, const struct selection *selection,
                              unsigned wanted)
{
    bool must_know = (wanted & ANY_REQUEST) || selection->slower_than.is_set;
    return !must_know || model->request_stats.count > 0 || !model_has_requests(model);
}

/* What is to be read of one input. */
struct need {
    const struct operands *operands;
    const struct windows *windows;
    const struct selection *selection;
    unsigned wanted;
    bool may_need_all; /* kinds of event */
};

/* NULL if the plan does not give the windows. */
static struct model *try_plan(const struct need *need, const struct query *query,
                              struct load_plan plan)
{
    struct error ignored; /* the plain reading that follows says why */
    struct model *model = load_metric(query, need->operands, plan, need->may_need_all, &ignored);
    if (model && !reach_covers(model, need->windows)) {
        model_destroy(model);
        model = NULL;
    }
    return model;
}

/* Reads the windows with wider and wider margins, and at last all of the time, until the model is
 * enough. Leaves `*model` NULL if the windows' times cannot be known beforehand. */
static bool load_windows(const struct need *need, struct query *query, struct load_plan whole,
                         struct model **model, struct error *error)
{
    struct reach reach = {.margin_ns = FIRST_MARGIN_NS};
    for (int turn = 0; turn <= MAX_WIDENINGS; turn++, reach.margin_ns *= MARGIN_GROWTH) {
        struct load_plan plan = whole;
        if (!reach_plan(&reach, need->operands, need->windows, &plan, &query->arena, error)) {
            return false;
        }
        if (!reach.is_known) {
            return true;
        }
        plan.thinning.window = whole.thinning.window = reach.spans[0];
        *model = try_plan(need, query, plan);
        bool could_do = *model && (!(*model)->lacks_details || has_names(*model, need->selection));
        if (could_do && knows_of_requests(*model, need->selection, need->wanted) &&
            has_whole_requests(*model, &reach, need->selection, need->wanted)) {
            return true;
        }
        model_destroy(*model);
        if (!could_do) {
            break;
        }
    }
    *model = try_plan(need, query, whole);
    return true;
}

struct model *loading_run(struct query *query, const struct operands *operands,
                          const struct windows *windows, const struct selection *selection,
                          unsigned wanted, struct error *error)
{
    if (query->selection.sample_type) {
        return load_named_type(query, operands, error);
    }
    struct load_plan whole = {.wanted_events = plan_events(query, windows, selection, wanted),
                              .kept = query->kept};
    bool names_kinds = whole.wanted_events & ALL_EVENTS;
    bool may_need_all = !names_kinds && !query->is_metric_settled;
    whole.wanted_events |= names_kinds ? 0 : 1U << metric_kind(query->selection.metric);
    whole.thinning = plan_thinning(query, selection, wanted);
    struct model *model = NULL;
    if (!windows_are_all_time(windows) && !(wanted & WHOLE_TIME)) {
        struct need need = {operands, windows, selection, wanted, may_need_all};
        if (!load_windows(&need, query, whole, &model, error)) {
            return NULL;
        }
        whole.thinning = (struct thinning_plan){0};
    }
    model = model ? model : load_metric(query, operands, whole, may_need_all, error);
    if (model && !query->is_metric_settled && lacks_cpu_samples(model)) {
        query->selection.metric = first_metric_with_samples(model);
    }
    query->is_metric_settled = true;
    return model;
}
