#include "agent/hotspot/refill_stubs.h"

#include <string.h>

#include "agent/arch/refill_stub.h"
#include "agent/hotspot/code_patch.h"
#include "agent/hotspot/handler/code_cache.h"
#include "agent/hotspot/vm_tables.h"

#define FLAG "FastTLABRefill"
#define STUB_COUNT 4
/* The four are among the first of C1's stubs, of which there are over 30. */
#define SEARCHED_BLOBS 20

static const char *const STUB_NAMES[STUB_COUNT] = {
    "fast_new_instance Runtime1 stub",
    "fast_new_instance_init_check Runtime1 stub",
    "new_type_array Runtime1 stub",
    "new_object_array Runtime1 stub",
};

static void clear_flag(void)
{
    bool *flag = vm_flag(FLAG);
    if (flag != NULL) {
        *flag = false;
    }
}

void refill_stubs_prevent(jvmtiEnv *jvmti)
{
    jvmtiPhase phase = JVMTI_PHASE_DEAD;
    (*jvmti)->GetPhase(jvmti, &phase);
    if (phase == JVMTI_PHASE_ONLOAD) {
        clear_flag();
    }
}

static bool find_bypass(struct refill_bypass *bypass, const uintptr_t *blobs, const char *name)
{
    for (int i = 0; i < SEARCHED_BLOBS; i++) {
        if (blobs[i] != 0 && strcmp(blob_name(blobs[i]), name) == 0) {
            int tlab = layout.tlab.in_thread;
            return arch_find_refill_bypass(bypass, load_place(blobs[i], layout.code.instructions),
                                           blob_end(blobs[i]), tlab + layout.tlab.top,
                                           tlab + layout.tlab.end);
        }
    }
    return false;
}

/* JDK 8's code cache is always writable. */
static void store_bypasses(void *argument)
{
    const struct refill_bypass *bypasses = argument;
    for (const struct refill_bypass *each = bypasses; each < bypasses + STUB_COUNT; each++) {
        char *code = (char *)each->address;
        memcpy(code, &each->word, sizeof each->word);
        __builtin___clear_cache(code, code + sizeof each->word);
    }
    clear_flag();
}

void refill_stubs_bypass(jvmtiEnv *jvmti)
{
    const uintptr_t *blobs = (const uintptr_t *)vm_static_address("Runtime1::_blobs");
    if (!refill_stubs_are_in_use() || blobs == NULL) {
        return;
    }
    /* A JVM that has C2, and does not compile in tiers, never starts C1. */
    if (blobs[0] == 0 && vm_flag("DoEscapeAnalysis") != NULL &&
        !vm_flag_is_on("TieredCompilation")) {
        clear_flag();
        return;
    }
    struct refill_bypass bypasses[STUB_COUNT];
    for (int i = 0; i < STUB_COUNT; i++) {
        if (!find_bypass(&bypasses[i], blobs, STUB_NAMES[i])) {
            return;
        }
    }
    code_patch_run_when_safe(jvmti, store_bypasses, bypasses);
}

bool refill_stubs_are_in_use(void)
{
    return vm_flag_is_on(FLAG);
}
