/* Survives reads of memory that is not there. Every other fault goes on to the JVM. */
#ifndef AGENT_CORE_HANDLER_FAULT_H
#define AGENT_CORE_HANDLER_FAULT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Puts our SIGSEGV and SIGBUS handlers before the JVM's, once and for good. */
void fault_handlers_install(void);

/* Whether no other handler has been installed over ours. */
bool fault_handlers_are_first(void);

/* Installs ours again, on top, if fault_handlers_are_first has said no. For one thread only. */
void fault_handlers_return_to_front(void);

/*
 * Runs work(argument), and returns false if it faulted or could not be guarded. `work` is abandoned
 * at the fault, so it must hold no lock. Calls may nest.
 */
bool fault_guard(void (*work)(void *), void *argument);

/* Copies `size` bytes from `address`, and returns false if they cannot be read. */
bool fault_copy(void *out, uintptr_t address, size_t size);

#endif
