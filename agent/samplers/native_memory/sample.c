#include "agent/samplers/native_memory/sample.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include "agent/arch/arch.h"
#include "agent/arch/processor.h"
#include "agent/core/chance.h"
#include "agent/core/handler/clock.h"
#include "agent/native/handler/unwind.h"
#include "agent/samplers/handler/capture.h"
#include "agent/samplers/handler/walk_stack.h"
#include "agent/threads/threads.h"

#define MAX_DOUBLINGS 30
#define SIGNAL_BIT(number) (UINT64_C(1) << ((number)-1))
#define FAULT_SIGNALS                                                                              \
    (SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS) | SIGNAL_BIT(SIGILL) | SIGNAL_BIT(SIGFPE))

struct sample {
    struct event event;
    const char *function;
    struct thread_slot *slot; /* NULL for a thread that the registry has yet to find */
    struct machine_frame caller;
    stack_t alternate_stack;
};

struct sample_stripe sample_stripes[1 << SAMPLE_STRIPE_BITS];
_Atomic uint64_t sample_interval_bytes;
atomic_bool sample_is_on;

/* Mappings have a table and so an interval of their own, and are rare enough to share one state. */
static struct sample_stripe mapping_stripe;
static pid_t own_pid;
static _Atomic uint64_t lost_count;

/* Returns the bytes from the last pick to the next. */
static int64_t start_interval(struct sample_stripe *stripe, int64_t interval, uint64_t *random)
{
    int64_t pick = (int64_t)(chance_uniform(random) * (double)interval);
    stripe->interval_bytes = interval;
    return atomic_exchange(&stripe->bytes_after_pick, interval - pick) + pick;
}

static void reset_stripe(struct sample_stripe *stripe, uint64_t *random)
{
    stripe->bytes_after_pick = 0;
    stripe->bytes_to_pick = start_interval(stripe, (int64_t)sample_interval_bytes, random);
}

void sample_configure(uint64_t interval_bytes)
{
    sample_interval_bytes = interval_bytes;
    uint64_t random = chance_seed(interval_bytes);
    for (size_t i = 0; i < (size_t)1 << SAMPLE_STRIPE_BITS; i++) {
        reset_stripe(&sample_stripes[i], &random);
    }
    reset_stripe(&mapping_stripe, &random);
    own_pid = getpid();
    lost_count = 0;
}

uint64_t sample_lost_count(void)
{
    return lost_count;
}

/* It grows as the table of blocks or the event buffer fills. */
static int64_t current_interval(enum block_source source)
{
    int doublings = blocks_pressure(source) + events_pressure();
    return (int64_t)sample_interval_bytes
           << (doublings < MAX_DOUBLINGS ? doublings : MAX_DOUBLINGS);
}

/* How many blocks this one stands for, or 0 to pass it over. */
static uint64_t weigh(const struct allocation *allocation)
{
    int64_t size = (int64_t)allocation->size;
    int64_t interval = current_interval(allocation->source);
    if (size >= interval) {
        return 1;
    }
    bool is_mapping = allocation->source == BLOCK_MAPPING;
    struct sample_stripe *stripe = is_mapping ? &mapping_stripe : sample_own_stripe();
    bool is_counted = !is_mapping && size < (int64_t)sample_interval_bytes;
    int64_t left = stripe->bytes_to_pick - (is_counted ? 0 : size);
    int64_t bytes = 0;
    uint64_t random = chance_seed((uintptr_t)allocation->address);
    while (left < 0) {
        bytes += stripe->interval_bytes;
        left += start_interval(stripe, interval, &random);
    }
    stripe->bytes_to_pick = left;
    return size > 0 ? chance_round(&random, (double)bytes / (double)size) : 0;
}

static struct frame_list without_own_frames(struct frame_list list)
{
    uint32_t own_module = unwind_module_at((uintptr_t)sample_allocation);
    while (list.count > 0 && list.frames[0].kind == FRAME_NATIVE &&
           (uint32_t)list.frames[0].detail == own_module) {
        list.frames++;
        list.count--;
    }
    return list;
}

static void publish(struct sample *sample, struct frame_list list)
{
    sample->event.extra_size = (uint16_t)strlen(sample->function);
    if (sample->slot != NULL) {
        thread_slot_publish(sample->slot, &sample->event, &list, sample->function);
    } else {
        sample->event.depth = (uint16_t)list.count;
        lost_count += !events_publish(&sample->event, list.frames, sample->function);
    }
}

static void publish_without_stack(struct sample *sample)
{
    struct frame busy = frame_marker(MARKER_SAMPLER_BUSY);
    publish(sample, (struct frame_list){&busy, 1, 1});
}

/* Walks as if a signal had interrupted the caller. */
static void publish_with_stack(void *argument)
{
    struct sample *sample = argument;
    struct frame_list list;
    if (!capture_begin(&list)) {
        publish_without_stack(sample);
        return;
    }
    ucontext_t context = {.uc_stack = sample->alternate_stack};
    arch_set_interrupted_frame(&context, sample->caller);
    struct thread_slot unknown = {0};
    capture_interrupted(&list, sample->slot != NULL ? sample->slot : &unknown, &context);
    publish(sample, without_own_frames(list));
    capture_end(&list, sample->event.time_ns);
}

/* The thread's own stack may be too small for a walk, and no other walk may interrupt this one. */
static void publish_from_walk_stack(struct sample *sample)
{
    uint64_t blocked = ~FAULT_SIGNALS;
    uint64_t blocked_before = 0;
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &blocked, &blocked_before, sizeof blocked);
    syscall(SYS_sigaltstack, NULL, &sample->alternate_stack);
    if (!walk_stack_run(publish_with_stack, sample, sample->alternate_stack.ss_size != 0)) {
        publish_without_stack(sample);
    }
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &blocked_before, NULL, sizeof blocked);
}

static void record(const struct allocation *allocation, uint64_t count, struct machine_frame caller)
{
    struct thread_slot *slot = threads_find_without_lock((pid_t)syscall(SYS_gettid));
    /* A forked child has no recording, and may have copied a lock of libunwind's while it was held.
     */
    if (slot != NULL ? slot->is_agent : getpid() != own_pid) {
        return;
    }
    struct block_handle handle =
        blocks_add(allocation->source, allocation->address, allocation->size, count);
    lost_count += handle.serial == 0;
    struct sample sample = {
        .event = {.kind = EVENT_NATIVE_ALLOC,
                  .time_ns = clock_now(),
                  .amount = allocation->size,
                  .count = count,
                  .block = {handle.index, handle.serial}},
        .function = allocation->source == BLOCK_HEAP ? "malloc" : "mmap",
        .slot = slot,
        .caller = caller,
    };
    publish_from_walk_stack(&sample);
}

__attribute__((noinline)) void sample_allocation(const struct allocation *allocation)
{
    int saved_errno = errno;
    uint64_t count = allocation->count != 0 ? allocation->count : weigh(allocation);
    if (count > 0 && sample_is_on) {
        /* Asking for the frame's address gives this function a frame that starts with the caller's.
         */
        uintptr_t pc = arch_strip_signature((uintptr_t)__builtin_return_address(0));
        record(allocation, count,
               (struct machine_frame){.pc = pc,
                                      .sp = (uintptr_t)__builtin_dwarf_cfa(),
                                      .fp = *(const uintptr_t *)__builtin_frame_address(0)});
    }
    errno = saved_errno;
}
