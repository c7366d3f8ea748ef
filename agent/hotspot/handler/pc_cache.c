#include "agent/hotspot/handler/pc_cache.h"

#include <stdatomic.h>

#include "agent/hotspot/handler/code_cache.h"

#define CACHE_BITS 11
#define MAX_INLINED 10
#define GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)
/* A frame is packed in a word, as addresses have 48 bits and bytecode indexes 16. */
#define ID_BITS 48
#define ID_MASK ((UINT64_C(1) << ID_BITS) - 1)

/* `version` is odd while the entry is being written. */
struct entry {
    _Alignas(64) _Atomic uint32_t version;
    int32_t compile_id;
    uint32_t frame_bytes;
    int32_t count;
    uintptr_t pc;
    uintptr_t blob;
    uint64_t frames[MAX_INLINED];
};

static struct entry entries[1 << CACHE_BITS];

static struct entry *entry_for(uintptr_t pc)
{
    return &entries[pc * GOLDEN_RATIO >> (64 - CACHE_BITS)];
}

void pc_hints_add(struct pc_hints *hints, uintptr_t pc)
{
    hints->offsets[hints->next++ % PC_HINT_COUNT] = (uint32_t)(pc - layout.code.start);
}

void pc_hints_prefetch(const struct pc_hints *hints)
{
    for (int i = 0; i < PC_HINT_COUNT; i++) {
        __builtin_prefetch(entry_for(layout.code.start + hints->offsets[i]));
    }
}

uintptr_t pc_cache_get(uintptr_t pc, struct frame_list *list)
{
    struct entry *entry = entry_for(pc);
    uint32_t version = atomic_load_explicit(&entry->version, memory_order_acquire);
    int count = entry->count;
    if (entry->pc != pc || version % 2 != 0 || list->count + count > list->capacity) {
        return 0;
    }
    uintptr_t blob = entry->blob;
    int32_t compile_id = entry->compile_id;
    uintptr_t frame_bytes = entry->frame_bytes;
    for (int i = 0; i < count; i++) {
        uint64_t packed = entry->frames[i];
        list->frames[list->count + i] =
            (struct frame){(int32_t)(packed >> ID_BITS) - 1, FRAME_JAVA, packed & ID_MASK};
    }
    atomic_thread_fence(memory_order_acquire);
    /* Other code may have taken the method's place since. */
    if (atomic_load_explicit(&entry->version, memory_order_relaxed) != version ||
        !blob_is_allocated(blob) || load_int(blob, layout.compiled.compile_id) != compile_id) {
        return 0;
    }
    list->count += count;
    return frame_bytes;
}

void pc_cache_put(uintptr_t pc, uintptr_t blob, const struct frame *frames, int count)
{
    if (count > MAX_INLINED) {
        return;
    }
    for (int i = 0; i < count; i++) {
        if (frames[i].kind != FRAME_JAVA || frames[i].id > ID_MASK) {
            return;
        }
    }
    /* Nothing may fault between the two changes of the version. */
    int32_t compile_id = load_int(blob, layout.compiled.compile_id);
    uint32_t frame_bytes = (uint32_t)blob_frame_bytes(blob);
    struct entry *entry = entry_for(pc);
    uint32_t version = atomic_load(&entry->version);
    if (version % 2 != 0 ||
        !atomic_compare_exchange_strong(&entry->version, &version, version + 1)) {
        return;
    }
    atomic_thread_fence(memory_order_release); /* or a reader might see these before the version */
    entry->pc = pc;
    entry->blob = blob;
    entry->compile_id = compile_id;
    entry->frame_bytes = frame_bytes;
    entry->count = count;
    for (int i = 0; i < count; i++) {
        entry->frames[i] = frames[i].id | (uint64_t)(frames[i].detail + 1) << ID_BITS;
    }
    atomic_store_explicit(&entry->version, version + 2, memory_order_release);
}
