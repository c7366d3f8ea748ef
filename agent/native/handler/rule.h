/* How to step out of a frame at one pc, learnt from libunwind and small enough to cache. */
#ifndef AGENT_NATIVE_HANDLER_RULE_H
#define AGENT_NATIVE_HANDLER_RULE_H

#include <libunwind.h>
#include <stdbool.h>
#include <stdint.h>

#include "agent/native/handler/module_table.h"

#define RULE_OFFSET_BITS 18 /* in words, so a frame may take 1 MiB */

enum rule_base {
    RULE_BASE_NONE,
    RULE_BASE_SP,
    RULE_BASE_FP,
    RULE_BASE_CALLER_SP,
};

/*
 * The caller's sp is a base plus an offset, or is saved there. Its pc and fp are saved at a base
 * plus an offset. No base means: for sp, no rule; for pc, no caller; for fp, unchanged.
 * A function that has not saved the link register has its return address there instead.
 */
union rule {
    struct {
        uint64_t sp_base : 2;
        uint64_t sp_is_saved : 1;
        int64_t sp_offset : RULE_OFFSET_BITS;
        uint64_t pc_is_in_link : 1;
        uint64_t pc_base : 2;
        int64_t pc_offset : RULE_OFFSET_BITS;
        uint64_t fp_base : 2;
        int64_t fp_offset : RULE_OFFSET_BITS;
    };
    uint64_t bits;
};

/* The parts of libunwind that a step needs. They are looked up at run time. */
struct libunwind {
    unw_addr_space_t space; /* made with rule_accessors(), and without a cache */
    int (*init_remote)(unw_cursor_t *, unw_addr_space_t, void *);
    int (*step)(unw_cursor_t *);
    int (*get_reg)(unw_cursor_t *, int, unw_word_t *);
    int (*search_unwind_table)(unw_addr_space_t, unw_word_t, unw_dyn_info_t *, unw_proc_info_t *,
                               int, void *);
};

unw_accessors_t rule_accessors(void);

/* Turns rule_learn on. `library` must live for good. */
void rule_use_library(const struct libunwind *library);

/* Whether rule_use_library was called. */
bool rule_has_library(void);

/*
 * Finds the rule at the instruction `pc` of `module`, which may be "no rule". Returns false if the
 * module's tables could not be read just now.
 */
bool rule_learn(const struct module_range *module, uintptr_t pc, union rule *out);

#endif
