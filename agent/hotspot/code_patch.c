#include "agent/hotspot/code_patch.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "agent/hotspot/vm_tables.h"

#define ISLAND_SEARCH_STEP ((intptr_t)1 << 20)

struct patching {
    struct code_patch *patches;
    size_t count;
    size_t page;
    bool is_done;
};

struct call {
    void (*work)(void *);
    void *argument;
};

static bool is_in_reach(uintptr_t island, uintptr_t function)
{
    return island - function + DETOUR_REACH_BYTES < 2 * DETOUR_REACH_BYTES;
}

static uint8_t *map_island(uintptr_t function, size_t page, intptr_t step)
{
    uintptr_t hint = function & ~(page - 1);
    for (; is_in_reach(hint, function); hint += (uintptr_t)step) {
        void *island =
            mmap((void *)hint, page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (island == MAP_FAILED) {
            return NULL;
        }
        if (is_in_reach((uintptr_t)island, function)) {
            return island;
        }
        munmap(island, page);
    }
    return NULL;
}

static bool build_detours(const struct patching *patching)
{
    uintptr_t function = patching->patches[0].function;
    uint8_t *island = map_island(function, patching->page, -ISLAND_SEARCH_STEP);
    island = island != NULL ? island : map_island(function, patching->page, ISLAND_SEARCH_STEP);
    if (island == NULL) {
        return false;
    }
    bool is_built = true;
    for (size_t i = 0; is_built && i < patching->count; i++) {
        struct code_patch *patch = &patching->patches[i];
        is_built = arch_detour_build(&patch->detour, patch->function, patch->hook,
                                     island + i * DETOUR_ISLAND_BYTES);
    }
    __builtin___clear_cache((char *)island, (char *)island + patching->page);
    is_built = is_built && mprotect(island, patching->page, PROT_READ | PROT_EXEC) == 0;
    if (!is_built) {
        munmap(island, patching->page);
    }
    return is_built;
}

static bool protect_functions(const struct patching *patching, int protection)
{
    bool is_done = true;
    for (size_t i = 0; i < patching->count; i++) {
        uintptr_t page_start = patching->patches[i].function & ~(patching->page - 1);
        is_done = mprotect((void *)page_start, patching->page, protection) == 0 && is_done;
    }
    return is_done;
}

static void store_jumps(void *argument)
{
    struct patching *patching = argument;
    for (size_t i = 0; i < patching->count; i++) {
        const struct code_patch *patch = &patching->patches[i];
        _Atomic detour_word *word = (_Atomic detour_word *)patch->function;
        atomic_store(word, patch->detour.first_word);
        __builtin___clear_cache((char *)word, (char *)(word + 1));
    }
    patching->is_done = true;
}

/*
 * A heap walk reports its first root inside a safepoint, where no thread can be in the middle of
 * the instructions that are replaced. Ending the walk there makes it a very short pause.
 */
static jvmtiIterationControl JNICALL call_at_safepoint(jvmtiHeapRootKind kind, jlong class_tag,
                                                       jlong size, jlong *tag, void *argument)
{
    (void)kind, (void)class_tag, (void)size, (void)tag;
    const struct call *call = argument;
    call->work(call->argument);
    return JVMTI_ITERATION_ABORT;
}

void code_patch_run_when_safe(jvmtiEnv *jvmti, void (*work)(void *), void *argument)
{
    jvmtiPhase phase = JVMTI_PHASE_DEAD;
    jvmtiCapabilities tagging = {.can_tag_objects = 1};
    (*jvmti)->GetPhase(jvmti, &phase);
    if (phase == JVMTI_PHASE_ONLOAD) {
        work(argument); /* the JVM has no other thread yet */
    } else if ((*jvmti)->AddCapabilities(jvmti, &tagging) == JVMTI_ERROR_NONE) {
        struct call call = {work, argument};
        (*jvmti)->IterateOverReachableObjects(jvmti, call_at_safepoint, NULL, NULL, &call);
    }
}

enum patch_outcome code_patch_apply(jvmtiEnv *jvmti, struct code_patch *patches, size_t count)
{
    struct patching patching = {patches, count, (size_t)sysconf(_SC_PAGESIZE), .is_done = false};
    if (!build_detours(&patching)) {
        return PATCH_UNKNOWN_CODE;
    }
    if (protect_functions(&patching, PROT_READ | PROT_WRITE | PROT_EXEC)) {
        code_patch_run_when_safe(jvmti, store_jumps, &patching);
    }
    protect_functions(&patching, PROT_READ | PROT_EXEC);
    return patching.is_done ? PATCH_APPLIED : PATCH_FORBIDDEN;
}

void code_patch_apply_named(jvmtiEnv *jvmti, struct named_patch *const *patches, size_t count)
{
    struct named_patch *wanted[MAX_NAMED_PATCHES];
    const char *symbols[MAX_NAMED_PATCHES];
    uintptr_t functions[MAX_NAMED_PATCHES];
    size_t wanted_count = 0;
    for (size_t i = 0; i < count && wanted_count < MAX_NAMED_PATCHES; i++) {
        if (patches[i]->symbol != NULL && !patches[i]->was_tried) {
            wanted[wanted_count] = patches[i];
            symbols[wanted_count++] = patches[i]->symbol;
        }
    }
    if (wanted_count > 0) {
        vm_symbols_find(symbols, functions, wanted_count);
    }
    for (size_t i = 0; i < wanted_count; i++) {
        struct named_patch *named = wanted[i];
        named->was_tried = true;
        named->patch.function = functions[i];
        named->is_applied =
            functions[i] != 0 && code_patch_apply(jvmti, &named->patch, 1) == PATCH_APPLIED;
    }
}
