/* Warns of what the JVM leaves out of a dump that is whole. */
#include "analyzer/heap/column.h"
#include "analyzer/heap/hprof/draft.h"
#include "base/units.h"

#include <stdlib.h>

/* A record's length has 32 bits, and HotSpot cuts an array to fit. What it leaves over for the
 * record's own fields and for rounding is less than this. */
#define MAX_RECORD_SLACK 40

static bool is_cut(const struct draft *draft, uint32_t object)
{
    uint32_t index = draft->class_of.items[object];
    if ((index & HEAP_MIRROR_BIT) || !draft->classes.items[index].is_array) {
        return false;
    }
    uint64_t element_size =
        hprof_type_size(index < HPROF_TYPE_COUNT ? index : HPROF_OBJECT, draft->scanner.id_size);
    return draft->lengths.items[object] * element_size > UINT32_MAX - MAX_RECORD_SLACK;
}

/* `position` is the array's among the objects by address. */
static bool warn_of_cut_array(struct draft *draft, uint32_t position)
{
    const struct hprof_addresses *addresses = &draft->addresses;
    struct heap_dump *dump = draft->dump;
    uint32_t object = addresses->sorted[position];
    uint32_t index = draft->class_of.items[object];
    const char *bound = "";
    if (position + 1 < addresses->count) {
        uint64_t room = addresses->ids[addresses->sorted[position + 1]] - addresses->ids[object];
        bound = arena_format(&dump->arena, " By the next object's address, it takes at most %s.",
                             quantity_format((double)room, UNIT_BYTES).text);
    }
    return draft_warn(draft,
                      "The JVM cut a %s to %s elements, as an array can take only 4 GiB in a dump. "
                      "Its size, and that of its holder, are too small%s.%s",
                      heap_text(dump, dump->classes.items[index].name),
                      quantity_format(draft->lengths.items[object], UNIT_COUNT).text,
                      dump->classes.items[index].role == HEAP_PRIMITIVE_ARRAY
                          ? ""
                          : ", and what only its other elements refer to has no holder",
                      bound);
}

bool draft_warn_of_cut_arrays(struct draft *draft)
{
    const uint32_t min_cut_length = (UINT32_MAX - MAX_RECORD_SLACK) / sizeof(uint64_t);
    bool has_long_array = false; /* spares most dumps a pass in the order of addresses */
    for (size_t object = 0; object < draft->lengths.count; object++) {
        has_long_array |= draft->lengths.items[object] >= min_cut_length;
    }
    for (uint32_t i = 0; has_long_array && i < draft->addresses.count; i++) {
        if (is_cut(draft, draft->addresses.sorted[i]) && !warn_of_cut_array(draft, i)) {
            return false;
        }
    }
    return true;
}

/* Whether a virtual thread's frames lie in the heap, and not on a carrier's stack. */
static bool is_unmounted(const struct heap_dump *dump, uint32_t thread)
{
    return heap_follow(dump, thread, "carrierThread") == NO_ID &&
           heap_follow(dump, heap_follow(dump, thread, "cont"), "tail") != NO_ID;
}

static uint32_t class_named(const struct heap_dump *dump, const char *name)
{
    for (uint32_t index = 0; index < dump->classes.count; index++) {
        if (strcmp(heap_text(dump, dump->classes.items[index].name), name) == 0) {
            return index;
        }
    }
    return NO_ID;
}

/* A JVM that writes the locals of an unmounted virtual thread also lists the thread as a root. */
bool draft_warn_of_virtual_threads(struct draft *draft)
{
    const struct heap_dump *dump = draft->dump;
    uint32_t virtual_thread = class_named(dump, "java.lang.VirtualThread");
    if (virtual_thread == NO_ID || !dump->is_complete) {
        return true;
    }
    bool *is_listed = heap_column_allocate(dump->graph.object_count, sizeof *is_listed);
    if (is_listed == NULL) {
        return false;
    }
    for (size_t i = 0; i < dump->roots.count; i++) {
        is_listed[dump->roots.items[i].object] |= dump->roots.items[i].kind == HEAP_ROOT_THREAD;
    }
    uint32_t count = 0;
    for (uint32_t object = 0; object < dump->graph.object_count; object++) {
        count += dump->class_of[object] == virtual_thread && !is_listed[object] &&
                 is_unmounted(dump, object);
    }
    free(is_listed);
    return count == 0 ||
           draft_warn(draft,
                      "The dump lacks the local variables of %s parked virtual thread%s, as JDK 21 "
                      "does not write them. What only they hold has no holder here; --view classes "
                      "still counts it. A dump from JDK 25 has them.",
                      quantity_format(count, UNIT_COUNT).text, plural_s(count));
}
