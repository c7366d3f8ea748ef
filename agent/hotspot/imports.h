/* Redirects the calls that the JDK's libraries make to other libraries. */
#ifndef AGENT_HOTSPOT_IMPORTS_H
#define AGENT_HOTSPOT_IMPORTS_H

#include <stdbool.h>

/* Makes libjvm call `replacement` for the function `name`, for good. Returns false if it cannot. */
bool imports_redirect(const char *name, void *replacement);

/* The same for another library that is loaded already, such as "libjava.so". */
bool imports_redirect_in(const char *library_name, const char *name, void *replacement);

#endif
