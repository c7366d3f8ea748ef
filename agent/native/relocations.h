/* The places where a loaded library keeps the addresses of the functions that it imports. */
#ifndef AGENT_NATIVE_RELOCATIONS_H
#define AGENT_NATIVE_RELOCATIONS_H

#include <link.h>
#include <stdbool.h>

struct relocation {
    const char *name;
    void *_Atomic *place;
    bool may_be_lazy;     /* the loader may bind it at the first call */
    void *own_definition; /* NULL unless the library has such a function itself */
};

typedef void relocation_visitor(const struct relocation *relocation, void *context);

/* Visits each relocation that has a name. The library must stay loaded meanwhile. */
void relocations_visit(const struct link_map *library, relocation_visitor *visit, void *context);

#endif
