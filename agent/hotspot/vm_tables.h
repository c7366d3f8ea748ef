/*
 * Looks names up in the tables that libjvm exports for debuggers. A name such as "Method::_code"
 * may list other spellings after "|"; the first that this JVM has is taken.
 */
#ifndef AGENT_HOTSPOT_VM_TABLES_H
#define AGENT_HOTSPOT_VM_TABLES_H

#include <jni.h>
#include <stdbool.h>
#include <stdint.h>

#include "agent/hotspot/handler/fields.h"

/* Returns false if the JVM is not HotSpot. */
bool vm_tables_open(JavaVM *vm);

/* An exported symbol of libjvm, or NULL. */
void *vm_export(const char *name);

/* Sets addresses[i] to the internal symbol of libjvm that starts with prefixes[i], or to 0. */
void vm_symbols_find(const char *const *prefixes, uintptr_t *addresses, size_t count);

/* These return ABSENT if there is no such name. */
int vm_field_offset(const char *names);
int vm_type_size(const char *names);
int vm_constant(const char *name);

/* The address of a static field, or 0. */
uintptr_t vm_static_address(const char *names);

/* The word in a static field, or 0 if there is no such field. */
uintptr_t vm_static_word(const char *names);

/* The value of a -XX: flag, or NULL. */
void *vm_flag(const char *name);

bool vm_flag_is_on(const char *name);

#endif
