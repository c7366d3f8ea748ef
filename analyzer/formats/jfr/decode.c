#include "analyzer/formats/jfr/decode.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "analyzer/formats/jfr/handlers.h"
#include "analyzer/formats/jfr/repeats.h"
#include "analyzer/formats/jfr/sample_types.h"
#include "jfr/jdk_types.h"
#include "jfr/plan.h"

#define RELEASE_STEP ((size_t)2 << 20)
#define ROUGH_TIME_SHIFT 27 /* 2^27 ticks are 0.13 s at 1 GHz */
#define MAX_LABEL_SIZE 1024
#define MAX_REPEATS INT32_MAX
#define SMALL_ID_COUNT 512 /* the JVM's own events, and async-profiler's, have smaller ids */

enum slot {
    SLOT_TIME,
    SLOT_THREAD,
    SLOT_STACK,
    SLOT_LABEL,
    SLOT_AMOUNT,
    SLOT_EXTRA,
    SLOT_COUNT,
};

/* What to do with the events of one type. */
struct route {
    const struct jfr_type *type;
    const struct event_handler *handler;
    const struct sample_type *sample_type;
    bool is_wanted;
    bool is_weight;
    bool is_unused;
    bool adds_up_repeats;
    struct repeats repeats;
    struct jfr_plan plan;
    struct jfr_slots slots; /* of the event being read */
    struct raw_samples *samples;
    struct raw_labels last_labels;
    uint32_t last_labels_id;
};

struct scan_state {
    struct decoded_chunk *decoded;
    ARRAY(struct route) routes;
    struct route **by_position;
    struct route *by_small_id[SMALL_ID_COUNT];
    bool has_weight;
    struct exact_weight weight; /* of the next sample */
};

static enum writer writer_of(const struct jfr_metadata *metadata)
{
    if (jfr_metadata_type(metadata, JFR_WEIGHT_EVENT)) {
        return WRITER_JVMPROF;
    }
    if (jfr_metadata_type(metadata, "datadog.ExecutionSample")) {
        return WRITER_DATADOG;
    }
    return jfr_metadata_type(metadata, "profiler.types.LogLevel") ? WRITER_ASYNC_PROFILER
                                                                  : WRITER_JDK;
}

static void plan_samples(struct decoded_chunk *decoded, struct route *route)
{
    const struct sample_type *sample_type = route->sample_type;
    struct raw_samples *samples = &decoded->by_type[sample_type - SAMPLE_TYPES];
    const char *const names[SLOT_COUNT] = {
        [SLOT_TIME] = "startTime",
        [SLOT_THREAD] =
            jfr_type_field(route->type, "sampledThread") ? "sampledThread" : "eventThread",
        [SLOT_STACK] = "stackTrace",
        [SLOT_LABEL] = sample_type->label,
        [SLOT_AMOUNT] = sample_type->amount.name,
        [SLOT_EXTRA] = sample_type->extra.name,
    };

    jfr_plan_init(&route->plan, route->type, names, SLOT_COUNT);
    route->is_wanted &= route->plan.fields[SLOT_TIME] != NULL;
    route->last_labels_id = NO_ID;
    route->samples = samples;
    samples->thread_field = route->plan.fields[SLOT_THREAD];
    samples->label_field = route->plan.fields[SLOT_LABEL];
    samples->extra_field = route->plan.fields[SLOT_EXTRA];
}

static bool plan_routes(struct scan_state *state, unsigned wanted_events)
{
    const struct jfr_metadata *metadata = &state->decoded->chunk.metadata;
    bool is_ours = state->decoded->writer == WRITER_JVMPROF;

    state->by_position = calloc(metadata->type_count + 1, sizeof(struct route *));
    state->decoded->unused_counts = calloc(metadata->type_count + 1, sizeof(size_t));
    if (!state->by_position || !state->decoded->unused_counts) {
        return false;
    }
    for (size_t i = 0; i < metadata->type_count; i++) {
        struct route route = {.type = &metadata->types[i]};
        route.handler = event_handler_named(route.type->name);
        route.sample_type = sample_type_named(route.type->name);
        route.is_weight = strcmp(route.type->name, JFR_WEIGHT_EVENT) == 0;
        route.is_unused = !route.handler && !route.sample_type && !route.is_weight &&
                          jfr_type_field(route.type, "startTime");
        if (route.sample_type) {
            route.is_wanted = route.sample_type->kinds & wanted_events;
            route.adds_up_repeats =
                route.sample_type->repeats_often && !is_ours && (wanted_events & TOTALS_ONLY);
            plan_samples(state->decoded, &route);
        }
        /* In our own exports, an unwanted sample is decoded too, or its weight event would be
         * applied to another sample. */
        bool is_needed = route.handler || route.is_weight || route.is_wanted || route.is_unused ||
                         (route.sample_type && is_ours);
        if (is_needed && !ARRAY_APPEND(&state->routes, route)) {
            return false;
        }
    }
    for (size_t i = 0; i < state->routes.count; i++) {
        struct route *route = &state->routes.items[i];
        state->by_position[route->type->position] = route;
        if (route->type->id < SMALL_ID_COUNT) {
            state->by_small_id[route->type->id] = route;
        }
    }
    return true;
}

static struct route *route_of(const struct scan_state *state, uint64_t id)
{
    if (id < SMALL_ID_COUNT) {
        return state->by_small_id[id];
    }
    const struct jfr_type *type = jfr_metadata_type_of_id(&state->decoded->chunk.metadata, id);
    return type ? state->by_position[type->position] : NULL;
}

static uint32_t intern_labels(struct decoded_chunk *decoded, struct route *route,
                              const struct jfr_slots *slots)
{
    struct raw_labels labels = {slots->values[SLOT_THREAD], slots->values[SLOT_LABEL],
                                (uint64_t)(route->sample_type - SAMPLE_TYPES)};

    if (route->last_labels_id == NO_ID || labels.thread != route->last_labels.thread ||
        labels.label != route->last_labels.label) {
        route->last_labels = labels;
        route->last_labels_id = interner_add(&decoded->labels, &labels, sizeof(labels));
        decoded->failed |= route->last_labels_id == NO_ID;
    }
    return route->last_labels_id;
}

static int64_t number_of(const struct jfr_chunk *chunk, const struct jfr_field *field, bool is_span,
                         uint64_t stored)
{
    return field && is_span ? jfr_chunk_span_ns(chunk, field, (int64_t)stored) : (int64_t)stored;
}

/* Merges equal samples. The JDK's keep a rough time, because another profiler's samples may later
 * replace those of the same period. */
static bool add_repeat(struct decoded_chunk *decoded, struct route *route)
{
    _Static_assert(SLOT_COUNT == REPEAT_KEY_SIZE, "the slots are the key");
    uint64_t *key = route->slots.values;
    uint64_t ticks = key[SLOT_TIME];

    key[SLOT_TIME] = decoded->writer == WRITER_JDK ? ticks >> ROUGH_TIME_SHIFT : 0;
    size_t found = repeats_find(&route->repeats, key, route->samples->samples.count);
    key[SLOT_TIME] = ticks;
    struct raw_sample *sample = found == NO_SAMPLE ? NULL : &route->samples->samples.items[found];
    if (!sample || sample->repeats == MAX_REPEATS) {
        return false;
    }
    sample->repeats++;
    decoded->samples_without_pool += sample->stack == NO_ID && key[SLOT_STACK] != 0;
    return true;
}

static struct jfr_value event_of(const struct decoded_chunk *decoded, const struct route *route,
                                 const uint8_t *start, const uint8_t *end)
{
    return (struct jfr_value){&decoded->chunk, route->type, .bytes = {start, end, false}};
}

static uint32_t intern_text(struct decoded_chunk *decoded, const struct text_label *label,
                            struct jfr_value event)
{
    char text[MAX_LABEL_SIZE];
    size_t length = 0;

    for (size_t i = 0; i < COUNT_OF(label->fields) && label->fields[i] && length == 0; i++) {
        length = jfr_value_text(jfr_value_member(event, label->fields[i]), text, sizeof(text));
    }
    uint32_t id = interner_add(&decoded->texts, text, length);
    decoded->failed |= id == NO_ID;
    return id;
}

static void add_sample(struct scan_state *state, struct route *route, struct jfr_value event)
{
    struct decoded_chunk *decoded = state->decoded;
    const struct sample_type *type = route->sample_type;
    const struct jfr_field *const *fields = route->plan.fields;
    struct raw_samples *samples = route->samples;
    const uint64_t *values = route->slots.values;

    if (type->text) {
        route->slots.values[SLOT_LABEL] = intern_text(decoded, type->text, event);
    }
    struct raw_sample sample = {
        jfr_chunk_time_ns(event.chunk, fields[SLOT_TIME], (int64_t)values[SLOT_TIME]),
        number_of(event.chunk, fields[SLOT_AMOUNT], type->amount.is_span, values[SLOT_AMOUNT]),
        number_of(event.chunk, fields[SLOT_EXTRA], type->extra.is_span, values[SLOT_EXTRA]),
        decode_stack(decoded, fields[SLOT_STACK], values[SLOT_STACK]),
        intern_labels(decoded, route, &route->slots),
        .repeats = 0,
    };
    decoded->samples_without_pool += sample.stack == NO_ID && values[SLOT_STACK] != 0;
    if (type->complete) {
        type->complete(event, &sample);
    }
    if (state->has_weight) {
        state->weight.sample = samples->samples.count;
        decoded->failed |= !ARRAY_APPEND(&samples->weights, state->weight);
    }
    decoded->failed |= !ARRAY_APPEND(&samples->samples, sample);
}

/* The event is copied, so that the page that it is on can be given back. */
static void set_aside(struct decoded_chunk *decoded, const struct route *route,
                      struct jfr_value event)
{
    size_t size = jfr_cursor_left(&event.bytes);
    uint8_t *copy = ARENA_NEW(&decoded->other_bytes, uint8_t, size + 1);

    if (copy) {
        memcpy(copy, event.bytes.next, size);
        event.bytes = (struct jfr_cursor){.next = copy, .end = copy + size};
    }
    decoded->failed |=
        !copy || !ARRAY_APPEND(&decoded->others, (struct other_event){route->handler, event});
}

/* It runs for millions of events, so a jfr_value is made only where one is needed. */
static void route_event(struct scan_state *state, struct route *route, const uint8_t *start,
                        const uint8_t *end)
{
    struct decoded_chunk *decoded = state->decoded;

    if (route->is_wanted) {
        struct jfr_cursor body = {start, end, false};
        jfr_plan_read(&route->plan, &body, &route->slots);
        if (body.failed) {
            decoded->damaged_events++;
        } else if (!route->adds_up_repeats || !add_repeat(decoded, route)) {
            add_sample(state, route, event_of(decoded, route, start, end));
        }
    } else if (route->is_weight) {
        struct jfr_value event = event_of(decoded, route, start, end);
        state->weight.value = jfr_value_integer(event, "value", 0);
        state->weight.count = jfr_value_integer(event, "count", 0);
        state->weight.request = jfr_value_integer(event, "request", 0);
    } else if (route->handler) {
        set_aside(decoded, route, event_of(decoded, route, start, end));
    } else if (route->is_unused) {
        decoded->unused_counts[route->type->position]++;
    }
    state->has_weight = route->is_weight;
}

/* Lets the kernel take back the mapped pages in a range. They are read again if they are touched.
 */
static void release_pages(const struct chunk_job *job, const uint8_t *start, const uint8_t *end)
{
    size_t into_page = (uintptr_t)start % (size_t)sysconf(_SC_PAGESIZE);

    if (job->is_mapped) {
        madvise((void *)(start - into_page), (size_t)(end - start) + into_page, MADV_DONTNEED);
    }
}

static void scan_events(struct scan_state *state, const struct chunk_job *job)
{
    struct decoded_chunk *decoded = state->decoded;
    struct jfr_cursor records = decoded->chunk.records;
    const uint8_t *released = records.next;
    struct jfr_cursor body;
    uint64_t id;

    while (jfr_cursor_record(&records, &id, &body) && !decoded->failed) {
        struct route *route = route_of(state, id);
        if (route) {
            route_event(state, route, body.next, body.end);
        }
        if ((size_t)(records.next - released) > RELEASE_STEP) {
            release_pages(job, released, records.next);
            released = records.next;
        }
    }
    decoded->unread_bytes = jfr_cursor_left(&records);
}

void decode_chunk(struct decoded_chunk *decoded, const struct chunk_job *job,
                  unsigned wanted_events)
{
    struct scan_state state = {.decoded = decoded};

    *decoded = (struct decoded_chunk){0};
    decoded->status =
        jfr_chunk_open(&decoded->chunk, &job->header, job->previous.bytes ? &job->previous : NULL);
    if (decoded->status != JFR_OK) {
        return;
    }
    decoded->writer = writer_of(&decoded->chunk.metadata);
    decoded->failed = !plan_routes(&state, wanted_events);
    if (!decoded->failed) {
        scan_events(&state, job);
    }
    for (size_t i = 0; i < state.routes.count; i++) {
        repeats_release(&state.routes.items[i].repeats);
    }
    free(state.routes.items);
    free(state.by_position);
}

void decoded_chunk_release(struct decoded_chunk *decoded, const struct chunk_job *job)
{
    for (size_t i = 0; i < MAX_SAMPLE_TYPES; i++) {
        free(decoded->by_type[i].samples.items);
        free(decoded->by_type[i].weights.items);
    }
    interner_release(&decoded->labels);
    interner_release(&decoded->texts);
    free(decoded->unused_counts);
    free(decoded->stacks.items);
    free(decoded->stack_frames.items);
    free(decoded->frames.items);
    key_index_release(&decoded->frame_keys);
    free(decoded->others.items);
    arena_release(&decoded->other_bytes);
    jfr_chunk_close(&decoded->chunk);
    release_pages(job, job->header.bytes, job->header.bytes + job->header.size);
}
