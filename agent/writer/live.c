#include "agent/writer/live.h"

#include <string.h>

#include "agent/core/chance.h"
#include "agent/core/handler/clock.h"
#include "agent/hotspot/jvm.h"
#include "agent/samplers/running.h"

#define FIRST_CAPACITY 256
#define MAX_THINNING 40

/* `site` is NULL for a probe: an object of the agent's own, whose death shows a collection. */
struct live_object {
    jweak reference;
    struct live_site *site;
    int64_t born_ns;
    uint64_t size;
    uint64_t count;
    int thinning;
};

size_t live_memory_bytes(const struct live *live)
{
    return live->account.bytes + live->sites.table.account.bytes;
}

static void drop(struct live *live, size_t index)
{
    JNIEnv *env = live->recording->env;
    struct live_object *object = &live->objects[index];
    (*env)->DeleteWeakGlobalRef(env, object->reference);
    if (object->site != NULL) {
        object->site->tracked--;
    }
    *object = live->objects[--live->count];
}

/*
 * A concurrent collector spares what is allocated during its cycle, and JVMTI does not tell when a
 * cycle starts. But one that freed an object started no earlier than the first pause after its
 * birth.
 */
static void note_death(struct live *live, int64_t born_ns)
{
    int64_t start_ns = born_ns;
    for (size_t i = live->pause_count; i > 0 && live->pause_count - i < LIVE_PAUSES_KEPT; i--) {
        if (live->pause_starts[(i - 1) % LIVE_PAUSES_KEPT] <= born_ns) {
            start_ns = i < live->pause_count ? live->pause_starts[i % LIVE_PAUSES_KEPT] : born_ns;
            break;
        }
        start_ns = i == 1 ? live->pause_starts[0] : born_ns;
    }
    if (start_ns > live->collected_before_ns) {
        live->collected_before_ns = start_ns;
    }
}

static void sweep(struct live *live)
{
    if (live->swept_pause_count == live->pause_count) {
        return;
    }
    JNIEnv *env = live->recording->env;
    int64_t youngest_dead_ns = 0;
    for (size_t i = live->count; i-- > 0;) {
        if ((*env)->IsSameObject(env, live->objects[i].reference, NULL)) {
            int64_t born_ns = live->objects[i].born_ns;
            youngest_dead_ns = born_ns > youngest_dead_ns ? born_ns : youngest_dead_ns;
            drop(live, i);
        }
    }
    if (youngest_dead_ns != 0) {
        note_death(live, youngest_dead_ns);
    }
    live_sites_drop_unused(&live->sites);
    live->swept_pause_count = live->pause_count;
}

/* Keeps an object with the chance that brings it to the table's thinning, and weighs it up. */
static bool survives_thinning(struct live *live, struct live_object *object)
{
    for (; object->site != NULL && object->thinning < live->thinning; object->thinning++) {
        if (chance_uniform(&live->random) < 0.5) {
            return false;
        }
        object->count *= 2;
    }
    return true;
}

static void thin(struct live *live)
{
    live->thinning += live->thinning < MAX_THINNING;
    for (size_t i = live->count; i-- > 0;) {
        if (!survives_thinning(live, &live->objects[i])) {
            drop(live, i);
        }
    }
    live_sites_drop_unused(&live->sites);
}

/* How full the table is, with the stacks that it holds, where 1 is its share of the memory. */
static double fullness(const struct live *live)
{
    const struct recording *recording = live->recording;
    double limit = (double)recording->options->memory_limit_bytes;
    size_t own_bytes =
        2 * live->count * sizeof(struct live_object) + live->sites.table.account.bytes;
    double own = (double)own_bytes * SHARE_OF_LIVE_OBJECTS / limit;
    double stacks = (double)live->sites.stack_bytes * 3 / (double)recording->stacks.limit_bytes;
    return own > stacks ? own : stacks;
}

static void append(struct live *live, struct live_object object)
{
    if (live->count == live->capacity) {
        size_t capacity = live->capacity + live->capacity / 2 + FIRST_CAPACITY;
        struct live_object *objects = memory_allocate(&live->account, capacity * sizeof object);
        if (live->count > 0) {
            memcpy(objects, live->objects, live->count * sizeof object);
        }
        memory_free(&live->account, live->objects);
        live->objects = objects;
        live->capacity = capacity;
    }
    live->objects[live->count++] = object;
}

void live_track(struct live *live, const struct event *event, struct stack *stack,
                const char *thread)
{
    if (fullness(live) >= 1) {
        sweep(live);
    }
    if (fullness(live) >= 1) {
        thin(live);
    }
    struct live_object object = {event->object, NULL,         event->time_ns,
                                 event->amount, event->count, 0};
    object.site =
        live_sites_get(&live->sites, stack, event_extra(event), event->extra_size, thread);
    if (survives_thinning(live, &object)) {
        object.site->tracked++;
        append(live, object);
    } else {
        (*live->recording->env)->DeleteWeakGlobalRef(live->recording->env, object.reference);
    }
}

void live_note_pause(struct live *live, const struct pause *pause)
{
    live->pause_starts[live->pause_count++ % LIVE_PAUSES_KEPT] = pause->start_ns;
    if (pause->kind == PAUSE_YOUNG || pause->kind == PAUSE_FULL) {
        live->collected_before_ns = pause->start_ns;
    }
}

void live_tend(struct live *live)
{
    if (live->probed_pause_count > live->pause_count || !running.live ||
        collector_tells_collections()) {
        return;
    }
    live->probed_pause_count = live->pause_count + 1;
    JNIEnv *env = live->recording->env;
    int64_t born_ns = clock_now();
    jobject probe = (*env)->NewByteArray(env, 0);
    if (jvm_failed(env)) {
        live->probed_pause_count = SIZE_MAX; /* the heap is full: more would cause collections */
    } else {
        append(live, (struct live_object){.reference = (*env)->NewWeakGlobalRef(env, probe),
                                          .born_ns = born_ns});
        (*env)->DeleteLocalRef(env, probe);
    }
}

static void sum_survivors(struct live *live, int64_t time_ns)
{
    for (size_t i = 0; i < live->count; i++) {
        const struct live_object *object = &live->objects[i];
        if (object->site != NULL && object->born_ns < live->collected_before_ns) {
            live_site_add(object->site, object->size, object->count, time_ns - object->born_ns);
        }
    }
}

void live_write(struct live *live, int64_t time_ns, bool ends_file)
{
    struct recording *recording = live->recording;
    sweep(live);
    if (live->thinning > 0 && fullness(live) < 0.25) {
        live->thinning--;
    }
    bool is_due =
        live->snapshot_pause_count != live->pause_count && time_ns >= live->sites.next_snapshot_ns;
    bool is_first = live->sites.file_number != recording->dictionary.file_number;
    if (live->collected_before_ns == 0 || !running.live || !(is_due || is_first || ends_file)) {
        return;
    }
    sum_survivors(live, time_ns);
    live_sites_write(&live->sites, recording, time_ns, ends_file);
    live->snapshot_pause_count = live->pause_count;
}

void live_clear(struct live *live)
{
    while (live->count > 0) {
        drop(live, live->count - 1);
    }
    table_clear(&live->sites.table);
    memory_free(&live->account, live->objects);
}
