#include "agent/arch/native_code.h"

#include "agent/arch/trace.h"

#define DWARF_RBP 6
#define LARGEST_FRAME_BYTES 4096
#define LONGEST_JUMP_BYTES 4096
#define PREFIX_BND 0xF2

int arch_dwarf_frame_pointer(void)
{
    return DWARF_RBP;
}

static bool is_endbr64(const uint8_t *code)
{
    return code[0] == 0xF3 && code[1] == 0x0F && code[2] == 0x1E && code[3] == 0xFA;
}

/* A jump through the global offset table, and not the one that ends a lazy-binding stub. */
static bool is_plt_jump(const uint8_t *code)
{
    const uintptr_t entry_size = 8;
    bool starts_entry = (uintptr_t)code % entry_size == 0;
    code += is_endbr64(code) ? 4 : 0;
    code += code[0] == PREFIX_BND;
    return starts_entry && code[0] == 0xFF && code[1] == 0x25;
}

/* A path through a call is not trusted: the callee might never return. */
static bool follow_to_return(struct machine_frame *frame)
{
    struct trace_bounds bounds = {
        .code_start = frame->pc - LONGEST_JUMP_BYTES,
        .code_end = frame->pc + LONGEST_JUMP_BYTES,
        .stack_start = frame->sp,
        .stack_end = frame->sp + LARGEST_FRAME_BYTES,
    };
    struct trace trace;
    trace_start(&trace, &bounds, frame, NULL);
    enum trace_stop stop = trace_next(&trace);
    stop = stop == TRACE_LEAVE ? trace_next(&trace) : stop;
    struct machine_frame at_return = trace_frame(&trace);
    if (stop != TRACE_RETURN || at_return.sp - frame->sp >= LARGEST_FRAME_BYTES) {
        return false;
    }
    *frame = at_return;
    return true;
}

bool arch_step_out_of_leaf(struct machine_frame *frame)
{
    if (!is_plt_jump((const uint8_t *)frame->pc) && !follow_to_return(frame)) {
        return false;
    }
    frame->pc = *(const uintptr_t *)frame->sp;
    frame->sp += sizeof(uintptr_t);
    return true;
}
