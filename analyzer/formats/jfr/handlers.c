#include "analyzer/formats/jfr/handlers.h"

#include "base/array.h"

#include <string.h>

const struct event_handler *event_handler_named(const char *name)
{
    static const struct event_handler *const tables[] = {CALL_HANDLERS,   EXPORTED_REQUEST_HANDLERS,
                                                         GC_HANDLERS,     JVM_HANDLERS,
                                                         MEMORY_HANDLERS, SETTINGS_HANDLERS};

    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        for (const struct event_handler *handler = tables[i]; handler->name; handler++) {
            if (strcmp(handler->name, name) == 0) {
                return handler;
            }
        }
    }
    return NULL;
}
