/*
 * A set of thread slots, by index, that any thread may change. It lets a loop visit the few threads
 * that concern it, however many others there are.
 *
 * To drop a slot that another thread may add at any moment, remove it first and check afterwards
 * that it is not needed. That thread changes its state first, and adds the slot afterwards.
 */
#ifndef AGENT_THREADS_HANDLER_SLOT_SET_H
#define AGENT_THREADS_HANDLER_SLOT_SET_H

#include "agent/threads/handler/thread_slot.h"

#define SLOTS_PER_WORD 64

/* Starts as all zeroes, which is empty. */
struct slot_set {
    _Atomic uint64_t words[MAX_THREADS / SLOTS_PER_WORD];
};

/* These write nothing if they change nothing. */
void slot_set_add(struct slot_set *set, const struct thread_slot *slot);
void slot_set_remove(struct slot_set *set, const struct thread_slot *slot);

/* The first member after `slot`, or the very first if `slot` is NULL. NULL if there is none. */
struct thread_slot *slot_set_next(const struct slot_set *set, const struct thread_slot *slot);

/* The body may add and remove slots. */
#define FOR_EACH_SLOT(slot, set)                                                                   \
    for (struct thread_slot * (slot) = NULL; ((slot) = slot_set_next(set, slot)) != NULL;)

/* Puts the members into `out`, and returns their number. */
int slot_set_list(const struct slot_set *set, struct thread_slot *out[MAX_THREADS]);

#endif
