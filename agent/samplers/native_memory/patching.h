/* Puts the hooks into the import tables of the loaded libraries, and takes them out again. */
#ifndef AGENT_SAMPLERS_NATIVE_MEMORY_PATCHING_H
#define AGENT_SAMPLERS_NATIVE_MEMORY_PATCHING_H

/* From now on, a library that the JVM loads is patched before its first function is called. */
void patching_start(void);

/* Patches the libraries that other code has loaded. Cheap when there are none. */
void patching_catch_up(void);

void patching_stop(void);

#endif
