#include "agent/hotspot/handler/heap_frames.h"

#include <string.h>

#include "agent/hotspot/handler/code_cache.h"
#include "agent/hotspot/handler/compiled.h"
#include "agent/hotspot/handler/method.h"

#define WORD sizeof(uintptr_t)
#define THAW_BLOB "StubRoutines (continuation"
#define MAX_CHUNKS 256
/* A reference that the collector has yet to bring up to date. */
#define STALE UINTPTR_MAX

struct chunk_layout chunk_layout;

static uintptr_t uncolour(uintptr_t reference)
{
    if (chunk_layout.colour_shift == 0) {
        return reference;
    }
    uintptr_t address = reference >> load_word(chunk_layout.colour_shift, 0);
    bool is_null = reference <= UINT16_MAX;
    if (is_null) {
        return 0;
    }
    return (reference & load_word(chunk_layout.colour_bad_mask, 0)) != 0 ? STALE : address;
}

static uintptr_t load_reference(uintptr_t object, int offset)
{
    if (object == STALE) {
        return STALE;
    }
    if (!chunk_layout.has_narrow_references) {
        return uncolour(load_word(object, offset));
    }
    uintptr_t narrow = (uint32_t)load_int(object, offset);
    return narrow == 0 ? 0 : chunk_layout.narrow_base + (narrow << chunk_layout.narrow_shift);
}

/* In a chunk, a slot that would point into the stack holds a distance in words. */
static uintptr_t load_relative(uintptr_t base, int offset)
{
    return base + load_word(base, offset) * WORD;
}

/* A thread that waits for a monitor, or in Object.wait, has left through a stub or a wrapper. */
static enum marker add_compiled(struct frame_list *list, uintptr_t blob, uintptr_t pc, uintptr_t sp)
{
    bool fits = true;
    if (blob_kind(blob) == BLOB_COMPILED) {
        pc = compiled_is_deopt_handler(blob, pc) ? compiled_original_pc(blob, sp) : pc;
        uintptr_t place = compiled_place_of_call(blob, pc);
        if (place == 0) {
            return MARKER_FRAMES_ON_HEAP;
        }
        fits = compiled_add_frames(list, blob, place);
    } else if (list->count > 0) {
        return MARKER_FRAMES_ON_HEAP;
    } else if (blob_kind(blob) == BLOB_NATIVE_WRAPPER) {
        fits = frame_list_add(list, frame_java(method_id(compiled_method(blob)), BCI_UNKNOWN));
    }
    return fits ? MARKER_NONE : MARKER_TRUNCATED;
}

/* In words. JDK 22 and early updates of 21 give it as the size of the arguments below it. */
static int32_t bottom_of(uintptr_t chunk)
{
    return chunk_layout.bottom != 0
               ? load_int(chunk, chunk_layout.bottom)
               : load_int(chunk, chunk_layout.size) - load_int(chunk, chunk_layout.argument_size);
}

enum marker heap_frames_add_chunk(struct frame_list *list, uintptr_t chunk)
{
    const struct arch_frame_slots *slots = &layout.slots;
    uintptr_t stack = chunk + (uintptr_t)chunk_layout.stack;
    uintptr_t end = stack + (uintptr_t)bottom_of(chunk) * WORD;
    uintptr_t link = stack + (uintptr_t)load_int(chunk, chunk_layout.sp) * WORD;
    uintptr_t sp = link;
    while (link < end) {
        uintptr_t pc = load_return_address(link);
        uintptr_t previous = link;
        bool fits = true;
        if (interpreter_contains(pc)) {
            uintptr_t fp = load_relative(link + slots->saved_fp, 0);
            struct frame frame;
            if (fp < link || fp >= end ||
                !method_interpreted_frame(&frame, load_word(fp, slots->method),
                                          load_word(fp, slots->bytecode_pointer), 0)) {
                return MARKER_FRAMES_ON_HEAP;
            }
            fits = frame_list_add(list, frame);
            link = load_relative(fp, slots->locals) + WORD >= end ? end : fp + slots->frame_end;
            sp = load_relative(fp, slots->sender_sp);
        } else {
            uintptr_t blob = code_cache_contains(pc) ? blob_at(pc) : 0;
            enum marker result =
                blob != 0 ? add_compiled(list, blob, pc, sp) : MARKER_FRAMES_ON_HEAP;
            if (result != MARKER_NONE) {
                return result;
            }
            sp += blob_frame_bytes(blob);
            link = sp - slots->saved_fp >= end ? end : sp;
        }
        if (!fits || link <= previous) {
            return fits ? MARKER_FRAMES_ON_HEAP : MARKER_TRUNCATED;
        }
    }
    return MARKER_NONE;
}

enum marker heap_frames_add(struct frame_list *list, const struct java_thread *thread)
{
    if (!atomic_load(&chunk_layout.is_known) || !java_thread_is_carrier(thread)) {
        return MARKER_FRAMES_ON_HEAP;
    }
    uintptr_t handle = load_word(thread->address, layout.thread.virtual_object);
    uintptr_t continuation =
        load_reference(uncolour(load_word(handle, 0)), chunk_layout.continuation);
    uintptr_t chunk = load_reference(continuation, chunk_layout.tail);
    for (int i = 0; i < MAX_CHUNKS && chunk != 0 && chunk != STALE; i++) {
        enum marker marker = heap_frames_add_chunk(list, chunk);
        if (marker != MARKER_NONE) {
            return marker;
        }
        chunk = load_reference(chunk, chunk_layout.parent);
    }
    return chunk == 0 ? MARKER_NONE : MARKER_FRAMES_ON_HEAP;
}

bool heap_frames_is_thaw_stub(uintptr_t blob)
{
    return layout.thread.virtual_object != ABSENT &&
           memcmp(blob_name(blob), THAW_BLOB, strlen(THAW_BLOB)) == 0;
}
