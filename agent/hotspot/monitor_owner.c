#include "agent/hotspot/monitor_owner.h"

#include "agent/arch/java_frames.h"
#include "agent/core/handler/fault.h"
#include "agent/hotspot/handler/layout.h"
#include "agent/hotspot/vm_tables.h"

/* The owner locked the object before it had a monitor, and has it on its own stack of locks. */
#define ANONYMOUS_OWNER 1
#define MAX_LOCK_STACK_DEPTH 8

static struct {
    int owner, object;
    int owner_id; /* from JDK 24, a monitor names its owner by this field of the thread */
    int lock_stack, lock_stack_top, lock_stack_base; /* from JDK 21 */
    bool uses_zgc;
} fields;

struct question {
    const struct java_thread *thread;
    uintptr_t monitor;
    struct monitor_owner owner;
    bool is_owner;
};

bool monitor_owner_look_up(void)
{
    fields.owner = vm_field_offset("ObjectMonitor::_owner");
    fields.object = vm_field_offset("ObjectMonitor::_object");
    fields.owner_id = vm_field_offset("JavaThread::_monitor_owner_id");
    fields.lock_stack = vm_field_offset("JavaThread::_lock_stack");
    fields.lock_stack_top = vm_field_offset("LockStack::_top");
    fields.lock_stack_base = vm_field_offset("LockStack::_base[0]");
    fields.uses_zgc = vm_flag_is_on("UseZGC");
    return fields.owner != ABSENT;
}

static void read_awaited(void *argument)
{
    struct question *question = argument;
    if (java_thread_state(question->thread) == JAVA_STATE_BLOCKED) {
        question->monitor = load_word(question->thread->address, layout.thread.pending_monitor);
    }
}

uintptr_t monitor_awaited_by(const struct java_thread *thread)
{
    struct question question = {.thread = thread};
    return fault_guard(read_awaited, &question) ? question.monitor : 0;
}

static bool has_lock_stacks(void)
{
    return fields.object != ABSENT && fields.lock_stack != ABSENT &&
           fields.lock_stack_top != ABSENT && fields.lock_stack_base != ABSENT;
}

static void read_owner(void *argument)
{
    struct question *question = argument;
    uintptr_t word = fields.owner != ABSENT ? load_word(question->monitor, fields.owner) : 0;
    if (word != ANONYMOUS_OWNER) {
        question->owner.word = word;
    } else if (has_lock_stacks()) {
        question->owner.object = load_word(load_word(question->monitor, fields.object), 0);
    }
}

struct monitor_owner monitor_owner_read(uintptr_t monitor)
{
    struct question question = {.monitor = monitor};
    return fault_guard(read_owner, &question) ? question.owner : (struct monitor_owner){0};
}

static bool is_same_object(uintptr_t reference, uintptr_t address)
{
    return reference == address || (fields.uses_zgc && arch_zgc_address(reference) == address);
}

/* The stack's top is an offset from the thread. */
static bool is_on_lock_stack(uintptr_t thread, uintptr_t object)
{
    int top = load_int(thread, fields.lock_stack + fields.lock_stack_top);
    int offset = fields.lock_stack + fields.lock_stack_base;
    for (int i = 0; i < MAX_LOCK_STACK_DEPTH && offset < top; i++) {
        if (is_same_object(object, load_word(thread, offset))) {
            return true;
        }
        offset += (int)sizeof object;
    }
    return false;
}

static void compare_owner(void *argument)
{
    struct question *question = argument;
    uintptr_t thread = question->thread->address;
    question->is_owner = question->owner.object != 0
                             ? is_on_lock_stack(thread, question->owner.object)
                             : load_word(thread, fields.owner_id) == question->owner.word;
}

bool monitor_owner_is(struct monitor_owner owner, const struct java_thread *thread)
{
    if (thread->address == 0 || (owner.word == 0 && owner.object == 0)) {
        return false;
    }
    if (owner.object == 0 && fields.owner_id == ABSENT) {
        return owner.word == thread->address ||
               (owner.word >= thread->stack_start && owner.word < thread->stack_end);
    }
    struct question question = {.thread = thread, .owner = owner};
    return fault_guard(compare_owner, &question) && question.is_owner;
}
