#include "agent/samplers/cpu.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/core/chance.h"
#include "agent/core/handler/clock.h"
#include "agent/core/log.h"
#include "agent/native/thread_stack.h"
#include "agent/samplers/handler/on_signal.h"
#include "agent/samplers/running.h"
#include "agent/samplers/sampler.h"
#include "agent/samplers/signals.h"
#include "agent/threads/threads.h"

/* Each perf event takes a descriptor. The cap keeps most of those that select() can use free. */
#define SHARE_OF_DESCRIPTORS 16
#define MAX_PERF_EVENTS 256
/* In the thread's CPU time: twice the longest tick that a kernel has. */
#define MAX_SIGNAL_DELAY_NS (20 * NS_PER_MILLISECOND)

static bool uses_perf_events;
static bool excludes_kernel;
static int perf_file_limit;
static int perf_event_limit;
static int perf_event_count; /* under the thread registry's lock */

bool cpu_uses_perf_events(void)
{
    return uses_perf_events;
}

static int open_perf_event(pid_t tid)
{
    struct perf_event_attr attributes = {
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof attributes,
        .config = PERF_COUNT_SW_CPU_CLOCK,
        .sample_period = (uint64_t)cpu_interval_ns,
        .exclude_kernel = excludes_kernel,
        .exclude_hv = 1,
    };
    return (int)syscall(SYS_perf_event_open, &attributes, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

static bool start_perf_event(struct thread_slot *slot)
{
    if (perf_event_count >= perf_event_limit) {
        log_caveat(
            "perf events are limited to %d threads, to leave descriptors to the application; "
            "other threads are sampled at most once a kernel tick",
            perf_event_limit);
        return false;
    }
    int file = open_perf_event(slot->tid);
    if (file < 0) {
        return false;
    }
    if (file < perf_file_limit) {
        slot_of_perf_file[file] = (uint16_t)(slot - thread_slots);
        struct f_owner_ex owner = {F_OWNER_TID, slot->tid};
        if (fcntl(file, F_SETOWN_EX, &owner) == 0 && fcntl(file, F_SETSIG, signal_number()) == 0 &&
            fcntl(file, F_SETFL, O_ASYNC) == 0) {
            slot->cpu_source = CPU_SOURCE_PERF_EVENT;
            slot->cpu_handle = file;
            perf_event_count++;
            return true;
        }
    }
    close(file);
    return false;
}

/* By system call: libc's timer_create allocates in some versions. */
static bool start_posix_timer(struct thread_slot *slot, int64_t first_expiry_ns)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = signal_number()};
    event.sigev_value.sival_int = (int)(slot - thread_slots);
    event._sigev_un._tid = slot->tid;
    int timer = 0;
    if (syscall(SYS_timer_create, clock_of_thread(slot->tid), &event, &timer) != 0) {
        return errno == EINVAL; /* the thread has exited */
    }
    slot->cpu_source = CPU_SOURCE_TIMER;
    slot->cpu_handle = timer;
    struct itimerspec times = {clock_timespec(cpu_interval_ns), clock_timespec(first_expiry_ns)};
    syscall(SYS_timer_settime, timer, TIMER_ABSTIME, &times, NULL);
    return true;
}

/*
 * Puts the CPU time up to the reading `cpu_ns` under a marker. A timer has a random phase, which
 * makes whole intervals fair. A perf event has none, so its last part of an interval counts too.
 */
static void count_unsampled(struct thread_slot *slot, int64_t cpu_ns, enum marker marker)
{
    int64_t due = cpu_ns - atomic_load(&slot->cpu_counted_ns);
    due -= due % (slot->cpu_source == CPU_SOURCE_PERF_EVENT ? NS_PER_MICROSECOND : cpu_interval_ns);
    if (cpu_ns >= 0 && due > 0) {
        atomic_fetch_add(&slot->cpu_counted_ns, due);
        struct event event = {
            .kind = EVENT_CPU, .time_ns = clock_now(), .amount = (uint64_t)due, .count = 1};
        thread_slot_publish_marker(slot, &event, marker);
    }
}

static int64_t read_clock(const struct thread_slot *slot)
{
    return clock_read(clock_of_thread(slot->tid));
}

/* A random phase gives a thread that uses less than one interval its fair chance. */
static int64_t phase_of(const struct thread_slot *slot)
{
    uint64_t random = chance_seed(slot->serial);
    return (int64_t)(chance_uniform(&random) * (double)cpu_interval_ns);
}

/* The JVM keeps room on the stacks of Java threads for its own signals. */
static bool has_room_for_signal(const struct thread_slot *slot)
{
    return slot->java.env != NULL || thread_stack_has_room(slot->tid);
}

static void start_signals(struct thread_slot *slot)
{
    count_unsampled(slot, read_clock(slot), MARKER_BEFORE_SAMPLING);
    if (uses_perf_events) {
        /* A perf signal reports the time as it is, so it needs no phase. */
        int64_t counted = atomic_fetch_add(&slot->cpu_counted_ns, phase_of(slot));
        if (start_perf_event(slot)) {
            return;
        }
        atomic_store(&slot->cpu_counted_ns, counted);
    }
    if (!start_posix_timer(slot, atomic_load(&slot->cpu_counted_ns) + cpu_interval_ns)) {
        log_warning("the CPU time of some threads is missing, as they got no timer: %s",
                    strerror(errno));
    }
}

/* Releases the thread's source, and counts the time up to `cpu_ns` that no signal has reported. */
static void stop_source(struct thread_slot *slot, int64_t cpu_ns, enum marker marker)
{
    switch (slot->cpu_source) {
    case CPU_SOURCE_NONE:
        return;
    case CPU_SOURCE_TIMER:
        syscall(SYS_timer_delete, slot->cpu_handle);
        break;
    case CPU_SOURCE_PERF_EVENT:
        close(slot->cpu_handle);
        perf_event_count--;
        break;
    case CPU_SOURCE_CLOCK:
        break;
    }
    atomic_fetch_sub(&slot->cpu_counted_ns, atomic_exchange(&slot->back_off.deferred_cpu_ns, 0));
    count_unsampled(slot, cpu_ns, marker);
    slot->cpu_source = CPU_SOURCE_NONE;
}

static void on_thread_start(struct thread_slot *slot, int64_t cpu_ns)
{
    if (cpu_interval_ns == 0 || signal_number() == 0) {
        return;
    }
    atomic_store(&slot->cpu_counted_ns, cpu_ns - phase_of(slot));
    if (has_room_for_signal(slot)) {
        start_signals(slot);
    } else {
        slot->cpu_source = CPU_SOURCE_CLOCK;
    }
}

/* Why a thread whose clock is read from outside still cannot be signalled, or MARKER_NONE. */
static enum marker obstacle_to_signals(const struct thread_slot *slot)
{
    if (!has_room_for_signal(slot)) {
        return MARKER_SMALL_STACK;
    }
    return signal_is_blocked_by(slot->tid) ? MARKER_SIGNAL_BLOCKED : MARKER_NONE;
}

static void on_thread_end(struct thread_slot *slot, int64_t cpu_ns)
{
    bool is_by_clock = slot->cpu_source == CPU_SOURCE_CLOCK;
    enum marker obstacle = is_by_clock ? obstacle_to_signals(slot) : MARKER_NONE;
    stop_source(slot, cpu_ns, obstacle != MARKER_NONE ? obstacle : MARKER_AFTER_SAMPLING);
}

static void stop_thread(struct thread_slot *slot)
{
    on_thread_end(slot, read_clock(slot));
}

void cpu_stop_all(void)
{
    threads_for_each_live(stop_thread);
}

/* A thread may unblock the signal, and one that was found before it had run may have room. */
static void follow_clock_source(struct thread_slot *slot, int64_t cpu_ns)
{
    enum marker obstacle = obstacle_to_signals(slot);
    if (obstacle == MARKER_NONE) {
        stop_source(slot, cpu_ns, MARKER_BEFORE_SAMPLING);
        start_signals(slot);
    } else {
        count_unsampled(slot, cpu_ns, obstacle);
    }
}

/* Nothing announces the end of a native thread, and its clock cannot be read after that. */
static void count_native_thread(struct thread_slot *slot)
{
    if (slot->cpu_source == CPU_SOURCE_NONE) {
        return;
    }
    int64_t cpu_ns = read_clock(slot);
    int64_t due_ns = cpu_ns - atomic_load(&slot->cpu_counted_ns);
    if (slot->cpu_source == CPU_SOURCE_CLOCK) {
        if (due_ns >= cpu_interval_ns) {
            follow_clock_source(slot, cpu_ns);
        }
    } else if (due_ns > cpu_interval_ns + MAX_SIGNAL_DELAY_NS && signal_is_blocked_by(slot->tid)) {
        stop_source(slot, cpu_ns, MARKER_SIGNAL_BLOCKED);
        slot->cpu_source = CPU_SOURCE_CLOCK;
    }
}

static void stop_signals_if_out_of_room(struct thread_slot *slot)
{
    bool is_signalled =
        slot->cpu_source == CPU_SOURCE_TIMER || slot->cpu_source == CPU_SOURCE_PERF_EVENT;
    if (is_signalled && !has_room_for_signal(slot)) {
        stop_thread(slot);
        slot->cpu_source = CPU_SOURCE_CLOCK;
    }
}

void cpu_check_native_threads(bool is_thorough)
{
    if (is_thorough) {
        threads_for_each_native(stop_signals_if_out_of_room);
    }
    threads_for_each_native(count_native_thread);
}

static bool can_open_perf_event(bool without_kernel)
{
    excludes_kernel = without_kernel;
    int file = open_perf_event(0);
    if (file >= 0) {
        close(file);
    }
    return file >= 0;
}

static void choose_perf_events(void)
{
    /* Real-time signals queue up, and a full queue makes the kernel send a fatal SIGIO. */
    uses_perf_events =
        signal_number() < SIGRTMIN && (can_open_perf_event(false) || can_open_perf_event(true));
    if (!uses_perf_events) {
        log_warning(
            "perf events are not available, so CPU samples come at most once a kernel tick, "
            "each with the weight of the time since the last");
    } else if (excludes_kernel) {
        log_caveat("perf events may not see the kernel here, so CPU time in system calls goes to "
                   "the code that runs next");
    }
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    rlim_t share = files.rlim_cur / SHARE_OF_DESCRIPTORS;
    perf_event_limit = share < MAX_PERF_EVENTS ? (int)share : MAX_PERF_EVENTS;
    /* An application that has used half of its descriptors keeps all the rest. */
    perf_file_limit =
        files.rlim_cur / 2 < MAX_PERF_FILE ? (int)(files.rlim_cur / 2) : MAX_PERF_FILE;
}

static void start(JNIEnv *env, const struct options *options)
{
    (void)env, (void)options;
    static struct thread_listener listener = {.on_start = on_thread_start, .on_end = on_thread_end};
    threads_listen(&listener);
    cpu_interval_ns = running.cpu_interval_ns;
    struct timespec tick = {0};
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    uses_perf_events = false;
    if (cpu_interval_ns > 0 && cpu_interval_ns < tick.tv_nsec) {
        choose_perf_events();
    }
    if (cpu_interval_ns > 0 && !thread_stack_learn()) {
        log_caveat("the stacks of native threads could not be measured, so all are signalled");
    }
}

static void stop(JNIEnv *env)
{
    (void)env;
    cpu_stop_all();
}

const struct sampler cpu_sampler = {.start = start, .stop = stop};
