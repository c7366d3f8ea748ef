#include "agent/writer/schedule_records.h"

#include "agent/core/handler/clock.h"
#include "agent/threads/schedule.h"
#include "profile/record_kinds.h"

/* Finer digits would be noise, which does not compress. */
#define UNIT_NS (100 * NS_PER_MICROSECOND)

void schedule_records_add(struct schedule_records *records, const struct recording *recording,
                          const struct thread_slot *slot, uint32_t thread_id,
                          struct schedule_reading *last)
{
    struct schedule_reading before = last->time_ns != 0 ? *last : slot->schedule_at_start;
    struct schedule_reading now = schedule_read(slot);
    if (now.time_ns == 0) {
        return;
    }
    *last = now;
    if (before.time_ns == 0) {
        return;
    }
    size_t index = records->count++;
    int64_t start = (before.time_ns - recording->start_ns) / UNIT_NS;
    records->start[index] = start - records->last_start;
    records->last_start = start;
    records->length[index] = (uint64_t)((now.time_ns - recording->start_ns) / UNIT_NS - start);
    records->thread_id[index] = thread_id;
    records->cpu[index] = now.cpu_ns / UNIT_NS - before.cpu_ns / UNIT_NS;
    records->runnable[index] = now.runnable_ns / UNIT_NS - before.runnable_ns / UNIT_NS;
}

static Pprof__RecordColumn column_of(struct dictionary *dictionary, int position, int64_t *numbers,
                                     size_t count)
{
    Pprof__RecordColumn column = PPROF__RECORD_COLUMN__INIT;
    column.name =
        dictionary_string(dictionary, RECORD_KINDS[RECORD_SCHEDULE].number_columns[position]);
    column.number = numbers;
    column.n_number = count;
    column.number_unit = UNIT_NS;
    return column;
}

void schedule_records_write(struct schedule_records *records, struct dictionary *dictionary)
{
    if (records->count == 0) {
        return;
    }
    Pprof__RecordColumn cpu = column_of(dictionary, SCHEDULE_CPU, records->cpu, records->count);
    Pprof__RecordColumn runnable =
        column_of(dictionary, SCHEDULE_RUNNABLE, records->runnable, records->count);
    Pprof__Records out = PPROF__RECORDS__INIT;
    out.kind = dictionary_string(dictionary, RECORD_KINDS[RECORD_SCHEDULE].name);
    out.column = (Pprof__RecordColumn *[]){&cpu, &runnable};
    out.n_column = 2;
    out.time_unit_ns = UNIT_NS;
    out.start = records->start;
    out.length = records->length;
    out.thread_id = records->thread_id;
    out.n_start = out.n_length = out.n_thread_id = records->count;
    DICTIONARY_ADD(dictionary, BATCH_DETAILED_RECORDS, records, &out);
    records->count = 0;
    records->last_start = 0;
}
