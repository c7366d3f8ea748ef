/* Finds the piece of generated code, or blob, that holds a pc. Use inside fault_guard. */
#ifndef AGENT_HOTSPOT_HANDLER_CODE_CACHE_H
#define AGENT_HOTSPOT_HANDLER_CODE_CACHE_H

#include <stdbool.h>
#include <stdint.h>

#include "agent/hotspot/handler/layout.h"

enum blob_kind {
    BLOB_STUB,
    BLOB_COMPILED,       /* a Java method from C1 or C2 */
    BLOB_NATIVE_WRAPPER, /* calls a native method, or is a method that the JVM wrote by hand */
    BLOB_ADAPTER,        /* moves arguments between the interpreter's and the compilers' places */
    BLOB_RELAY,          /* passes a call on to a method, and has no frame */
    BLOB_UPCALL,         /* native code calls Java through it */
};

static inline bool code_cache_contains(uintptr_t pc)
{
    return pc >= layout.code.start && pc < layout.code.end;
}

static inline bool interpreter_contains(uintptr_t pc)
{
    return pc >= layout.code.interpreter_start && pc < layout.code.interpreter_end;
}

/* The blob whose instructions hold `pc`, or 0. */
uintptr_t blob_at(uintptr_t pc);

static inline bool blob_is_allocated(uintptr_t blob)
{
    return load_byte(blob, layout.code.block_used - layout.code.block_size) == 1;
}

enum blob_kind blob_kind(uintptr_t blob);

const char *blob_name(uintptr_t blob);

uintptr_t blob_end(uintptr_t blob);

/* The size of its frame with the return address, or 0 if it has no fixed one. */
uintptr_t blob_frame_bytes(uintptr_t blob);

#endif
