#include "agent/hotspot/handler/code_cache.h"

#include <string.h>

#define FREE_SEGMENT 0xff

/* Each byte of a heap's map tells how many segments to go back toward its block's first. */
static uintptr_t blob_in_heap(uintptr_t heap, uintptr_t pc)
{
    uintptr_t low = load_word(heap, layout.code.memory + layout.code.low);
    if (pc < low || pc >= load_word(heap, layout.code.memory + layout.code.high)) {
        return 0;
    }
    int shift = load_int(heap, layout.code.segment_shift);
    uintptr_t map = load_word(heap, layout.code.segment_map + layout.code.low);
    uintptr_t segment = (pc - low) >> shift;
    for (uint8_t back = load_byte(map + segment, 0); back != 0;
         back = load_byte(map + segment, 0)) {
        if (back == FREE_SEGMENT || back > segment) {
            return 0;
        }
        segment -= back;
    }
    return low + (segment << shift) + (uintptr_t)layout.code.block_size;
}

uintptr_t blob_at(uintptr_t pc)
{
    for (int i = 0; i < layout.code.heap_count; i++) {
        uintptr_t blob = blob_in_heap(layout.code.heaps[i], pc);
        if (blob != 0) {
            bool holds = blob_is_allocated(blob) && pc < blob_end(blob) &&
                         pc >= load_place(blob, layout.code.instructions);
            return holds ? blob : 0;
        }
    }
    return 0;
}

const char *blob_name(uintptr_t blob)
{
    return (const char *)load_word(blob, layout.code.name);
}

enum blob_kind blob_kind(uintptr_t blob)
{
    static const struct {
        const char *name;
        enum blob_kind kind;
    } kinds[] = {
        {"nmethod", BLOB_COMPILED},         {"native nmethod", BLOB_NATIVE_WRAPPER},
        {"I2C/C2I adapters", BLOB_ADAPTER}, {"MethodHandles adapters", BLOB_ADAPTER},
        {"InlineCacheBuffer", BLOB_RELAY},  {"UpcallStub", BLOB_UPCALL},
    };
    const char *name = blob_name(blob);
    for (size_t i = 0; i < sizeof kinds / sizeof kinds[0]; i++) {
        if (strcmp(name, kinds[i].name) == 0) {
            return kinds[i].kind;
        }
    }
    return strncmp(name, "upcall_stub", strlen("upcall_stub")) == 0 ? BLOB_UPCALL : BLOB_STUB;
}

uintptr_t blob_end(uintptr_t blob)
{
    return blob + (uintptr_t)load_int(blob, layout.code.size);
}

uintptr_t blob_frame_bytes(uintptr_t blob)
{
    int32_t words = load_int(blob, layout.code.frame_words);
    return words > 0 ? (uintptr_t)words * sizeof(uintptr_t) : 0;
}
