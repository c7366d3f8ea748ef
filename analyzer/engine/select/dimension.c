#include "analyzer/engine/select/dimension.h"

#include "analyzer/engine/select/names.h"
#include "analyzer/engine/select/sites.h"
#include "profile/format.h"

#include <math.h>
#include <string.h>

#define UNKNOWN_NAME "[unknown]"

enum {
    MAX_RANGES = 8
};

/* Exactly one of of_frame, of_context and range_of is set. */
struct dimension_description {
    const char *name;
    const char *title;
    const char *(*of_frame)(const struct namer *namer, uint32_t frame);
    const char *(*of_context)(const struct namer *namer, const struct context *context);
    size_t (*range_of)(const struct namer *namer, const struct sample *sample);
    const char *const *ranges; /* with range_of: the name of each */
    /* With of_frame: the one frame that stands for a stack. Without it, every frame counts. */
    uint32_t (*pick)(const struct namer *namer, struct stack stack);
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
    uint32_t kind = model_function_of(namer->view->model, frame)->kind;
    if (kind != FUNCTION_JAVA && kind != FUNCTION_PLAIN) {
        return binary_of(namer, frame);
    }
    const char *method = method_of(namer, frame);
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

static uint32_t pick_site(const struct namer *namer, struct stack stack)
{
    return site_frame(namer->view->model, stack);
}

static uint32_t pick_own(const struct namer *namer, struct stack stack)
{
    return site_own_frame(stack, namer->ownerships);
}

static const char *class_of(const struct namer *namer, const struct context *context)
{
    return or_unknown(model_text(namer->view->model, context->class_name));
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

static const char *state_of(const struct namer *namer, const struct context *context)
{
    (void)namer;
    return context->state ? STATE_NAMES[context->state] : UNKNOWN_NAME;
}

static const char *tlab_of(const struct namer *namer, const struct context *context)
{
    (void)namer;
    return context->tlab ? TLAB_NAMES[context->tlab] : UNKNOWN_NAME;
}

/* The mean size of the sample's objects, or 0. */
static double object_size(const struct view *view, const struct sample *sample)
{
    const struct events *events = &view->model->events[METRICS[view->metric].kind];
    int64_t count = events->count[sample->index];
    bool is_known = events->unit == UNIT_BYTES && count > 0;
    return is_known ? (double)events->value[sample->index] / (double)count : 0;
}

static const char *const SIZES[MAX_RANGES] = {
    UNKNOWN_NAME,      "under 100 B",    "100 B to 1 kB", "1 kB to 10 kB",
    "10 kB to 100 kB", "100 kB to 1 MB", "1 MB to 10 MB", "10 MB and more",
};

static size_t size_of(const struct namer *namer, const struct sample *sample)
{
    double size = object_size(namer->view, sample);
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
    bool is_humongous = object_size(namer->view, sample) > namer->humongous_size;
    return is_humongous ? TLAB_COUNT : sample->context->tlab;
}

static const struct dimension_description DIMENSIONS[DIMENSION_COUNT] = {
    [BY_METHOD] = {"method", "METHOD", .of_frame = method_of},
    [BY_LINE] = {"line", "LINE", .of_frame = line_of},
    [BY_SITE] = {"site", "SITE", .of_frame = line_of, .pick = pick_site},
    [BY_OWN] = {"own", "OWN CODE", .of_frame = line_of, .pick = pick_own},
    [BY_CLASS] = {"class", "CLASS", .of_context = class_of},
    [BY_PACKAGE] = {"package", "PACKAGE", .of_frame = package_of},
    [BY_BINARY] = {"binary", "BINARY", .of_frame = binary_of},
    [BY_THREAD] = {"thread", "THREAD", .of_context = thread_of},
    [BY_POOL] = {"pool", "POOL", .of_context = pool_of},
    [BY_STATE] = {"state", "STATE", .of_context = state_of},
    [BY_TLAB] = {"tlab", "TLAB", .of_context = tlab_of},
    [BY_SIZE] = {"size", "OBJECT SIZE", .range_of = size_of, .ranges = SIZES},
    [BY_PLACEMENT] = {"placement", "PLACEMENT", .range_of = placement_of, .ranges = PLACEMENTS},
};

/* CPU and wall samples have no class of their own, so theirs is that of the method. */
static const struct dimension_description *describe(enum dimension dimension, enum metric metric)
{
    static const struct dimension_description DECLARING_CLASS = {.of_frame = declaring_class_of};
    bool is_time = metric == METRIC_CPU || metric == METRIC_WALL;
    return dimension == BY_CLASS && is_time ? &DECLARING_CLASS : &DIMENSIONS[dimension];
}

const char *dimension_name(enum dimension dimension)
{
    return DIMENSIONS[dimension].name;
}

const char *dimension_title(enum dimension dimension)
{
    return DIMENSIONS[dimension].title;
}

bool dimension_names_frames(enum dimension dimension, enum metric metric)
{
    const struct dimension_description *description = describe(dimension, metric);
    return description->of_frame && !description->pick;
}

enum naming_basis namer_basis(const struct namer *namer)
{
    if (namer->description->range_of) {
        return NAMES_BY_SIZE;
    }
    return namer->description->of_frame ? NAMES_BY_STACK : NAMES_BY_CONTEXT;
}

bool namer_start(struct namer *namer, const struct view *view, enum dimension dimension,
                 struct interner *names, struct arena *arena)
{
    const struct model *model = view->model;
    const struct dimension_description *description = describe(dimension, view->metric);
    const struct interner *named = description->of_frame ? &model->frames : &model->contexts;
    int64_t region_bytes = model_fact_number(model, FACT_GC_REGION);
    *namer = (struct namer){
        .view = view,
        .description = description,
        .names = names,
        .arena = arena,
        .ownerships = dimension == BY_OWN ? site_ownerships(model, arena) : NULL,
        .known = ARENA_NEW(arena, uint32_t, description->range_of ? MAX_RANGES : named->keys.count),
        .stack_frames = ARENA_NEW(arena, uint32_t, model->stacks.keys.count),
        .jvm_threads = ARENA_NEW(arena, uint32_t, model->threads.count),
        .humongous_size = region_bytes > 0 ? (double)region_bytes / 2 : INFINITY,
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
    uint32_t name = intern(namer, namer->description->of_frame(namer, frame));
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
    return namer->description->pick && !thread->is_java && thread->name;
}

uint32_t namer_new_context(struct namer *namer, uint32_t context)
{
    const struct context *labels = model_context_at(namer->view->model, context);
    uint32_t name = intern(namer, namer->description->of_context(namer, labels));
    namer->known[context] = name + 1;
    return name;
}

uint32_t namer_context_part(struct namer *namer, uint32_t context)
{
    if (namer->description->of_context) {
        return namer_context(namer, context);
    }
    const struct context *labels = model_context_at(namer->view->model, context);
    return may_name_by_thread(namer, labels) ? labels->thread + 1 : 0;
}

uint32_t namer_sample(struct namer *namer, const struct sample *sample)
{
    const struct dimension_description *description = namer->description;
    const struct view *view = namer->view;
    if (description->range_of) {
        size_t range = description->range_of(namer, sample);
        if (!namer->known[range]) {
            namer->known[range] = 1 + intern(namer, description->ranges[range]);
        }
        return namer->known[range] - 1;
    }
    if (description->of_context) {
        const struct events *events = &view->model->events[METRICS[view->metric].kind];
        return namer_context(namer, events->context[sample->index]);
    }
    uint32_t *frame = &namer->stack_frames[sample->stack];
    if (!*frame) {
        struct stack stack = view_stack(view, sample->stack);
        *frame = 1 + (description->pick ? description->pick(namer, stack) : stack.frames[0]);
    }
    if (may_name_by_thread(namer, sample->context) &&
        !site_is_source_code(view->model, *frame - 1)) {
        return name_jvm_thread(namer, sample->context->thread);
    }
    return namer_frame(namer, *frame - 1);
}
