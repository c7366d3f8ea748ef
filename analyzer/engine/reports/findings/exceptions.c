/* The finding about exceptions that are made so often that they cost CPU time. */
#include "analyzer/engine/reports/findings/finding.h"

#include <string.h>

/* The finding is made at this rate of exceptions, or if their CPU time passes the next three
 * limits. */
#define MIN_PER_SECOND 10000.0
#define MIN_CPU_PERCENT 10.0
#define MIN_CORES 0.02
#define MIN_CPU_SAMPLES 20
/* With more CPU time than this for each counted exception, most were not counted. */
#define MAX_NS_PER_EXCEPTION 1e6

/* Parts of the names of the functions that fill in a stack trace, or look for a handler. */
static const char *const EXCEPTION_WORK[] = {"Throwable.fillInStackTrace", "handle_exception_C",
                                             "rethrow_C", "exception_handler_for_"};

static bool is_exception_work(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(EXCEPTION_WORK); i++) {
        if (strstr(name, EXCEPTION_WORK[i])) {
            return true;
        }
    }
    return false;
}

/* The title and the command are left to the caller. */
static struct finding judge_counted(const struct inquiry *inquiry, const struct tree *tree)
{
    const struct node *all = tree->nodes.items;
    const struct node *class = tree_child_at(tree, all, 0);
    if (strcmp(tree_name(tree, class), UNKNOWN_NAME) == 0) {
        return (struct finding){.evidence = "The input counts them, but does not say where most "
                                            "were made."};
    }
    return (struct finding){.evidence =
                                arena_format(inquiry->arena, "%.0f%% are %s, mostly made at %s.",
                                             percent_of(class->total->value, all->total->value),
                                             tree_name(tree, class),
                                             tree_name(tree, tree_child_at(tree, class, 0)))};
}

static struct finding judge_uncounted(const struct inquiry *inquiry, const struct tree *tree)
{
    return (struct finding){
        .evidence = arena_format(inquiry->arena, "Most of that is at %s.",
                                 tree_name(tree, tree_child_at(tree, tree->nodes.items, 0)))};
}

struct finding find_exceptions(const struct inquiry *inquiry)
{
    static const struct dimension *const LEVELS[] = {&BY_CLASS, &BY_OWN};
    struct view cpu = view_with_metric(inquiry->view, METRIC_CPU);
    struct view made = view_with_metric(inquiry->view, METRIC_EXCEPTIONS);
    if (inquiry->seconds == 0 || metric_unit(cpu.model, METRIC_CPU) == UNIT_COUNT) {
        return NOTHING;
    }
    struct view work = view_through_functions(&cpu, is_exception_work, inquiry->arena);
    struct tally cost = tally_view(&work);
    double count = tally_view(&made).value;
    double per_second = count / view_metric_seconds(&made, METRIC_EXCEPTIONS);
    double cores = cost.value / NS_PER_SECOND / inquiry->seconds;
    double percent = cost.samples > 0 ? percent_of(cost.value, tally_view(&cpu).value) : 0;
    bool is_costly =
        percent >= MIN_CPU_PERCENT && cores >= MIN_CORES && cost.samples >= MIN_CPU_SAMPLES;
    if (!is_costly && per_second < MIN_PER_SECOND) {
        return NOTHING;
    }
    struct finding finding;
    if (count * MAX_NS_PER_EXCEPTION >= cost.value) {
        finding = judge_groups(inquiry, METRIC_EXCEPTIONS, LEVELS, COUNT_OF(LEVELS), judge_counted);
        finding.title = arena_format(inquiry->arena, "The program makes %s exceptions a second",
                                     quantity_format(per_second, UNIT_COUNT).text);
        finding.flags = " --metric exceptions --by class,own";
    } else {
        struct inquiry narrowed = *inquiry;
        narrowed.view = &work;
        finding = judge_groups(&narrowed, METRIC_CPU, LEVELS + 1, 1, judge_uncounted);
        finding.title = "The program throws many exceptions that the input does not count";
        finding.flags = " --by own";
    }
    if (finding.evidence && cost.samples > 0) {
        finding.evidence =
            arena_format(inquiry->arena, "They take at least %s, or %.0f%% of the CPU time. %s",
                         as_time(cost.value).text, percent, finding.evidence);
    }
    finding.kind = finding.evidence ? "exceptions" : NULL;
    finding.cost_ns = cost.samples > 0 ? cost.value : UNKNOWN_COST;
    finding.command = "top";
    return finding;
}
