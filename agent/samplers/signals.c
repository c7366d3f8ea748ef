#include "agent/samplers/signals.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/core/log.h"
#include "agent/samplers/handler/back_off.h"
#include "agent/samplers/handler/on_signal.h"
#include "agent/samplers/handler/walk_stack.h"
#include "agent/samplers/running.h"
#include "agent/samplers/sampler.h"

#define BLOCKED_FIELD "SigBlk:"

static atomic_int number;

int signal_number(void)
{
    return atomic_load(&number);
}

static bool is_ours(int candidate)
{
    struct sigaction action;
    return sigaction(candidate, NULL, &action) == 0 && action.sa_sigaction == on_signal;
}

/* The handler stays after the recording, as a signal still on its way would end the process. */
static bool claim(int candidate)
{
    struct sigaction action;
    if (sigaction(candidate, NULL, &action) != 0 ||
        (action.sa_handler != SIG_DFL && action.sa_sigaction != on_signal)) {
        return false;
    }
    /* Code that runs on tiny stacks, as Go's does, relies on every handler having SA_ONSTACK. */
    action = (struct sigaction){.sa_sigaction = on_signal,
                                .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    /*
     * No other handler may interrupt a walk, but a fault in it must be delivered. sigfillset would
     * leave out the signals that glibc itself uses.
     */
    memset(&action.sa_mask, UINT8_MAX, sizeof action.sa_mask);
    sigdelset(&action.sa_mask, SIGSEGV);
    sigdelset(&action.sa_mask, SIGBUS);
    sigdelset(&action.sa_mask, SIGILL);
    sigdelset(&action.sa_mask, SIGFPE);
    return sigaction(candidate, &action, NULL) == 0;
}

static int choose(int wanted)
{
    if (wanted != 0 && claim(wanted)) {
        return wanted;
    }
    /* Nothing uses SIGSTKFLT, while a profiler that starts later takes SIGPROF without asking. */
    static const int candidates[] = {SIGSTKFLT, SIGPROF, SIGVTALRM, SIGPWR};
    for (size_t i = 0; i < sizeof candidates / sizeof candidates[0]; i++) {
        if (claim(candidates[i])) {
            if (wanted != 0) {
                log_warning("signal %d is in use, so signal %d is taken instead", wanted,
                            candidates[i]);
            }
            return candidates[i];
        }
    }
    return 0;
}

bool signal_is_still_ours(void)
{
    int current = signal_number();
    if (current == 0 || is_ours(current)) {
        return true;
    }
    atomic_store(&number, 0);
    log_warning("other code has taken signal %d, so running threads are no longer sampled; choose "
                "another with signal=",
                current);
    return false;
}

bool signal_is_blocked_by(pid_t tid)
{
    char line[64];
    snprintf(line, sizeof line, "/proc/self/task/%d/status", tid);
    FILE *status = fopen(line, "re");
    if (status == NULL) {
        return false;
    }
    uint64_t blocked = 0;
    while (fgets(line, sizeof line, status) != NULL) {
        if (strncmp(line, BLOCKED_FIELD, strlen(BLOCKED_FIELD)) == 0) {
            blocked = strtoull(line + strlen(BLOCKED_FIELD), NULL, 16);
        }
    }
    fclose(status);
    int current = signal_number();
    return current != 0 && (blocked >> (current - 1) & 1) != 0;
}

void signal_send(const struct thread_slot *slot)
{
    siginfo_t info = {.si_signo = signal_number(), .si_code = SI_QUEUE};
    info.si_value.sival_int = (int)(slot - thread_slots);
    if (info.si_signo != 0) {
        syscall(SYS_rt_tgsigqueueinfo, getpid(), slot->tid, info.si_signo, &info);
    }
}

/* Only the pages that walks touch take memory. */
bool signal_map_walk_stacks(void)
{
    static bool is_mapped;
    if (is_mapped) {
        return true;
    }
    size_t size = CORE_PLACES * WALK_STACK_BYTES;
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK;
    uint8_t *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, -1, 0);
    if (memory == MAP_FAILED) {
        return false;
    }
    madvise(memory, size, MADV_NOHUGEPAGE);
    walk_stacks_configure(memory);
    is_mapped = true;
    return true;
}

static void start(JNIEnv *env, const struct options *options)
{
    (void)env;
    bool is_needed = running.cpu_interval_ns > 0 || running.wall_interval_ns > 0;
    bool has_stacks = is_needed && signal_map_walk_stacks();
    if (is_needed && !has_stacks) {
        log_warning("CPU and wall time are off, as there is no memory for the signal handler: %s",
                    strerror(errno));
    }
    atomic_store(&number, has_stacks ? choose(options->signal) : 0);
    if (has_stacks && signal_number() == 0) {
        log_warning("CPU and wall time are off, as no signal is free; name one with signal=");
    }
    if (signal_number() == 0) {
        running.cpu_interval_ns = 0;
        running.wall_interval_ns = 0;
    }
    back_off_configure(running.cpu_interval_ns, running.wall_interval_ns);
}

static void tick(JNIEnv *env)
{
    (void)env;
    if (back_off_is_common()) {
        log_caveat("some threads were sampled less often than asked, as walking their stacks took "
                   "over half of the interval; their samples weigh more, so the totals hold");
    }
}

const struct sampler signal_sampler = {.start = start, .tick = tick};
