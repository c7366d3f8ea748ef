#include "agent/writer/lock_records.h"

#include "agent/core/handler/clock.h"
#include "profile/record_kinds.h"

void lock_record_write(struct timeline *timeline, const struct event *event)
{
    struct recording *recording = timeline->recording;
    struct dictionary *dictionary = &recording->dictionary;
    struct track *track = recording->is_stalled ? NULL : timeline_track(timeline, event);
    if (track == NULL) {
        return;
    }
    struct sample_labels thread = {0};
    timeline_label(timeline, track, &thread);
    struct stack *stack = stacks_intern(&recording->stacks, event_frames(event), event->depth);
    stacks_refresh(&recording->stacks, stack);
    uint64_t *locations = memory_allocate(&timeline->account, stack->depth * sizeof *locations);
    for (size_t i = 0; i < stack->depth; i++) {
        locations[i] = stack->locations[i];
    }
    const struct record_kind_description *kind = &RECORD_KINDS[event->detail];
    Pprof__Records out = PPROF__RECORDS__INIT;
    out.kind = dictionary_string(dictionary, kind->name);
    out.location_id = locations;
    out.n_location_id = stack->depth;
    out.time_unit_ns = NS_PER_MICROSECOND;
    out.start = &(int64_t){(event->time_ns - recording->start_ns) / NS_PER_MICROSECOND};
    out.length = &(uint64_t){event->amount / NS_PER_MICROSECOND};
    out.thread_id = &thread.thread_id;
    out.n_start = out.n_length = out.n_thread_id = 1;

    Pprof__Label class = PPROF__LABEL__INIT;
    Pprof__RecordColumn holder = PPROF__RECORD_COLUMN__INIT;
    holder.number = &(int64_t){(int64_t)event->count};
    holder.n_number = 1;
    out.label = (Pprof__Label *[]){&class};
    out.column = (Pprof__RecordColumn *[]){&holder};
    if (event->detail != RECORD_LOCK_HOLDER) {
        class.key = dictionary->label_keys[LABEL_CLASS];
        class.str = dictionary_class(dictionary, event_extra(event), event->extra_size);
        holder.name = dictionary_string(dictionary, kind->number_columns[WAITER_HOLDER]);
        out.n_label = out.n_column = 1;
    }
    DICTIONARY_ADD(dictionary, BATCH_REST, records, &out);
    memory_free(&timeline->account, locations);
}
