/* A line is an idle loop if no request waits there, and it either waits for work by name, as in
 * BlockingQueue.take, or is where its threads sleep or park nearly all of their time. */
#include "analyzer/engine/reports/own_waiting.h"

#include "analyzer/engine/select/cursor.h"
#include "analyzer/engine/select/sites.h"

#include <string.h>

#define IDLE_SHARE 0.9
#define MAIN_LOOP_IDLE_SHARE 0.5 /* for a line in the outermost of the thread's own methods */

enum purpose {
    PURPOSE_UNKNOWN,
    PURPOSE_WORK,   /* it waits to be given some, or for other threads to finish theirs */
    PURPOSE_RESULT, /* it has work, and waits for a lock or an answer */
};

/* Parts of the names of methods. The one nearest to the user's code decides. */
static const struct {
    const char *part;
    enum purpose purpose;
} METHODS[] = {
    {"Queue.take", PURPOSE_WORK},
    {"Queue.poll", PURPOSE_WORK},
    {"Deque.take", PURPOSE_WORK},
    {"Deque.poll", PURPOSE_WORK},
    {"ReferenceQueue.remove", PURPOSE_WORK},
    {"ServerSocket.accept", PURPOSE_WORK},
    {"ServerSocketChannelImpl.accept", PURPOSE_WORK},
    {"SelectorImpl.select", PURPOSE_WORK},
    {"java.lang.Thread.join", PURPOSE_WORK},
    {".awaitTermination", PURPOSE_WORK},
    {"Lock.lock", PURPOSE_RESULT},
    {"Lock.tryLock", PURPOSE_RESULT},
    {"Future.get", PURPOSE_RESULT},
    {"Future.join", PURPOSE_RESULT},
    {"FutureTask.get", PURPOSE_RESULT},
    {"Queue.put", PURPOSE_RESULT},
    {".getConnection", PURPOSE_RESULT},
    {".borrowObject", PURPOSE_RESULT},
    {"waiting for class initialization", PURPOSE_RESULT},
};

struct own_stack {
    uint32_t line; /* the frame of own code, or 0 */
    enum purpose purpose;
    bool is_outermost;
};

struct own_line {
    bool serves_requests;
    double resting_ns;     /* asleep, parked or in Object.wait, for no known purpose */
    double its_threads_ns; /* all the time of the threads that rest there */
};

static bool is_waiting(const struct context *context)
{
    enum thread_state state = context_state(context);
    return state != STATE_RUNNING && state != STATE_UNKNOWN;
}

static bool is_resting(const struct context *context)
{
    enum thread_state state = context_state(context);
    return state == STATE_SLEEPING || state == STATE_PARKED || state == STATE_WAITING;
}

static enum purpose purpose_of(const char *method)
{
    for (size_t i = 0; i < COUNT_OF(METHODS); i++) {
        if (strstr(method, METHODS[i].part)) {
            return METHODS[i].purpose;
        }
    }
    return PURPOSE_UNKNOWN;
}

/* In a server, lines that are read outside requests come from the console or another process. */
static bool awaits_typed_line(const struct model *model, struct stack stack, uint32_t line)
{
    bool reads_file = false;
    for (const uint32_t *frame = stack.frames; *frame != line; frame++) {
        const char *method = model_jvm_name(model, *frame);
        reads_file |= strcmp(method, "java.io.FileInputStream.read") == 0;
        if (reads_file && strcmp(method, "java.io.BufferedReader.readLine") == 0) {
            return true;
        }
    }
    return false;
}

static bool is_outermost(struct stack stack, uint32_t line, const uint8_t *ownerships)
{
    size_t depth = stack.depth;
    while (ownerships[stack.frames[depth - 1]] < OWNED_BY_USER) {
        depth--;
    }
    return stack.frames[depth - 1] == line;
}

/* `purposes` remembers each frame's, plus 1. */
static struct own_stack examine_stack(const struct model *model, struct stack stack,
                                      const uint8_t *ownerships, uint8_t *purposes)
{
    uint32_t line = stack.depth > 0 ? site_own_frame(stack, ownerships) : 0;
    if (stack.depth == 0 || ownerships[line] < OWNED_BY_USER) {
        return (struct own_stack){0};
    }
    struct own_stack own = {line, PURPOSE_UNKNOWN, is_outermost(stack, line, ownerships)};
    if (model->request_stats.count > 0 && awaits_typed_line(model, stack, line)) {
        own.purpose = PURPOSE_WORK;
    }
    for (const uint32_t *frame = stack.frames; *frame != line; frame++) {
        if (!purposes[*frame]) {
            purposes[*frame] = 1 + purpose_of(model_jvm_name(model, *frame));
        }
        enum purpose purpose = purposes[*frame] - 1;
        if (purpose != PURPOSE_UNKNOWN) {
            own.purpose = purpose;
        } else if (own.purpose == PURPOSE_WORK && ownerships[*frame] > OWNED_BY_JDK) {
            own.purpose = PURPOSE_UNKNOWN; /* a library's queue may bring an answer */
        }
    }
    return own;
}

static struct own_stack *examine_stacks(const struct view *view, struct arena *arena)
{
    const struct model *model = view->model;
    const uint8_t *ownerships = site_ownerships(model, arena);
    uint8_t *purposes = ARENA_NEW(arena, uint8_t, model->frames.keys.count);
    struct own_stack *stacks = ownerships && purposes
                                   ? ARENA_NEW(arena, struct own_stack, model->stacks.keys.count)
                                   : NULL;
    for (uint32_t id = 0; stacks && id < model->stacks.keys.count; id++) {
        stacks[id] = examine_stack(model, view_stack(view, id), ownerships, purposes);
    }
    return stacks;
}

/* Returns a table by frame, or NULL if memory ran out. */
static struct own_line *measure_lines(const struct view *wall, const struct own_stack *stacks,
                                      struct arena *arena)
{
    struct own_line *lines = ARENA_NEW(arena, struct own_line, wall->model->frames.keys.count);
    double *thread_ns = ARENA_NEW(arena, double, wall->model->threads.count);
    if (!lines || !thread_ns) {
        return NULL;
    }
    struct interner visits = {0}; /* pairs of a line and a thread */
    struct sample sample;
    for (struct cursor cursor = view_cursor(wall); cursor_next(&cursor, &sample);) {
        const struct own_stack *own = &stacks[sample.stack];
        thread_ns[sample.context->thread] += sample.value;
        if (own->line && context_label(sample.context, KEY_REQUEST)) {
            lines[own->line].serves_requests = true;
        } else if (own->line && own->purpose == PURPOSE_UNKNOWN && is_resting(sample.context)) {
            const uint32_t visit[] = {own->line, sample.context->thread};
            arena->failed |= interner_add(&visits, visit, sizeof visit) == NO_ID;
            lines[own->line].resting_ns += sample.value;
        }
    }
    for (size_t i = 0; i < visits.keys.count; i++) {
        const uint32_t *visit = visits.keys.items[i].bytes;
        lines[visit[0]].its_threads_ns += thread_ns[visit[1]];
    }
    interner_release(&visits);
    return lines;
}

static bool is_idle(const struct own_stack *own, const struct own_line *line)
{
    double share = own->is_outermost ? MAIN_LOOP_IDLE_SHARE : IDLE_SHARE;
    bool only_rests = line->resting_ns > 0 && line->resting_ns >= share * line->its_threads_ns;
    return !line->serves_requests &&
           (own->purpose == PURPOSE_WORK || (own->purpose == PURPOSE_UNKNOWN && only_rests));
}

struct own_waiting own_waiting_select(const struct view *view, struct arena *arena)
{
    struct view wall = view_with_metric(view, METRIC_WALL);
    struct own_waiting waiting = {.view = view_with_contexts(&wall, is_waiting, arena)};
    size_t count = view->model->stacks.keys.count;
    const struct own_stack *own = examine_stacks(&wall, arena);
    const struct own_line *lines = own ? measure_lines(&wall, own, arena) : NULL;
    struct stack *kept = lines ? ARENA_NEW(arena, struct stack, count) : NULL;
    if (!kept) {
        return waiting;
    }
    for (uint32_t id = 0; id < count; id++) {
        if (own[id].line && !is_idle(&own[id], &lines[own[id].line])) {
            kept[id] = view_stack(view, id);
        }
    }
    struct sample sample;
    for (struct cursor cursor = view_cursor(&waiting.view); cursor_next(&cursor, &sample);) {
        waiting.idle_ns += own[sample.stack].line && !kept[sample.stack].depth ? sample.value : 0;
    }
    waiting.view.stacks = kept;
    return waiting;
}
