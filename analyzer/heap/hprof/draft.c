#include "analyzer/heap/hprof/draft.h"

#include <stdlib.h>

uint32_t draft_name(struct draft *draft, const char *text)
{
    return interner_add(&draft->dump->names, text, strlen(text));
}

bool draft_warn(struct draft *draft, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const char *warning = arena_format_list(&draft->dump->arena, format, values);
    va_end(values);
    return !draft->dump->arena.failed && ARRAY_APPEND(&draft->dump->warnings, warning);
}

bool draft_add_object(struct draft *draft, uint64_t id, uint32_t class, uint32_t length)
{
    return ARRAY_APPEND(&draft->ids, id) && ARRAY_APPEND(&draft->class_of, class) &&
           ARRAY_APPEND(&draft->lengths, length) &&
           ARRAY_APPEND(&draft->first_edge, (uint32_t)draft->target_ids.count);
}

void draft_release(struct draft *draft)
{
    hprof_scanner_close(&draft->scanner);
    hprof_symbols_release(&draft->symbols);
    hprof_addresses_release(&draft->addresses);
    interner_release(&draft->class_ids);
    free(draft->classes.items);
    free(draft->fields.items);
    free(draft->slots.items);
    free(draft->ids.items);
    free(draft->class_of.items);
    free(draft->lengths.items);
    free(draft->first_edge.items);
    free(draft->target_ids.items);
    free(draft->edge_fields.items);
    free(draft->referent_ids.items);
    free(draft->roots.items);
}
