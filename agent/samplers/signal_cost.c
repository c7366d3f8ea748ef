#include "agent/samplers/signal_cost.h"

#include <linux/perf_event.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/core/handler/clock.h"
#include "agent/samplers/cpu.h"
#include "agent/samplers/signals.h"

#define TRIALS 9
#define PERF_PERIOD_NS (100 * NS_PER_MICROSECOND)

static int compare_times(const void *first, const void *second)
{
    int64_t difference = *(const int64_t *)first - *(const int64_t *)second;
    return (difference > 0) - (difference < 0);
}

static int64_t median_of_trials(int64_t (*trial)(void))
{
    int64_t times[TRIALS];
    for (size_t i = 0; i < TRIALS; i++) {
        times[i] = trial();
    }
    qsort(times, TRIALS, sizeof times[0], compare_times);
    return times[TRIALS / 2];
}

/* The signal names no thread's slot, so the handler returns at once. */
static int64_t time_one_signal(void)
{
    siginfo_t info = {.si_signo = signal_number(), .si_code = SI_QUEUE};
    info.si_value.sival_int = MAX_THREADS;
    pid_t process = getpid();
    long thread = syscall(SYS_gettid);
    int64_t start_ns = clock_now();
    syscall(SYS_rt_tgsigqueueinfo, process, thread, info.si_signo, &info);
    return clock_now() - start_ns;
}

/* A perf event interrupts once in its period, and that is the longest step of the clock. */
static int64_t time_one_interrupt(void)
{
    int64_t longest_ns = 0;
    int64_t last_ns = clock_now();
    for (int64_t end_ns = last_ns + PERF_PERIOD_NS; last_ns < end_ns;) {
        int64_t now_ns = clock_now();
        longest_ns = now_ns - last_ns > longest_ns ? now_ns - last_ns : longest_ns;
        last_ns = now_ns;
    }
    return longest_ns;
}

/* A CPU timer needs no interrupt of its own, as it is checked at the kernel's tick. */
static int64_t measure_perf_interrupt(void)
{
    struct perf_event_attr attributes = {
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof attributes,
        .config = PERF_COUNT_SW_CPU_CLOCK,
        .sample_period = PERF_PERIOD_NS,
        .exclude_kernel = 1,
    };
    int file = (int)syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (file < 0) {
        return 0;
    }
    int64_t interrupt_ns = median_of_trials(time_one_interrupt);
    close(file);
    return interrupt_ns;
}

int64_t signal_cost_ns(void)
{
    static int64_t delivery_ns;
    static int64_t interrupt_ns;
    if (delivery_ns == 0 && signal_is_still_ours() && signal_number() != 0) {
        delivery_ns = median_of_trials(time_one_signal);
    }
    if (!cpu_uses_perf_events()) {
        return delivery_ns;
    }
    if (interrupt_ns == 0) {
        interrupt_ns = measure_perf_interrupt();
    }
    return delivery_ns + interrupt_ns;
}
