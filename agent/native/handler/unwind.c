#include "agent/native/handler/unwind.h"

#include <stdatomic.h>

#include "agent/arch/native_code.h"
#include "agent/arch/processor.h"
#include "agent/native/handler/module_table.h"
#include "agent/native/handler/rule.h"

#define CACHE_SET_BITS 11
#define CACHE_WAYS 4
#define GOLDEN_RATIO UINT64_C(0x9E3779B97F4A7C15)

/* `check` mixes the key with the rule, so an entry that two threads wrote at once matches no key.
 */
struct cache_entry {
    _Atomic uint64_t check;
    _Atomic uint64_t rule;
};

static _Alignas(64) struct cache_entry cache[1 << CACHE_SET_BITS][CACHE_WAYS];

uint32_t unwind_module_at(uintptr_t pc)
{
    struct module_range range;
    return module_table_find(pc, &range) ? range.id : 0;
}

static uint64_t check_of(uint64_t key, union rule rule)
{
    return key ^ rule.bits * GOLDEN_RATIO;
}

/*
 * Most interrupted pcs are seen once, and return addresses again and again. So in a full set the
 * former replace only the last way.
 */
static struct cache_entry *choose_victim(struct cache_entry *set, bool interrupted,
                                         uintptr_t random)
{
    for (int way = 0; way < CACHE_WAYS; way++) {
        if (atomic_load_explicit(&set[way].check, memory_order_relaxed) == 0) {
            return &set[way];
        }
    }
    return &set[interrupted ? CACHE_WAYS - 1 : random % (CACHE_WAYS - 1)];
}

static union rule find_rule(const struct machine_frame *frame, uint32_t module, bool interrupted)
{
    /* A call can be its function's last instruction. */
    uintptr_t pc = interrupted ? frame->pc : frame->pc - 1;
    uint64_t key = (uint64_t)module << 32 | (uint32_t)pc;
    struct cache_entry *set = cache[key * GOLDEN_RATIO >> (64 - CACHE_SET_BITS)];
    union rule rule;
    for (int way = 0; way < CACHE_WAYS; way++) {
        rule.bits = atomic_load_explicit(&set[way].rule, memory_order_relaxed);
        if (atomic_load_explicit(&set[way].check, memory_order_relaxed) == check_of(key, rule)) {
            return rule;
        }
    }
    struct module_range range;
    if (!module_table_find(pc, &range) || range.id != module || !rule_learn(&range, pc, &rule)) {
        return (union rule){.bits = 0};
    }
    struct cache_entry *victim = choose_victim(set, interrupted, frame->sp);
    atomic_store_explicit(&victim->rule, rule.bits, memory_order_relaxed);
    atomic_store_explicit(&victim->check, check_of(key, rule), memory_order_relaxed);
    return rule;
}

static enum unwind_result apply(union rule rule, struct machine_frame *frame)
{
    const uintptr_t *bases[] = {
        [RULE_BASE_SP] = (const uintptr_t *)frame->sp,
        [RULE_BASE_FP] = (const uintptr_t *)frame->fp,
        [RULE_BASE_CALLER_SP] = NULL,
    };
    bool uses_fp = rule.sp_base == RULE_BASE_FP || rule.fp_base == RULE_BASE_FP;
    if (frame->sp % sizeof(uintptr_t) != 0 ||
        (uses_fp && (frame->fp < frame->sp || frame->fp % sizeof(uintptr_t) != 0))) {
        return UNWIND_FAILED;
    }
    const uintptr_t *place = bases[rule.sp_base] + rule.sp_offset;
    uintptr_t sp = rule.sp_is_saved ? *place : (uintptr_t)place;
    /* A function that has made no call yet may have no frame. */
    bool is_above = rule.pc_is_in_link ? sp >= frame->sp && frame->link != 0 : sp > frame->sp;
    if (!is_above || sp % sizeof(uintptr_t) != 0) {
        return UNWIND_FAILED;
    }
    bases[RULE_BASE_CALLER_SP] = (const uintptr_t *)sp;
    uintptr_t pc = rule.pc_is_in_link ? frame->link
                                      : arch_strip_signature(bases[rule.pc_base][rule.pc_offset]);
    uintptr_t fp = rule.fp_base == RULE_BASE_NONE ? frame->fp : bases[rule.fp_base][rule.fp_offset];
    if (pc == 0) {
        return UNWIND_ROOT;
    }
    *frame = (struct machine_frame){.pc = pc, .sp = sp, .fp = fp};
    /* Only the kernel saves both sp and pc apart from the caller's frame. */
    bool signal_frame = rule.sp_is_saved && rule.pc_base == RULE_BASE_SP;
    return signal_frame ? UNWIND_INTERRUPTED_CALLER : UNWIND_CALLER;
}

enum unwind_result unwind_step(struct machine_frame *frame, uint32_t module, bool interrupted)
{
    if (arch_step_out_of_signal(frame)) {
        return UNWIND_INTERRUPTED_CALLER;
    }
    if (module == 0 || !rule_has_library()) {
        return UNWIND_FAILED;
    }
    union rule rule = find_rule(frame, module, interrupted);
    if (rule.sp_base == RULE_BASE_NONE) {
        return interrupted && arch_step_out_of_plt(frame) ? UNWIND_CALLER : UNWIND_FAILED;
    }
    return rule.pc_base == RULE_BASE_NONE && !rule.pc_is_in_link ? UNWIND_ROOT : apply(rule, frame);
}
