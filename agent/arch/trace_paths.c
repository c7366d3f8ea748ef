/* The part of a trace that is the same on every processor: its paths, and what they store. */
#include "agent/arch/trace_step.h"

#define WORD 8
#define MAX_STEPS 4000
#define THREAD_OBJECT_BYTES 4096

void trace_start(struct trace *trace, const struct trace_bounds *bounds,
                 const struct machine_frame *frame, const void *context)
{
    trace->bounds = *bounds;
    trace->path = (struct trace_path){.pc = frame->pc};
    trace_load_registers(trace, frame, context);
    trace->last_stop = TRACE_CALL;
    trace->steps_left = MAX_STEPS;
    trace->fork_count = 0;
    trace->branch_count = 0;
}

static bool is_followed(const struct trace *trace, uintptr_t address)
{
    const struct trace_bounds *bounds = &trace->bounds;
    return address % WORD == 0 &&
           ((address >= bounds->stack_start && address < bounds->stack_end) ||
            address - bounds->thread < THREAD_OBJECT_BYTES);
}

static const uintptr_t *stored_at(const struct trace *trace, uintptr_t address)
{
    for (unsigned i = trace->path.store_count; i-- > 0;) {
        if (trace->stores[i].address == address) {
            return &trace->stores[i].value;
        }
    }
    return NULL;
}

bool trace_has_stored(const struct trace *trace, uintptr_t address)
{
    return stored_at(trace, address) != NULL;
}

uintptr_t trace_load(const struct trace *trace, uintptr_t address)
{
    const uintptr_t *stored = stored_at(trace, address);
    if (stored != NULL) {
        return *stored;
    }
    return is_followed(trace, address) ? *(const uintptr_t *)address : 0;
}

int trace_store(struct trace *trace, uintptr_t address, uintptr_t value)
{
    if (!is_followed(trace, address)) {
        return STEP_ON;
    }
    unsigned count = trace->path.store_count;
    if (count == TRACE_MAX_STORES) {
        return STEP_DEAD_END;
    }
    trace->stores[count].address = address;
    trace->stores[count].value = value;
    trace->path.store_count = count + 1;
    return STEP_ON;
}

/* A branch that was met before closes a loop, or joins a path that led nowhere. */
static bool visit_branch(struct trace *trace)
{
    uint32_t branch = (uint32_t)trace->path.pc;
    unsigned count = trace->branch_count;
    for (unsigned i = 0; i < count && i < TRACE_MAX_BRANCHES; i++) {
        if (trace->branches[i] == branch) {
            return false;
        }
    }
    trace->branches[trace->branch_count++ % TRACE_MAX_BRANCHES] = branch;
    return true;
}

static bool is_in_bounds(const struct trace *trace, uintptr_t pc)
{
    return pc >= trace->bounds.code_start && pc < trace->bounds.code_end;
}

int trace_jump(struct trace *trace, uintptr_t target)
{
    if (!is_in_bounds(trace, target)) {
        trace->target = target;
        return TRACE_FAR_JUMP;
    }
    bool is_new = visit_branch(trace);
    trace->path.pc = target;
    return is_new ? STEP_ON : STEP_DEAD_END;
}

/* The later address is tried first: it leaves loops, and cold code soon makes a call. */
int trace_branch(struct trace *trace, uintptr_t target)
{
    if (!visit_branch(trace)) {
        return STEP_DEAD_END;
    }
    if (!is_in_bounds(trace, target)) {
        return STEP_ON;
    }
    uintptr_t next = trace->path.pc;
    if (trace->fork_count < TRACE_MAX_FORKS) {
        struct trace_path *fork = &trace->forks[trace->fork_count++];
        *fork = trace->path;
        fork->pc = target > next ? next : target;
    }
    trace->path.pc = target > next ? target : next;
    return STEP_ON;
}

static int run_path(struct trace *trace)
{
    int outcome = STEP_ON;
    while (outcome == STEP_ON) {
        if (trace->steps_left == 0 || !is_in_bounds(trace, trace->path.pc)) {
            return STEP_DEAD_END;
        }
        trace->steps_left--;
        outcome = trace_step(trace);
    }
    return outcome;
}

enum trace_stop trace_next(struct trace *trace)
{
    if (trace->last_stop == TRACE_LEAVE) {
        trace_finish_leave(trace);
    }
    bool goes_on = trace->last_stop == TRACE_CALL || trace->last_stop == TRACE_LEAVE;
    int outcome = goes_on ? run_path(trace) : STEP_DEAD_END;
    while (outcome == STEP_DEAD_END && trace->fork_count > 0) {
        trace->path = trace->forks[--trace->fork_count];
        outcome = run_path(trace);
    }
    trace->last_stop = outcome == STEP_DEAD_END ? TRACE_EXHAUSTED : (enum trace_stop)outcome;
    return trace->last_stop;
}
