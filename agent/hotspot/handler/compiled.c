#include "agent/hotspot/handler/compiled.h"

#include "agent/hotspot/handler/layout.h"
#include "agent/hotspot/handler/method.h"

#define NO_SCOPE 0
#define LEVEL_OF_C2 4
#define MAX_NUMBER_BYTES 5
#define NUMBER_BITS_PER_BYTE 6
#define NUMBER_LAST_BYTE_BELOW 192
#define FIRST_JDK_WITHOUT_ZERO_BYTES 20

struct pc_desc {
    uintptr_t pc;
    int32_t scope;
};

uintptr_t compiled_method(uintptr_t blob)
{
    return load_word(blob, layout.compiled.method);
}

bool compiled_is_from_c1(uintptr_t blob)
{
    /* The level is an int or a byte, by the JDK, and its low byte comes first. */
    return load_byte(blob, layout.compiled.level) < LEVEL_OF_C2;
}

/* What the offsets of PcDescs and scopes count from. */
static uintptr_t debug_data(uintptr_t blob)
{
    int field = layout.compiled.immutable_data;
    return field == ABSENT ? blob : load_word(blob, field);
}

static struct pc_desc pc_desc_from(uintptr_t blob, uintptr_t pc)
{
    uintptr_t code = load_place(blob, layout.code.instructions);
    int32_t first = load_int(blob, layout.compiled.pc_descs);
    uintptr_t pc_descs = debug_data(blob) + (uintptr_t)first;
    int size = layout.compiled.pc_desc_size;
    int count = (load_int(blob, layout.compiled.pc_descs_end) - first) / size;
    int low = 0;
    for (int high = count; low < high;) {
        int middle = low + (high - low) / 2;
        if (load_int(pc_descs, middle * size + layout.compiled.pc_desc_pc) <
            (intptr_t)(pc - code)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    if (low >= count) {
        return (struct pc_desc){0, NO_SCOPE};
    }
    return (struct pc_desc){
        .pc = code + (uintptr_t)load_int(pc_descs, low * size + layout.compiled.pc_desc_pc),
        .scope = load_int(pc_descs, low * size + layout.compiled.pc_desc_scope),
    };
}

bool compiled_has_pc_desc(uintptr_t blob, uintptr_t pc)
{
    struct pc_desc pc_desc = pc_desc_from(blob, pc);
    return pc_desc.pc == pc && pc_desc.scope != NO_SCOPE;
}

uintptr_t compiled_place_of_call(uintptr_t blob, uintptr_t pc)
{
    if (compiled_has_pc_desc(blob, pc)) {
        return pc;
    }
    uintptr_t stubs = blob + (uintptr_t)load_int(blob, layout.compiled.stubs);
    return compiled_is_from_c1(blob) ? arch_place_after_slow_path(pc, blob, stubs) : 0;
}

bool compiled_is_in_stubs(uintptr_t blob, uintptr_t pc)
{
    return pc >= blob + (uintptr_t)load_int(blob, layout.compiled.stubs);
}

bool compiled_is_deopt_handler(uintptr_t blob, uintptr_t pc)
{
    return pc == load_place(blob, layout.compiled.deopt_handler) ||
           pc == load_place(blob, layout.compiled.deopt_mh_handler);
}

uintptr_t compiled_original_pc(uintptr_t blob, uintptr_t sp)
{
    return load_word(sp, load_int(blob, layout.compiled.original_pc));
}

/* HotSpot's UNSIGNED5 encoding. */
static uint32_t read_number(const uint8_t **next)
{
    uint32_t bias = layout.jdk_version >= FIRST_JDK_WITHOUT_ZERO_BYTES ? 1 : 0;
    uint32_t number = 0;
    for (int i = 0; i < MAX_NUMBER_BYTES; i++) {
        uint32_t byte = *(*next)++;
        number += (byte - bias) << (i * NUMBER_BITS_PER_BYTE);
        if (byte < NUMBER_LAST_BYTE_BELOW) {
            break;
        }
    }
    return number;
}

/* The array of Methods and classes into which scopes index. */
static uintptr_t metadata_of(uintptr_t blob)
{
    struct place data = layout.compiled.data;
    if (data.offset == ABSENT) {
        return blob + (uintptr_t)load_int(blob, layout.compiled.metadata);
    }
    /* JDK 23 and 24 keep it in the blob, at an offset of 16 bits. */
    return load_place(blob, data) + (data.is_relative
                                         ? load_short(blob, layout.compiled.metadata)
                                         : (uintptr_t)load_int(blob, layout.compiled.metadata));
}

bool compiled_add_frames(struct frame_list *list, uintptr_t blob, uintptr_t pc)
{
    uint32_t scope = (uint32_t)pc_desc_from(blob, pc).scope;
    if (scope == NO_SCOPE) {
        return frame_list_add(list, frame_java(method_id(compiled_method(blob)), BCI_UNKNOWN));
    }
    uintptr_t scopes = load_place(blob, layout.compiled.scopes) - blob + debug_data(blob);
    const uintptr_t *metadata = (const uintptr_t *)metadata_of(blob);
    while (scope != NO_SCOPE) {
        /* The caller's scope, then the method's index and the bytecode index, both plus one. */
        const uint8_t *next = (const uint8_t *)(scopes + scope);
        scope = read_number(&next);
        uintptr_t method = metadata[read_number(&next) - 1];
        int32_t bci = (int32_t)(read_number(&next) - 1);
        if (!frame_list_add(list, frame_java(method_id(method), bci))) {
            return false;
        }
    }
    return true;
}
