/*
 * The JDK counts every Throwable in jdk.ExceptionStatistics, but may have an event for only some:
 * JDK 25 throttles them, and earlier ones record only Errors by default. So the events between two
 * counts are weighed to add up to the difference.
 */
#include <string.h>

#include "analyzer/formats/jfr/sample_types.h"

/* A count is not read at the very time that it gives, so a few exceptions can fall on either side.
 */
#define MAX_UNSEEN_SHARE 0.02
/* An Error is reported by Throwable's constructor, and again by its own. */
#define COUNTS_PER_ERROR 2

static bool is_constructor_of(const char *method, const char *class_name)
{
    size_t length = strlen(class_name);

    return strncmp(method, class_name, length) == 0 && strcmp(method + length, ".<init>") == 0;
}

static struct stack without_tracer(const struct model *model, struct stack stack)
{
    while (stack.depth > 1 && strstr(model_jvm_name(model, stack.frames[0]), ".ThrowableTracer.")) {
        stack = (struct stack){stack.frames + 1, stack.depth - 1};
    }
    return stack;
}

/* As in our own recordings, the stack ends where the exception was made. */
static struct stack without_constructors(const struct model *model, struct stack stack,
                                         const char *class_name)
{
    size_t count = 0;

    for (size_t i = 0; i + 1 < stack.depth; i++) {
        const char *method = model_jvm_name(model, stack.frames[i]);
        if (!strstr(method, ".<init>")) {
            break;
        }
        count = is_constructor_of(method, class_name) ? i + 1 : count;
    }
    return (struct stack){stack.frames + count, stack.depth - count};
}

static void add_throwable(struct conversion *conversion, enum throwable_source source)
{
    struct merge *merge = conversion->merge;
    struct model *model = merge->model;
    const struct labels *labels = conversion->labels;
    uint32_t recorded = conversion->sample->stack;
    struct stack stack = without_tracer(
        model, model_stack_at(model, recorded == NO_ID ? 0 : merge->stacks[recorded]));

    if (source == FROM_EXCEPTION_EVENT &&
        is_constructor_of(model_jvm_name(model, stack.frames[0]), "java.lang.Error")) {
        source = FROM_REPEATED_EVENT;
    }
    stack = without_constructors(model, stack, model_text(model, labels->class_name));
    struct throwable throwable = {
        .time_ns = model_clamp(conversion->sample->time_ns),
        .process = merge->process,
        .stack = model_stack(model, stack.frames, stack.depth),
        .context = model_simple_context(model, labels->thread, KEY_CLASS, labels->class_name),
        .source = source,
    };
    model->failed |= !ARRAY_APPEND(&merge->throwables, throwable);
}

void convert_exception(struct conversion *conversion)
{
    add_throwable(conversion, FROM_EXCEPTION_EVENT);
}

void convert_error(struct conversion *conversion)
{
    add_throwable(conversion, FROM_ERROR_EVENT);
}

static int compare_throwables(const void *left_item, const void *right_item)
{
    const struct throwable *left = left_item;
    const struct throwable *right = right_item;

    return left->process != right->process ? COMPARE(left->process, right->process)
                                           : COMPARE(left->time_ns, right->time_ns);
}

/* A run of the sorted throwables. */
struct run {
    const struct throwable *first;
    size_t count;
    int64_t errors;
    int64_t others;
};

/* Takes those up to a process's time, from `*next` on. */
static struct run take_until(const struct merge *merge, size_t *next, uint64_t process,
                             int64_t time_ns)
{
    const struct throwable last = {time_ns, .process = (uint32_t)process};
    struct run run = {0};

    for (; *next < merge->throwables.count &&
           compare_throwables(&merge->throwables.items[*next], &last) <= 0;
         ++*next) {
        const struct throwable *throwable = &merge->throwables.items[*next];
        run.first = run.count++ == 0 ? throwable : run.first;
        *(throwable->source == FROM_ERROR_EVENT ? &run.errors : &run.others) += 1;
    }
    return run;
}

static uint32_t class_of(const struct model *model, const struct throwable *throwable)
{
    return context_label(model_context_at(model, throwable->context), KEY_CLASS);
}

/* jdk.JavaErrorThrow is never throttled, so it replaces the other events of its classes. */
static void drop_repeated_errors(struct merge *merge)
{
    struct model *model = merge->model;
    struct interner errors = {0};
    size_t kept = 0;

    for (size_t i = 0; i < merge->throwables.count; i++) {
        const struct throwable *each = &merge->throwables.items[i];
        const uint32_t key[] = {each->process, class_of(model, each)};
        model->failed |=
            each->source == FROM_ERROR_EVENT && interner_add(&errors, key, sizeof(key)) == NO_ID;
    }
    for (size_t i = 0; i < merge->throwables.count; i++) {
        const struct throwable *each = &merge->throwables.items[i];
        const uint32_t key[] = {each->process, class_of(model, each)};
        if (each->source == FROM_ERROR_EVENT || interner_find(&errors, key, sizeof(key)) == NO_ID) {
            merge->throwables.items[kept++] = *each;
        }
    }
    merge->throwables.count = kept;
    interner_release(&errors);
}

/* Each Error counts once, and the other events share `total` evenly. */
static void add_run(struct model *model, struct run run, int64_t total)
{
    int64_t left = run.others;

    total = total > left ? total : left;
    for (size_t i = 0; i < run.count; i++) {
        const struct throwable *each = &run.first[i];
        int64_t value = 1;
        if (each->source != FROM_ERROR_EVENT && left > 0) {
            value = total / left--;
            total -= value;
        }
        if (each->source != FROM_REPEATED_EVENT) {
            model_add_event(model, EVENT_EXCEPTION,
                            (struct event){each->time_ns, value, .stack = each->stack,
                                           .context = each->context});
        }
    }
}

/* A count from the recording's very start is left out, as it has those of JFR's own start-up. */
static bool lacks_events(const struct merge *merge, gauge_series counts)
{
    double counted = 0;
    double seen = 0;
    size_t next = 0;

    for (size_t i = 0; i < counts.count; i++) {
        const struct gauge *count = &counts.items[i];
        int64_t start_ns = count->time_ns - count->length_ns;
        take_until(merge, &next, count->process, start_ns);
        struct run run = take_until(merge, &next, count->process, count->time_ns);
        if (start_ns != merge->model->process_spans.items[count->process].start_ns) {
            seen += (double)(run.others + COUNTS_PER_ERROR * run.errors);
            counted += (double)count->value;
        }
    }
    return counted - seen > MAX_UNSEEN_SHARE * counted;
}

static void add_unseen(struct model *model, const struct gauge *count, int64_t unseen)
{
    uint32_t samples = unseen < UINT32_MAX ? (uint32_t)unseen : UINT32_MAX;

    model_add_event(
        model, EVENT_EXCEPTION,
        (struct event){count->time_ns - count->length_ns / 2, unseen, .samples = samples});
}

static void add_throwables(struct merge *merge, gauge_series counts)
{
    size_t next = 0;

    for (size_t i = 0; i < counts.count; i++) {
        const struct gauge *count = &counts.items[i];
        add_run(merge->model,
                take_until(merge, &next, count->process, count->time_ns - count->length_ns), 0);
        struct run run = take_until(merge, &next, count->process, count->time_ns);
        int64_t others = count->value - COUNTS_PER_ERROR * run.errors;
        add_run(merge->model, run, others);
        if (run.others == 0) {
            add_unseen(merge->model, count, others);
        }
    }
    add_run(merge->model, take_until(merge, &next, UINT32_MAX, INT64_MAX), 0);
}

void merge_finish_exceptions(struct merge *merge)
{
    struct model *model = merge->model;
    gauge_series counts = merge->counters.readings[COUNTER_THROWABLES];
    bool has_others = false;

    if (!model_wants(model, EVENT_EXCEPTION)) {
        return;
    }
    for (size_t i = 0; i < merge->throwables.count; i++) {
        has_others |= merge->throwables.items[i].source != FROM_ERROR_EVENT;
    }
    drop_repeated_errors(merge);
    array_sort(merge->throwables.items, merge->throwables.count, sizeof(struct throwable),
               compare_throwables);
    bool is_partial =
        !has_others || lacks_events(merge, counts) ||
        merge->reached_throttles[sample_type_named("jdk.JavaExceptionThrow") - SAMPLE_TYPES];
    add_throwables(merge, is_partial ? counts : (gauge_series){0});
    if (!is_partial || model->events[EVENT_EXCEPTION].length == 0) {
        return;
    }
    if (counts.count == 0) {
        model_warn_of(model, TOPIC_OF(EVENT_EXCEPTION),
                      has_others ? "JFR throttled its exception events and has no count of "
                                   "them, so there may have been many more."
                                 : "Of all exceptions, JFR recorded only the Errors.");
    } else if (has_others) {
        model_warn_of(model, TOPIC_OF(EVENT_EXCEPTION),
                      "JFR has events for only some exceptions. They are scaled up to the "
                      "JVM's count, which can miss the first and the last second.");
    } else {
        model_warn_of(model, TOPIC_OF(EVENT_EXCEPTION),
                      "JFR counted exceptions, but has a class and a stack only for Errors. "
                      "For all, enable jdk.JavaExceptionThrow.");
    }
}
