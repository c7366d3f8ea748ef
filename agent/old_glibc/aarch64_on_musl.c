/*
 * What the agent would take from glibc on aarch64, and cannot get on musl. With private copies,
 * musl can load the agent, which then says that it needs glibc.
 */
#include <stdint.h>
#include <string.h>
#include <sys/auxv.h>

#ifdef __aarch64__
/* For code with a stack protector, such as zlib's. glibc has it in its dynamic linker. */
uintptr_t stack_guard __asm__("__stack_chk_guard");

__attribute__((constructor, no_stack_protector)) static void choose_stack_guard(void)
{
    memcpy(&stack_guard, (const void *)getauxval(AT_RANDOM), sizeof stack_guard);
    stack_guard &= ~(uintptr_t)UINT8_MAX; /* so that no string runs across it */
}

/* libgcc asks by this name which atomic instructions the processor has. */
unsigned long libgcc_getauxval(unsigned long type) __asm__("__getauxval");

unsigned long libgcc_getauxval(unsigned long type)
{
    return getauxval(type);
}
#endif
