#include "analyzer/engine/reports/requests/time_parts.h"

#include "analyzer/engine/reports/gc/figures.h"
#include "analyzer/engine/select/names.h"
#include "analyzer/engine/stats/tree.h"
#include "profile/format.h"

#include <stdlib.h>
#include <string.h>

/* Wall samples that fall this many standard deviations short of a group's time have missed some. */
#define MISSING_DEVIATIONS 3.0
/* A smaller cause, or a smaller rest beside a cause's main line, is left out of a sentence. */
#define MIN_SHARE_IN_TEXT 0.03

enum {
    MAX_CAUSES_IN_TEXT = 4,
    /* Where samples come from. The first ones are the wall samples of each cause. */
    SOURCE_CPU_SAMPLES = CAUSE_COUNT,
    SOURCE_LOCK_WAITS,
    SOURCE_COUNT,
    LINE_DEPTH = 3, /* the tree's levels are the group, the source, and the line */
};

/* What is known of one group. */
struct account {
    struct tally samples[SOURCE_COUNT]; /* per request, but for their number */
    struct mean_time causes[CAUSE_COUNT];
};

double request_gc_ns(const struct view *view, const struct record *request)
{
    const struct model *model = view->model;
    struct span span = {request->start_ns, request->start_ns + request->length_ns};
    /* A pause does not say which JVM it stopped. */
    if (!gc_is_recorded(model) || (model->jvms.count > 1 && model_has_replicas(model, span))) {
        return NAN;
    }
    size_t low = 0;
    for (size_t high = model->pauses.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const struct gc_pause *pause = &model->pauses.items[middle];
        if (pause->start_ns + pause->length_ns <= span.start_ns) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    double sum = 0;
    for (size_t i = low; i < model->pauses.count && model->pauses.items[i].start_ns < span.end_ns;
         i++) {
        const struct gc_pause *pause = &model->pauses.items[i];
        sum += (double)span_overlap(
            span, (struct span){pause->start_ns, pause->start_ns + pause->length_ns});
    }
    return sum;
}

/* A request's CPU time and GC pauses are measured exactly, so the wall samples of those causes only
 * say, together with the runnable ones, how long it was running. */
static uint32_t source_of_cause(enum cause cause)
{
    return cause == CAUSE_RUNNABLE || cause == CAUSE_GC ? CAUSE_CPU : cause;
}

static void add_samples(struct tree *tree, const struct view *view, enum metric metric,
                        const uint32_t *group_of)
{
    struct view each = *view;
    each.metric = metric;
    each = metric == METRIC_WALL ? view_with_causes(&each, &tree->arena) : each;
    struct cursor cursor = view_cursor(&each);
    struct namer namer;
    if (!cursor.events->request || metric_unit(view->model, metric) != UNIT_NANOSECONDS ||
        !namer_start(&namer, &each, &BY_OWN, &tree->names, &tree->arena)) {
        return;
    }
    for (struct sample sample; !tree->arena.failed && cursor_next(&cursor, &sample);) {
        uint32_t group = group_of[cursor.events->request[sample.index]];
        uint32_t source = metric == METRIC_CPU ? SOURCE_CPU_SAMPLES : SOURCE_LOCK_WAITS;
        source = metric == METRIC_WALL ? source_of_cause(sample.cause) : source;
        uint32_t parent = tree_child(tree, tree_child(tree, ROOT_NODE, group - 1), source);
        uint32_t line = tree_child(tree, parent, namer_sample(&namer, &sample));
        struct tally tally = tally_of(&cursor, &sample);
        tally_add(tree->nodes.items[parent].total, &tally);
        tally_add(tree->nodes.items[line].total, &tally);
    }
    tree_note_frames(tree, &namer);
}

/* Of a share that was estimated from this many samples, by Agresti and Coull's rule. */
static double share_variance(double share, double samples)
{
    double padded = (share * samples + 2) / (samples + 4);
    return padded * (1 - padded) / (samples + 4);
}

static struct mean_time mean_of(const struct tally *tally)
{
    return (struct mean_time){tally->value, tally->variance};
}

/* Shares out the time that the counters, the pauses and the lock waits leave, as the wall samples
 * do. They are not stretched over time that they have plainly missed. */
static void share_out_rest(struct account *account, const struct request_group *group,
                           double rest_ns, double interval_ns)
{
    struct mean_time *causes = account->causes;
    const struct tally *samples = account->samples;
    double weights[CAUSE_COUNT] = {0};
    double seen_ns = 0;
    double seen_count = 0;
    double whole = 0;
    /* Long waits are timed, and a wall sample that fell into one cannot make it longer. */
    bool is_lock_timed = samples[SOURCE_LOCK_WAITS].samples > 0 && causes[CAUSE_LOCK].variance == 0;
    for (int cause = 0; cause < CAUSE_COUNT; cause++) {
        double known_ns = causes[cause].ns + (cause == CAUSE_CPU ? causes[CAUSE_GC].ns : 0);
        double weight =
            cause == CAUSE_LOCK && is_lock_timed ? 0 : fmax(0, samples[cause].value - known_ns);
        weights[cause == CAUSE_CPU ? CAUSE_RUNNABLE : cause] += weight;
        whole += weight;
        seen_ns += samples[cause].value;
        seen_count += samples[cause].samples;
    }
    double deviation = sqrt(interval_ns * group->length_ns / group->count);
    bool is_complete =
        interval_ns > 0 && seen_ns + MISSING_DEVIATIONS * deviation >= group->length_ns;
    bool has_run = samples[CAUSE_CPU].value > 0;
    if (is_complete && whole == 0 && seen_count > 0 && (has_run || !is_lock_timed)) {
        whole = weights[has_run ? CAUSE_RUNNABLE : CAUSE_LOCK] = 1;
    }
    double shared_ns = is_complete && whole > 0 ? rest_ns : fmin(rest_ns, whole);
    for (int cause = 0; whole > 0 && cause < CAUSE_COUNT; cause++) {
        double share = weights[cause] / whole;
        causes[cause].ns += share * shared_ns;
        if (share > 0) {
            causes[cause].variance +=
                is_complete ? shared_ns * shared_ns * share_variance(share, seen_count)
                            : samples[cause == CAUSE_RUNNABLE ? CAUSE_CPU : cause].variance;
        }
    }
    causes[CAUSE_UNKNOWN].ns += rest_ns - shared_ns;
    /* What is left over is as uncertain as all that was taken from it. */
    for (int cause = 0; rest_ns > shared_ns && cause < CAUSE_UNKNOWN; cause++) {
        causes[CAUSE_UNKNOWN].variance += causes[cause].variance;
    }
}

static struct account settle(const struct tree *tree, uint32_t index,
                             const struct request_group *group, double interval_ns)
{
    struct account account = {0};
    uint32_t group_node = tree_find_child(tree, ROOT_NODE, index);
    for (uint32_t source = 0; group_node != ROOT_NODE && source < SOURCE_COUNT; source++) {
        struct tally sum = *tree->nodes.items[tree_find_child(tree, group_node, source)].total;
        account.samples[source] =
            (struct tally){.value = sum.value / group->count,
                           .variance = sum.variance / (group->count * group->count),
                           .samples = sum.samples};
    }
    struct mean_time *causes = account.causes;
    causes[CAUSE_GC] = isnan(group->gc.ns) ? causes[CAUSE_GC] : group->gc;
    causes[CAUSE_CPU] =
        isnan(group->cpu.ns) ? mean_of(&account.samples[SOURCE_CPU_SAMPLES]) : group->cpu;
    causes[CAUSE_LOCK] = mean_of(&account.samples[SOURCE_LOCK_WAITS]);
    /* A pause that falls into a wait counts as the pause. */
    static const enum cause MEASURED[] = {CAUSE_GC, CAUSE_CPU, CAUSE_LOCK};
    double rest_ns = group->length_ns;
    for (size_t i = 0; i < COUNT_OF(MEASURED); i++) {
        causes[MEASURED[i]].ns = fmin(causes[MEASURED[i]].ns, rest_ns);
        rest_ns -= causes[MEASURED[i]].ns;
    }
    share_out_rest(&account, group, rest_ns, interval_ns);
    return account;
}

/* The samples that say on which lines a cause's time was spent. */
static uint32_t source_of_lines(const struct account *account, enum cause cause)
{
    uint32_t wall = cause == CAUSE_RUNNABLE ? CAUSE_CPU : cause;
    uint32_t best = cause == CAUSE_LOCK ? SOURCE_LOCK_WAITS : wall;
    best = cause == CAUSE_CPU ? SOURCE_CPU_SAMPLES : best;
    return account->samples[best].value > 0 ? best : wall;
}

typedef ARRAY(struct time_part) part_list;

static void add_line(part_list *parts, struct tree *tree, const struct node *line,
                     const struct account *accounts, struct arena *arena)
{
    const struct node *source = &tree->nodes.items[line->parent];
    uint32_t group = tree->nodes.items[source->parent].name;
    double share = line->total->value / source->total->value;
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
        struct mean_time whole = accounts[group].causes[cause];
        if (whole.ns > 0 && source_of_lines(&accounts[group], cause) == source->name) {
            struct mean_time time = {share * whole.ns,
                                     share * share * whole.variance +
                                         whole.ns * whole.ns *
                                             share_variance(share, source->total->samples)};
            struct time_part part = {group, cause, arena_format(arena, "%s", tree_name(tree, line)),
                                     tree_frame(tree, line), time};
            arena->failed |= !ARRAY_APPEND(parts, part);
        }
    }
}

int time_parts_by_line(const void *left_pointer, const void *right_pointer)
{
    const struct time_part *left = left_pointer;
    const struct time_part *right = right_pointer;
    return left->cause != right->cause
               ? COMPARE(left->cause, right->cause)
               : strcmp(left->name ? left->name : "", right->name ? right->name : "");
}

int time_parts_by_time(const void *left, const void *right)
{
    int order = COMPARE(((const struct time_part *)right)->time.ns,
                        ((const struct time_part *)left)->time.ns);
    return order ? order : time_parts_by_line(left, right);
}

static int compare_parts(const void *left_pointer, const void *right_pointer)
{
    const struct time_part *left = left_pointer;
    const struct time_part *right = right_pointer;
    return left->group != right->group ? COMPARE(left->group, right->group)
                                       : time_parts_by_time(left, right);
}

struct time_parts time_parts_of(const struct view *view, const uint32_t *group_of,
                                const struct request_group *groups, size_t group_count,
                                struct arena *arena)
{
    struct tree tree;
    struct view members = view_with_every_sample(view, arena);
    members.window = view->model->extent;
    bool *is_member =
        tree_start(&tree) ? ARENA_NEW(&tree.arena, bool, view->model->request_count) : NULL;
    if (is_member) {
        for (size_t id = 0; id < view->model->request_count; id++) {
            is_member[id] = group_of[id] != 0;
        }
        members.keeps_request = is_member;
        add_samples(&tree, &members, METRIC_CPU, group_of);
        add_samples(&tree, &members, METRIC_WALL, group_of);
        add_samples(&tree, &members, METRIC_LOCK, group_of);
    }
    double interval_ns = (double)model_fact_number(view->model, FACT_WALL_INTERVAL);
    struct account *accounts = ARENA_NEW(&tree.arena, struct account, group_count);
    part_list parts = {0};
    for (uint32_t group = 0; !tree.arena.failed && group < group_count; group++) {
        struct account *account = &accounts[group];
        *account =
            groups[group].count > 0 ? settle(&tree, group, &groups[group], interval_ns) : *account;
        for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
            if (account->causes[cause].ns > 0 &&
                account->samples[source_of_lines(account, cause)].value == 0) {
                arena->failed |= !ARRAY_APPEND(
                    &parts, (struct time_part){
                                .group = group, .cause = cause, .time = account->causes[cause]});
            }
        }
    }
    for (size_t id = 0; !tree.arena.failed && id < tree.nodes.count; id++) {
        if (tree.nodes.items[id].depth == LINE_DEPTH) {
            add_line(&parts, &tree, &tree.nodes.items[id], accounts, arena);
        }
    }
    arena->failed |= tree.arena.failed;
    struct time_parts sorted = {ARENA_NEW(arena, struct time_part, parts.count), 0};
    for (; sorted.items && sorted.count < parts.count; sorted.count++) {
        sorted.items[sorted.count] = parts.items[sorted.count];
    }
    array_sort(sorted.items, sorted.count, sizeof *sorted.items, compare_parts);
    free(parts.items);
    tree_release(&tree);
    return sorted;
}

/* Names the line if it has most of its cause's time, and says how much unless that is nearly all.
 */
static const char *main_line_text(const char *name, double line_ns, double cause_ns,
                                  struct arena *arena)
{
    if (!name || line_ns < cause_ns / 2) {
        return "";
    }
    if (cause_ns - line_ns <= cause_ns * MIN_SHARE_IN_TEXT) {
        return arena_format(arena, " at %s", name_without_package(name));
    }
    return arena_format(arena, " (%s of it at %s)", quantity_format(line_ns, UNIT_NANOSECONDS).text,
                        name_without_package(name));
}

const char *time_parts_text(const struct time_part *parts, size_t count, struct arena *arena)
{
    /* One part for each cause, with the name of its largest. */
    struct time_part causes[CAUSE_COUNT] = {0};
    double main_ns[CAUSE_COUNT] = {0};
    double whole_ns = 0;
    for (size_t i = count; i-- > 0;) {
        struct time_part *sum = &causes[parts[i].cause];
        *sum = (struct time_part){.cause = parts[i].cause,
                                  .name = parts[i].name,
                                  .time.ns = sum->time.ns + parts[i].time.ns};
        main_ns[sum->cause] = parts[i].time.ns;
        whole_ns += parts[i].time.ns;
    }
    array_sort(causes, CAUSE_COUNT, sizeof *causes, compare_parts);
    const char *text = "";
    for (size_t i = 0;
         i < MAX_CAUSES_IN_TEXT && causes[i].time.ns > fabs(whole_ns) * MIN_SHARE_IN_TEXT; i++) {
        const struct time_part *sum = &causes[i];
        text = arena_format(arena, "%s%s%s %s%s", text, i ? ", " : "",
                            quantity_format(sum->time.ns, UNIT_NANOSECONDS).text,
                            CAUSES[sum->cause].phrase,
                            main_line_text(sum->name, main_ns[sum->cause], sum->time.ns, arena));
    }
    return text;
}
