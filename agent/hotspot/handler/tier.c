#include "agent/hotspot/handler/tier.h"

#include "agent/core/handler/fault.h"
#include "agent/hotspot/handler/code_cache.h"
#include "agent/hotspot/handler/compiled.h"
#include "agent/hotspot/handler/method.h"

struct lookup {
    uintptr_t pc;
    const struct frame *leaf; /* NULL unless it is a Java frame */
    enum tier tier;
};

static void look_up_blob(void *argument)
{
    struct lookup *lookup = argument;
    uintptr_t blob = blob_at(lookup->pc);
    if (blob == 0) {
        return;
    }
    if (blob_kind(blob) != BLOB_COMPILED) {
        lookup->tier = TIER_NATIVE;
    } else if (lookup->leaf != NULL && lookup->leaf->id != method_id(compiled_method(blob))) {
        lookup->tier = TIER_INLINED;
    } else {
        lookup->tier = compiled_is_from_c1(blob) ? TIER_C1 : TIER_C2;
    }
}

enum tier tier_of_sample(uintptr_t pc, const struct frame_list *stack)
{
    if (!layout.knows_frames) {
        return TIER_UNKNOWN;
    }
    if (!code_cache_contains(pc)) {
        return TIER_NATIVE;
    }
    if (interpreter_contains(pc)) {
        return TIER_INTERPRETED;
    }
    bool has_java_leaf = stack->count > 0 && stack->frames[0].kind == FRAME_JAVA;
    struct lookup lookup = {pc, has_java_leaf ? stack->frames : NULL, TIER_UNKNOWN};
    fault_guard(look_up_blob, &lookup);
    return lookup.tier;
}
