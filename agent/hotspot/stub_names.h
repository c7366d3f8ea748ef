/* Names the generated code that is no Java method. For the writer thread. */
#ifndef AGENT_HOTSPOT_STUB_NAMES_H
#define AGENT_HOTSPOT_STUB_NAMES_H

#include <jvmti.h>
#include <stdint.h>

#define STUB_NAME_SIZE 64

void stub_name(char name[STUB_NAME_SIZE], jvmtiEnv *jvmti, uintptr_t pc);

/* JVMTI's DynamicCodeGenerated callback, which stub_name enables while it needs it. */
void JNICALL stub_names_on_code(jvmtiEnv *jvmti, const char *name, const void *address,
                                jint length);

#endif
