#include "analyzer/formats/jfr/decode.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "analyzer/formats/jfr/handlers.h"
#include "analyzer/formats/jfr/repeats.h"
#include "analyzer/formats/jfr/sample_types.h"
#include "analyzer/formats/jfr/turns.h"
#include "jfr/block.h"
#include "jfr/jdk_types.h"
#include "jfr/plan.h"

#define RELEASE_STEP ((size_t)2 << 20)
#define MIN_LARGE_CHUNK_SIZE ((size_t)24 << 20) /* twice the JDK's usual size */
#define ROUGH_TIME_SHIFT 27                     /* 2^27 ticks are 0.13 s at 1 GHz */
#define MAX_LABEL_SIZE 1024
#define RECENT_LABEL_COUNT 128
#define MAX_PENDING 32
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
};

/* An event that may be a repeat. It waits while its place in the cache is loaded. */
struct pending_event {
    struct repeat_key key;
    struct repeat_pair *pair;
    struct route *route;
    const uint8_t *start;
    const uint8_t *end;
};

struct recent_labels {
    struct raw_labels labels;
    uint32_t id_plus_one;
};

struct scan_state {
    struct decoded_chunk *decoded;
    const struct chunk_job *job;
    bool needs_pools; /* to read some of the wanted events */
    bool has_pools;
    ARRAY(struct route) routes;
    struct route **by_position;
    struct route *by_small_id[SMALL_ID_COUNT];
    bool has_weight;
    struct exact_weight weight; /* of the next sample */
    struct pending_event pending[MAX_PENDING];
    size_t pending_count;
    struct recent_labels recent_labels[RECENT_LABEL_COUNT];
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
    route->samples = samples;
    samples->thread_field = route->plan.fields[SLOT_THREAD];
    route->adds_up_repeats &= route->plan.fields[SLOT_TIME] == route->type->fields;
    samples->is_untimed = route->adds_up_repeats && decoded->writer != WRITER_JDK;
    samples->stack_field = route->plan.fields[SLOT_STACK];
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
        state->needs_pools |=
            route.is_weight ||
            (route.is_wanted && (route.sample_type->text || route.sample_type->complete));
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

static uint32_t intern_labels(struct scan_state *state, const struct route *route)
{
    const uint64_t *values = route->slots.values;
    struct raw_labels labels = {values[SLOT_THREAD], values[SLOT_LABEL],
                                (uint64_t)(route->sample_type - SAMPLE_TYPES)};
    struct recent_labels *recent =
        &state->recent_labels[(labels.thread + labels.label + labels.type) % RECENT_LABEL_COUNT];

    if (recent->id_plus_one == 0 || labels.thread != recent->labels.thread ||
        labels.label != recent->labels.label || labels.type != recent->labels.type) {
        uint32_t id = interner_add(&state->decoded->labels, &labels, sizeof(labels));
        state->decoded->failed |= id == NO_ID;
        *recent = (struct recent_labels){labels, id + 1};
    }
    return recent->id_plus_one - 1;
}

static int64_t number_of(const struct jfr_chunk *chunk, const struct jfr_field *field, bool is_span,
                         uint64_t stored)
{
    return field && is_span ? jfr_chunk_span_ns(chunk, field, (int64_t)stored) : (int64_t)stored;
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
        samples->is_untimed
            ? event.chunk->header.start_ns
            : jfr_chunk_time_ns(event.chunk, fields[SLOT_TIME], (int64_t)values[SLOT_TIME]),
        number_of(event.chunk, fields[SLOT_AMOUNT], type->amount.is_span, values[SLOT_AMOUNT]),
        number_of(event.chunk, fields[SLOT_EXTRA], type->extra.is_span, values[SLOT_EXTRA]),
        .stack_key = values[SLOT_STACK],
        .labels = intern_labels(state, route),
    };
    if (type->complete) {
        type->complete(event, &sample);
    }
    if (state->has_weight) {
        state->weight.sample = samples->samples.count;
        decoded->failed |= !ARRAY_APPEND(&samples->weights, state->weight);
    }
    decoded->failed |= !ARRAY_APPEND(&samples->samples, sample);
}

/* Returns whether the event became a sample. */
static bool read_sample(struct scan_state *state, struct route *route, const uint8_t *start,
                        const uint8_t *end)
{
    struct jfr_cursor body = {start, end, false};

    jfr_plan_read(&route->plan, &body, &route->slots);
    if (body.failed) {
        state->decoded->damaged_events++;
        return false;
    }
    add_sample(state, route, event_of(state->decoded, route, start, end));
    return !state->decoded->failed;
}

static void settle_pending(struct scan_state *state)
{
    for (size_t i = 0; i < state->pending_count; i++) {
        const struct pending_event *event = &state->pending[i];
        if (!repeats_count(event->pair, &event->key) &&
            read_sample(state, event->route, event->start, event->end)) {
            repeats_note(&event->route->repeats, event->pair, &event->key);
        }
    }
    state->pending_count = 0;
}

/* The size of an event up to the last field that is read. */
static size_t wanted_size(struct route *route, const uint8_t *start, const uint8_t *end)
{
    struct jfr_cursor body = {start, end, false};

    jfr_plan_read(&route->plan, &body, &route->slots);
    return (size_t)(body.next - start);
}

/*
 * Queues an event to be merged with those that have the same bytes after their time. Returns false
 * if it has too many. The JDK's keep a rough time, because another profiler's samples may later
 * replace those of the same period.
 */
static bool queue_repeat(struct scan_state *state, struct route *route, const uint8_t *start,
                         const uint8_t *end)
{
    struct decoded_chunk *decoded = state->decoded;
    const size_t word = sizeof(uint64_t);

    if ((size_t)(decoded->chunk.records.end - start) < JFR_INTEGER_MAX_SIZE + REPEAT_KEY_BYTES) {
        return false;
    }
    size_t time_size = jfr_word_integer_size(jfr_word(start));
    time_size = time_size ? time_size : JFR_INTEGER_MAX_SIZE;
    size_t size = (size_t)(end - start) - time_size; /* huge if the event ends within its time */
    size = size > REPEAT_KEY_BYTES ? wanted_size(route, start, end) - time_size : size;
    if (size > REPEAT_KEY_BYTES) {
        return false;
    }
    if (route->repeats.room == 0) {
        settle_pending(state);
        if (!repeats_grow(&route->repeats, route->samples, decoded->chunk.header.size)) {
            decoded->failed = true;
            return false;
        }
    }
    uint64_t period = 0;
    if (decoded->writer == WRITER_JDK) {
        period = jfr_cursor_integer(&(struct jfr_cursor){start, end, false}) >> ROUGH_TIME_SHIFT;
    }
    const uint8_t *rest = start + time_size;
    struct repeat_key key = {
        {jfr_word_start(rest, size), size > word ? jfr_word_start(rest + word, size - word) : 0},
        period << CHAR_BIT | (size + 1),
    };
    struct repeat_pair *pair = repeats_pair(&route->repeats, key);
    __builtin_prefetch(pair);
    state->pending[state->pending_count++] = (struct pending_event){key, pair, route, start, end};
    if (state->pending_count == MAX_PENDING) {
        settle_pending(state);
    }
    return true;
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
        if (!route->adds_up_repeats || !queue_repeat(state, route, start, end)) {
            read_sample(state, route, start, end);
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

static void scan_events(struct scan_state *state)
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
            /* A record that is so large holds the stacks, which are read next. */
            bool is_large = jfr_cursor_left(&body) > RELEASE_STEP;
            release_pages(state->job, released, is_large ? body.next : records.next);
            released = records.next;
        }
    }
    settle_pending(state);
    decoded->unread_bytes = jfr_cursor_left(&records);
}

static const struct jfr_header *previous_of(const struct chunk_job *job)
{
    return job->previous.bytes ? &job->previous : NULL;
}

static void index_pools(struct scan_state *state)
{
    state->has_pools =
        jfr_chunk_index_pools(&state->decoded->chunk, &state->job->header, previous_of(state->job));
}

static void *scan_or_index(void *argument)
{
    struct turns *turns = argument;

    for (size_t i; turns_take(turns, &i);) {
        (i == 0 ? scan_events : index_pools)(turns->context);
    }
    return NULL;
}

static void scan_and_index(struct scan_state *state)
{
    if (state->job->header.size >= MIN_LARGE_CHUNK_SIZE && !state->needs_pools) {
        turns_run(scan_or_index, state, 2);
        return;
    }
    index_pools(state);
    if (state->has_pools) {
        scan_events(state);
    }
}

void decode_chunk(struct decoded_chunk *decoded, const struct chunk_job *job,
                  unsigned wanted_events)
{
    struct scan_state state = {.decoded = decoded, .job = job};

    *decoded = (struct decoded_chunk){0};
    decoded->status = jfr_chunk_open_records(&decoded->chunk, &job->header, previous_of(job));
    if (decoded->status != JFR_OK) {
        return;
    }
    decoded->writer = writer_of(&decoded->chunk.metadata);
    if (plan_routes(&state, wanted_events)) {
        scan_and_index(&state);
    }
    decoded->failed |= !state.has_pools;
    for (size_t i = 0; i < state.routes.count; i++) {
        repeats_finish(&state.routes.items[i].repeats);
    }
    free(state.routes.items);
    free(state.by_position);
    if (!decoded->failed) {
        decode_stacks(decoded);
    }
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
    free(decoded->stacks);
    stack_part_release(&decoded->all_stacks);
    free(decoded->others.items);
    arena_release(&decoded->other_bytes);
    jfr_chunk_close(&decoded->chunk);
    release_pages(job, job->header.bytes, job->header.bytes + job->header.size);
}
