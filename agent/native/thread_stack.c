/*
 * No call gives the stack of a thread by its id. But the kernel knows the address of each thread's
 * list of robust mutexes, which lies in glibc's descriptor of the thread, as the stack's bounds do.
 */
#include "agent/native/thread_stack.h"

#include <pthread.h>
#include <stdint.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/core/handler/clock.h"
#include "agent/core/handler/fault.h"

#define MAX_DESCRIPTOR_BYTES 4096
/* A stack up to this size may fill at any moment, so it never counts as having room. */
#define MAX_SMALL_STACK_BYTES ((size_t)64 << 10)
/* Larger stacks are not looked at. The JVM's are larger, and end in pages that cannot be read. */
#define MAX_CHECKED_STACK_BYTES ((size_t)512 << 10)
/* Room to spare beyond the registers that the kernel saves on the stack. */
#define SPARE_BYTES ((size_t)8 << 10)
/* Until a thread has run this long, its stack does not show how much it will use. */
#define MIN_CPU_NS (2 * NS_PER_MILLISECOND)
#ifndef AT_MINSIGSTKSZ
#define AT_MINSIGSTKSZ 51
#endif

/* Three fields in a row of glibc's struct pthread. The block includes the guard. */
struct stack_block {
    uintptr_t start;
    size_t size;
    size_t guard_size;
};

struct stack_end {
    const uintptr_t *words;
    size_t count;
    bool is_used;
};

static bool is_learnt;
static intptr_t block_offset; /* from the robust list */

static uintptr_t robust_list_of(pid_t tid)
{
    uintptr_t list = 0;
    size_t size = 0;
    return syscall(SYS_get_robust_list, tid, &list, &size) == 0 ? list : 0;
}

static void *find_own_stack_block(void *unused)
{
    pthread_attr_t attributes;
    uintptr_t list = robust_list_of(0);
    if (list == 0 || pthread_getattr_np(pthread_self(), &attributes) != 0) {
        return unused;
    }
    void *low = NULL;
    size_t size = 0;
    pthread_attr_getstack(&attributes, &low, &size);
    pthread_attr_destroy(&attributes);

    uintptr_t descriptor = (uintptr_t)pthread_self();
    struct stack_block block;
    for (uintptr_t at = descriptor; !is_learnt && at < descriptor + MAX_DESCRIPTOR_BYTES &&
                                    fault_copy(&block, at, sizeof block);
         at += sizeof(uintptr_t)) {
        block_offset = (intptr_t)(at - list);
        is_learnt = block.start + block.size == (uintptr_t)low + size &&
                    block.start + block.guard_size == (uintptr_t)low;
    }
    return unused;
}

/* On a thread of its own, as the caller may be the process's first thread, which has no block. */
bool thread_stack_learn(void)
{
    pthread_t thread;
    if (!is_learnt && pthread_create(&thread, NULL, find_own_stack_block, NULL) == 0) {
        pthread_join(thread, NULL);
    }
    return is_learnt;
}

/* A stack starts out as zeroes, and every call leaves a return address on it. */
static void look_for_use(void *argument)
{
    struct stack_end *end = argument;
    for (size_t i = 0; i < end->count && !end->is_used; i++) {
        end->is_used = end->words[i] != 0;
    }
}

bool thread_stack_has_room(pid_t tid)
{
    if (!is_learnt || tid == getpid()) {
        return true;
    }
    uintptr_t list = robust_list_of(tid);
    struct stack_block block;
    if (list == 0 || !fault_copy(&block, list + (uintptr_t)block_offset, sizeof block)) {
        return false;
    }
    /* The descriptor is at the top of the block. */
    uintptr_t low = block.start + block.guard_size;
    if (list < low || list - block.start > block.size || list - low <= MAX_SMALL_STACK_BYTES) {
        return false;
    }
    if (list - low > MAX_CHECKED_STACK_BYTES) {
        return true;
    }
    if (clock_read(clock_of_thread(tid)) < MIN_CPU_NS) {
        return false;
    }
    size_t needed_bytes = getauxval(AT_MINSIGSTKSZ) + SPARE_BYTES;
    struct stack_end end = {(const uintptr_t *)low, needed_bytes / sizeof(uintptr_t), false};
    fault_guard(look_for_use, &end);
    return !end.is_used;
}
