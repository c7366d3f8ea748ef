#include "agent/writer/timeline.h"

#include <stdio.h>
#include <string.h>

#include "agent/core/handler/clock.h"
#include "agent/hotspot/jvm.h"
#include "agent/samplers/running.h"
#include "agent/threads/threads.h"
#include "agent/writer/schedule_records.h"
#include "agent/writer/thread_names.h"

static struct thread_slot *slot_of(const struct timeline *timeline, const struct track *track)
{
    return &thread_slots[track - timeline->tracks];
}

static bool has_wall_time(const struct thread_slot *slot)
{
    return running.wall_interval_ns > 0 && slot->thread_object != NULL && !slot->is_agent;
}

static void set_name(struct timeline *timeline, struct track *track, const char *name)
{
    if (track->name == NULL || strcmp(track->name, name) != 0) {
        char *copy = memory_allocate(&timeline->account, strlen(name) + 1);
        memcpy(copy, name, strlen(name) + 1);
        memory_free(&timeline->account, track->name);
        track->name = copy;
        track->name_string = 0;
    }
}

/* Once a batch, for a thread that has done something: only then can it have been renamed. */
static void read_name(struct timeline *timeline, struct track *track)
{
    if (track->name != NULL &&
        (track->is_name_final || track->name_batch == timeline->batch_number)) {
        return;
    }
    const struct thread_slot *slot = slot_of(timeline, track);
    char name[THREAD_NAME_SIZE];
    bool is_read = thread_name_read(name, timeline->recording->env, slot);
    if (!is_read || name[0] == '\0') {
        snprintf(name, sizeof name, "thread %d", slot->tid);
    }
    if (is_read || track->name == NULL) {
        set_name(timeline, track, name);
    }
    track->name_batch = timeline->batch_number;
}

struct track *timeline_track_of_slot(struct timeline *timeline, int index)
{
    struct track *track = &timeline->tracks[index];
    if (track->serial == 0) {
        track->serial = thread_slots[index].serial;
        track->span_start_ns = thread_slots[index].start_ns;
    }
    return track;
}

struct track *timeline_track(struct timeline *timeline, const struct event *event)
{
    const struct thread_slot *slot = &thread_slots[event->thread_index];
    if (atomic_load(&slot->state) == SLOT_FREE || slot->serial != event->thread_serial) {
        return NULL;
    }
    struct track *track = timeline_track_of_slot(timeline, event->thread_index);
    char name[THREAD_NAME_SIZE];
    if (jvm.jdk_version == 8 && slot->thread_object == NULL && !track->is_name_final &&
        thread_name_infer(name, event_frames(event), event->depth)) {
        set_name(timeline, track, name);
        track->is_name_final = true;
    }
    read_name(timeline, track);
    return track;
}

static void write_thread(struct timeline *timeline, const struct track *track, int64_t end_ms)
{
    struct recording *recording = timeline->recording;
    const struct thread_slot *slot = slot_of(timeline, track);
    Pprof__Thread thread = PPROF__THREAD__INIT;
    thread.id = track->id;
    thread.name = track->name_string;
    thread.os_thread_id = (uint32_t)slot->tid;
    thread.is_java = slot->thread_object != NULL && !slot->is_agent;
    thread.start_ns = recording_ms(recording, slot->start_ns) * NS_PER_MILLISECOND;
    thread.end_ns = end_ms * NS_PER_MILLISECOND;
    DICTIONARY_ADD(&recording->dictionary, BATCH_REST, thread, &thread);
}

static bool is_in_file(const struct timeline *timeline, const struct track *track)
{
    return track->file_number == timeline->recording->dictionary.file_number;
}

void timeline_label(struct timeline *timeline, struct track *track, struct sample_labels *labels)
{
    struct dictionary *dictionary = &timeline->recording->dictionary;
    if (!is_in_file(timeline, track)) {
        track->file_number = dictionary->file_number;
        track->id = ++timeline->last_id;
        track->name_string = 0;
    }
    if (track->name == NULL) {
        read_name(timeline, track);
    }
    if (track->name_string == 0) {
        track->name_string = dictionary_string(dictionary, track->name);
        write_thread(timeline, track, 0);
        idle_thread_encode(&track->idle, dictionary, track->id, track->name_string);
    }
    labels->thread_id = track->id;
    sample_labels_add(labels, dictionary->label_keys[LABEL_THREAD], track->name_string);
}

/* From the leaf method and not from the stack, which may have been replaced by a marker. */
static enum wait_kind wait_kind_of(struct timeline *timeline, struct wall_state state)
{
    if (state.activity != ACTIVITY_STOPPED) {
        return WAIT_NONE;
    }
    if (state.leaf_method == 0) {
        return WAIT_WAITING;
    }
    struct frame leaf = frame_java(state.leaf_method, BCI_UNKNOWN);
    return symbolizer_frame(&timeline->recording->symbolizer, leaf).wait;
}

static const char *state_name(enum activity activity, enum wait_kind wait)
{
    static const char *const waits[] = {
        [WAIT_NONE] = "running",
        [WAIT_WAITING] = "waiting",
        [WAIT_PARKED] = "parked",
        [WAIT_SLEEPING] = "sleeping",
    };
    switch (activity) {
    case ACTIVITY_MONITOR:
        return "blocked";
    case ACTIVITY_SYSTEM_CALL:
        return "io";
    case ACTIVITY_STOPPED:
        return waits[wait];
    default:
        return waits[WAIT_NONE];
    }
}

static void move_span_start(struct track *track, int64_t time_ns)
{
    track->span_start_ns = time_ns;
    track->has_run |= track->span_wait == WAIT_NONE && (track->span_activity == ACTIVITY_RUNNING ||
                                                        track->span_activity == ACTIVITY_STOPPED);
}

/* Writes the time from the span's start to `time_ns` under `stack`, and moves the start there. */
static void write_span(struct timeline *timeline, struct track *track, struct stack *stack,
                       int64_t time_ns)
{
    struct recording *recording = timeline->recording;
    int64_t end_ms = recording_ms(recording, time_ns);
    int64_t length_ms = end_ms - recording_ms(recording, track->span_start_ns);
    if (length_ms <= 0 || recording->is_stalled) {
        return;
    }
    struct sample_labels labels = {.kind = EVENT_WALL};
    timeline_label(timeline, track, &labels);
    sample_labels_add(&labels, recording->dictionary.label_keys[LABEL_STATE],
                      dictionary_string(&recording->dictionary,
                                        state_name(track->span_activity, track->span_wait)));
    uint64_t context = stack == track->span_stack ? track->span_context : 0;
    request_samples_add(
        timeline->request_samples, context, &labels, stack,
        (struct sample_event){end_ms, (uint64_t)(length_ms * NS_PER_MILLISECOND), 1, 0});
    move_span_start(track, time_ns);
}

/* Only for a thread that was seen running, as the others have no time to explain. */
static void note_schedule(struct timeline *timeline, struct track *track,
                          struct schedule_records *records)
{
    if (track->has_run && track->serial != 0 && !timeline->recording->is_stalled) {
        struct sample_labels labels = {0};
        timeline_label(timeline, track, &labels);
        schedule_records_add(records, timeline->recording, slot_of(timeline, track),
                             labels.thread_id, &track->schedule);
        track->has_run = false;
    }
}

static void write_schedules(struct timeline *timeline)
{
    struct schedule_records records = {0};
    int limit = threads_slot_limit();
    for (int i = 0; i < limit && records.count < MAX_SCHEDULE_RECORDS; i++) {
        timeline->next_to_schedule = (timeline->next_to_schedule + 1) % limit;
        note_schedule(timeline, &timeline->tracks[timeline->next_to_schedule], &records);
    }
    schedule_records_write(&records, &timeline->recording->dictionary);
}

/* A thread's first sample also stands for the time before it. */
void timeline_start_span(struct timeline *timeline, struct track *track, struct stack *stack,
                         struct wall_state state, uint64_t context, int64_t time_ns)
{
    if (track->span_stack != NULL) {
        write_span(timeline, track, track->span_stack, time_ns);
        track->span_stack->holders--;
    }
    track->span_stack = stack;
    track->span_context = context;
    track->span_activity = state.activity;
    track->span_wait = wait_kind_of(timeline, state);
    stack->holders++;
}

static void cut_span(struct timeline *timeline, struct track *track, int64_t time_ns)
{
    struct stack *stack = track->span_stack;
    if (stack == NULL) {
        stack = stacks_marker(&timeline->recording->stacks, MARKER_TOO_SHORT);
    }
    write_span(timeline, track, stack, time_ns);
}

static void clear_track(struct timeline *timeline, struct track *track)
{
    if (track->span_stack != NULL) {
        track->span_stack->holders--;
    }
    memory_free(&timeline->account, track->name);
    *track = (struct track){0};
}

void timeline_note_ended(struct timeline *timeline)
{
    FOR_EACH_SLOT (slot, threads_ended()) {
        timeline_track_of_slot(timeline, (int)(slot - thread_slots))->is_ending = true;
    }
}

void timeline_close_ended(struct timeline *timeline)
{
    struct schedule_records schedules = {0};
    struct recording *recording = timeline->recording;
    FOR_EACH_SLOT (slot, threads_ended()) {
        struct track *track = &timeline->tracks[slot - thread_slots];
        if (!track->is_ending) {
            continue;
        }
        if (has_wall_time(slot)) {
            cut_span(timeline, track, slot->end_ns);
            note_schedule(timeline, track, &schedules);
        }
        if (is_in_file(timeline, track) && track->name_string != 0 && !recording->is_stalled) {
            int64_t end_ms =
                recording_ms(recording, slot->end_ns > track->span_start_ns ? slot->end_ns
                                                                            : track->span_start_ns);
            write_thread(timeline, track, end_ms > 0 ? end_ms : 1);
        }
        clear_track(timeline, track);
        threads_release(recording->env, slot);
        if (schedules.count == MAX_SCHEDULE_RECORDS) {
            schedule_records_write(&schedules, &recording->dictionary);
        }
    }
    schedule_records_write(&schedules, &recording->dictionary);
}

/* The end of the thread's time, if that is before `time_ns`. */
static int64_t end_of(const struct thread_slot *slot, int64_t time_ns)
{
    bool has_ended = atomic_load(&slot->state) == SLOT_ENDED;
    return has_ended && slot->end_ns < time_ns ? slot->end_ns : time_ns;
}

/* Whether its span since `start_ns` is one that idle_spans.h can write. */
static bool has_stood_still(const struct timeline *timeline, const struct track *track,
                            int64_t start_ns)
{
    return track->span_stack != NULL && track->span_start_ns == start_ns &&
           track->span_context == 0 && is_in_file(timeline, track) && track->name_string != 0;
}

void timeline_cut(struct timeline *timeline, int64_t start_ns, int64_t time_ns, enum cut cut)
{
    for (int i = 0; i < threads_slot_limit(); i++) {
        const struct thread_slot *slot = &thread_slots[i];
        if (atomic_load(&slot->state) == SLOT_FREE || !has_wall_time(slot)) {
            continue;
        }
        struct track *track = timeline_track_of_slot(timeline, i);
        int64_t end_ns = end_of(slot, time_ns);
        if (cut == CUT_AFTER_STALL) {
            write_span(timeline, track,
                       stacks_marker(&timeline->recording->stacks, MARKER_WRITE_FAILED), end_ns);
        } else if (end_ns == time_ns && has_stood_still(timeline, track, start_ns)) {
            idle_spans_add(&timeline->idle_spans, &track->idle, track->span_stack,
                           state_name(track->span_activity, track->span_wait));
            move_span_start(track, end_ns);
        } else if (track->span_stack != NULL || cut == CUT_FILE) {
            cut_span(timeline, track, end_ns);
        }
    }
    idle_spans_write(&timeline->idle_spans, timeline->recording, start_ns, time_ns);
    write_schedules(timeline);
    timeline->batch_number++;
}

void timeline_clear(struct timeline *timeline)
{
    for (int i = 0; i < threads_slot_limit(); i++) {
        clear_track(timeline, &timeline->tracks[i]);
    }
    idle_spans_clear(&timeline->idle_spans);
}
