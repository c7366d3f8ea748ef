#ifndef AGENT_ARCH_MACHINE_FRAME_H
#define AGENT_ARCH_MACHINE_FRAME_H

#include <stdint.h>

/* The registers that place a frame on a stack. */
struct machine_frame {
    uintptr_t pc;
    uintptr_t sp;
    uintptr_t fp;
    uintptr_t link; /* the link register of an interrupted frame, with no signature; otherwise 0 */
};

#endif
