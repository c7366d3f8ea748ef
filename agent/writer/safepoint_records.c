#include "agent/writer/safepoint_records.h"

#include "agent/core/handler/clock.h"
#include "agent/samplers/safepoints.h"
#include "profile/format.h"
#include "profile/record_kinds.h"

/* Finer digits would be noise, which does not compress. */
#define TIME_UNIT_NS NS_PER_MICROSECOND

static void forget(struct late_sighting *late)
{
    if (late->stack != NULL) {
        late->stack->holders--;
        late->stack = NULL;
    }
}

void safepoint_records_note_late(struct late_thread *late, struct timeline *timeline,
                                 const struct event *event)
{
    forget(&late->before_last);
    late->before_last = late->last;
    struct late_sighting *last = &late->last;
    last->stack = stacks_intern(&timeline->recording->stacks, event_frames(event), event->depth);
    last->stack->holders++;
    last->event = *event;
    last->event.depth = 0; /* its frames are not copied */
}

static void keep_thread(const struct late_sighting *sighting, struct timeline *timeline)
{
    if (sighting->stack != NULL) {
        timeline->tracks[sighting->event.thread_index].is_ending = false;
    }
}

void safepoint_records_keep_threads(const struct late_thread *late, struct timeline *timeline)
{
    keep_thread(&late->before_last, timeline);
    keep_thread(&late->last, timeline);
}

static bool is_during(const struct late_sighting *sighting, const struct safepoint *safepoint)
{
    return sighting->stack != NULL && sighting->event.time_ns >= safepoint->start_ns;
}

static int64_t in_time_units(int64_t time_ns)
{
    return (time_ns + TIME_UNIT_NS / 2) / TIME_UNIT_NS;
}

static Pprof__RecordColumn time_column(struct dictionary *dictionary, int position, int64_t *time)
{
    Pprof__RecordColumn column = PPROF__RECORD_COLUMN__INIT;
    column.name =
        dictionary_string(dictionary, RECORD_KINDS[RECORD_SAFEPOINT].number_columns[position]);
    column.number = time;
    column.n_number = 1;
    column.number_unit = TIME_UNIT_NS;
    return column;
}

/* `out` has the late thread and its stack, if there are any. */
static void write_record(struct recording *recording, const struct safepoint *safepoint,
                         Pprof__Records out)
{
    struct dictionary *dictionary = &recording->dictionary;
    int64_t start = in_time_units(safepoint->start_ns - recording->start_ns);
    uint64_t length = (uint64_t)in_time_units(safepoint->length_ns);
    int64_t time_to_reach = in_time_units(safepoint->time_to_reach_ns);
    int64_t time_to_leave = in_time_units(safepoint->time_to_leave_ns);
    Pprof__RecordColumn reach = time_column(dictionary, SAFEPOINT_TIME_TO_REACH, &time_to_reach);
    Pprof__RecordColumn leave = time_column(dictionary, SAFEPOINT_TIME_TO_LEAVE, &time_to_leave);
    Pprof__Label operation = PPROF__LABEL__INIT;
    if (safepoint->operation != NULL) {
        operation.key = dictionary_string(dictionary, FORMAT_LABEL_OPERATION);
        operation.str = dictionary_string(dictionary, safepoint->operation);
    }
    out.kind = dictionary_string(dictionary, RECORD_KINDS[RECORD_SAFEPOINT].name);
    out.label = (Pprof__Label *[]){&operation};
    out.n_label = safepoint->operation != NULL;
    out.column = (Pprof__RecordColumn *[]){&reach, &leave};
    out.n_column = 2;
    out.time_unit_ns = TIME_UNIT_NS;
    out.start = &start;
    out.length = &length;
    out.n_start = out.n_length = 1;
    DICTIONARY_ADD(dictionary, BATCH_REST, records, &out);
}

static void write_late_record(const struct late_sighting *late, struct timeline *timeline,
                              const struct safepoint *safepoint)
{
    struct recording *recording = timeline->recording;
    struct track *track = timeline_track(timeline, &late->event);
    struct sample_labels labels = {0};
    if (track != NULL) {
        timeline_label(timeline, track, &labels);
    }
    stacks_refresh(&recording->stacks, late->stack);
    uint64_t *locations =
        memory_allocate(&timeline->account, late->stack->depth * sizeof *locations);
    for (size_t i = 0; i < late->stack->depth; i++) {
        locations[i] = late->stack->locations[i];
    }
    Pprof__Records out = PPROF__RECORDS__INIT;
    out.location_id = locations;
    out.n_location_id = late->stack->depth;
    out.thread_id = &labels.thread_id;
    out.n_thread_id = 1;
    write_record(recording, safepoint, out);
    memory_free(&timeline->account, locations);
}

void safepoint_records_write(struct late_thread *late, struct timeline *timeline,
                             const struct event *event)
{
    const struct safepoint *safepoint = event_extra(event);
    /* The last sighting may show where the thread arrived, rather than what kept it. */
    const struct late_sighting *sighting =
        is_during(&late->before_last, safepoint) ? &late->before_last : &late->last;
    if (timeline->recording->is_stalled) {
        safepoints_add_unlisted(safepoint);
    } else if (is_during(sighting, safepoint)) {
        write_late_record(sighting, timeline, safepoint);
    } else {
        write_record(timeline->recording, safepoint, (Pprof__Records)PPROF__RECORDS__INIT);
    }
    forget(&late->before_last);
    forget(&late->last);
}
