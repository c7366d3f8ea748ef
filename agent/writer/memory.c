#include "agent/writer/memory.h"

#include <malloc.h>
#include <setjmp.h>
#include <stdlib.h>

static jmp_buf *out_of_memory_jump;

bool memory_run(void (*work)(void *), void *argument)
{
    jmp_buf here;
    if (setjmp(here) != 0) {
        out_of_memory_jump = NULL;
        return false;
    }
    out_of_memory_jump = &here;
    work(argument);
    out_of_memory_jump = NULL;
    return true;
}

void memory_abandon(void)
{
    longjmp(*out_of_memory_jump, 1);
}

/* With the word that malloc keeps in front of it. */
static size_t footprint(void *memory)
{
    return memory != NULL ? malloc_usable_size(memory) + sizeof(size_t) : 0;
}

void *memory_allocate(struct account *account, size_t size)
{
    void *memory = calloc(1, size > 0 ? size : 1);
    if (memory == NULL) {
        memory_abandon();
    }
    account->bytes += footprint(memory);
    return memory;
}

void memory_free(struct account *account, void *memory)
{
    account->bytes -= footprint(memory);
    free(memory);
}
