/* The Java code that the build puts into the library, so that the agent is one file. */
#ifndef AGENT_REQUESTS_EMBEDDED_H
#define AGENT_REQUESTS_EMBEDDED_H

#include "agent/core/embedded_file.h"

/* Three classes for the boot loader, and two jars for the private one. */
extern const struct embedded_file embedded_token_class, embedded_hooks_class, embedded_loader_class,
    embedded_agent_jar, embedded_asm_jar;

#endif
