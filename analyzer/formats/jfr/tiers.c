/* Reads how a stack's first frame ran from its frame type. */
#include <stdlib.h>
#include <string.h>

#include "analyzer/formats/jfr/merge.h"
#include "profile/tiers.h"

#define MAX_FRAME_TYPES 16 /* every writer numbers them from 0 */

static enum tier tier_of_type(struct jfr_value frame_type)
{
    static const struct {
        const char *name;
        enum tier tier;
    } TYPES[] = {
        {"Interpreted", TIER_INTERPRETED}, {"JIT compiled", TIER_COMPILED},
        {"C1 compiled", TIER_C1},          {"Inlined", TIER_INLINED},
        {"Native", TIER_NATIVE},           {"C++", TIER_NATIVE},
        {"Kernel", TIER_NATIVE},
    };
    char name[JFR_TEXT_SIZE];
    size_t length = jfr_value_text(frame_type, name, sizeof(name));

    for (size_t i = 0; i < COUNT_OF(TYPES); i++) {
        if (length == strlen(TYPES[i].name) && memcmp(name, TYPES[i].name, length) == 0) {
            return TYPES[i].tier;
        }
    }
    return TIER_UNKNOWN;
}

/* A writer that has a frame type for C1 means C2 by "JIT compiled". */
static enum tier tier_of_compiled(struct jfr_value frame_type)
{
    for (uint64_t key = 0; key < MAX_FRAME_TYPES; key++) {
        if (tier_of_type(jfr_value_of_key(frame_type.chunk, frame_type.field, key)) == TIER_C1) {
            return TIER_C2;
        }
    }
    return TIER_COMPILED;
}

uint8_t *merge_tiers(struct merge *merge)
{
    const struct decoded_chunk *decoded = merge->decoded;
    uint8_t *tiers = calloc(decoded->stacks.count + 1, sizeof(*tiers));
    enum tier compiled = TIER_UNKNOWN;
    /* Our own export has to name a type for each frame, and knows none. */
    bool is_wanted = merge->writer != WRITER_JVMPROF && model_wants(merge->model, EVENT_CPU);

    for (size_t i = 0; tiers && is_wanted && i < decoded->stacks.count; i++) {
        struct jfr_value frame_type = decoded->stacks.items[i].leaf_type;
        enum tier tier = tier_of_type(frame_type);
        if (tier == TIER_COMPILED && compiled == TIER_UNKNOWN) {
            compiled = tier_of_compiled(frame_type);
        }
        tiers[i] = (uint8_t)(tier == TIER_COMPILED ? compiled : tier);
    }
    return tiers;
}
