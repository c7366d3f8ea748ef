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
#include "agent/samplers/handler/on_signal.h"
#include "agent/samplers/sampler.h"
#include "agent/samplers/signals.h"

static bool uses_perf_events;
static bool excludes_kernel;
static int perf_file_limit;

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
    int file = open_perf_event(slot->tid);
    if (file < 0) {
        return false;
    }
    if (file < perf_file_limit) {
        slot_of_perf_file[file] = (uint16_t)(slot - thread_slots);
        struct f_owner_ex owner = {F_OWNER_TID, slot->tid};
        if (fcntl(file, F_SETOWN_EX, &owner) == 0 && fcntl(file, F_SETSIG, signal_number()) == 0 &&
            fcntl(file, F_SETFL, O_ASYNC) == 0) {
            slot->perf_file = file;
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
    int timer = NO_TIMER;
    if (syscall(SYS_timer_create, clock_of_thread(slot->tid), &event, &timer) != 0) {
        return errno == EINVAL; /* the thread has exited */
    }
    slot->timer = timer;
    struct itimerspec times = {clock_timespec(cpu_interval_ns), clock_timespec(first_expiry_ns)};
    syscall(SYS_timer_settime, timer, TIMER_ABSTIME, &times, NULL);
    return true;
}

/* Puts the whole intervals up to the reading `cpu_ns` under a marker. */
static void count_unsampled(struct thread_slot *slot, int64_t cpu_ns, enum marker marker)
{
    int64_t due = cpu_ns - atomic_load(&slot->cpu_counted_ns);
    due -= due % cpu_interval_ns;
    if (due > 0) {
        atomic_fetch_add(&slot->cpu_counted_ns, due);
        struct event event = {
            .kind = EVENT_CPU, .time_ns = clock_now(), .amount = (uint64_t)due, .count = 1};
        thread_slot_publish_marker(slot, &event, marker);
    }
}

void cpu_timer_start(struct thread_slot *slot, int64_t from_ns)
{
    if (cpu_interval_ns == 0 || signal_number() == 0) {
        return;
    }
    /* A random phase gives a thread that uses less than one interval its fair chance. */
    uint64_t random = chance_seed(slot->serial);
    int64_t phase = (int64_t)(chance_uniform(&random) * (double)cpu_interval_ns);
    atomic_store(&slot->cpu_counted_ns, from_ns - phase);
    count_unsampled(slot, clock_read(clock_of_thread(slot->tid)), MARKER_BEFORE_SAMPLING);
    if (uses_perf_events) {
        /* A perf signal reports the time as it is, so it needs no phase. */
        int64_t counted = atomic_fetch_add(&slot->cpu_counted_ns, phase);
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

int64_t cpu_timer_stop(struct thread_slot *slot)
{
    bool was_running = slot->timer != NO_TIMER || slot->perf_file != NO_TIMER;
    if (slot->timer != NO_TIMER) {
        syscall(SYS_timer_delete, slot->timer);
    }
    if (slot->perf_file != NO_TIMER) {
        close(slot->perf_file);
    }
    slot->timer = NO_TIMER;
    slot->perf_file = NO_TIMER;
    int64_t cpu_ns = was_running ? clock_read(clock_of_thread(slot->tid)) : -1;
    if (cpu_ns >= 0) {
        count_unsampled(slot, cpu_ns, MARKER_AFTER_SAMPLING);
    }
    return cpu_ns;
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
    /* The application keeps at least the upper half of its descriptors. */
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    perf_file_limit =
        files.rlim_cur / 2 < MAX_PERF_FILE ? (int)(files.rlim_cur / 2) : MAX_PERF_FILE;
}

static void start(JNIEnv *env, struct options *options)
{
    (void)env;
    cpu_interval_ns = options->cpu_interval_ns;
    struct timespec tick = {0};
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    uses_perf_events = false;
    if (cpu_interval_ns > 0 && cpu_interval_ns < tick.tv_nsec) {
        choose_perf_events();
    }
}

const struct sampler cpu_sampler = {.start = start};
