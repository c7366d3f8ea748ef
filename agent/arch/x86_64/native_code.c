#include "agent/arch/native_code.h"

#define PREFIX_BND 0xF2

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

bool arch_step_out_of_plt(struct machine_frame *frame)
{
    if (!is_plt_jump((const uint8_t *)frame->pc)) {
        return false;
    }
    frame->pc = *(const uintptr_t *)frame->sp;
    frame->sp += sizeof(uintptr_t);
    return true;
}

/* Here that code is glibc's, and has tables. */
bool arch_step_out_of_signal(struct machine_frame *frame)
{
    (void)frame;
    return false;
}
