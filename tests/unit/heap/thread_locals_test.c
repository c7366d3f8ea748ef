/* The holders of ThreadLocals that no static field has, in a dump that is built by hand. */
#include "analyzer/heap/column.h"
#include "analyzer/heap/views/holdings.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#define NODE_COUNT (OBJECT_COUNT + 1)

enum class {
    PLAIN_CLASS,
    ENTRY_CLASS,
    VALUE_CLASS,
};

/* The first thread has two values, and the second has one. */
enum object {
    FIRST_THREAD,
    FIRST_MAP,
    FIRST_TABLE,
    ENTRY_A,
    ENTRY_B,
    SECOND_THREAD,
    SECOND_MAP,
    SECOND_TABLE,
    ENTRY_C,
    VALUE_A,
    VALUE_B,
    VALUE_C,
    SHARED,
    OBJECT_COUNT,
    ROOT = OBJECT_COUNT,
};

/* In the order of their sources. */
static const struct {
    enum object source;
    enum object target;
} EDGES[] = {
    {FIRST_THREAD, FIRST_MAP},   {FIRST_MAP, FIRST_TABLE}, {FIRST_TABLE, ENTRY_A},
    {FIRST_TABLE, ENTRY_B},      {ENTRY_A, VALUE_A},       {ENTRY_B, VALUE_B},
    {SECOND_THREAD, SECOND_MAP}, {SECOND_THREAD, SHARED},  {SECOND_MAP, SECOND_TABLE},
    {SECOND_TABLE, ENTRY_C},     {ENTRY_C, VALUE_C},       {VALUE_A, SHARED},
    {ROOT, FIRST_THREAD},        {ROOT, SECOND_THREAD},
};

static struct heap heap;
static struct heap_holdings holdings;

static uint32_t name_of(const char *text)
{
    return interner_add(&heap.dump.names, text, strlen(text));
}

static void add_class(const char *name, enum heap_role role)
{
    struct heap_class class = {name_of(name), NO_ID, NO_ID, .role = role};
    assert_true(ARRAY_APPEND(&heap.dump.classes, class));
}

static void add_thread(enum object thread, const char *name)
{
    struct heap_root root = {thread, name_of(name), NO_ID, HEAP_ROOT_THREAD};
    assert_true(ARRAY_APPEND(&heap.dump.roots, root));
}

/* Every reference is a field named "value". */
static void add_objects(struct heap_dump *dump)
{
    dump->graph = (struct heap_graph){
        .object_count = OBJECT_COUNT,
        .words = heap_column_allocate(OBJECT_COUNT, sizeof(uint32_t)),
        .first_edge = heap_column_allocate(NODE_COUNT + 1, sizeof(uint32_t)),
        .targets = heap_column_allocate(COUNT_OF(EDGES), sizeof(uint32_t)),
    };
    dump->class_of = heap_column_allocate(OBJECT_COUNT, sizeof(uint32_t));
    dump->edge_field = heap_column_allocate(COUNT_OF(EDGES), sizeof(uint16_t));
    assert_true(ARRAY_APPEND(&dump->field_names, name_of("value")));

    uint32_t edge = 0;
    for (uint32_t node = 0; node < NODE_COUNT; node++) {
        for (; edge < COUNT_OF(EDGES) && EDGES[edge].source == node; edge++) {
            dump->graph.targets[edge] = EDGES[edge].target;
        }
        dump->graph.first_edge[node + 1] = edge;
    }
    dump->class_of[ENTRY_A] = dump->class_of[ENTRY_B] = dump->class_of[ENTRY_C] = ENTRY_CLASS;
    dump->class_of[VALUE_A] = dump->class_of[VALUE_B] = dump->class_of[VALUE_C] = VALUE_CLASS;
}

static int analyse(void **state)
{
    (void)state;
    add_class("app.Plain", HEAP_PLAIN);
    add_class("java.lang.ThreadLocal$ThreadLocalMap$Entry", HEAP_THREAD_LOCAL_ENTRY);
    add_class("java.util.HashMap", HEAP_PLAIN);
    add_thread(FIRST_THREAD, "thread \"first\"");
    add_thread(SECOND_THREAD, "thread \"second\"");
    add_objects(&heap.dump);
    assert_true(heap_dominators_find(&heap.tree, &heap.dump.graph, NULL));
    assert_true(heap_ownership_find(&heap.ownership, &heap.dump, &heap.tree, NULL));
    assert_true(heap_holdings_find(&holdings, &heap));
    return 0;
}

static int release(void **state)
{
    (void)state;
    heap_holdings_release(&holdings);
    heap_release(&heap);
    return 0;
}

static const struct heap_holding *part_with(enum object object)
{
    const struct heap_holding *part = holdings.parts.items;
    while (part->id != holdings.id_of[object]) {
        part++;
    }
    return part;
}

static void a_thread_with_several_values_counts_once(void **state)
{
    (void)state;
    assert_string_equal(part_with(VALUE_A)->name, "ThreadLocal<java.util.HashMap>");
    assert_int_equal(part_with(VALUE_A)->objects, 3);
    assert_int_equal(part_with(VALUE_A)->thread_count, 2);
}

static void a_sharer_keeps_its_whole_name(void **state)
{
    (void)state;
    assert_string_equal(part_with(SHARED)->name,
                        "Plain shared by ThreadLocal<java.util.HashMap> and thread \"second\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_thread_with_several_values_counts_once),
        cmocka_unit_test(a_sharer_keeps_its_whole_name),
    };
    return cmocka_run_group_tests(tests, analyse, release);
}
