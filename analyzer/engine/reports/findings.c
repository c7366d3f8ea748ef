#include "analyzer/engine/reports/findings.h"

#include "analyzer/engine/reports/growth.h"
#include "analyzer/engine/select/names.h"
#include "profile/format.h"

#include <math.h>
#include <string.h>

/* Where each finding starts. Its severity is how many times it exceeds that. */
#define GC_OVERHEAD_PERCENT 5.0
#define LONG_PAUSE_NS 500e6
#define FULL_GC_PERCENT 1.0
#define OUTSIDE_TLAB_PERCENT 10.0
#define OUTSIDE_TLAB_BYTES_PER_SECOND 10e6
#define LARGE_OBJECT_BYTES 50e3
#define GROWTH_BYTES 10e6
#define LOCK_WAITING_THREADS 0.1
#define LONE_THREAD_PERCENT 85.0
#define SATURATED_CORES 0.8
#define BUSY_POOL_THREAD_CORES 0.25

enum {
    ENOUGH_SAMPLES = 100,
    ENOUGH_SITE_SAMPLES = 10,
    ENOUGH_SNAPSHOTS = 3
};

struct finding {
    const char *kind; /* NULL if there is nothing to report */
    double severity;
    const char *title;
    const char *evidence;
    const char *command;
    const char *flags;
};

struct inquiry {
    const struct view *view;
    const struct gc_figures *gc;
    double outside_tlab_percent;
    double seconds;
    struct arena *arena;
};

static const struct finding NOTHING = {0};

static struct quantity_text as_time(double nanoseconds)
{
    return quantity_format(nanoseconds, UNIT_NANOSECONDS);
}

static struct quantity_text as_size(double bytes)
{
    return quantity_format(bytes, UNIT_BYTES);
}

static struct finding find_gc_overhead(const struct inquiry *inquiry)
{
    const struct pause_figures *pauses = &inquiry->gc->pauses;
    double percent = 100 - inquiry->gc->throughput_percent;
    if (!(percent >= GC_OVERHEAD_PERCENT)) {
        return NOTHING;
    }
    return (struct finding){
        "gc_overhead",
        percent / GC_OVERHEAD_PERCENT,
        arena_format(inquiry->arena, "GC pauses take %.1f%% of the time", percent),
        arena_format(inquiry->arena, "%.0f pauses add up to %s; the longest is %s.", pauses->count,
                     as_time(pauses->total).text, as_time(pauses->max).text),
        "gc",
        ""};
}

static struct finding find_long_pause(const struct inquiry *inquiry)
{
    const struct pause_figures *pauses = &inquiry->gc->pauses;
    if (!(pauses->max >= LONG_PAUSE_NS)) {
        return NOTHING;
    }
    return (struct finding){
        "long_pause",
        pauses->max / LONG_PAUSE_NS,
        arena_format(inquiry->arena, "A GC pause lasts %s", as_time(pauses->max).text),
        arena_format(inquiry->arena, "The median pause is %s.", as_time(pauses->p50).text),
        "gc",
        " --explain longest"};
}

static struct finding find_collections(const struct inquiry *inquiry, bool wants_explicit)
{
    const struct model *model = inquiry->view->model;
    const struct gc_pause *longest = NULL;
    size_t count = 0;
    double total_ns = 0;
    for (size_t i = 0; i < model->pauses.count; i++) {
        const struct gc_pause *pause = &model->pauses.items[i];
        bool is_explicit = pause->cause && strstr(model_text(model, pause->cause), "System.gc");
        if (view_contains(inquiry->view, pause->start_ns) && is_explicit == wants_explicit &&
            (is_explicit || pause->kind == PAUSE_FULL)) {
            count++;
            total_ns += (double)pause->length_ns;
            longest = !longest || pause->length_ns > longest->length_ns ? pause : longest;
        }
    }
    if (!longest) {
        return NOTHING;
    }
    double middle = view_offset(inquiry->view, longest->start_ns + longest->length_ns / 2);
    return (struct finding){
        wants_explicit ? "explicit_gc" : "full_gc",
        1 + fmax(0, percent_of(total_ns, inquiry->gc->duration)) / FULL_GC_PERCENT,
        wants_explicit ? "The program calls System.gc()" : "The collector needs Full GCs",
        arena_format(inquiry->arena, "%zu such pause%s, %s in all; the longest is %s (%s).", count,
                     count == 1 ? "" : "s", as_time(total_ns).text,
                     as_time((double)longest->length_ns).text,
                     longest->cause ? model_text(model, longest->cause) : "no cause given"),
        "gc",
        arena_format(inquiry->arena, " --explain %s",
                     model->is_untimed ? "longest" : quantity_format(middle, UNIT_OFFSET).text)};
}

static struct finding find_full_gc(const struct inquiry *inquiry)
{
    return find_collections(inquiry, false);
}

static struct finding find_explicit_gc(const struct inquiry *inquiry)
{
    return find_collections(inquiry, true);
}

/* Groups a metric, and lets `judge` look at the tree. */
static struct finding judge_groups(const struct inquiry *inquiry, enum metric metric,
                                   const struct dimension *const *levels, size_t level_count,
                                   struct finding (*judge)(const struct inquiry *inquiry,
                                                           const struct tree *tree))
{
    struct view view = view_with_metric(inquiry->view, metric);
    struct tree tree;
    struct finding finding = NOTHING;
    if (tree_of_groups(&tree, &view, levels, level_count) && tree.nodes.count > 1 &&
        inquiry->seconds > 0 && metric_unit(view.model, metric) != UNIT_COUNT) {
        finding = judge(inquiry, &tree);
    }
    inquiry->arena->failed |= tree.arena.failed;
    tree_release(&tree);
    return finding;
}

static struct finding judge_outside_tlab(const struct inquiry *inquiry, const struct tree *tree)
{
    const struct node *root = tree->nodes.items;
    const struct node *site = NULL;
    for (size_t rank = 0; rank < root->child_count; rank++) {
        const struct node *side = tree_child_at(tree, root, rank);
        bool is_outside =
            strcmp(tree_name(tree, side), KNOWN_STRINGS[tlab_string(TLAB_OUTSIDE)]) == 0;
        site = is_outside ? tree_child_at(tree, side, 0) : site;
    }
    if (!site) {
        return NOTHING;
    }
    const struct tally *sum = site->total;
    double percent = percent_of(sum->value, root->total->value);
    double rate = sum->value / inquiry->seconds;
    if (percent < OUTSIDE_TLAB_PERCENT || rate < OUTSIDE_TLAB_BYTES_PER_SECOND ||
        sum->samples < ENOUGH_SITE_SAMPLES || sum->value < LARGE_OBJECT_BYTES * sum->count) {
        return NOTHING;
    }
    return (struct finding){
        "outside_tlab",
        percent / OUTSIDE_TLAB_PERCENT,
        arena_format(inquiry->arena, "%s allocates large objects", tree_name(tree, site)),
        arena_format(inquiry->arena, "%s/s outside TLABs, %.0f%% of all allocation; mostly %s.",
                     as_size(rate).text, percent, tree_name(tree, tree_child_at(tree, site, 0))),
        "top",
        " --tlab outside --by site"};
}

static struct finding find_outside_tlab(const struct inquiry *inquiry)
{
    static const struct dimension *const LEVELS[] = {&BY_TLAB, &BY_OWN, &BY_CLASS};
    if (!(inquiry->outside_tlab_percent >= OUTSIDE_TLAB_PERCENT)) {
        return NOTHING; /* no site has more than all of them */
    }
    return judge_groups(inquiry, METRIC_ALLOC, LEVELS, COUNT_OF(LEVELS), judge_outside_tlab);
}

static struct finding find_live_growth(const struct inquiry *inquiry)
{
    size_t count;
    size_t snapshots;
    const struct growth *growths =
        growth_measure(inquiry->view, &BY_OWN, &count, &snapshots, inquiry->arena);
    for (size_t i = 0; i < count && snapshots >= ENOUGH_SNAPSHOTS; i++) {
        const struct growth *growth = &growths[i];
        double rise = growth->last.value - growth->first.value;
        if (growth->is_significant && growth->is_growing_still && rise >= GROWTH_BYTES) {
            return (struct finding){
                "live_growth",
                1 + log2(rise / GROWTH_BYTES),
                arena_format(inquiry->arena, "The live heap grows at %s", growth->name),
                arena_format(inquiry->arena, "Its objects grew from %s to %s, at %s/s.",
                             as_size(growth->first.value).text, as_size(growth->last.value).text,
                             as_size(growth->bytes_per_second).text),
                "top",
                " --growing --by own"};
        }
    }
    return NOTHING;
}

static struct finding judge_lock(const struct inquiry *inquiry, const struct tree *tree)
{
    const struct node *lock = tree_child_at(tree, tree->nodes.items, 0);
    double threads = lock->total->value / NS_PER_SECOND / inquiry->seconds;
    if (threads < LOCK_WAITING_THREADS) {
        return NOTHING;
    }
    return (struct finding){
        "contended_lock",
        1 + log2(threads / LOCK_WAITING_THREADS),
        arena_format(inquiry->arena, "Threads wait for a lock of %s", tree_name(tree, lock)),
        arena_format(inquiry->arena, "%s of waiting, or %.2f threads at any time; mostly at %s.",
                     as_time(lock->total->value).text, threads,
                     tree_name(tree, tree_child_at(tree, lock, 0))),
        "top",
        " --metric lock --by class,site"};
}

static struct finding find_contended_lock(const struct inquiry *inquiry)
{
    static const struct dimension *const LEVELS[] = {&BY_CLASS, &BY_OWN};
    return judge_groups(inquiry, METRIC_LOCK, LEVELS, COUNT_OF(LEVELS), judge_lock);
}

static bool has_colleagues(const struct model *model, const char *name, struct arena *arena)
{
    const char *pool = name_pool(arena, name);
    for (size_t i = 0; i < model->threads.count; i++) {
        const char *other = model_text(model, model->threads.items[i].name);
        if (strcmp(other, name) != 0 && strcmp(name_pool(arena, other), pool) == 0) {
            return true;
        }
    }
    return false;
}

static struct finding find_lone_thread(const struct inquiry *inquiry)
{
    const struct model *model = inquiry->view->model;
    struct view view = view_with_metric(inquiry->view, METRIC_CPU);
    double *cpu_ns = ARENA_NEW(inquiry->arena, double, model->threads.count);
    if (!cpu_ns || inquiry->seconds == 0 || metric_unit(model, METRIC_CPU) == UNIT_COUNT ||
        view.selection->threads.count) {
        return NOTHING;
    }
    double java_ns = 0;
    uint32_t busiest = 0;
    struct sample sample;
    for (struct cursor cursor = view_cursor(&view); cursor_next(&cursor, &sample);) {
        uint32_t thread = sample.context->thread;
        if (model->threads.items[thread].is_java && model->threads.items[thread].name) {
            java_ns += sample.value;
            cpu_ns[thread] += sample.value;
            busiest = cpu_ns[thread] > cpu_ns[busiest] ? thread : busiest;
        }
    }
    const char *name = model_text(model, model->threads.items[busiest].name);
    double percent = percent_of(cpu_ns[busiest], java_ns);
    double cores = cpu_ns[busiest] / NS_PER_SECOND / inquiry->seconds;
    bool is_in_pool = has_colleagues(model, name, inquiry->arena);
    if (!(percent >= LONE_THREAD_PERCENT) || model_fact_number(model, FACT_CPU_COUNT) == 1 ||
        cores < (is_in_pool ? BUSY_POOL_THREAD_CORES : SATURATED_CORES)) {
        return NOTHING;
    }
    return (struct finding){
        "single_thread",
        1 + cores,
        arena_format(inquiry->arena, "One thread does nearly all the work: %s", name),
        arena_format(inquiry->arena, "It uses %.2f cores, %.0f%% of the Java threads' CPU time.",
                     cores, percent),
        "top",
        arena_format(inquiry->arena, " --thread %s", name_shell_quote(inquiry->arena, name))};
}

static struct finding find_few_samples(const struct inquiry *inquiry)
{
    const struct model *model = inquiry->view->model;
    struct view view = view_with_metric(inquiry->view, METRIC_CPU);
    double samples = 0;
    struct sample sample;
    struct cursor cursor = view_cursor(&view);
    while (samples < ENOUGH_SAMPLES && cursor_next(&cursor, &sample)) {
        samples += sample.samples;
    }
    bool is_sampled =
        model->events[EVENT_CPU].length || model_fact_number(model, FACT_CPU_INTERVAL);
    if (!is_sampled || samples >= ENOUGH_SAMPLES) {
        return NOTHING;
    }
    return (struct finding){
        "few_samples",
        0,
        "There are too few CPU samples to rank methods",
        arena_format(inquiry->arena,
                     "%.0f of the %d that it takes. Record for longer, or with cpu=1ms.", samples,
                     ENOUGH_SAMPLES),
        "threads",
        ""};
}

static struct finding (*const FINDERS[])(const struct inquiry *) = {
    find_gc_overhead, find_long_pause,     find_full_gc,     find_explicit_gc, find_outside_tlab,
    find_live_growth, find_contended_lock, find_lone_thread, find_few_samples,
};

static int compare_findings(const void *left, const void *right)
{
    return COMPARE(((const struct finding *)right)->severity,
                   ((const struct finding *)left)->severity);
}

void findings_table(const struct view *view, const struct gc_figures *gc,
                    double outside_tlab_percent, struct result *result)
{
    struct inquiry inquiry = {view, gc, outside_tlab_percent, view_seconds(view), &result->arena};
    struct finding findings[COUNT_OF(FINDERS)];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(FINDERS); i++) {
        findings[count] = FINDERS[i](&inquiry);
        count += findings[count].kind != NULL;
    }
    array_sort(findings, count, sizeof *findings, compare_findings);

    const struct column columns[] = {
        {"rank", "", UNIT_ID, 0},
        {.key = "kind"},
        {"title", "", UNIT_TEXT, 0},
        {"evidence", "", UNIT_TEXT, COLUMN_OWN_LINE},
        {"command", "$", UNIT_NAME, COLUMN_OWN_LINE},
    };
    struct table *table = result_table(result, TABLE_ROWS, "findings", "Findings");
    result->main_table = table;
    table_columns(table, columns, COUNT_OF(columns));
    for (size_t i = 0; i < count; i++) {
        table_row(table, 0);
        table_number(table, (double)i + 1);
        table_text(table, findings[i].kind);
        table_text(table, findings[i].title);
        table_text(table, findings[i].evidence);
        table_text(table, arena_format(&result->arena, "jvmprof %s %s%s", findings[i].command,
                                       view_argument(view, &result->arena), findings[i].flags));
    }
    if (count == 0) {
        result_say(result, "No findings.");
    }
}
