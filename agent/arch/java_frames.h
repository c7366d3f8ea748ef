/* How HotSpot lays out frames on this processor. Safe in signal handlers. */
#ifndef AGENT_ARCH_JAVA_FRAMES_H
#define AGENT_ARCH_JAVA_FRAMES_H

#include <stdbool.h>
#include <stdint.h>

/* Offsets in bytes. */
struct arch_frame_slots {
    /* From the sp of the caller. */
    int return_address;
    int saved_fp;
    /* From the fp of an interpreted frame. */
    int frame_end;
    int sender_sp;
    int method;
    int locals;
    int bytecode_pointer;
};

struct arch_frame_slots arch_frame_slots(int jdk_version);

/* The register in which the interpreter keeps its bytecode pointer, from a ucontext_t. */
uintptr_t arch_bytecode_pointer(const void *context);

/* Whether the stub at `pc` is the one that a virtual thread returns to for more of its frames. */
bool arch_is_return_barrier(uintptr_t pc);

#endif
