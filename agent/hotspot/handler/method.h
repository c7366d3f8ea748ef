/* Reads HotSpot's Method objects. Use inside fault_guard. */
#ifndef AGENT_HOTSPOT_HANDLER_METHOD_H
#define AGENT_HOTSPOT_HANDLER_METHOD_H

#include <stdbool.h>
#include <stdint.h>

#include "agent/core/handler/frames.h"

/* The value that is the same for every Method, and differs for other objects. */
uintptr_t method_signature(uintptr_t method);

/* The method's jmethodID, or 0 if none was made; its class is then noted in unnamed_classes. */
uintptr_t method_id(uintptr_t method);

/*
 * The Method of a jmethodID, or 0 if it was unloaded. Where ids are numbers, it is also 0 unless
 * method_id or method_note_class has met the method, and has met none since that took its place.
 */
uintptr_t method_of_id(uintptr_t id);

/* Makes those of a class's methods that have ids known to method_of_id. */
void method_note_class(uintptr_t klass);

/* Its ConstantPool. */
uintptr_t method_constants(uintptr_t method);

bool method_has_name(uintptr_t method, const char *name);

/* The byte at index `bci` of the method's code, or -1 if there is none. */
int method_bytecode(uintptr_t method, int32_t bci);

/*
 * Describes an interpreted frame from its two slots. `live_pointer`, from a register, is preferred
 * where it lies in the method. Returns false if `method` is no Method.
 */
bool method_interpreted_frame(struct frame *out, uintptr_t method, uintptr_t saved_pointer,
                              uintptr_t live_pointer);

#endif
