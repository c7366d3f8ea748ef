#include "profile/record_kinds.h"

const struct record_kind_description RECORD_KINDS[RECORD_KIND_COUNT] = {
    [RECORD_SAFEPOINT] = {.name = "safepoint",
                          .number_columns = {[SAFEPOINT_TIME_TO_REACH] = "time_to_safepoint_ns",
                                             [SAFEPOINT_TIME_TO_LEAVE] = "time_to_leave_ns"}},
    [RECORD_SCHEDULE] =
        {.name = "schedule",
         .is_detail = true,
         .number_columns = {[SCHEDULE_CPU] = "cpu_ns", [SCHEDULE_RUNNABLE] = "runnable_ns"}},
    [RECORD_LOCK_WAITER] = {.name = "lock_waiter",
                            .number_columns = {[WAITER_HOLDER] = "holder_os_thread_id"}},
    [RECORD_LOCK_HOLDER] = {.name = "lock_holder"},
    [RECORD_DEADLOCK] = {.name = "deadlock",
                         .number_columns = {[WAITER_HOLDER] = "holder_os_thread_id"}},
    [RECORD_REQUEST] =
        {.name = "request",
         .is_detail = true,
         .number_columns = {[REQUEST_CPU] = "cpu_ns", [REQUEST_ALLOC] = "alloc_bytes"},
         .text_column = "trace_id"},
};
