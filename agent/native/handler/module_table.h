/* Where the loaded libraries are, for signal handlers. One thread publishes; any may look up. */
#ifndef AGENT_NATIVE_HANDLER_MODULE_TABLE_H
#define AGENT_NATIVE_HANDLER_MODULE_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MODULE_TABLE_CAPACITY 2048

struct module_range {
    uintptr_t start;
    uintptr_t end;
    uintptr_t eh_frame_header; /* or 0 */
    /*
     * Another library can take this one's place before the next refresh. It is still there if the
     * word at `mark_address` is `mark`. The address is 0 for those that are never unloaded.
     */
    uintptr_t mark_address;
    uint64_t mark;
    uint32_t id;
};

/* The unpublished table, to fill in order of address. */
struct module_range *module_table_draft(void);

void module_table_publish(size_t count);

/* Copies the published range that holds `pc`, if there is one and it is still loaded. */
bool module_table_find(uintptr_t pc, struct module_range *out);

#endif
