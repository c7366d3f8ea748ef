/* What the samples of native memory weigh. */
#include "analyzer/formats/jfr/sample_types.h"

static void add_native_call(struct conversion *conversion, int64_t bytes, int64_t count)
{
    struct merge *merge = conversion->merge;
    const struct raw_sample *sample = conversion->sample;
    struct native_call call = {sample->time_ns, (uint64_t)sample->extra, bytes, count,
                               .process = merge->process};

    if (merge->writer == WRITER_JVMPROF || !model_wants(merge->model, EVENT_NATIVE)) {
        return;
    }
    if (bytes > 0) {
        call.stack = sample->stack == NO_ID ? 0 : merge->stacks[sample->stack];
        call.context = model_simple_context(merge->model, conversion->labels->thread, KEY_CLASS, 0);
    }
    native_blocks_add(&merge->native_blocks, merge->model, call);
}

/* A call is sampled when the sum of all sizes passes a multiple of the interval. */
void convert_malloc(struct conversion *conversion)
{
    const struct raw_sample *sample = conversion->sample;
    bool is_ours = conversion->merge->writer == WRITER_JVMPROF;
    int64_t size = sample->amount > 0 ? model_clamp(sample->amount) : 1;
    int64_t interval = conversion->merge->settings->malloc_interval_bytes;
    struct event event = {.time_ns = sample->time_ns, .value = size > interval ? size : interval};

    event.count = (event.value + size / 2) / size;
    conversion_emit(conversion, is_ours ? ORIGIN_ESTIMATED_MALLOC : ORIGIN_ASYNC_PROFILER_MALLOC,
                    event, (struct event_labels){0});
    add_native_call(conversion, event.value, event.count);
}

void convert_free(struct conversion *conversion)
{
    add_native_call(conversion, 0, 0);
}

void convert_native_in_use(struct conversion *conversion)
{
    int64_t age_ms = model_clamp(conversion->sample->extra) / NS_PER_MILLISECOND;
    struct event event = {conversion->merge->span.end_ns, conversion->sample->amount,
                          .age_ms = age_ms < UINT32_MAX ? (uint32_t)age_ms : UINT32_MAX};

    conversion_emit(conversion, ORIGIN_ESTIMATED_NATIVE, event, (struct event_labels){0});
}
