#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "agent/arch/x86_64/instruction.h"
#include "agent/core/chance.h"

/* The assembler is the independent truth: it puts each instruction's length before it. */
__asm__(".pushsection .rodata\n"
        ".macro sized text:vararg\n"
        ".byte 2f - 1f\n"
        "1: \\text\n"
        "2:\n"
        ".endm\n"
        "sized_instructions:\n"
        "sized push %rbp\n"
        "sized push %r15\n"
        "sized pushq 0x1234(%rsp)\n"
        "sized sub $0x1000, %rsp\n"
        "sized mov %eax, -0x14000(%rsp)\n"
        "sized movabs $0x123456789abc, %r10\n"
        "sized movabs 0x123456789abc, %rax\n"
        "sized movw $0x1234, 8(%r12,%r11,8)\n"
        "sized mov 0x10(,%rbx,8), %rax\n"
        "sized lea 0x100(%rip), %r10\n"
        "sized testb $1, 0(%r13)\n"
        "sized testl $0x10000, %ecx\n"
        "sized negl (%rax)\n"
        "sized imul $1000, %ecx, %edx\n"
        "sized lock cmpxchg %r10, (%rdi)\n"
        "sized rep stosq\n"
        "sized nopw 0x100(%rax,%rax,1)\n"
        "sized jmp *(%r10,%rbx,8)\n"
        "sized bt $5, %eax\n"
        "sized crc32q %rax, %rbx\n"
        "sized pcmpestri $12, (%rdi), %xmm0\n"
        "sized vzeroupper\n"
        "sized vpshufd $1, %ymm1, %ymm2\n"
        "sized vpbroadcastb (%r8), %ymm9\n"
        "sized vinserti128 $1, %xmm0, %ymm1, %ymm2\n"
        "sized vmovdqu64 %zmm20, 0x40(%rsp)\n"
        "sized vpternlogd $0x96, %zmm1, %zmm2, %zmm3\n"
        "sized kmovq %k1, 0x400(%rsp)\n"
        "sized ret\n"
        ".byte 0\n"
        ".popsection\n");

extern const uint8_t sized_instructions[];

static void lengths_match_the_assembler(void **state)
{
    (void)state;
    int count = 0;
    for (const uint8_t *next = sized_instructions; *next != 0; next += 1 + *next, count++) {
        struct instruction op;
        assert_true(instruction_decode(&op, next + 1));
        assert_int_equal(op.length, *next);
    }
    assert_int_equal(count, 29);
}

static void operands_are_decoded(void **state)
{
    (void)state;
    static const uint8_t store[] = {0x4e, 0x89, 0x54, 0xdc, 0xf8}; /* mov [rsp+r11*8-8], r10 */
    struct instruction op;
    assert_true(instruction_decode(&op, store));
    assert_true(op.wide && op.in_memory);
    assert_int_equal(op.reg, 10);
    assert_int_equal(op.base, 4);
    assert_int_equal(op.index, 11);
    assert_int_equal(op.scale, 8);
    assert_int_equal(op.displacement, -8);
}

static void any_bytes_give_registers_in_range(void **state)
{
    (void)state;
    uint64_t random = 1;
    for (int round = 0; round < 100000; round++) {
        uint8_t code[32];
        for (size_t i = 0; i < sizeof code; i++) {
            code[i] = (uint8_t)(chance_uniform(&random) * 256);
        }
        struct instruction op;
        if (instruction_decode(&op, code)) {
            assert_in_range(op.length, 1, 15);
            assert_in_range(op.reg, 0, 15);
            assert_true(op.base < 16 && op.base >= (op.in_memory ? REGISTER_RIP : 0));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lengths_match_the_assembler),
        cmocka_unit_test(operands_are_decoded),
        cmocka_unit_test(any_bytes_give_registers_in_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
