/* Redirects the calls that libjvm makes to other libraries. */
#ifndef AGENT_HOTSPOT_IMPORTS_H
#define AGENT_HOTSPOT_IMPORTS_H

#include <stdbool.h>

/* Makes libjvm call `replacement` for the function `name`, for good. Returns false if it cannot. */
bool imports_redirect(const char *name, void *replacement);

#endif
