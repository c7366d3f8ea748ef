/*
 * Shortens a TLAB of JDK 8, so that the first object beyond a chosen point calls the allocator.
 *
 * That JVM does not know of the cut. So the part that is cut off holds a dummy object, like those
 * with which the JVM fills a TLAB that it gives up. A collection or the thread's end may then come
 * at any time, and finds a heap that it can walk.
 *
 * All but tlab_cut_open run on the TLAB's thread, inside the JVM, where no safepoint can begin.
 */
#ifndef AGENT_HOTSPOT_TLAB_CUT_H
#define AGENT_HOTSPOT_TLAB_CUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/*
 * Takes CollectedHeap::fill_with_object and ThreadLocalAllocBuffer::fill. Returns false if this
 * JVM's TLABs must not be cut.
 */
bool tlab_cut_open(uintptr_t fill_with_object, uintptr_t set_up_tlab);

/* Leaves the thread's uncut TLAB `bytes` of free room, unless it has less. */
void tlab_cut(uintptr_t thread, size_t bytes);

/* What is cut off the calling thread's TLAB, between tlab_cut and tlab_cut_undo; else 0. */
size_t tlab_cut_hidden_bytes(void);

/* Gives the TLAB its whole size back. */
void tlab_cut_undo(uintptr_t thread);

/* Takes an object's memory from the TLAB, as the JVM does. Returns NULL if it does not fit. */
void *tlab_allocate(uintptr_t thread, size_t bytes);

#endif
