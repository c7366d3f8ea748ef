/* The events for async-profiler's spans, and for its and the JDK's traced calls. */
#include "analyzer/formats/jfr/handlers.h"
#include "analyzer/formats/jfr/merge.h"

static void add_call(struct merge *merge, struct jfr_value event, uint32_t name, bool is_span)
{
    struct call call = {
        .start_ns = model_clamp(jfr_value_time_ns(event, "startTime", 0)),
        .end_ns = model_clamp(jfr_value_end_ns(event)),
        .process = merge->process,
        .thread = merge_thread(merge, jfr_value_member(event, "eventThread")),
        .name = name,
        .is_span = is_span,
    };

    call.end_ns = call.end_ns > call.start_ns ? call.end_ns : call.start_ns;
    merge->model->failed |= !ARRAY_APPEND(&merge->calls.list, call);
}

static void handle_span(struct merge *merge, struct jfr_value event)
{
    uint32_t tag = merge_string(merge, jfr_value_member(event, "tag"));

    merge->calls.has_spans = true;
    add_call(merge, event, tag ? tag : model_string(merge->model, "[span without a tag]"), true);
}

/* async-profiler leaves `method` empty, and starts the stack with the traced method. */
static void handle_method_trace(struct merge *merge, struct jfr_value event)
{
    struct jfr_value method = jfr_value_member(event, "method");

    if (merge->writer != WRITER_JDK) {
        size_t depth;
        struct jfr_value leaf =
            jfr_value_array(jfr_value_member(event, "stackTrace"), "frames", &depth);
        method = depth > 0 ? jfr_value_member(leaf, "method") : method;
    }
    uint32_t function = merge_java_method(merge, method);
    merge->calls.has_method_traces = true;
    add_call(merge, event, model_function_at(merge->model, function)->name, false);
}

const struct event_handler CALL_HANDLERS[] = {
    {"profiler.Span", handle_span},
    {"jdk.MethodTrace", handle_method_trace},
    {0},
};
