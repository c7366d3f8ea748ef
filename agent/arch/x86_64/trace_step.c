/*
 * Only the instructions that build and drop frames are modelled: pushes, pops, moves, and sums.
 * Code restores sp, fp and its return address through those alone.
 */
#include "agent/arch/trace_step.h"

#include <ucontext.h>

#include "agent/arch/x86_64/instruction.h"

#define WORD 8

enum {
    RAX = 0,
    RSP = 4,
    RBP = 5,
    R13 = 13,
    R15 = 15
};

/* The operation of opcodes 81 and 83, and bits 3 to 5 of the opcodes below 40. */
enum {
    ARITHMETIC_ADD = 0,
    ARITHMETIC_AND = 4,
    ARITHMETIC_SUB = 5
};

/* The operation of opcode FF. */
enum {
    INDIRECT_CALL = 2,
    INDIRECT_JUMP = 4,
    INDIRECT_PUSH = 6
};

void trace_load_registers(struct trace *trace, const struct machine_frame *frame,
                          const void *context)
{
    static const uint8_t in_context[ARCH_REGISTERS] = {
        REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI,
        REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15,
    };
    trace->path.registers[R15] = trace->bounds.thread;
    for (int i = 0; context != NULL && i < ARCH_REGISTERS; i++) {
        trace->path.registers[i] = ((const ucontext_t *)context)->uc_mcontext.gregs[in_context[i]];
    }
    trace->path.registers[RSP] = frame->sp;
    trace->path.registers[RBP] = frame->fp;
}

struct machine_frame trace_frame(const struct trace *trace)
{
    const struct trace_path *path = &trace->path;
    return (struct machine_frame){path->pc, path->registers[RSP], path->registers[RBP], 0};
}

struct machine_frame trace_frameless_caller(const struct trace *trace)
{
    struct machine_frame at = trace_frame(trace);
    return (struct machine_frame){trace_load(trace, at.sp), at.sp + WORD, at.fp, 0};
}

uintptr_t trace_sender_sp(const struct trace *trace, int jdk_version)
{
    (void)jdk_version;
    return trace->path.registers[R13];
}

static int push(struct trace *trace, uintptr_t value)
{
    trace->path.registers[RSP] -= WORD;
    return trace_store(trace, trace->path.registers[RSP], value);
}

static uintptr_t pop(struct trace *trace)
{
    trace->path.last_popped_slot = trace->path.registers[RSP];
    trace->path.registers[RSP] += WORD;
    return trace_load(trace, trace->path.last_popped_slot);
}

static uintptr_t operand_address(const struct trace_path *path, const struct instruction *op)
{
    uintptr_t address = (uintptr_t)op->displacement;
    if (op->base == REGISTER_RIP) {
        address += path->pc;
    } else if (op->base != REGISTER_NONE) {
        address += path->registers[op->base];
    }
    if (op->index != REGISTER_NONE) {
        address += path->registers[op->index] * (uintptr_t)op->scale;
    }
    return address;
}

/* Other bases and indexes may hold stale values, which must not pass for stack addresses. */
static bool addresses_frame(const struct instruction *op)
{
    return (op->base == RSP || op->base == RBP || op->base == R15) && op->index == REGISTER_NONE;
}

static uintptr_t read_operand(const struct trace *trace, const struct instruction *op)
{
    if (!op->in_memory) {
        return trace->path.registers[op->base];
    }
    return addresses_frame(op) ? trace_load(trace, operand_address(&trace->path, op)) : 0;
}

static int write_operand(struct trace *trace, const struct instruction *op, uintptr_t value)
{
    if (!op->in_memory) {
        trace->path.registers[op->base] = op->wide ? value : 0;
    } else if (op->wide && addresses_frame(op)) {
        return trace_store(trace, operand_address(&trace->path, op), value);
    }
    return STEP_ON;
}

static int compute(uintptr_t *destination, int operation, uintptr_t operand)
{
    if (operation == ARITHMETIC_ADD) {
        *destination += operand;
    } else if (operation == ARITHMETIC_SUB) {
        *destination -= operand;
    } else if (operation == ARITHMETIC_AND) {
        *destination &= operand;
    }
    return STEP_ON;
}

static int call(struct trace *trace, uintptr_t target)
{
    if (target == trace->path.pc) {
        return push(trace, target); /* the idiom that reads the pc */
    }
    trace->target = target;
    trace->path.registers[RAX] = 0;
    return TRACE_CALL;
}

static int step_indirect(struct trace *trace, const struct instruction *op)
{
    switch (op->reg & 7) {
    case INDIRECT_CALL:
        return call(trace, 0);
    case INDIRECT_PUSH:
        return push(trace, read_operand(trace, op));
    case INDIRECT_JUMP:
        if (op->in_memory) {
            return op->index == REGISTER_NONE ? TRACE_MEMORY_JUMP : TRACE_TABLE_JUMP;
        }
        trace->target = read_operand(trace, op);
        return TRACE_REGISTER_JUMP;
    default:
        return STEP_ON;
    }
}

/* Opcodes that hold a register or a condition in their low bits. */
static int step_ranged(struct trace *trace, const struct instruction *op)
{
    switch (op->opcode & ~7) {
    case 0x50: /* push */
        return push(trace, trace->path.registers[op->base]);
    case 0x58: { /* pop */
        uintptr_t value = pop(trace);
        trace->path.registers[op->base] = value;
        return STEP_ON;
    }
    case 0xb8: /* mov of a constant */
        return write_operand(trace, op, (uintptr_t)op->immediate);
    case 0x70:
    case 0x78:
    case OPCODE_TWO_BYTE + 0x80:
    case OPCODE_TWO_BYTE + 0x88: /* conditional jumps */
        return trace_branch(trace, trace->path.pc + (uintptr_t)op->immediate);
    default:
        return STEP_ON;
    }
}

static int step(struct trace *trace, struct instruction *op)
{
    uintptr_t *registers = trace->path.registers;
    uintptr_t immediate = (uintptr_t)op->immediate;
    bool on_registers = op->wide && !op->in_memory;
    switch (op->opcode) {
    case 0x01:
    case 0x29: /* add, sub into r/m */
        return on_registers ? compute(&registers[op->base], op->opcode >> 3, registers[op->reg])
                            : STEP_ON;
    case 0x03:
    case 0x2b: /* add, sub from r/m */
        return on_registers ? compute(&registers[op->reg], op->opcode >> 3, registers[op->base])
                            : STEP_ON;
    case 0x81:
    case 0x83: /* arithmetic with a constant */
        return on_registers ? compute(&registers[op->base], op->reg & 7, immediate) : STEP_ON;
    case 0x68:
    case 0x6a:
    case 0x9c: /* push of a constant or the flags */
        return push(trace, immediate);
    case 0x9d: /* popf */
        pop(trace);
        return STEP_ON;
    case 0x8f: /* pop into r/m */
        op->wide = true;
        return write_operand(trace, op, pop(trace));
    case 0x89: /* mov into r/m */
        return write_operand(trace, op, registers[op->reg]);
    case 0xc7: /* mov of a constant into r/m */
        return write_operand(trace, op, immediate);
    case 0x8b: /* mov from r/m */
        registers[op->reg] = op->wide ? read_operand(trace, op) : 0;
        return STEP_ON;
    case 0x8d: /* lea */
        /* The interpreter moves its operand stack by computed amounts, which are not followed. */
        if (op->reg != RSP || op->index == REGISTER_NONE) {
            registers[op->reg] = op->wide ? operand_address(&trace->path, op) : 0;
        }
        return STEP_ON;
    case 0xc9:
        return TRACE_LEAVE;
    case 0xc3:
        return TRACE_RETURN;
    case 0xe8:
        return call(trace, trace->path.pc + immediate);
    case 0xe9:
    case 0xeb:
        return trace_jump(trace, trace->path.pc + immediate);
    case 0xff:
        return step_indirect(trace, op);
    case 0xcc:
    case 0xf4:
    case OPCODE_TWO_BYTE + 0x0b: /* int3, hlt, ud2 */
        return STEP_DEAD_END;
    default:
        return step_ranged(trace, op);
    }
}

int trace_step(struct trace *trace)
{
    struct instruction op;
    if (!instruction_decode(&op, (const uint8_t *)trace->path.pc)) {
        return STEP_DEAD_END;
    }
    trace->path.pc += (uintptr_t)op.length;
    return step(trace, &op);
}

void trace_finish_leave(struct trace *trace)
{
    trace->path.registers[RSP] = trace->path.registers[RBP];
    trace->path.registers[RBP] = pop(trace);
}

bool arch_follows_call(uintptr_t pc)
{
    static const int call_lengths[] = {5, 3, 2, 6, 7};
    for (size_t i = 0; i < sizeof call_lengths / sizeof call_lengths[0]; i++) {
        struct instruction op;
        if (instruction_decode(&op, (const uint8_t *)pc - call_lengths[i]) &&
            op.length == call_lengths[i] &&
            (op.opcode == 0xe8 || (op.opcode == 0xff && (op.reg & 7) == INDIRECT_CALL))) {
            return true;
        }
    }
    return false;
}
