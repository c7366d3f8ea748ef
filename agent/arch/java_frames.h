/* How HotSpot lays out frames and references on this processor. Safe in signal handlers. */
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
    /* From the fp of the stub through which the JVM calls Java. */
    int call_wrapper;
};

struct arch_frame_slots arch_frame_slots(int jdk_version);

/* The JVM's tables do not describe everything, so no other JDK is assumed to be like these. */
bool arch_is_tested_jdk(int jdk_version);

/* The register in which the interpreter keeps its bytecode pointer, from a ucontext_t. */
uintptr_t arch_bytecode_pointer(const void *context);

/* Whether the stub at `pc` is the one that a virtual thread returns to for more of its frames. */
bool arch_is_return_barrier(uintptr_t pc);

/*
 * C1 calls the JVM from slow paths at the end of a method, some without debug information. If `pc`
 * is the return address of such a call, gives the place in the main path where the code goes on.
 * Otherwise gives 0. The method's code lies between `start` and `end`.
 */
uintptr_t arch_place_after_slow_path(uintptr_t pc, uintptr_t start, uintptr_t end);

/* Generational ZGC keeps a reference shifted, above bits of its own. This gives the address. */
uintptr_t arch_zgc_address(uintptr_t reference);

#endif
