/* Runs each of a chunk's samples through its type's conversion, into the model. */
#include <stdlib.h>
#include <string.h>

#include "analyzer/formats/jfr/sample_types.h"
#include "profile/format.h"
#include "profile/java_names.h"
#include "profile/lock_classes.h"

#define PREFETCH_DISTANCE 8 /* samples */

static enum thread_state state_named(const char *name)
{
    /* The JDK's names and async-profiler's, less their "STATE_", and Datadog's. */
    static const struct {
        const char *start;
        enum thread_state state;
    } states[] = {
        {"RUNNABLE", STATE_RUNNING},
        {"SLEEPING", STATE_SLEEPING},
        {"BLOCKED", STATE_BLOCKED},
        {"CONTENDED", STATE_BLOCKED},
        {"IN_OBJECT_WAIT", STATE_WAITING},
        {"WAITING", STATE_WAITING},
        {"PARKED", STATE_PARKED},
        {"IO", STATE_IO},
        {"SYSCALL", STATE_IO},
    };
    const size_t prefix_length = strlen("STATE_");

    name += strncmp(name, "STATE_", prefix_length) == 0 ? prefix_length : 0;
    for (size_t i = 0; i < COUNT_OF(states); i++) {
        if (strncmp(name, states[i].start, strlen(states[i].start)) == 0) {
            return states[i].state;
        }
    }
    return STATE_UNKNOWN;
}

static struct label convert_text(struct merge *merge, const struct text_label *label, uint64_t id)
{
    const struct interned *raw = &merge->decoded->texts.keys.items[id];
    char text[JFR_TEXT_SIZE];
    size_t length = java_text_to_utf8(text, sizeof(text), raw->bytes, raw->size);

    return (struct label){model_string(merge->model, label->key),
                          length > 0 ? model_string_sized(merge->model, text, length)
                                     : model_string(merge->model, label->fallback),
                          0};
}

static struct labels convert_labels(struct merge *merge, const struct raw_labels *raw)
{
    const struct jfr_chunk *chunk = &merge->decoded->chunk;
    const struct raw_samples *samples = &merge->decoded->by_type[raw->type];
    const char *label_name = SAMPLE_TYPES[raw->type].label;
    struct jfr_value label = jfr_value_of_key(chunk, samples->label_field, raw->label);
    struct labels labels = {0};

    memset(labels.context_id, UINT8_MAX, sizeof(labels.context_id));
    memset(labels.cpu_context_id, UINT8_MAX, sizeof(labels.cpu_context_id));
    labels.thread =
        merge_thread(merge, jfr_value_of_key(chunk, samples->thread_field, raw->thread));
    if (SAMPLE_TYPES[raw->type].text) {
        labels.text = convert_text(merge, SAMPLE_TYPES[raw->type].text, raw->label);
    } else if (label_name && strcmp(label_name, "state") == 0) {
        const char *state = model_text(merge->model, merge_string(merge, label));
        labels.state = state_named(state);
        labels.has_default_state = strcmp(state, "STATE_DEFAULT") == 0 || state[0] == '\0';
    } else if (label_name) {
        bool is_object = strcmp(label_name, "object") == 0;
        labels.class_name =
            merge_class_name(merge, is_object ? jfr_value_member(label, "type") : label);
        labels.is_lock_class = is_lock_class(model_text(merge->model, labels.class_name));
    }
    return labels;
}

static void multiply(struct event *event, int64_t factor)
{
    int64_t samples = (event->samples ? event->samples : 1) * factor;

    event->samples = samples < UINT32_MAX ? (uint32_t)samples : UINT32_MAX;
    event->value = saturated_product(model_clamp(event->value), factor);
    event->count = saturated_product(model_clamp(event->count), factor);
}

void conversion_emit(struct conversion *conversion, enum origin origin, struct event event,
                     struct event_labels given)
{
    struct merge *merge = conversion->merge;
    struct labels *labels = conversion->labels;
    enum event_kind kind = origin_kind(origin);

    if (!model_wants(merge->model, kind)) {
        return;
    }
    uint32_t stack = conversion->sample->stack;
    enum tier tier = kind == EVENT_CPU && stack != NO_ID ? conversion->tiers[stack] : TIER_UNKNOWN;
    uint32_t *context =
        kind == EVENT_CPU ? &labels->cpu_context_id[tier] : &labels->context_id[kind];
    /* Within a chunk, one type, one set of labels and one tier always give the same context. */
    if (*context == NO_ID) {
        struct label_list list = {.thread = labels->thread};
        label_list_add(&list, (struct label){KEY_CLASS, given.class_name, 0});
        label_list_add(&list, (struct label){KEY_STATE, given.state, 0});
        label_list_add(&list, (struct label){KEY_TLAB, given.tlab, 0});
        label_list_add(&list, labels->text);
        label_list_add(&list,
                       (struct label){KEY_TIER, model_string(merge->model, tier_name(tier)), 0});
        *context = model_context(merge->model, &list);
    }
    if (conversion->weight) {
        event.value = conversion->weight->value;
        event.count = conversion->weight->count;
        event.request = merge_exported_request(merge, conversion->weight->request);
    }
    if (conversion->sample->repeats > 0) {
        multiply(&event, (int64_t)conversion->sample->repeats + 1);
    }
    event.context = *context;
    event.stack = stack == NO_ID ? 0 : merge->stacks[stack];
    conversion->origin_of[kind] = origin;
    model_add_event(merge->model, kind, event);
}

/*
 * The first jdk.ObjectAllocationSample of a thread that is older than the recording weighs all that
 * the thread ever allocated (JDK-8307488). It is cut down to the mean of the other samples.
 */
static void cap_first_samples(struct merge *merge, struct raw_samples *raw, struct labels *labels)
{
    ARRAY(struct raw_sample *) firsts = {0};
    double other_bytes = 0;

    for (size_t i = 0; i < raw->samples.count; i++) {
        struct raw_sample *sample = &raw->samples.items[i];
        struct thread_notes *notes = merge_thread_notes(merge, labels[sample->labels].thread);
        if (notes && !notes->has_allocation_sample && notes->start_ns == 0) {
            notes->has_allocation_sample = true;
            merge->model->failed |= !ARRAY_APPEND(&firsts, sample);
        } else {
            other_bytes += (double)model_clamp(sample->amount);
        }
    }
    size_t other_count = raw->samples.count - firsts.count;
    for (size_t i = 0; i < firsts.count && other_count > 0; i++) {
        double mean_bytes = other_bytes / (double)other_count;
        if ((double)firsts.items[i]->amount > mean_bytes) {
            merge->excess_first_bytes += (double)firsts.items[i]->amount - mean_bytes;
            firsts.items[i]->amount = (int64_t)mean_bytes;
        }
    }
    free(firsts.items);
}

static void offer_interval(struct merge *merge, enum origin origin)
{
    const struct settings *settings = merge->settings;

    if (origin == ORIGIN_EXECUTION_SAMPLES ||
        (origin == ORIGIN_PROFILER_CPU && !settings->is_counter)) {
        model_offer_number(merge->model, FACT_CPU_INTERVAL,
                           settings_cpu_interval(settings, merge->writer));
    } else if (origin == ORIGIN_PROFILER_WALL || origin == ORIGIN_DATADOG_WALL) {
        model_offer_number(merge->model, FACT_WALL_INTERVAL, settings_wall_interval_ns(settings));
    }
}

/* The places of the samples in the order of their stacks, in which a query reads memory from start
 * to end and not at random. The caller frees them. NULL if memory ran out. */
static uint32_t *order_by_stack(const struct raw_samples *raw, size_t stack_count)
{
    const struct raw_sample *samples = raw->samples.items;
    uint32_t *starts = calloc(stack_count + 2, sizeof(*starts)); /* NO_ID wraps round to be first */
    uint32_t *order = starts ? calloc(raw->samples.count, sizeof(*order)) : NULL;

    if (order) {
        for (size_t i = 0; i < raw->samples.count; i++) {
            starts[(uint32_t)(samples[i].stack + 2)]++;
        }
        for (size_t i = 1; i <= stack_count; i++) {
            starts[i] += starts[i - 1];
        }
        for (size_t i = 0; i < raw->samples.count; i++) {
            order[starts[(uint32_t)(samples[i].stack + 1)]++] = (uint32_t)i;
        }
    }
    free(starts);
    return order;
}

static void convert_sample(struct conversion *conversion, const struct raw_sample *sample,
                           const struct exact_weight *weight, struct labels *labels)
{
    conversion->weight = weight;
    conversion->sample = sample;
    conversion->labels = &labels[sample->labels];
    conversion->type->convert(conversion);
}

static void convert_by_stack(struct conversion *conversion, const struct raw_samples *raw,
                             struct labels *labels)
{
    uint32_t *order = order_by_stack(raw, conversion->merge->decoded->stack_count);

    conversion->merge->model->failed |= !order;
    for (size_t i = 0; order && i < raw->samples.count; i++) {
        if (i + PREFETCH_DISTANCE < raw->samples.count) {
            __builtin_prefetch(&raw->samples.items[order[i + PREFETCH_DISTANCE]]);
            __builtin_prefetch(&raw->samples.items[order[i + PREFETCH_DISTANCE]].repeats);
        }
        convert_sample(conversion, &raw->samples.items[order[i]], NULL, labels);
    }
    free(order);
}

static void convert_in_order(struct conversion *conversion, const struct raw_samples *raw,
                             struct labels *labels)
{
    size_t next_weight = 0;

    for (size_t i = 0; i < raw->samples.count; i++) {
        bool is_exact =
            next_weight < raw->weights.count && raw->weights.items[next_weight].sample == i;
        convert_sample(conversion, &raw->samples.items[i],
                       is_exact ? &raw->weights.items[next_weight++] : NULL, labels);
    }
}

static void convert_type(struct conversion *conversion, const struct raw_samples *raw,
                         struct labels *labels)
{
    struct merge *merge = conversion->merge;
    size_t first[EVENT_KIND_COUNT];
    bool has_free_order =
        raw->is_untimed && raw->samples.count > 0 && raw->samples.count < UINT32_MAX;

    for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        first[kind] = merge->model->events[kind].length;
    }
    (has_free_order ? convert_by_stack : convert_in_order)(conversion, raw, labels);
    for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        struct batch batch = {conversion->origin_of[kind], merge->process, merge->span, first[kind],
                              merge->model->events[kind].length};
        if (batch.end > batch.first) {
            merge->model->failed |= !ARRAY_APPEND(&merge->batches, batch);
            offer_interval(merge, batch.origin);
        }
    }
}

static struct raw_samples *samples_of(struct merge *merge, const char *type_name)
{
    return &merge->decoded->by_type[sample_type_named(type_name) - SAMPLE_TYPES];
}

void merge_samples(struct merge *merge)
{
    struct decoded_chunk *decoded = merge->decoded;
    struct labels *labels = calloc(decoded->labels.keys.count + 1, sizeof(*labels));
    uint8_t *tiers = merge_tiers(merge);
    struct conversion conversion = {
        .merge = merge,
        .tiers = tiers,
        .has_inside_tlab = samples_of(merge, "jdk.ObjectAllocationInNewTLAB")->samples.count > 0,
        .has_outside_tlab = samples_of(merge, "jdk.ObjectAllocationOutsideTLAB")->samples.count > 0,
    };

    if (!labels || !tiers) {
        merge->model->failed = true;
        free(labels);
        free(tiers);
        return;
    }
    for (size_t i = 0; i < decoded->labels.keys.count; i++) {
        labels[i] = convert_labels(merge, decoded->labels.keys.items[i].bytes);
    }
    if (merge->writer == WRITER_JDK) {
        cap_first_samples(merge, samples_of(merge, "jdk.ObjectAllocationSample"), labels);
    }
    list_pins(merge, samples_of(merge, "jdk.VirtualThreadPinned"), labels);
    for (conversion.type = SAMPLE_TYPES; conversion.type->name; conversion.type++) {
        convert_type(&conversion, &decoded->by_type[conversion.type - SAMPLE_TYPES], labels);
        note_throttling(merge, conversion.type);
    }
    free(labels);
    free(tiers);
}
