/*
 * For LD_PRELOAD. The allocation whose number is in FAILING_ALLOCATION fails; the first is 1. With
 * 0 none does, and the number of allocations is the last line on standard error.
 */
#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define EXPORTED __attribute__((visibility("default")))

void *libc_malloc(size_t size) __asm__("__libc_malloc");
void *libc_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *libc_realloc(void *block, size_t size) __asm__("__libc_realloc");

static atomic_long allocation_count;
static long failing_number = -1; /* until the libraries that start before this one have done so */

__attribute__((constructor)) static void read_number(void)
{
    const char *number = getenv("FAILING_ALLOCATION");
    failing_number = number ? strtol(number, NULL, 10) : -1;
    allocation_count = 0;
}

__attribute__((destructor)) static void print_count(void)
{
    if (failing_number == 0) {
        fprintf(stderr, "%ld\n", (long)allocation_count);
    }
}

static bool must_fail(void)
{
    if (++allocation_count != failing_number) {
        return false;
    }
    errno = ENOMEM;
    return true;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
EXPORTED void *malloc(size_t size)
{
    return must_fail() ? NULL : libc_malloc(size);
}

EXPORTED void *calloc(size_t count, size_t size)
{
    return must_fail() ? NULL : libc_calloc(count, size);
}

EXPORTED void *realloc(void *block, size_t size)
{
    return must_fail() ? NULL : libc_realloc(block, size);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
