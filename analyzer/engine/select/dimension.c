#include "analyzer/engine/select/dimension.h"

#include "analyzer/engine/select/holders.h"
#include "analyzer/engine/select/names.h"
#include "analyzer/engine/select/pools.h"
#include "analyzer/engine/select/sites.h"
#include "base/utf8.h"
#include "profile/format.h"

#include <math.h>
#include <string.h>

enum {
    MAX_RANGES = CAUSE_COUNT
};

static const char *or_unknown(const char *name)
{
    return *name ? name : UNKNOWN_NAME;
}

static const char *method_of(const struct namer *namer, uint32_t frame)
{
    return or_unknown(model_method_name(namer->view->model, frame));
}

static const char *line_of(const struct namer *namer, uint32_t frame)
{
    return or_unknown(site_frame_name(namer->view->model, frame, namer->arena));
}

static const char *binary_of(const struct namer *namer, uint32_t frame)
{
    const struct model *model = namer->view->model;
    const struct function *function = model_function_of(model, frame);
    if (!function->binary && function->kind == FUNCTION_STUB) {
        return "[JVM stubs]";
    }
    return or_unknown(name_of_file(model_text(model, function->binary)));
}

/* The start of a Java method's name. Other code is put under its binary. */
static const char *scope_of(const struct namer *namer, uint32_t frame,
                            size_t (*length_of)(const char *))
{
    const struct model *model = namer->view->model;
    uint32_t kind = model_function_of(model, frame)->kind;
    if (kind != FUNCTION_JAVA && kind != FUNCTION_PLAIN) {
        return binary_of(namer, frame);
    }
    uint32_t scope = model_spelling(model, model_frame_at(model, frame)->function).scope;
    const char *method = scope ? arena_format(namer->arena, "%s.", model_text(model, scope))
                               : model_jvm_name(model, frame);
    size_t length = length_of(method);
    return length ? arena_format(namer->arena, "%.*s", (int)length, method) : "[none]";
}

static const char *package_of(const struct namer *namer, uint32_t frame)
{
    return scope_of(namer, frame, name_package_length);
}

static const char *declaring_class_of(const struct namer *namer, uint32_t frame)
{
    return scope_of(namer, frame, name_class_length);
}

/* A native method has no lines, so the line that asked for native memory is its caller's. */
static struct stack from_caller_of_native_code(const struct namer *namer, struct stack stack)
{
    const struct model *model = namer->view->model;
    bool is_native = namer->events == &model->events[EVENT_NATIVE] ||
                     namer->events == &model->events[EVENT_NATIVE_ALLOC];
    for (size_t i = 0; is_native && i + 1 < stack.depth; i++) {
        if (site_is_source_code(model, stack.frames[i])) {
            size_t skipped = i + (model_frame_at(model, stack.frames[i])->line == 0 &&
                                  model_frame_at(model, stack.frames[i + 1])->line != 0);
            return (struct stack){.frames = stack.frames + skipped, .depth = stack.depth - skipped};
        }
    }
    return stack;
}

static uint32_t pick_site(const struct namer *namer, struct stack stack)
{
    return site_frame(namer->view->model, from_caller_of_native_code(namer, stack));
}

static uint32_t pick_own(const struct namer *namer, struct stack stack)
{
    return site_own_frame(from_caller_of_native_code(namer, stack), namer->ownerships);
}

static const char *label_of(const struct namer *namer, const struct context *context)
{
    const struct model *model = namer->view->model;
    return or_unknown(model_text(model, model_label(model, context, namer->label_key)));
}

static const char *request_of(const struct namer *namer, const struct context *context)
{
    uint32_t name = context_label(context, KEY_REQUEST);
    return name ? model_text(namer->view->model, name) : "[no request]";
}

static const char *thread_of(const struct namer *namer, const struct context *context)
{
    const struct model *model = namer->view->model;
    return or_unknown(model_text(model, model->threads.items[context->thread].name));
}

static const char *pool_of(const struct namer *namer, const struct context *context)
{
    return name_pool(namer->arena, thread_of(namer, context));
}

/* The mean size of the sample's objects, or 0. */
static double object_size(const struct events *events, const struct sample *sample)
{
    int64_t count = events->count[sample->index];
    bool is_known = events->unit == UNIT_BYTES && count > 0;
    return is_known ? (double)events->value[sample->index] / (double)count : 0;
}

static const char *const SIZES[] = {
    UNKNOWN_NAME,      "under 100 B",    "100 B to 1 kB", "1 kB to 10 kB",
    "10 kB to 100 kB", "100 kB to 1 MB", "1 MB to 10 MB", "10 MB and more",
};

static size_t size_of(const struct namer *namer, const struct sample *sample)
{
    double size = object_size(namer->events, sample);
    size_t range = size > 0;
    for (uint64_t end = 100; range + 1 < COUNT_OF(SIZES) && size >= (double)end; end *= 10) {
        range++;
    }
    return range;
}

/* By enum tlab, and then one more. */
static const char *const PLACEMENTS[] = {UNKNOWN_NAME, "inside TLAB", "outside TLAB", "humongous"};

static size_t placement_of(const struct namer *namer, const struct sample *sample)
{
    bool is_humongous = object_size(namer->events, sample) > namer->humongous_size;
    return is_humongous ? TLAB_COUNT : context_tlab(sample->context);
}

static size_t cause_of(const struct namer *namer, const struct sample *sample)
{
    return namer->view->splits_causes && namer->view->metric == METRIC_WALL ? sample->cause
                                                                            : CAUSE_UNKNOWN;
}

static const char *name_of_cause(const struct namer *namer, size_t cause)
{
    (void)namer;
    return CAUSES[cause].name;
}

static size_t holder_of(const struct namer *namer, const struct sample *sample)
{
    return namer->holders ? holders_find(namer->holders, sample->index) : 0;
}

static const char *name_of_holder(const struct namer *namer, size_t holder)
{
    return or_unknown(holders_name(namer->holders, holder, namer->arena));
}

const struct dimension BY_METHOD = {"method", "METHOD", .of_frame = method_of};
const struct dimension BY_LINE = {"line", "LINE", .of_frame = line_of};
const struct dimension BY_SITE = {"site", "SITE", .of_frame = line_of, .pick = pick_site};
const struct dimension BY_OWN = {"own", "OWN CODE", .of_frame = line_of, .pick = pick_own};
const struct dimension BY_CLASS = {"class", "CLASS", .label_key = FORMAT_LABEL_CLASS,
                                   .of_context = label_of};
const struct dimension BY_PACKAGE = {"package", "PACKAGE", .of_frame = package_of};
const struct dimension BY_BINARY = {"binary", "BINARY", .of_frame = binary_of};
const struct dimension BY_THREAD = {"thread", "THREAD", .of_context = thread_of};
const struct dimension BY_POOL = {"pool", "POOL", .of_context = pool_of};
const struct dimension BY_STATE = {"state", "STATE", METRIC_WALL, FORMAT_LABEL_STATE,
                                   .of_context = label_of};
const struct dimension BY_TLAB = {"tlab", "TLAB", METRIC_ALLOC, FORMAT_LABEL_TLAB,
                                  .of_context = label_of};
const struct dimension BY_SIZE = {"size", "OBJECT SIZE", METRIC_ALLOC, .range_of = size_of,
                                  .ranges = SIZES};
const struct dimension BY_CAUSE = {"cause", "CAUSE", METRIC_WALL, .range_of = cause_of,
                                   .name_of_range = name_of_cause};
const struct dimension BY_HOLDER = {"holder", "HOLDER", METRIC_LOCK, .range_of = holder_of,
                                    .name_of_range = name_of_holder};
const struct dimension BY_PLACEMENT = {"placement", "PLACEMENT", METRIC_ALLOC,
                                       .range_of = placement_of, .ranges = PLACEMENTS};
const struct dimension BY_TIER = {"tier", "TIER", .label_key = FORMAT_LABEL_TIER,
                                  .of_context = label_of};
const struct dimension BY_REQUEST = {"request", "REQUEST", .of_context = request_of};

const struct dimension *const ALL_DIMENSIONS[] = {
    &BY_METHOD, &BY_LINE,   &BY_SITE,      &BY_OWN,     &BY_CLASS, &BY_PACKAGE,
    &BY_BINARY, &BY_THREAD, &BY_POOL,      &BY_STATE,   &BY_CAUSE, &BY_HOLDER,
    &BY_TLAB,   &BY_SIZE,   &BY_PLACEMENT, &BY_REQUEST, &BY_TIER,  NULL,
};

const struct dimension *dimension_of_label(const char *key, struct arena *arena)
{
    struct dimension *dimension = ARENA_NEW(arena, struct dimension, 1);
    if (dimension) {
        const char *copy = utf8_copy(arena, key, strlen(key));
        *dimension = (struct dimension){copy, copy, .label_key = copy, .of_context = label_of};
    }
    return dimension;
}

/* CPU and wall samples have no class of their own, so theirs is that of the method. */
static const struct dimension *for_metric(const struct dimension *dimension, enum metric metric)
{
    static const struct dimension DECLARING_CLASS = {.of_frame = declaring_class_of};
    bool is_time = metric == METRIC_CPU || metric == METRIC_WALL;
    return dimension == &BY_CLASS && is_time ? &DECLARING_CLASS : dimension;
}

bool dimension_names_frames(const struct dimension *dimension, enum metric metric)
{
    dimension = for_metric(dimension, metric);
    return dimension->of_frame && !dimension->pick;
}

struct namer namer_of_sizes(const struct model *model, enum event_kind kind)
{
    int64_t region_bytes = model_fact_number(model, FACT_GC_REGION);
    return (struct namer){.events = &model->events[kind],
                          .humongous_size = region_bytes > 0 ? (double)region_bytes / 2 : INFINITY};
}

bool namer_start(struct namer *namer, const struct view *view, const struct dimension *dimension,
                 struct interner *names, struct arena *arena)
{
    const struct model *model = view->model;
    dimension = for_metric(dimension, view->metric);
    const struct interner *named = dimension->of_frame ? &model->frames : &model->contexts;
    struct namer sizes = namer_of_sizes(model, metric_kind(view->metric));
    bool has_holders = dimension == &BY_HOLDER && view->metric == METRIC_LOCK;
    size_t range_count = has_holders ? model->records[RECORD_LOCK_HOLDER].count + 1 : MAX_RANGES;
    *namer = (struct namer){
        .view = view,
        .dimension = dimension,
        .events = sizes.events,
        .label_key = dimension->label_key ? model_find_string(model, dimension->label_key) : NO_ID,
        .names = names,
        .arena = arena,
        .ownerships = dimension == &BY_OWN ? site_ownerships(model, arena) : NULL,
        .holders = has_holders ? holders_of(view, arena) : NULL,
        .known = ARENA_NEW(arena, uint32_t, dimension->range_of ? range_count : named->keys.count),
        .stack_frames = ARENA_NEW(arena, uint32_t, model->stacks.keys.count),
        .jvm_threads = ARENA_NEW(arena, uint32_t, model->threads.count),
        .humongous_size = sizes.humongous_size,
    };
    return !arena->failed;
}

static uint32_t intern(struct namer *namer, const char *name)
{
    uint32_t id = interner_add(namer->names, name, strlen(name));
    namer->arena->failed |= id == NO_ID;
    return id == NO_ID ? 0 : id;
}

uint32_t namer_new_frame(struct namer *namer, uint32_t frame)
{
    uint32_t name = intern(namer, namer->dimension->of_frame(namer, frame));
    namer->known[frame] = name + 1;
    return name;
}

/* The collector's and the compiler's threads have no Java site, so their pool stands in for it. */
static uint32_t name_jvm_thread(struct namer *namer, uint32_t thread)
{
    if (!namer->jvm_threads[thread]) {
        const char *pool = pool_of(namer, &(struct context){.thread = thread});
        namer->jvm_threads[thread] = 1 + intern(namer, arena_format(namer->arena, "[%s]", pool));
    }
    return namer->jvm_threads[thread] - 1;
}

static bool may_name_by_thread(const struct namer *namer, const struct context *context)
{
    const struct thread *thread = &namer->view->model->threads.items[context->thread];
    return namer->dimension->pick && !thread->is_java && thread->name;
}

uint32_t namer_new_context(struct namer *namer, uint32_t context)
{
    const struct context *labels = model_context_at(namer->view->model, context);
    uint32_t name = intern(namer, namer->dimension->of_context(namer, labels));
    namer->known[context] = name + 1;
    return name;
}

uint32_t namer_context_part(struct namer *namer, uint32_t context)
{
    if (namer->dimension->of_context) {
        return namer_context(namer, context);
    }
    const struct context *labels = model_context_at(namer->view->model, context);
    return may_name_by_thread(namer, labels) ? labels->thread + 1 : 0;
}

uint32_t namer_sample(struct namer *namer, const struct sample *sample)
{
    const struct dimension *dimension = namer->dimension;
    const struct view *view = namer->view;
    if (dimension->range_of) {
        size_t range = dimension->range_of(namer, sample);
        if (!namer->known[range]) {
            namer->known[range] =
                1 + intern(namer, dimension->ranges ? dimension->ranges[range]
                                                    : dimension->name_of_range(namer, range));
        }
        return namer->known[range] - 1;
    }
    if (dimension->of_context) {
        return namer_context(namer, namer->events->context[sample->index]);
    }
    uint32_t *frame = &namer->stack_frames[sample->stack];
    if (!*frame) {
        struct stack stack = view_stack(view, sample->stack);
        *frame = 1 + (dimension->pick ? dimension->pick(namer, stack) : stack.frames[0]);
    }
    if (may_name_by_thread(namer, sample->context) &&
        !site_is_source_code(view->model, *frame - 1)) {
        return name_jvm_thread(namer, sample->context->thread);
    }
    return namer_frame(namer, *frame - 1);
}
