#include "agent/writer/intake.h"

#include "agent/core/handler/clock.h"
#include "agent/samplers/method_ids.h"
#include "agent/samplers/running.h"
#include "agent/threads/threads.h"
#include "agent/writer/lock_records.h"
#include "agent/writer/pauses.h"
#include "agent/writer/unmounted_samples.h"
#include "profile/tiers.h"

/* Writes many events as one, or two where their total does not divide by their count. */
static void write_weight(struct intake *intake, struct track *track, enum event_kind kind,
                         struct weight weight, enum marker marker, int64_t time_ns)
{
    struct recording *recording = intake->recording;
    struct sample_labels labels = {.kind = kind};
    if (track != NULL) {
        timeline_label(intake->timeline, track, &labels);
    }
    struct stack *stack = stacks_marker(&recording->stacks, marker);
    int64_t time_ms = recording_ms(recording, time_ns);
    uint64_t count = EVENT_KINDS[kind].count_column != NULL && weight.count > 0 ? weight.count : 1;
    uint64_t larger = weight.total % count;
    samples_add(&recording->samples, &labels, stack->locations, stack->depth,
                (struct sample_event){time_ms, weight.total / count, count - larger, 0});
    if (larger > 0) {
        samples_add(&recording->samples, &labels, stack->locations, stack->depth,
                    (struct sample_event){time_ms, weight.total / count + 1, larger, 0});
    }
}

static void keep_stalled(struct intake *intake, enum event_kind kind, struct weight weight)
{
    intake->stalled[kind].total += weight.total;
    intake->stalled[kind].count += weight.count;
}

/* Spans and snapshots go on after the stall by themselves. */
static void stall_sample(void *context, enum event_kind kind, struct sample_event event)
{
    struct intake *intake = context;
    intake->lost_pauses += kind == EVENT_GC_PAUSE;
    if (EVENT_KINDS[kind].shape == SHAPE_POINT) {
        keep_stalled(intake, kind,
                     (struct weight){event_total(event.amount, event.count), event.count});
        intake->recording->losses[MARKER_WRITE_FAILED]++;
    }
}

void intake_stall_samples(struct intake *intake)
{
    request_records_clear(&intake->request_records);
    request_samples_release_all(intake->request_samples);
    samples_take(&intake->recording->samples, stall_sample, intake);
}

void intake_write_stalled(struct intake *intake, int64_t time_ns)
{
    for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        if (intake->stalled[kind].count > 0 || intake->stalled[kind].total > 0) {
            write_weight(intake, NULL, kind, intake->stalled[kind], MARKER_WRITE_FAILED, time_ns);
        }
        intake->stalled[kind] = (struct weight){0};
    }
}

static void take_overflow(struct intake *intake, int index)
{
    struct recording *recording = intake->recording;
    struct thread_slot *slot = &thread_slots[index];
    struct track *track = timeline_track_of_slot(intake->timeline, index);
    int64_t now = clock_now();
    recording->losses[MARKER_BUFFER_FULL] += atomic_exchange(&slot->overflowed_events, 0);
    for (int kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        struct weight weight = {.count = atomic_exchange(&slot->overflow[kind].count, 0)};
        if (weight.count == 0 &&
            (kind != EVENT_LOCK || atomic_load(&slot->overflow[kind].total) == 0)) {
            continue;
        }
        weight.total = atomic_exchange(&slot->overflow[kind].total, 0);
        if (kind == EVENT_WALL) {
            struct wall_state state = {slot->wall_overflow_activity, slot->wall_overflow_method};
            timeline_start_span(intake->timeline, track,
                                stacks_marker(&recording->stacks, MARKER_BUFFER_FULL), state, 0,
                                atomic_exchange(&slot->wall_overflow_ns, 0));
        } else if (recording->is_stalled) {
            keep_stalled(intake, kind, weight);
        } else {
            write_weight(intake, track, kind, weight, MARKER_BUFFER_FULL, now);
        }
    }
}

static void take_pause(struct intake *intake, const struct pause *pause)
{
    live_note_pause(intake->live, pause);
    if (running.gc && intake->recording->is_stalled) {
        intake->lost_pauses++;
    } else if (running.gc) {
        pause_write(intake->recording, pause);
    }
}

static void take_request_end(struct intake *intake, const struct finished_request *request)
{
    request_samples_note(intake->request_samples, request->context, true);
    if (!intake->recording->is_stalled) {
        request_records_keep(&intake->request_records, intake->timeline, request);
    }
}

static void write_event(struct intake *intake, const struct event *event, struct track *track,
                        struct stack *stack)
{
    struct recording *recording = intake->recording;
    struct dictionary *dictionary = &recording->dictionary;
    struct sample_labels labels = {.kind = event->kind};
    if (track != NULL) {
        timeline_label(intake->timeline, track, &labels);
    }
    if (event->extra_size > 0) {
        sample_labels_add(&labels, dictionary->label_keys[LABEL_CLASS],
                          dictionary_class(dictionary, event_extra(event), event->extra_size));
    }
    if (event->kind == EVENT_ALLOC && event->detail != TLAB_UNKNOWN) {
        sample_labels_add(&labels, dictionary->label_keys[LABEL_TLAB],
                          dictionary_tlab_side(dictionary, event->detail == TLAB_INSIDE));
    }
    if (event->kind == EVENT_CPU) {
        sample_labels_add(&labels, dictionary->label_keys[LABEL_TIER],
                          dictionary_string(dictionary, tier_name(event->detail)));
    }
    request_samples_add(intake->request_samples, event->context, &labels, stack,
                        (struct sample_event){recording_ms(recording, event->time_ns),
                                              event->amount, event->count, 0});
}

static void take_sample(struct intake *intake, const struct event *event)
{
    struct recording *recording = intake->recording;
    struct track *track = timeline_track(intake->timeline, event);
    bool is_counted = event->kind != EVENT_ALLOC || event->detail != TLAB_UNCOUNTED;
    /* A wall stack is needed even in a stall: an idle thread will not send it again. */
    bool has_stack = !recording->is_stalled || event->kind == EVENT_WALL;
    struct stack *stack = has_stack
                              ? stacks_intern(&recording->stacks, event_frames(event), event->depth)
                              : stacks_marker(&recording->stacks, MARKER_WRITE_FAILED);
    if ((stack->markers & UINT32_C(1) << MARKER_NO_METHOD_ID) != 0) {
        method_ids_make_missing(recording->env);
    }
    request_samples_note(intake->request_samples, event->context, false);
    const char *thread = track != NULL ? track->name : "";
    if (event->kind == EVENT_NATIVE_ALLOC) {
        native_blocks_track(intake->native_blocks, event, stack, thread);
    } else if (event->object != NULL) {
        live_track(intake->live, event, stack, thread);
    }
    if (event_is_of_unmounted_thread(event)) {
        unmounted_sample_write(intake->request_samples, event, stack);
    } else if (event->kind == EVENT_WALL) {
        if (track != NULL) {
            timeline_start_span(intake->timeline, track, stack,
                                wall_state_of(event, event_frames(event)), event->context,
                                event->time_ns);
        }
    } else if (is_counted && recording->is_stalled) {
        keep_stalled(intake, event->kind,
                     (struct weight){event_total(event->amount, event->count), event->count});
        recording->losses[MARKER_WRITE_FAILED]++;
    } else if (is_counted) {
        write_event(intake, event, track, stack);
    }
}

static bool is_batch_full(const struct intake *intake)
{
    const struct recording *recording = intake->recording;
    size_t bytes = intake->request_samples->account.bytes + intake->request_records.account.bytes +
                   samples_memory_bytes(&recording->samples) +
                   batch_memory_bytes(&recording->dictionary.batch);
    return !recording->is_stalled &&
           bytes > (size_t)recording->options->memory_limit_bytes / SHARE_OF_SAMPLES;
}

enum intake_result intake_drain(struct intake *intake)
{
    if (intake->run.next == NULL) {
        if (!events_are_collecting()) {
            timeline_note_ended(intake->timeline);
        }
        if (!events_collect(&intake->run)) {
            return INTAKE_NOT_READY;
        }
        size_t bytes = intake->run.bytes;
        intake->max_run_bytes = bytes > intake->max_run_bytes ? bytes : intake->max_run_bytes;
    }
    for (const struct event *event; (event = event_run_next(&intake->run)) != NULL;) {
        if (event->kind == EVENT_GC_PAUSE) {
            take_pause(intake, event_extra(event));
        } else if (event->kind == EVENT_SAFEPOINT) {
            safepoint_records_write(&intake->late_thread, intake->timeline, event);
        } else if (event->kind == EVENT_LATE_THREAD) {
            safepoint_records_note_late(&intake->late_thread, intake->timeline, event);
        } else if (event->kind == EVENT_LOCK_RECORD) {
            lock_record_write(intake->timeline, event);
        } else if (event->kind == EVENT_REQUEST_END) {
            take_request_end(intake, event_extra(event));
        } else {
            take_sample(intake, event);
        }
        if (intake->run.next != NULL && is_batch_full(intake)) {
            return INTAKE_BATCH_FULL;
        }
    }
    bool has_overflowed = thread_slots_take_overflow_flag();
    for (int i = 0; has_overflowed && i < threads_slot_limit(); i++) {
        if (atomic_load(&thread_slots[i].state) != SLOT_FREE &&
            atomic_load(&thread_slots[i].overflowed_events) > 0) {
            take_overflow(intake, i);
        }
    }
    safepoint_records_keep_threads(&intake->late_thread, intake->timeline);
    timeline_close_ended(intake->timeline);
    request_samples_release_ended(intake->request_samples);
    live_tend(intake->live);
    return INTAKE_DONE;
}

void intake_discard(struct intake *intake)
{
    JNIEnv *env = intake->recording->env;
    request_records_clear(&intake->request_records);
    for (int buffers_left = 2; buffers_left >= 0; buffers_left--) {
        for (const struct event *event; (event = event_run_next(&intake->run)) != NULL;) {
            if (event->kind == EVENT_ALLOC && event->object != NULL) {
                (*env)->DeleteWeakGlobalRef(env, event->object);
            }
        }
        if (buffers_left > 0) {
            events_collect(&intake->run);
        }
    }
}
