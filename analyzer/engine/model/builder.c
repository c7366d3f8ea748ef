#include "analyzer/engine/model/builder.h"

#include "base/utf8.h"
#include "profile/format.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    KEPT_UNPARSED_LINES = 10,
    KEPT_LINE_SIZE = 300
};

static uint32_t intern(struct model *model, struct interner *set, const void *key, size_t size)
{
    uint32_t id = interner_add(set, key, size);
    model->failed |= id == NO_ID;
    return id == NO_ID ? 0 : id;
}

static uint32_t intern_text(struct model *model, struct interner *set, const char *bytes,
                            size_t size)
{
    if (utf8_is_valid(bytes, size)) {
        return intern(model, set, bytes, size);
    }
    struct arena scratch = {0};
    const char *mended = utf8_copy(&scratch, bytes, size);
    uint32_t id = intern(model, set, mended, strlen(mended));
    model->failed |= scratch.failed;
    arena_release(&scratch);
    return id;
}

int64_t model_clamp(int64_t value)
{
    if (value < 0) {
        return 0;
    }
    return value < MODEL_TIME_LIMIT ? value : MODEL_TIME_LIMIT;
}

uint32_t model_string(struct model *model, const char *text)
{
    return model_string_sized(model, text, strlen(text));
}

uint32_t model_string_sized(struct model *model, const char *bytes, size_t size)
{
    return intern_text(model, &model->strings, bytes, size);
}

uint32_t model_function(struct model *model, struct function function)
{
    return intern(model, &model->functions, &function, sizeof function);
}

uint32_t model_code(struct model *model, const struct code *code)
{
    return intern(model, &model->codes, code, code_size(code->line_count));
}

uint32_t model_frame(struct model *model, uint32_t function, uint32_t line)
{
    struct frame frame = {function, line & ~EARLIER_LINE_BIT};
    return intern(model, &model->frames, &frame, sizeof frame);
}

uint32_t model_marker_frame(struct model *model, const char *name)
{
    struct function marker = {.name = model_string(model, name), .kind = FUNCTION_MARKER};
    return model_frame(model, model_function(model, marker), 0);
}

uint32_t model_stack(struct model *model, const uint32_t *frames_leaf_first, size_t depth)
{
    /* An empty stack becomes stack 0, whose one frame keeps the weight visible. */
    return depth ? intern(model, &model->stacks, frames_leaf_first, depth * sizeof(uint32_t)) : 0;
}

void model_stacks(struct model *model, const struct interned *keys, size_t count, uint32_t *ids)
{
    interner_add_all(&model->stacks, keys, count, ids);
    for (size_t i = 0; i < count; i++) {
        model->failed |= ids[i] == NO_ID;
        ids[i] = ids[i] == NO_ID ? 0 : ids[i];
    }
}

_Static_assert(offsetof(struct label_list, items) == sizeof(struct context),
               "the used part of a label list is a context");

uint32_t model_context(struct model *model, const struct label_list *labels)
{
    return intern(model, &model->contexts, labels,
                  sizeof(struct context) + labels->count * sizeof(struct label));
}

uint32_t model_context_with(struct model *model, uint32_t context, struct label label)
{
    const struct context *old = model_context_at(model, context);
    struct label_list list = {.thread = old->thread};
    label_list_add(&list, label);
    for (uint32_t i = 0; i < old->label_count; i++) {
        if (old->labels[i].key != label.key) {
            label_list_add(&list, old->labels[i]);
        }
    }
    return model_context(model, &list);
}

uint32_t model_simple_context(struct model *model, uint32_t thread, uint32_t key, uint32_t value)
{
    struct label_list labels;
    labels.thread = thread;
    labels.count = 0;
    label_list_add(&labels, (struct label){key, value, 0});
    return model_context(model, &labels);
}

static uint64_t request_key(const struct model *model, uint64_t key)
{
    /* Multiples of this lie far apart, and so do the keys of different processes. */
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15U;
    return key ? key + model->process * golden_ratio : 0;
}

void model_prefetch_request(const struct model *model, uint64_t key)
{
    key_index_prefetch(&model->request_keys, request_key(model, key));
}

uint32_t model_request(struct model *model, uint64_t key)
{
    if (key == 0 && model->request_keys.count > 0) {
        return 0;
    }
    uint32_t id = key_index_add(&model->request_keys, request_key(model, key));
    model->failed |= id == NO_POSITION;
    return id == NO_POSITION ? 0 : id;
}

void model_enter_process(struct model *model, const char *identity)
{
    if (!ARRAY_RESERVE(&model->process_spans, model->process_spans.count + 1)) {
        model->failed = true;
        return;
    }
    model->process = intern(model, &model->processes, identity, strlen(identity));
    if (model->process == model->process_spans.count) {
        model->process_spans.items[model->process_spans.count++] = (struct span){INT64_MAX, 0};
    }
}

uint32_t model_thread(struct model *model, uint64_t key, struct thread thread)
{
    const uint64_t whole_key[] = {model->process, key};
    if (!ARRAY_RESERVE(&model->threads, model->threads.count + 1)) {
        model->failed = true;
        return 0;
    }
    uint32_t id = intern(model, &model->thread_keys, whole_key, sizeof whole_key);
    thread.process = model->process;
    thread.start_ns = model_clamp(thread.start_ns);
    thread.end_ns = model_clamp(thread.end_ns);
    if (id == model->threads.count) {
        model->threads.count++;
    } else if (model->threads.items[id].start_ns < thread.start_ns) {
        thread.start_ns = model->threads.items[id].start_ns;
    }
    model->threads.items[id] = thread;
    return id;
}

bool model_wants(const struct model *model, enum event_kind kind)
{
    return model->wanted_events & (1U << kind);
}

void model_set_unit(struct model *model, enum event_kind kind, enum unit unit)
{
    if (model->events[kind].largest_value > 0 && model->events[kind].unit != unit) {
        model_warn(model, "The files measure in different units, so their sums mean little.");
    }
    model->events[kind].unit = unit;
}

void model_limit_error_basis(struct model *model, enum event_kind kind, enum error_basis basis)
{
    if (model->events[kind].error_basis < basis) {
        model->events[kind].error_basis = basis;
    }
}

void model_add_event(struct model *model, enum event_kind kind, struct event event)
{
    if (model_wants(model, kind) && event.value > 0) {
        event.time_ns = model_clamp(event.time_ns);
        event.value = model_clamp(event.value);
        event.count = model_clamp(event.count);
        model->failed |= !events_append(&model->events[kind], kind, &event);
    }
}

void model_add_snapshot(struct model *model, enum event_kind kind, int64_t time_ns)
{
    struct live_snapshot snapshot = {
        .time_ns = model_clamp(time_ns), .process = model->process, .kind = kind};
    model->failed |= !ARRAY_APPEND(&model->snapshots, snapshot);
}

static void clamp_sizes(struct heap_change *change)
{
    change->before_bytes = model_clamp(change->before_bytes);
    change->after_bytes = model_clamp(change->after_bytes);
    change->committed_bytes = model_clamp(change->committed_bytes);
}

void model_add_pause(struct model *model, struct gc_pause pause)
{
    pause.start_ns = model_clamp(pause.start_ns);
    pause.length_ns = model_clamp(pause.length_ns);
    clamp_sizes(&pause.young);
    clamp_sizes(&pause.old);
    if (!pause.heap.is_known && pause.young.is_known && pause.old.is_known) {
        pause.heap = (struct heap_change){
            .is_known = true,
            .before_bytes = pause.young.before_bytes + pause.old.before_bytes,
            .after_bytes = pause.young.after_bytes + pause.old.after_bytes,
            .committed_bytes = pause.young.committed_bytes + pause.old.committed_bytes,
        };
    }
    clamp_sizes(&pause.heap);
    model->failed |= !ARRAY_APPEND(&model->pauses, pause);
}

void model_add_phase(struct model *model, struct gc_phase phase)
{
    phase.start_ns = model_clamp(phase.start_ns);
    phase.length_ns = model_clamp(phase.length_ns);
    clamp_sizes(&phase.heap);
    model->failed |= !ARRAY_APPEND(&model->phases, phase);
}

void model_add_record(struct model *model, enum record_kind kind, struct record record)
{
    record.start_ns = model_clamp(record.start_ns);
    record.length_ns = model_clamp(record.length_ns);
    model->failed |= !ARRAY_APPEND(&model->records[kind], record);
}

void model_add_safepoint(struct model *model, int64_t start_ns, int64_t length_ns,
                         int64_t time_to_reach_ns, uint32_t operation)
{
    struct record record = {.start_ns = start_ns,
                            .length_ns = length_ns,
                            .numbers = {[SAFEPOINT_TIME_TO_REACH] = time_to_reach_ns,
                                        [SAFEPOINT_TIME_TO_LEAVE] = UNKNOWN_AMOUNT},
                            .context = model_simple_context(model, 0, KEY_OPERATION, operation)};
    model_add_record(model, RECORD_SAFEPOINT, record);
}

void model_add_gauge(struct model *model, const char *name, struct gauge gauge)
{
    if (gauge.value < 0) {
        return;
    }
    gauge.process = model->process;
    gauge.time_ns = model_clamp(gauge.time_ns);
    gauge.length_ns = model_clamp(gauge.length_ns);
    uint32_t id = interner_add(&model->gauge_names, name, strlen(name));
    bool has_series = id < model->gauges.count || (id == model->gauges.count &&
                                                   ARRAY_APPEND(&model->gauges, (gauge_series){0}));
    model->failed |= !has_series || !ARRAY_APPEND(&model->gauges.items[id], gauge);
}

void model_add_heap_levels(struct model *model, struct gc_phase phase)
{
    if (!phase.heap.is_known) {
        return;
    }
    int64_t end_ns = model_clamp(phase.start_ns) + model_clamp(phase.length_ns);
    model_add_gauge(model, GAUGE_HEAP_USED,
                    (struct gauge){.time_ns = phase.start_ns, .value = phase.heap.before_bytes});
    model_add_gauge(model, GAUGE_HEAP_USED,
                    (struct gauge){.time_ns = end_ns, .value = phase.heap.after_bytes});
    if (phase.heap.committed_bytes > 0) {
        model_add_gauge(model, GAUGE_HEAP_COMMITTED,
                        (struct gauge){.time_ns = end_ns, .value = phase.heap.committed_bytes});
    }
}

void model_add_span(struct model *model, int64_t start_ns, int64_t end_ns)
{
    struct span span = {model_clamp(start_ns), model_clamp(end_ns > start_ns ? end_ns : start_ns)};
    model->failed |= !ARRAY_APPEND(&model->spans, span);
    struct span *lifetime = &model->process_spans.items[model->process];
    lifetime->start_ns = span.start_ns < lifetime->start_ns ? span.start_ns : lifetime->start_ns;
    lifetime->end_ns = span.end_ns > lifetime->end_ns ? span.end_ns : lifetime->end_ns;
}

/* A jar's folder, version and serial number do not make it another program. */
static bool is_same_program(const char *first, const char *second)
{
    static const char VARYING[] = "0123456789.-_";
    first = strrchr(first, '/') ? strrchr(first, '/') + 1 : first;
    second = strrchr(second, '/') ? strrchr(second, '/') + 1 : second;
    for (;; first++, second++) {
        first += strspn(first, VARYING);
        second += strspn(second, VARYING);
        if (*first != *second || *first == '\0') {
            return *first == *second;
        }
    }
}

static uint32_t program_of(const struct model *model, uint32_t main)
{
    uint32_t unused = 0;
    for (size_t i = model->jvms.count; i-- > 0;) {
        const struct recorded_jvm *jvm = &model->jvms.items[i];
        if (is_same_program(model_text(model, jvm->main), model_text(model, main))) {
            return jvm->program;
        }
        unused = jvm->program >= unused ? jvm->program + 1 : unused;
    }
    return unused < MAX_PROGRAMS ? unused : MAX_PROGRAMS - 1;
}

/* The string of the fact's latest value, or 0. */
static uint32_t fact_string(const struct model *model, const char *key)
{
    const char *value = model_fact(model, key);
    return value ? model_find_string(model, value) : 0;
}

void model_add_replica_span(struct model *model, int64_t start_ns, int64_t end_ns)
{
    model_add_span(model, start_ns, end_ns);
    struct recorded_jvm jvm = {.span = {model_clamp(start_ns), model_clamp(end_ns)},
                               .main = fact_string(model, FACT_JVM_MAIN),
                               .pid = fact_string(model, FACT_PID)};
    jvm.program = program_of(model, jvm.main);
    model->failed |= !ARRAY_APPEND(&model->jvms, jvm);
}

void model_set_fact(struct model *model, const char *key, const char *value)
{
    struct fact fact = {model_string(model, key), model_string(model, value)};
    model->failed |= !ARRAY_APPEND(&model->facts, fact);
}

void model_offer_fact(struct model *model, const char *key, const char *value)
{
    if (value[0] != '\0' && !model_fact(model, key)) {
        model_set_fact(model, key, value);
    }
}

void model_offer_number(struct model *model, const char *key, int64_t value)
{
    char text[sizeof "-9223372036854775808"];
    if (value > 0) {
        snprintf(text, sizeof text, "%lld", (long long)value);
        model_offer_fact(model, key, text);
    }
}

static void warn(struct model *model, uint32_t topics, const char *format, va_list values)
{
    struct arena scratch = {0};
    const char *sentence = arena_format_list(&scratch, format, values);
    uint32_t id = intern_text(model, &model->warnings, sentence, strlen(sentence));
    if (id < model->warning_topics.count) {
        model->warning_topics.items[id] |= topics;
    } else if (id < model->warnings.keys.count) {
        model->failed |= !ARRAY_APPEND(&model->warning_topics, topics);
    }
    model->failed |= scratch.failed;
    arena_release(&scratch);
}

void model_warn(struct model *model, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    warn(model, ALL_TOPICS, format, values);
    va_end(values);
}

void model_warn_of(struct model *model, uint32_t topics, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    warn(model, topics, format, values);
    va_end(values);
}

void model_add_loss(struct model *model, struct loss loss)
{
    if (loss.count > 0) {
        loss.time_ns = model_clamp(loss.time_ns);
        model->failed |= !ARRAY_APPEND(&model->losses, loss);
    }
}

void model_add_unparsed_line(struct model *model, const char *path, uint64_t number,
                             const char *text, size_t size)
{
    if (model->unparsed_line_count++ < KEPT_UNPARSED_LINES) {
        struct unparsed_line line = {
            .path = model_string(model, path),
            .text = model_string_sized(model, text, size < KEPT_LINE_SIZE ? size : KEPT_LINE_SIZE),
            .number = number,
        };
        model->failed |= !ARRAY_APPEND(&model->unparsed_lines, line);
    }
}
