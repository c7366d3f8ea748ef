/*
 * Only what builds and drops frames is modelled: sums, moves, and the loads and stores of whole
 * registers in the frame. Any other result is unknown, which is 0. So is a sum with an unknown.
 */
#include "agent/arch/trace_step.h"

#include <ucontext.h>

#include "agent/arch/aarch64/instruction.h"

#define WORD ((uintptr_t)8)
#define MOVE_FP_TO_SP 0x910003bf
#define FIRST_JDK_WITH_SENDER_SP_IN_X19 20
/* adrp, add and br */
#define FAR_JUMP_INSTRUCTIONS 3

/* Bits 23 and 24 of a load or store of two registers. */
enum {
    PAIR_POST_INDEX = 1,
    PAIR_PRE_INDEX = 3
};

void trace_load_registers(struct trace *trace, const struct machine_frame *frame,
                          const void *context)
{
    uintptr_t *registers = trace->path.registers;
    registers[REGISTER_THREAD] = trace->bounds.thread;
    for (int i = 0; context != NULL && i < ARCH_FP; i++) {
        registers[i] = ((const ucontext_t *)context)->uc_mcontext.regs[i];
    }
    registers[ARCH_FP] = frame->fp;
    registers[REGISTER_LINK] = frame->link;
    registers[ARCH_SP] = frame->sp;
}

struct machine_frame trace_frame(const struct trace *trace)
{
    const uintptr_t *registers = trace->path.registers;
    return (struct machine_frame){trace->path.pc, registers[ARCH_SP], registers[ARCH_FP],
                                  arch_strip_signature(registers[REGISTER_LINK])};
}

struct machine_frame trace_frameless_caller(const struct trace *trace)
{
    struct machine_frame at = trace_frame(trace);
    return (struct machine_frame){at.link, at.sp, at.fp, 0};
}

uintptr_t trace_sender_sp(const struct trace *trace, int jdk_version)
{
    return trace->path.registers[jdk_version >= FIRST_JDK_WITH_SENDER_SP_IN_X19 ? 19 : 13];
}

static uintptr_t get(const struct trace *trace, uint32_t number)
{
    return number == REGISTER_ZERO ? 0 : trace->path.registers[number];
}

static int set(struct trace *trace, uint32_t number, uintptr_t value)
{
    if (number != REGISTER_ZERO) {
        trace->path.registers[number] = value;
    }
    return STEP_ON;
}

/* The interpreter moves sp by amounts that are not followed. Then it stays where it is. */
static int set_or_move_sp(struct trace *trace, uint32_t number, uintptr_t value)
{
    if (number != ARCH_SP ||
        (value >= trace->bounds.stack_start && value < trace->bounds.stack_end)) {
        trace->path.registers[number] = value;
    }
    return STEP_ON;
}

static uintptr_t sum(uintptr_t first, uintptr_t second, bool subtracts)
{
    return first == 0 ? 0 : subtracts ? first - second : first + second;
}

static uintptr_t move_wide(uint32_t word, uintptr_t previous)
{
    uint32_t shift = 16 * bits_of(word, 21, 2);
    uintptr_t part = (uintptr_t)bits_of(word, 5, 16) << shift;
    switch (bits_of(word, 29, 2)) {
    case 0: /* movn */
        return bits_of(word, 31, 1) ? ~part : (uint32_t)~part;
    case 2: /* movz */
        return part;
    default: /* movk */
        return (previous & ~((uintptr_t)UINT16_MAX << shift)) | part;
    }
}

/* The constant of a logical instruction: a run of ones, rotated, and repeated to fill 64 bits. */
static uintptr_t bit_mask(uint32_t word)
{
    uint32_t size_code = bits_of(word, 22, 1) << 6 | bits_of(~word, 10, 6);
    uint32_t size = UINT32_C(1) << (31 - __builtin_clz(size_code | 1));
    uint32_t rotation = bits_of(word, 16, 6) % size;
    uintptr_t mask = ((uintptr_t)2 << bits_of(word, 10, 6) % size) - 1;
    for (; size < 64; size *= 2) {
        mask |= mask << size;
    }
    return mask >> rotation | mask << (64 - rotation) % 64;
}

static int step_with_constant(struct trace *trace, uint32_t word, uintptr_t pc)
{
    uint32_t target = target_register(word);
    uint32_t source = source_register(word);
    if (word == MOVE_FP_TO_SP) {
        return TRACE_LEAVE;
    }
    if (is_adr(word) || is_adrp(word)) {
        return set(trace, target, adr_value(word, pc));
    }
    if ((word & 0x1f800000) == 0x12800000) {
        return set(trace, target, move_wide(word, get(trace, target)));
    }
    if ((word & 0xbf800000) == 0x91000000) { /* add, sub */
        uintptr_t amount = (uintptr_t)bits_of(word, 10, 12) << 12 * bits_of(word, 22, 1);
        return set_or_move_sp(trace, target,
                              sum(trace->path.registers[source], amount, bits_of(word, 30, 1)));
    }
    if ((word & 0xff800000) == 0x92000000) { /* and */
        return set_or_move_sp(trace, target, get(trace, source) & bit_mask(word));
    }
    bool is_move = (word & 0xff8003e0) == 0xb20003e0; /* orr with zero */
    return set(trace, target, is_move ? bit_mask(word) : 0);
}

static int step_with_registers(struct trace *trace, uint32_t word)
{
    uint32_t target = target_register(word);
    uintptr_t operand = get(trace, bits_of(word, 16, 5));
    if ((word & 0xffe0ffe0) == 0xaa0003e0) { /* mov */
        return set(trace, target, operand);
    }
    if ((word & 0xbfe06000) == 0x8b206000) { /* add, sub, in the form that takes sp */
        uintptr_t first = operand != 0 ? trace->path.registers[source_register(word)] : 0;
        return set_or_move_sp(trace, target,
                              sum(first, operand << bits_of(word, 10, 3), bits_of(word, 30, 1)));
    }
    bool sets_only_flags = (word & 0x1fe00000) == 0x1a400000; /* ccmp, ccmn */
    return sets_only_flags ? STEP_ON : set(trace, target, 0);
}

/* Other bases may hold stale values, which must not pass for stack addresses. */
static uintptr_t address_in_frame(const struct trace *trace, uint32_t word, uintptr_t offset)
{
    uint32_t base = source_register(word);
    bool is_followed = base == ARCH_SP || base == ARCH_FP || base == REGISTER_THREAD;
    return is_followed ? sum(trace->path.registers[base], offset, false) : 0;
}

/* An address of 0 is one that is not followed. */
static int transfer(struct trace *trace, bool is_load, uint32_t number, uintptr_t address)
{
    if (is_load) {
        return set(trace, number, address != 0 ? trace_load(trace, address) : 0);
    }
    return address != 0 ? trace_store(trace, address, get(trace, number)) : STEP_ON;
}

static int advance_base(struct trace *trace, uint32_t word, uintptr_t offset)
{
    uint32_t base = source_register(word);
    return set_or_move_sp(trace, base, sum(trace->path.registers[base], offset, false));
}

static int step_pair(struct trace *trace, uint32_t word)
{
    bool is_vector = bits_of(word, 26, 1);
    bool is_load = bits_of(word, 22, 1);
    uint32_t size_shift = 2 + (is_vector ? bits_of(word, 30, 2) : bits_of(word, 31, 1));
    uintptr_t offset = signed_bits_of(word, 15, 7) << size_shift;
    uint32_t mode = bits_of(word, 23, 2);
    uintptr_t address = address_in_frame(trace, word, mode == PAIR_POST_INDEX ? 0 : offset);
    address = bits_of(word, 31, 1) ? address : 0;
    if (mode == PAIR_POST_INDEX || mode == PAIR_PRE_INDEX) {
        advance_base(trace, word, offset);
    }
    if (is_vector) {
        return STEP_ON;
    }
    int outcome = transfer(trace, is_load, target_register(word), address);
    return outcome != STEP_ON
               ? outcome
               : transfer(trace, is_load, bits_of(word, 10, 5), sum(address, WORD, false));
}

static int step_single(struct trace *trace, uint32_t word)
{
    uintptr_t address = 0;
    bool is_atomic = (word & 0x01200c00) == 0x00200000;
    if (bits_of(word, 24, 1)) {
        address = address_in_frame(trace, word, bits_of(word, 10, 12) * WORD);
    } else if (!bits_of(word, 21, 1)) {
        uintptr_t offset = signed_bits_of(word, 12, 9);
        bool is_post_index = bits_of(word, 10, 2) == 1;
        address = address_in_frame(trace, word, is_post_index ? 0 : offset);
        advance_base(trace, word, bits_of(word, 10, 1) ? offset : 0);
    }
    bool is_whole = bits_of(word, 30, 2) == 3;
    bool is_prefetch = is_whole && !is_atomic && bits_of(word, 23, 1);
    if (bits_of(word, 26, 1) || is_prefetch) {
        return STEP_ON;
    }
    bool is_load = is_atomic || bits_of(word, 22, 2) != 0;
    return transfer(trace, is_load, target_register(word), is_whole ? address : 0);
}

/* ld1 and st1 with a post-index, with which HotSpot saves vector registers on the stack. */
static int step_vectors(struct trace *trace, uint32_t word)
{
    static const uint8_t counts[16] = {[0x7] = 1, [0xa] = 2, [0x6] = 3, [0x2] = 4};
    uint32_t index = bits_of(word, 16, 5);
    uintptr_t bytes = counts[bits_of(word, 12, 4)] * WORD << bits_of(word, 30, 1);
    uintptr_t offset = index == REGISTER_ZERO ? bytes : get(trace, index);
    return offset == 0 && source_register(word) == ARCH_SP ? STEP_DEAD_END
                                                           : advance_base(trace, word, offset);
}

static int step_memory(struct trace *trace, uint32_t word)
{
    if ((word & 0x3a000000) == 0x28000000) {
        return step_pair(trace, word);
    }
    if ((word & 0x3a000000) == 0x38000000) {
        return step_single(trace, word);
    }
    if ((word & 0xbfa00000) == 0x0c800000) {
        return step_vectors(trace, word);
    }
    if ((word & 0x3f000000) == 0x08000000 && !bits_of(word, 22, 1)) { /* stlr, stxr */
        return STEP_ON;
    }
    return bits_of(word, 26, 1) ? STEP_ON : set(trace, target_register(word), 0);
}

static int call(struct trace *trace, uintptr_t target)
{
    trace->target = target;
    trace->path.registers[0] = 0;
    trace->path.registers[REGISTER_LINK] = 0;
    return TRACE_CALL;
}

/* A jump that follows `adr x30` is a call, which returns to that address. */
static int jump_or_call(struct trace *trace, uintptr_t target, uintptr_t pc_before)
{
    uint32_t before = instruction_at(pc_before, 0);
    if (!is_adr_into_link(before)) {
        return trace_jump(trace, target);
    }
    trace->path.pc = adr_value(before, pc_before);
    return call(trace, target);
}

/* There is one kind of indirect jump. The instruction before it tells where the target is from. */
static int jump_through(struct trace *trace, uint32_t number, uintptr_t pc)
{
    uint32_t before = instruction_at(pc, -1);
    trace->target = get(trace, number);
    if (target_register(before) != number) {
        return TRACE_REGISTER_JUMP;
    }
    if ((before & 0xffe00c00) == 0xf8600800) { /* ldr with an index */
        return TRACE_TABLE_JUMP;
    }
    if ((before & 0xffc00000) == 0xf9400000) { /* ldr with an offset */
        return TRACE_MEMORY_JUMP;
    }
    if ((before & 0xbf000000) == 0x8b000000) { /* add, sub: into an unrolled loop, which follows */
        return STEP_ON;
    }
    bool is_constant = (before & 0xff800000) == 0xf2800000 || /* movk */
                       (before & 0xffc00000) == 0x91000000;   /* add, after adrp */
    return is_constant && trace->target != 0
               ? jump_or_call(trace, trace->target, pc - FAR_JUMP_INSTRUCTIONS * INSTRUCTION_BYTES)
               : TRACE_REGISTER_JUMP;
}

static int step_branch(struct trace *trace, uint32_t word, uintptr_t pc)
{
    if (is_direct_branch(word)) {
        uintptr_t target = pc + signed_bits_of(word, 0, 26) * INSTRUCTION_BYTES;
        return is_call(word) ? call(trace, target)
                             : jump_or_call(trace, target, pc - INSTRUCTION_BYTES);
    }
    if (is_conditional_branch(word) || is_test_branch(word)) {
        uintptr_t distance = signed_bits_of(word, 5, is_test_branch(word) ? 14 : 19);
        return trace_branch(trace, pc + distance * INSTRUCTION_BYTES);
    }
    if (is_call(word)) {
        return call(trace, get(trace, source_register(word)));
    }
    if ((word & 0xfe000000) == 0xd6000000) { /* br, ret */
        bool is_authenticated_return = (word & 0xfffffbff) == 0xd65f0bff;
        return is_authenticated_return || source_register(word) == REGISTER_LINK
                   ? TRACE_RETURN
                   : jump_through(trace, source_register(word), pc);
    }
    bool is_trap = (word & 0xff000000) == 0xd4000000 && (word & 0xffe0001f) != 0xd4000001;
    return is_trap ? STEP_DEAD_END : STEP_ON;
}

int trace_step(struct trace *trace)
{
    uintptr_t pc = trace->path.pc;
    uint32_t word = instruction_at(pc, 0);
    trace->path.pc += INSTRUCTION_BYTES;
    if ((word & 0x1c000000) == 0x10000000) {
        return step_with_constant(trace, word, pc);
    }
    if ((word & 0x1c000000) == 0x14000000) {
        return step_branch(trace, word, pc);
    }
    if ((word & 0x0a000000) == 0x08000000) {
        return step_memory(trace, word);
    }
    if ((word & 0x0e000000) == 0x0a000000) {
        return step_with_registers(trace, word);
    }
    bool is_undefined = (word & 0x1e000000) == 0;
    return is_undefined ? STEP_DEAD_END : STEP_ON;
}

void trace_finish_leave(struct trace *trace)
{
    set_or_move_sp(trace, ARCH_SP, trace->path.registers[ARCH_FP]);
}

bool arch_follows_call(uintptr_t pc)
{
    return pc % INSTRUCTION_BYTES == 0 && is_call(instruction_at(pc, -1));
}
