/*
 * Follows machine code forward from a point, without running it, to learn what the stack will look
 * like when the code calls, jumps away or returns. The depth of the stack at an instruction does
 * not depend on the path to it, so any path will do. Use inside fault_guard.
 */
#ifndef AGENT_ARCH_TRACE_H
#define AGENT_ARCH_TRACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "agent/arch/machine_frame.h"
#include "agent/arch/processor.h"

#define TRACE_MAX_FORKS 8
#define TRACE_MAX_BRANCHES 48

enum trace_stop {
    TRACE_EXHAUSTED,     /* no path is left */
    TRACE_CALL,          /* `target` is the callee, or 0; the path goes on after the call */
    TRACE_LEAVE,         /* the frame at fp is about to be dropped; the path goes on */
    TRACE_RETURN,        /* the path ends here, and at all below */
    TRACE_FAR_JUMP,      /* to `target`, outside the code's bounds */
    TRACE_REGISTER_JUMP, /* to `target`, or 0 if that is unknown */
    TRACE_MEMORY_JUMP,   /* through a field */
    TRACE_TABLE_JUMP,    /* through an indexed table */
};

/* The state on one path. A register whose value is not followed holds 0 or a stale value. */
struct trace_path {
    uintptr_t pc;
    uintptr_t registers[ARCH_REGISTERS];
    uintptr_t last_popped_slot; /* always 0 where there is a link register */
    unsigned store_count;
};

struct trace_bounds {
    uintptr_t code_start, code_end;
    uintptr_t stack_start, stack_end;
    uintptr_t thread; /* the JVM's thread object, which generated code keeps in a register */
};

struct trace {
    struct trace_bounds bounds;
    struct trace_path path;
    uintptr_t target;

    /* Private. */
    enum trace_stop last_stop;
    unsigned steps_left, fork_count, branch_count;
    struct trace_path forks[TRACE_MAX_FORKS];
    uint32_t branches[TRACE_MAX_BRANCHES];
    struct {
        uintptr_t address, value;
    } stores[TRACE_MAX_STORES];
};

/* Starts at `frame`, with the other registers from the ucontext_t `context` unless it is NULL. */
void trace_start(struct trace *trace, const struct trace_bounds *bounds,
                 const struct machine_frame *frame, const void *context);

/* Goes on to the next stop, on another path if the last one has ended. */
enum trace_stop trace_next(struct trace *trace);

/* The registers at the stop. After TRACE_CALL, pc is the return address. */
struct machine_frame trace_frame(const struct trace *trace);

/* The caller, if the code has no frame at the stop. Its pc is 0 if that is unknown. */
struct machine_frame trace_frameless_caller(const struct trace *trace);

/* The word that will be at `address` on the stack, or 0 if that is outside it. */
uintptr_t trace_load(const struct trace *trace, uintptr_t address);

/* Whether the path has written to `address`. */
bool trace_has_stored(const struct trace *trace, uintptr_t address);

/* The register in which HotSpot passes the caller's sp to an interpreted method. */
uintptr_t trace_sender_sp(const struct trace *trace, int jdk_version);

/* Whether a call instruction ends at `pc`. */
bool arch_follows_call(uintptr_t pc);

#endif
