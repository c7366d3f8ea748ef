#include "analyzer/engine/reports/summary.h"

#include "analyzer/engine/model/process_cpu.h"
#include "analyzer/engine/reports/describe.h"
#include "analyzer/engine/reports/findings/findings.h"
#include "analyzer/engine/reports/findings/unseen.h"
#include "analyzer/engine/reports/memory/levels.h"
#include "analyzer/engine/reports/own_waiting.h"
#include "analyzer/engine/reports/requests/table.h"
#include "analyzer/engine/reports/top.h"
#include "analyzer/engine/reports/warm_up.h"
#include "analyzer/engine/select/jvm_threads.h"
#include "analyzer/engine/select/sites.h"
#include "profile/format.h"

#include <math.h>
#include <string.h>

#define MIN_ROW_PERCENT 1.0
#define MAX_UNUSED_TYPES 5

/* A line of the summary, put together from the parts that are known. */
struct line {
    struct arena *arena;
    const char *text;
};

static void add_part(struct line *line, const char *before, const char *part, const char *after)
{
    if (part && *part) {
        line->text = arena_format(line->arena, "%s%s%s%s%s", line->text ? line->text : "",
                                  line->text ? ", " : "", before, part, after);
    }
}

static void add_number(struct line *line, const char *before, double value, enum unit unit,
                       const char *after)
{
    if (isfinite(value)) {
        add_part(line, before, quantity_format(value, unit).text, after);
    }
}

/* `noun` is in the singular. */
static void add_count(struct line *line, const char *before, double count, const char *noun)
{
    add_number(line, before, count, UNIT_COUNT,
               arena_format(line->arena, " %s%s", noun, plural_s(count)));
}

static void end_line(struct line *line, struct table *record, const char *title)
{
    record_text(record, (struct column){.title = title}, line->text);
    line->text = NULL;
}

static void add_data(struct table *record, const char *key, double value)
{
    record_number(record, (struct column){key, NULL, UNIT_NUMBER, 0}, value);
}

static void describe_jvm(const struct view *view, struct line *line)
{
    const struct model *model = view->model;
    const struct recorded_jvm *programs[MAX_PROGRAMS];
    size_t count = model_programs(model, view->window, programs);
    if (count > 1) {
        add_number(line, "", (double)count, UNIT_COUNT, " different programs");
        return;
    }
    add_part(line, "", model_fact(model, FACT_SERVICE), "");
    add_part(line, "version ", model_fact(model, FACT_VERSION), "");
    add_part(line, "", model_fact(model, FACT_JVM_MAIN), "");
    add_part(line, "pid ", model_fact(model, FACT_PID), "");
    add_part(line, "JDK ", model_fact(model, FACT_JVM_VERSION), "");
    add_part(line, "", model_fact(model, FACT_GC_COLLECTOR), "");
    add_count(line, "", gauge_peak(view, GAUGE_THREADS), "thread");
}

static void describe_process(const struct view *view, struct table *record, struct line *line)
{
    const struct model *model = view->model;
    struct quantity_text start = timestamp_format(view->window.start_ns);
    double recorded_ns = (double)model_covered_ns(model, view->window);
    add_part(line, "", view_argument(view, line->arena), "");
    add_number(line, "", model->file_count > 1 ? (double)model->file_count : NAN, UNIT_COUNT,
               " files");
    add_number(line, "", recorded_ns > 0 ? recorded_ns : NAN, UNIT_NANOSECONDS, "");
    add_part(line, "from ", model->has_epoch ? start.text : NULL, "");
    end_line(line, record, "Input");
    describe_jvm(view, line);
    end_line(line, record, "JVM");
    describe_window(view, record);
    record_text(record, (struct column){.key = "start_time"}, model->has_epoch ? start.text : NULL);
    add_data(record, "files", (double)model->file_count);
}

static void describe_requests(const struct view *view, struct table *record, struct line *line)
{
    if (model_has_requests(view->model)) {
        struct request_sum sum = view_requests(view, NULL);
        add_part(line, "",
                 sum.count > 0 ? requests_text(view, &sum, line->arena) : "none in this selection",
                 "");
        end_line(line, record, "Requests");
        add_data(record, "request_count", round(sum.count));
    }
}

static void describe_cpu(const struct view *view, const struct view_sum *sum, struct table *record,
                         struct line *line)
{
    double process_ns = model_fact(view->model, FACT_AGENT_VERSION)
                            ? gauge_sum(view, GAUGE_PROCESS_CPU)
                            : process_cpu_estimate_ns(view->model, view->window);
    double explained = percent_of(sum->tally.value, process_ns);
    double incomplete = sum->incomplete_percent;
    add_number(line, "", sum->tally.samples > 0 ? explained : NAN, UNIT_PERCENT,
               " of the process's CPU");
    add_number(line, "", incomplete > 0 ? incomplete : NAN, UNIT_PERCENT, " incomplete stacks");
    add_data(record, "process_cpu_ns", round(process_ns));
    add_data(record, "cpu_explained_percent", explained);
    add_data(record, "incomplete_percent", incomplete);
}

static void describe_jvm_threads(const struct view *view, struct table *record, struct line *line)
{
    static const char *const NAMES[THREAD_ROLE_COUNT] = {[THREAD_COMPILER] = "JIT compiler ",
                                                         [THREAD_COLLECTOR] = "GC ",
                                                         [THREAD_OTHER_JVM] = "other ",
                                                         [THREAD_AGENT] = "jvmprof "};
    struct view cpu = view_with_metric(view, METRIC_CPU);
    const uint8_t *roles = thread_roles(view->model, line->arena);
    double by_role[THREAD_ROLE_COUNT] = {0};
    double all = 0;
    struct sample sample;
    for (struct cursor cursor = view_cursor(&cpu); roles && cursor_next(&cursor, &sample);) {
        by_role[roles[sample.context->thread]] += sample.value;
        all += sample.value;
    }
    double percent = percent_of(all - by_role[THREAD_APPLICATION], all);
    for (int role = THREAD_APPLICATION + 1; role < THREAD_ROLE_COUNT; role++) {
        add_number(line, NAMES[role], by_role[role] > 0 ? percent_of(by_role[role], all) : NAN,
                   UNIT_PERCENT, "");
    }
    if (line->text) {
        line->text = arena_format(line->arena, "%.1f%% of the CPU time (%s)", percent, line->text);
    }
    add_data(record, "jvm_threads_cpu_percent", line->text ? percent : NAN);
    end_line(line, record, "JVM's threads");
}

static void describe_warm_up(const struct view *view, struct table *record, struct line *line)
{
    struct warm_up warm_up = warm_up_measure(view, line->arena);
    add_part(line, "", warm_up.is_known ? warm_up_text(view, &warm_up, line->arena) : NULL, "");
    add_number(line, "", warm_up.loaded_classes, UNIT_COUNT,
               warm_up.loaded_classes == 1 ? " class loaded" : " classes loaded");
    add_count(line, "", warm_up.compilations, "compilation");
    add_count(line, "", warm_up.deoptimizations, "deoptimization");
    end_line(line, record, "Warm-up");
    add_data(record, "steady_ns",
             warm_up.is_known && warm_up.is_steady ? view_offset(view, warm_up.steady_ns) : NAN);
    add_data(record, "jit_cpu_ns", warm_up.jit_cpu_ns);
    add_data(record, "loaded_classes", warm_up.loaded_classes);
    add_data(record, "compilations", warm_up.compilations);
    add_data(record, "deoptimizations", warm_up.deoptimizations);
}

/* A reader expects these lines, so they stay even without samples. */
static bool is_always_shown(enum metric metric)
{
    return metric == METRIC_CPU || metric == METRIC_ALLOC;
}

static void describe_metrics(const struct view *view, const struct view_sum *sums,
                             struct table *record, struct line *line, struct result *result)
{
    const struct column columns[] = {{.key = "name"},
                                     {.key = "unit"},
                                     {"total", NULL, UNIT_COUNT, 0},
                                     {"samples", NULL, UNIT_COUNT, 0}};
    struct table *table = result_table(result, TABLE_ROWS, "metrics", NULL);
    table_columns(table, columns, COUNT_OF(columns));
    for (int metric = 0; metric < metric_count(); metric++) {
        struct view each = view_with_metric(view, metric);
        struct view_sum whole = sums[metric];
        struct tally sum = whole.tally;
        table_row(table, 0);
        table_text(table, metric_describe(metric).name);
        table_text(table, metric_unit_name(view->model, metric));
        table_number(table, sum.value);
        table_number(table, tally_samples(&sum));
        if (sum.samples > 0 && !metric_describe(metric).adds_counts) {
            add_part(line, "", amount_text(&each, sum.value, line->arena), "");
            add_part(line, "", samples_text(&sum, line->arena), "");
        } else if (is_always_shown(metric) && kind_was_recorded(view->model, metric_kind(metric))) {
            add_part(line, "", "recorded, but no sample fell in this selection", "");
        }
        if (metric == METRIC_CPU) {
            describe_cpu(&each, &whole, record, line);
        } else if (metric == METRIC_ALLOC) {
            double outside = whole.outside_tlab_percent;
            add_number(line, "", outside, UNIT_PERCENT, " outside TLABs");
            add_data(record, "outside_tlab_percent", outside);
        }
        end_line(line, record, metric_title(view->model, metric));
    }
}

static void describe_gc(const struct view *view, const struct gc_figures *gc, struct table *record,
                        struct line *line)
{
    bool is_recorded = gc_is_recorded(view->model);
    add_count(line, "", is_recorded ? gc->pauses.count : NAN, "pause");
    add_number(line, "", 100 - gc->throughput_percent, UNIT_PERCENT, " of the time");
    add_number(line, "longest ", gc->pauses.max, UNIT_NANOSECONDS, "");
    add_number(line, "peak heap ", gc->heap.max_before, UNIT_BYTES, "");
    end_line(line, record, "GC");
    if (gc->safepoints.count > 0 || gc->stopped_time > 0) {
        add_number(line, "", gc->stopped_percent, UNIT_PERCENT, " of the time");
        add_number(line, "in ", gc->safepoints.count, UNIT_COUNT,
                   gc->safepoints.count == 1 ? " safepoint"
                                             : " safepoints for GC or any other reason");
        end_line(line, record, "Stopped");
    }
    add_data(record, "stopped_percent", gc->stopped_percent);
    add_data(record, "gc_pauses", is_recorded ? gc->pauses.count : NAN);
    add_data(record, "gc_max_pause_ns", gc->pauses.max);
    add_data(record, "throughput_percent", gc->throughput_percent);
}

static void describe_memory(const struct view *view, struct table *record, struct line *line)
{
    struct memory_levels levels = memory_levels_of(view, line->arena);
    double peak = gauge_peak(view, GAUGE_RESIDENT);
    double last = levels.jvm_count == 1 ? level_last(levels.resident) : NAN;
    peak = fmax(peak, level_peak(levels.resident));
    if (levels.jvm_count == 1) {
        add_number(line, "", last, UNIT_BYTES, " at the end");
        add_number(line, "", levels.resident.count > 1 ? level_first(levels.resident) : NAN,
                   UNIT_BYTES, " at first");
    }
    add_number(line, "peak ", peak, UNIT_BYTES, levels.jvm_count > 1 ? " in one JVM" : "");
    if (levels.jvm_count == 1 && isfinite(peak)) {
        double swap = level_last(levels.swap);
        add_number(line, "", swap > 0 ? swap : NAN, UNIT_BYTES, " more in swap");
        add_number(line, "limit ", levels.limit_bytes, UNIT_BYTES, "");
    }
    end_line(line, record, "Resident");
    add_data(record, "resident_bytes", last);
    add_data(record, "peak_resident_bytes", peak);
    add_data(record, "memory_limit_bytes", levels.jvm_count == 1 ? levels.limit_bytes : NAN);
}

static bool has_virtual_threads(const struct model *model)
{
    static const char *const METHODS[] = {"jdk.internal.vm.Continuation.enter",
                                          "java.lang.VirtualThread.runContinuation"};
    for (size_t i = 0; i < COUNT_OF(METHODS); i++) {
        if (model_find_string(model, METHODS[i]) != NO_ID) {
            return true;
        }
    }
    return false;
}

/* The agent's figure for its CPU time is a lower bound, and this says why. */
static const char *unseen_agent_cost(const struct model *model)
{
    return has_virtual_threads(model)
               ? "slower switches between virtual threads, which can cost far more"
               : "its effect on caches and the GC";
}

static void describe_agent(const struct view *view, struct table *record, struct line *line)
{
    const char *unseen = unseen_agent_cost(view->model);
    double cpu_ns = gauge_sum(view, GAUGE_AGENT_SAMPLER) + gauge_sum(view, GAUGE_AGENT_THREADS);
    double memory = gauge_peak(view, GAUGE_AGENT_MEMORY);
    add_number(line, "at least ", percent_of(cpu_ns, gauge_sum(view, GAUGE_PROCESS_CPU)),
               UNIT_PERCENT, arena_format(line->arena, " of the process's CPU (plus %s)", unseen));
    add_number(line, "", memory, UNIT_BYTES, " of memory");
    end_line(line, record, "Agent's cost");
    add_data(record, "agent_cpu_ns", round(cpu_ns));
    record_text(record, (struct column){.key = "agent_cpu_leaves_out"},
                isfinite(cpu_ns) ? unseen : NULL);
    add_data(record, "agent_memory_bytes", memory);
}

static void describe_unused(const struct model *model, bool lists_all, struct table *record,
                            struct line *line)
{
    size_t count = 0;
    for (size_t i = 0; i < model->facts.count; i++) {
        const char *key = model_text(model, model->facts.items[i].key);
        if (strncmp(key, FACT_UNUSED_PREFIX, strlen(FACT_UNUSED_PREFIX)) == 0 &&
            (++count <= MAX_UNUSED_TYPES || lists_all)) {
            const char *before =
                arena_format(line->arena, "%s (", key + strlen(FACT_UNUSED_PREFIX));
            add_number(line, before, (double)model_fact_number(model, key), UNIT_COUNT, ")");
        }
    }
    if (count > MAX_UNUSED_TYPES && !lists_all) {
        add_number(line, "and ", (double)(count - MAX_UNUSED_TYPES), UNIT_COUNT,
                   " more, which --limit 0 lists");
    }
    end_line(line, record, "Unused events");
}

static void add_facts(const struct model *model, struct result *result)
{
    struct table *record = result_table(result, TABLE_RECORD, "facts", NULL);
    bool *is_added = ARENA_NEW(&result->arena, bool, model->strings.keys.count);
    for (size_t i = model->facts.count; is_added && i-- > 0;) {
        const struct fact *fact = &model->facts.items[i];
        if (!is_added[fact->key]) {
            is_added[fact->key] = true;
            const char *key = arena_format(&result->arena, "%s", model_text(model, fact->key));
            record_text(record, (struct column){.key = key}, model_text(model, fact->value));
        }
    }
}

/* CPU time with native code charged to the Java method that called it. */
static struct view java_cpu(const struct view *view, struct arena *arena)
{
    struct view cpu = view_with_metric(view, METRIC_CPU);
    struct stack *stacks = ARENA_NEW(arena, struct stack, view->model->stacks.keys.count);
    for (uint32_t id = 0; stacks && id < view->model->stacks.keys.count; id++) {
        struct stack stack = view_stack(view, id);
        uint32_t site = stack.depth ? site_frame(view->model, stack) : 0;
        while (stack.depth > 0 && stack.frames[0] != site) {
            stack = (struct stack){stack.frames + 1, stack.depth - 1};
        }
        stacks[id] = stack;
    }
    cpu.stacks = stacks;
    return cpu;
}

static void add_rankings(const struct view *view, size_t limit, struct table *record,
                         struct result *result)
{
    /* Who names threads may well mean the JVM's own. */
    struct view application =
        view->selection->threads.count ? *view : view_of_application(view, &result->arena);
    struct own_waiting waiting = own_waiting_select(view, &result->arena);
    const char *waiting_title = "Waiting under your own code";
    if (waiting.idle_ns > 0) {
        waiting_title = arena_format(&result->arena, "%s, without %s in idle loops", waiting_title,
                                     quantity_format(waiting.idle_ns, UNIT_NANOSECONDS).text);
    }
    add_data(record, "idle_ns", kind_was_recorded(view->model, EVENT_WALL) ? waiting.idle_ns : NAN);
    const struct {
        struct view view;
        const struct dimension *dimension;
        const char *key;
        const char *title;
    } rankings[] = {
        {view_with_metric(&application, METRIC_CPU), &BY_OWN, "cpu_own_code",
         arena_format(&result->arena, "%s of the application",
                      metric_title(view->model, METRIC_CPU))},
        {java_cpu(&application, &result->arena), &BY_METHOD, "cpu", NULL},
        {waiting.view, &BY_OWN, "waiting", waiting_title},
        {view_with_metric(view, METRIC_ALLOC), &BY_SITE, "allocation", "Allocation"},
    };
    for (size_t i = 0; i < COUNT_OF(rankings); i++) {
        struct row_options options = {{rankings[i].dimension},
                                      1,
                                      .limit = limit,
                                      .min_percent = limit ? MIN_ROW_PERCENT : 0,
                                      .is_brief = true,
                                      .key = rankings[i].key,
                                      .title = rankings[i].title};
        top_table(&rankings[i].view, &options, result);
    }
}

void summary_report(const struct view *view, size_t limit, struct result *result)
{
    struct gc_figures gc = gc_measure(view, &result->arena);
    struct table *record = result_table(result, TABLE_RECORD, NULL, NULL);
    struct line line = {.arena = &result->arena};
    struct view_sum sums[MAX_METRICS];
    for (int metric = 0; metric < metric_count(); metric++) {
        struct view each = view_with_metric(view, metric);
        sums[metric] = view_sum(
            &each, metric == METRIC_CPU ? incomplete_stacks(view->model, &result->arena) : NULL);
    }
    describe_process(view, record, &line);
    describe_requests(view, record, &line);
    describe_metrics(view, sums, record, &line, result);
    describe_gc(view, &gc, record, &line);
    describe_memory(view, record, &line);
    describe_jvm_threads(view, record, &line);
    describe_warm_up(view, record, &line);
    describe_agent(view, record, &line);
    describe_unused(view->model, limit == 0, record, &line);
    record_text(record, (struct column){.key = "not_seen"},
                unseen_subjects(view, &gc, &result->arena));
    findings_table(view, &gc, sums[METRIC_ALLOC].outside_tlab_percent, result);
    if (model_has_requests(view->model)) {
        /* An endpoint is known by its name alone, so more of them are worth a row. */
        size_t left_out = requests_table(view, "requests", 2 * limit, result);
        if (left_out > 0) {
            result_say(result, "'jvmprof requests' shows %zu more.", left_out);
        }
    }
    add_rankings(view, limit, record, result);
    add_facts(view->model, result);
    describe_input(view, result);
}
