#include "agent/threads/handler/slot_set.h"

static _Atomic uint64_t *word_of(struct slot_set *set, const struct thread_slot *slot)
{
    return &set->words[(slot - thread_slots) / SLOTS_PER_WORD];
}

static uint64_t bit_of(const struct thread_slot *slot)
{
    return UINT64_C(1) << (slot - thread_slots) % SLOTS_PER_WORD;
}

void slot_set_add(struct slot_set *set, const struct thread_slot *slot)
{
    if ((atomic_load(word_of(set, slot)) & bit_of(slot)) == 0) {
        atomic_fetch_or(word_of(set, slot), bit_of(slot));
    }
}

void slot_set_remove(struct slot_set *set, const struct thread_slot *slot)
{
    if ((atomic_load(word_of(set, slot)) & bit_of(slot)) != 0) {
        atomic_fetch_and(word_of(set, slot), ~bit_of(slot));
    }
}

struct thread_slot *slot_set_next(const struct slot_set *set, const struct thread_slot *slot)
{
    size_t index = slot != NULL ? (size_t)(slot - thread_slots) + 1 : 0;
    for (; index < MAX_THREADS; index += SLOTS_PER_WORD - index % SLOTS_PER_WORD) {
        uint64_t bits = atomic_load(&set->words[index / SLOTS_PER_WORD]) >> index % SLOTS_PER_WORD;
        if (bits != 0) {
            return &thread_slots[index + (size_t)__builtin_ctzll(bits)];
        }
    }
    return NULL;
}

int slot_set_list(const struct slot_set *set, struct thread_slot *out[MAX_THREADS])
{
    int count = 0;
    for (size_t word = 0; word < MAX_THREADS / SLOTS_PER_WORD; word++) {
        for (uint64_t bits = atomic_load(&set->words[word]); bits != 0; bits &= bits - 1) {
            out[count++] = &thread_slots[word * SLOTS_PER_WORD + (size_t)__builtin_ctzll(bits)];
        }
    }
    return count;
}
