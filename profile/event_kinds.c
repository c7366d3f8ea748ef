#include "profile/event_kinds.h"

#include "profile/format.h"

#define NOT_RECORDED "they were not recorded, or the run was too short"
#define NATIVE_IS_OFF "they are recorded only with an option such as nativemem=512k"

const struct event_kind_description EVENT_KINDS[EVENT_KIND_COUNT] = {
    [EVENT_CPU] = {.file_number = 1,
                   .shape = SHAPE_POINT,
                   .unit = UNIT_NANOSECONDS,
                   .value_column = "cpu",
                   .value_metric = {"cpu", "CPU time"},
                   .interval_fact = FACT_CPU_INTERVAL,
                   .why_none = NOT_RECORDED},
    [EVENT_WALL] = {.file_number = 2,
                    .shape = SHAPE_SPAN,
                    .unit = UNIT_NANOSECONDS,
                    .value_column = "wall",
                    .value_metric = {"wall", "Wall time"},
                    .interval_fact = FACT_WALL_INTERVAL,
                    .why_none = NOT_RECORDED},
    [EVENT_ALLOC] = {.file_number = 3,
                     .shape = SHAPE_POINT,
                     .unit = UNIT_BYTES,
                     .value_column = "alloc_space",
                     .count_column = "alloc_objects",
                     .count_title = "OBJECTS",
                     .value_metric = {"alloc", "Allocation"},
                     .count_metric = {"alloc-objects", "Allocated objects"},
                     .interval_fact = FACT_ALLOC_INTERVAL,
                     .why_none = NOT_RECORDED},
    [EVENT_LIVE] = {.file_number = 5,
                    .shape = SHAPE_SNAPSHOT,
                    .unit = UNIT_BYTES,
                    .value_column = "inuse_space",
                    .count_column = "inuse_objects",
                    .count_title = "OBJECTS",
                    .value_metric = {"live", "Live heap"},
                    .why_none =
                        "they were not recorded, or no sampled object has survived a collection"},
    [EVENT_LOCK] = {.file_number = 4,
                    .shape = SHAPE_POINT,
                    .unit = UNIT_NANOSECONDS,
                    .value_column = "delay",
                    .count_column = "contentions",
                    .count_title = "WAITS",
                    .value_metric = {"lock", "Lock waiting"},
                    .interval_fact = FACT_LOCK_INTERVAL,
                    .may_not_happen = true,
                    .why_none = "they were not recorded, or no thread waited long for a lock"},
    [EVENT_GC_PAUSE] = {.file_number = 6,
                        .shape = SHAPE_COPY,
                        .unit = UNIT_NANOSECONDS,
                        .value_column = "gc_pause",
                        .count_column = "gc_pauses"},
    [EVENT_EXCEPTION] =
        {.file_number = 7,
         .shape = SHAPE_POINT,
         .unit = UNIT_COUNT,
         .value_column = "exceptions",
         .value_metric = {"exceptions", "Exceptions"},
         .interval_fact = FACT_EXCEPTIONS,
         .why_none = "they were not recorded, or none was made",
         .blind_spot =
             "Exceptions without a stack trace are not counted, nor those that the JVM has ready: "
             "StackOverflowError, OutOfMemoryError, and a NullPointerException or the like in hot "
             "code, unless it runs with -XX:-OmitStackTraceInFastThrow.",
         .may_not_happen = true},
    [EVENT_NATIVE] =
        {.file_number = 8,
         .shape = SHAPE_SNAPSHOT,
         .unit = UNIT_BYTES,
         .value_column = "native_inuse_space",
         .count_column = "native_inuse_objects",
         .count_title = "BLOCKS",
         .value_metric = {"native", "Native memory in use"},
         .interval_fact = FACT_NATIVE_INTERVAL,
         .why_none = NATIVE_IS_OFF,
         .why_none_if_on = "every sampled block was freed",
         .blind_spot =
             "Only what malloc and mmap have given out during the recording is counted, whether "
             "it is resident or not. `jvmprof memory` shows all that is resident."},
    [EVENT_NATIVE_ALLOC] = {.file_number = 9,
                            .shape = SHAPE_POINT,
                            .unit = UNIT_BYTES,
                            .value_column = "native_alloc_space",
                            .count_column = "native_alloc_objects",
                            .count_title = "BLOCKS",
                            .value_metric = {"native-alloc", "Native allocation"},
                            .interval_fact = FACT_NATIVE_INTERVAL,
                            .why_none = NATIVE_IS_OFF,
                            .why_none_if_on = "less than the sampling interval was allocated"},
};

enum event_kind event_kind_numbered(uint64_t file_number)
{
    enum event_kind kind = 0;
    while (kind < EVENT_KIND_COUNT && EVENT_KINDS[kind].file_number != file_number) {
        kind++;
    }
    return kind;
}

const char *event_unit_name(enum unit unit)
{
    if (unit == UNIT_COUNT || unit == UNIT_NUMBER) {
        return "count";
    }
    return unit == UNIT_BYTES ? "bytes" : "nanoseconds";
}
