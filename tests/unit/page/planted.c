#include "tests/unit/page/planted.h"
#include "tests/unit/seeds.h"

#include "analyzer/engine/model/requests.h"
#include "analyzer/engine/reports/questions/question.h"
#include "profile/format.h"

enum {
    TICKS = 400,
    TICKS_PER_PAUSE = 50
};

#define TICK_NS (10 * NS_PER_MILLISECOND)

static uint32_t frame_named(struct model *model, const char *name)
{
    struct function function = {.name = model_string(model, name), .kind = FUNCTION_JAVA};
    return model_frame(model, model_function(model, function), 1);
}

static void add_pause(struct model *model, int64_t time_ns)
{
    model_add_pause(model, (struct gc_pause){.start_ns = time_ns,
                                             .length_ns = time_ns / TICKS,
                                             .kind = PAUSE_YOUNG,
                                             .heap = {true, TICKS, 1, TICKS}});
    model_add_gauge(model, GAUGE_HEAP_USED, (struct gauge){time_ns, .value = TICKS});
    model_add_gauge(model, GAUGE_THREADS, (struct gauge){time_ns, .value = 1});
    model_add_snapshot(model, EVENT_LIVE, time_ns);
}

struct model *planted_model(void)
{
    struct model *model = model_create();
    const uint32_t frames[] = {frame_named(model, "java.util.Map.get"),
                               frame_named(model, "java.util.Map.find"),
                               frame_named(model, "acme.Shop.run")};
    uint32_t thread = model_thread(model, 1, (struct thread){.name = model_string(model, "main")});
    struct label_list labels = {thread,
                                3,
                                {{KEY_CLASS, model_string(model, "byte[]"), 0},
                                 {KEY_STATE, state_string(STATE_RUNNING), 0},
                                 {KEY_TLAB, tlab_string(TLAB_INSIDE), 0}}};
    uint32_t request_context =
        model_simple_context(model, thread, KEY_REQUEST, model_string(model, "GET /"));
    for (int64_t tick = 1; tick <= TICKS; tick++) {
        size_t skipped = (size_t)tick % COUNT_OF(frames);
        struct event event = {.time_ns = tick * TICK_NS,
                              .value = TICK_NS,
                              .count = 1,
                              .stack =
                                  model_stack(model, frames + skipped, COUNT_OF(frames) - skipped),
                              .context = model_context(model, &labels)};
        event.request = model_request(model, (uint64_t)tick);
        model_add_record(model, RECORD_REQUEST,
                         (struct record){.start_ns = event.time_ns - TICK_NS,
                                         .length_ns = TICK_NS / tick,
                                         .context = request_context,
                                         .request = event.request});
        for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) {
            model_add_event(model, kind, event);
        }
        if (tick % TICKS_PER_PAUSE == 0) {
            add_pause(model, event.time_ns);
        }
    }
    model->events[EVENT_LOCK].title = "Queueing";
    model_derive_request_stats(model, 0);
    model_warn(model, "Planted.");
    model_add_span(model, 0, TICKS * TICK_NS);
    model_finish(model);
    return model;
}

struct buffer planted_ask(const struct model *model, const char *question, size_t size)
{
    struct buffer words = {0};
    seed_offer("question", question, size);
    for (size_t i = 0; i < size; i++) {
        buffer_add(&words, question[i] == ' ' ? "" : &question[i], 1);
    }
    buffer_add(&words, "", 1);
    struct question_input input = {.model = model, .bounds = model->extent};
    struct buffer answer = {0};
    question_answer(input, input, (char *)words.bytes.items, words.bytes.count, &answer);
    buffer_release(&words);
    return answer;
}
