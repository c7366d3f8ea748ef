/* What the JDK's events for waits tell besides their time, and what they leave out. */
#include <stdlib.h>

#include "analyzer/formats/jfr/sample_types.h"

void note_previous_owner(struct conversion *conversion)
{
    struct merge *merge = conversion->merge;
    struct model *model = merge->model;
    const struct raw_sample *sample = conversion->sample;
    const struct jfr_field *field =
        merge->decoded->by_type[conversion->type - SAMPLE_TYPES].extra_field;
    uint32_t owner = merge_thread(
        merge, jfr_value_of_key(&merge->decoded->chunk, field, (uint64_t)sample->extra));

    if (owner == 0 || !model_wants(model, EVENT_LOCK)) {
        return;
    }
    const struct labels *labels = conversion->labels;
    struct record waiter = {
        .start_ns = sample->time_ns,
        .numbers = {[WAITER_HOLDER] = model->threads.items[owner].os_id},
        .context = model_simple_context(model, labels->thread, KEY_CLASS, labels->class_name),
        .stack = sample->stack == NO_ID ? 0 : merge->stacks[sample->stack],
    };
    struct record holder = {
        .start_ns = sample->time_ns,
        .context = model_simple_context(model, owner, KEY_CLASS, labels->class_name),
    };
    model_add_record(model, RECORD_LOCK_WAITER, waiter);
    model_add_record(model, RECORD_LOCK_HOLDER, holder);
}

static int compare_pins(const void *left_item, const void *right_item)
{
    const struct pin *left = left_item;
    const struct pin *right = right_item;

    return left->thread != right->thread ? COMPARE(left->thread, right->thread)
                                         : COMPARE(left->span.end_ns, right->span.end_ns);
}

static struct span span_of(const struct raw_sample *sample)
{
    return (struct span){model_clamp(sample->time_ns),
                         model_clamp(sample->time_ns + sample->amount)};
}

void list_pins(struct merge *merge, const struct raw_samples *raw, const struct labels *labels)
{
    merge->pins.count = 0;
    for (size_t i = 0; i < raw->samples.count; i++) {
        const struct raw_sample *sample = &raw->samples.items[i];
        struct pin pin = {labels[sample->labels].thread, span_of(sample)};
        merge->model->failed |= !ARRAY_APPEND(&merge->pins, pin);
    }
    array_sort(merge->pins.items, merge->pins.count, sizeof(struct pin), compare_pins);
}

int64_t unpinned_ns(const struct conversion *conversion)
{
    const struct merge *merge = conversion->merge;
    struct span wait = span_of(conversion->sample);
    const struct pin key = {conversion->labels->thread, {.end_ns = wait.start_ns}};
    int64_t length_ns = conversion->sample->amount;
    size_t low = 0;

    for (size_t high = merge->pins.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare_pins(&merge->pins.items[middle], &key) <= 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    for (; low < merge->pins.count && length_ns > 0; low++) {
        const struct pin *pin = &merge->pins.items[low];
        if (pin->thread != key.thread || pin->span.start_ns >= wait.end_ns) {
            break;
        }
        length_ns -= span_overlap(pin->span, wait);
    }
    return length_ns;
}

static int compare_times(const void *left, const void *right)
{
    return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

/* The JDK starts to drop events only after one window has had all that it allows. A window ends a
 * little late, with the first event after its time. */
static bool fills_a_window(struct model *model, const struct raw_samples *raw,
                           struct throttle throttle)
{
    size_t count = raw->samples.count;
    size_t allowed = (size_t)throttle.events;
    int64_t *ends = malloc(count * sizeof(*ends));
    bool is_full = false;

    if (!ends) {
        model->failed = true;
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        ends[i] = span_of(&raw->samples.items[i]).end_ns;
    }
    array_sort(ends, count, sizeof(*ends), compare_times);
    for (size_t i = 0; i + allowed <= count && !is_full; i++) {
        is_full = ends[i + allowed - 1] - ends[i] <= throttle.window_ns + throttle.window_ns / 4;
    }
    free(ends);
    return is_full;
}

void note_throttling(struct merge *merge, const struct sample_type *type)
{
    size_t index = (size_t)(type - SAMPLE_TYPES);
    const struct raw_samples *raw = &merge->decoded->by_type[index];
    struct throttle throttle = merge->settings->throttles[index];

    if ((type->state == STATE_IO || type->convert == convert_exception) && throttle.events > 0 &&
        raw->samples.count > 0 && !merge->reached_throttles[index] &&
        fills_a_window(merge->model, raw, throttle)) {
        merge->reached_throttles[index] = throttle.text;
    }
}

void merge_warn_of_throttles(struct merge *merge)
{
    for (size_t i = 0; i < MAX_SAMPLE_TYPES; i++) {
        if (merge->reached_throttles[i] && SAMPLE_TYPES[i].state == STATE_IO) {
            model_warn_of(
                merge->model, TOPIC_OF(EVENT_WALL),
                "JFR throttled %s to %s and does not say how many it dropped, so I/O time "
                "is too low, perhaps many times. Record with %s#throttle=off.",
                SAMPLE_TYPES[i].name, model_text(merge->model, merge->reached_throttles[i]),
                SAMPLE_TYPES[i].name);
        }
    }
}
