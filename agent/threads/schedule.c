#include "agent/threads/schedule.h"

#include <stdio.h>
#include <stdlib.h>

#include "agent/core/handler/clock.h"
#include "agent/core/small_file.h"
#include "agent/threads/threads.h"

/* A shorter life is hardly ever sampled, and reading a file would add much to it. */
#define MIN_LIFE_NS (10 * NS_PER_MILLISECOND)

static atomic_bool is_following;

/* A kernel that keeps no such counts has no file, or one of zeroes. */
static struct schedule_reading read_now(pid_t tid)
{
    char path[64];
    char text[128];
    snprintf(path, sizeof path, "/proc/self/task/%d/schedstat", tid);
    small_file_read(path, text, sizeof text);
    char *rest = text;
    struct schedule_reading reading;
    reading.cpu_ns = strtoll(rest, &rest, 10);
    reading.runnable_ns = strtoll(rest, &rest, 10);
    bool has_ever_run = strtoll(rest, &rest, 10) > 0;
    reading.time_ns = has_ever_run ? clock_now() : 0;
    return reading;
}

static bool is_followed(const struct thread_slot *slot)
{
    return atomic_load(&is_following) && slot->thread_object != NULL && !slot->is_agent;
}

static void on_start(struct thread_slot *slot, int64_t cpu_ns)
{
    if (is_followed(slot)) {
        slot->schedule_at_start = cpu_ns == 0 ? (struct schedule_reading){.time_ns = slot->start_ns}
                                              : read_now(slot->tid);
    }
}

static void on_end(struct thread_slot *slot, int64_t cpu_ns)
{
    if (is_followed(slot) && cpu_ns >= 0 && clock_now() - slot->start_ns >= MIN_LIFE_NS) {
        slot->schedule_at_end = read_now(slot->tid);
    }
}

void schedule_follow_threads(bool is_on)
{
    static struct thread_listener listener = {.on_start = on_start, .on_end = on_end};
    atomic_store(&is_following, is_on);
    threads_listen(&listener);
}

struct schedule_reading schedule_read(const struct thread_slot *slot)
{
    return atomic_load(&slot->state) == SLOT_ENDED ? slot->schedule_at_end : read_now(slot->tid);
}
