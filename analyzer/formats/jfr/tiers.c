/* Reads how a stack's first frame ran from its frame type. */
#include <stdlib.h>
#include <string.h>

#include "analyzer/formats/jfr/merge.h"
#include "profile/tiers.h"

#define MAX_FRAME_TYPES 16 /* every writer numbers them from 0 */

static enum tier tier_of_key(const struct decoded_chunk *decoded, uint32_t key)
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
    struct jfr_value frame_type = jfr_value_of_key(&decoded->chunk, decoded->frame_type_field, key);
    char name[JFR_TEXT_SIZE];
    size_t length = jfr_value_text(frame_type, name, sizeof(name));

    for (size_t i = 0; i < COUNT_OF(TYPES); i++) {
        if (length == strlen(TYPES[i].name) && memcmp(name, TYPES[i].name, length) == 0) {
            return TYPES[i].tier;
        }
    }
    return TIER_UNKNOWN;
}

uint8_t *merge_tiers(struct merge *merge)
{
    const struct decoded_chunk *decoded = merge->decoded;
    uint8_t *tiers = calloc(decoded->stack_count + 1, sizeof(*tiers));
    enum tier of_key[MAX_FRAME_TYPES];
    bool has_c1 = false;

    /* Our own export has to name a type for each frame, and knows none. */
    if (!tiers || merge->writer == WRITER_JVMPROF || !model_wants(merge->model, EVENT_CPU)) {
        return tiers;
    }
    for (uint32_t key = 0; key < MAX_FRAME_TYPES; key++) {
        of_key[key] = tier_of_key(decoded, key);
        has_c1 |= of_key[key] == TIER_C1;
    }
    for (size_t i = 0; i < decoded->stack_count; i++) {
        uint32_t key = decoded->stacks[i].leaf_type;
        if (decoded->stacks[i].depth > 0 && key != NO_ID) {
            enum tier tier = key < MAX_FRAME_TYPES ? of_key[key] : tier_of_key(decoded, key);
            /* A writer that has a frame type for C1 means C2 by "JIT compiled". */
            tiers[i] = (uint8_t)(tier == TIER_COMPILED && has_c1 ? TIER_C2 : tier);
        }
    }
    return tiers;
}
