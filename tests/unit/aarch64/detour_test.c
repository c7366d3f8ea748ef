/* Diverts small functions and runs them. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <string.h>
#include <sys/mman.h>

#include "agent/arch/detour.h"

#define ISLAND_DISTANCE ((size_t)3 << 20)
#define HOOK_ADDS 1000
#define ADD_ONE 0x91000400
#define SIGN_LINK 0xd503233f
#define CHECK_LINK 0xd50323bf
#define OWN_PAGE 0x90000000 /* adrp x0, . */
#define RETURN 0xd65f03c0

typedef uintptr_t function(uintptr_t);

static struct detour detour;

static uintptr_t hook(uintptr_t argument)
{
    return ((function *)detour.original)(argument) + HOOK_ADDS;
}

/* Returns NULL if the code cannot be diverted. */
static function *divert(const uint32_t code[4])
{
    size_t bytes = ISLAND_DISTANCE + DETOUR_ISLAND_BYTES;
    uint8_t *memory =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(memory, code, 4 * sizeof *code);
    if (!arch_detour_build(&detour, (uintptr_t)memory, (uintptr_t)hook, memory + ISLAND_DISTANCE)) {
        return NULL;
    }
    memcpy(memory, &detour.first_word, sizeof detour.first_word);
    __builtin___clear_cache((char *)memory, (char *)memory + bytes);
    return (function *)memory;
}

static void the_hook_runs_around_the_function(void **state)
{
    (void)state;
    assert_int_equal(divert((uint32_t[4]){ADD_ONE, ADD_ONE, RETURN})(5), 7 + HOOK_ADDS);
}

static void a_function_may_sign_its_return_address(void **state)
{
    (void)state;
    function *diverted = divert((uint32_t[4]){SIGN_LINK, ADD_ONE, CHECK_LINK, RETURN});
    assert_int_equal(diverted(5), 6 + HOOK_ADDS);
}

static void a_moved_adrp_gives_the_same_address(void **state)
{
    (void)state;
    function *diverted = divert((uint32_t[4]){OWN_PAGE, RETURN});
    assert_int_equal(diverted(0), (uintptr_t)diverted + HOOK_ADDS);
}

static void other_uses_of_the_pc_and_breakpoints_are_refused(void **state)
{
    (void)state;
    /* b, bl, cbz, tbz, adr, ldr of a literal, brk */
    static const uint32_t firsts[] = {0x14000002, 0x94000002, 0xb4000040, 0x36000040,
                                      0x10000040, 0x58000040, 0xd4200000};
    for (size_t i = 0; i < sizeof firsts / sizeof *firsts; i++) {
        assert_null(divert((uint32_t[4]){firsts[i], RETURN, RETURN}));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_hook_runs_around_the_function),
        cmocka_unit_test(a_function_may_sign_its_return_address),
        cmocka_unit_test(a_moved_adrp_gives_the_same_address),
        cmocka_unit_test(other_uses_of_the_pc_and_breakpoints_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
