#include "tests/unit/heap/dump_writer.h"

#include "analyzer/heap/hprof/format.h"

/* A class's id is also that of its name. */
enum text {
    ROOTS = 1,
    NODE,
    NODE_ARRAY,
    UNSAFE,
    INDEX_SCALE,
    BASE_OFFSET,
    FIRST_FIELD,
    TEXT_END = FIRST_FIELD + MAX_EDGES_PER_NODE,
};

static const char *const TEXTS[TEXT_END] = {
    "",
    "Roots",
    "Node",
    "[LNode;",
    "sun/misc/Unsafe",
    "ARRAY_OBJECT_INDEX_SCALE",
    "ARRAY_INT_BASE_OFFSET",
    "f0",
    "f1",
    "f2",
    "f3",
};

enum {
    ID_STEP = 8,
    FIRST_OBJECT_ID = 4096,
    ADDRESS_PRIME = 67, /* above MAX_NODES, so that multiplying by less shuffles addresses */
};

static void put(struct written_dump *dump, uint64_t value, unsigned size)
{
    while (size-- > 0) {
        dump->bytes[dump->size++] = (uint8_t)(value >> 8 * size);
    }
}

static void put_id(struct written_dump *dump, uint64_t id)
{
    put(dump, id * ID_STEP, dump->id_size);
}

static void put_text(struct written_dump *dump, const char *text)
{
    memcpy(dump->bytes + dump->size, text, strlen(text));
    dump->size += strlen(text);
}

/* Returns where its length goes. */
static size_t begin_record(struct written_dump *dump, enum hprof_record_tag tag)
{
    put(dump, tag, 1);
    put(dump, 0, 8);
    return dump->size - 4;
}

static void end_record(struct written_dump *dump, size_t length_offset)
{
    size_t end = dump->size;
    dump->size = length_offset;
    put(dump, end - length_offset - 4, 4);
    dump->size = end;
}

static void put_names(struct written_dump *dump)
{
    for (unsigned text = ROOTS; text < TEXT_END; text++) {
        size_t record = begin_record(dump, HPROF_TEXT);
        put_id(dump, text);
        put_text(dump, TEXTS[text]);
        end_record(dump, record);
    }
    for (unsigned class = ROOTS; class <= UNSAFE; class ++) {
        size_t record = begin_record(dump, HPROF_LOAD_CLASS);
        for (int twice = 0; twice < 2; twice++) {
            put(dump, class, 4);
            put_id(dump, class);
        }
        end_record(dump, record);
    }
}

static void begin_object(struct written_dump *dump, enum hprof_heap_tag tag, uint64_t id)
{
    put(dump, tag, 1);
    put_id(dump, id);
    put(dump, 0, 4);
}

static void begin_class(struct written_dump *dump, enum text name, unsigned static_count)
{
    begin_object(dump, HPROF_CLASS, name);
    for (int link = 0; link < HPROF_CLASS_LINKS; link++) {
        put_id(dump, 0);
    }
    put(dump, 0, 4 + 2);
    put(dump, static_count, 2);
}

static void put_field(struct written_dump *dump, unsigned name, enum hprof_type type)
{
    put_id(dump, name);
    put(dump, type, 1);
}

static uint64_t id_of(uint32_t object, uint32_t shuffle)
{
    return FIRST_OBJECT_ID + (uint64_t)(object * shuffle % ADDRESS_PRIME) * WRITTEN_NODE_SIZE;
}

/* 0 for a field that the node does not use. */
static uint64_t target_of(const struct heap_graph *graph, uint32_t node, uint32_t field,
                          uint32_t shuffle)
{
    uint32_t edge = graph->first_edge[node] + field;
    return edge < graph->first_edge[node + 1] ? id_of(graph->targets[edge], shuffle) : 0;
}

static void put_classes(struct written_dump *dump, const struct heap_graph *graph, uint32_t shuffle)
{
    begin_class(dump, ROOTS, MAX_EDGES_PER_NODE);
    for (uint32_t field = 0; field < MAX_EDGES_PER_NODE; field++) {
        put_field(dump, FIRST_FIELD + field, HPROF_OBJECT);
        put_id(dump, target_of(graph, graph->object_count, field, shuffle));
    }
    put(dump, 0, 2);

    begin_class(dump, NODE, 0);
    put(dump, MAX_EDGES_PER_NODE, 2);
    for (uint32_t field = 0; field < MAX_EDGES_PER_NODE; field++) {
        put_field(dump, FIRST_FIELD + field, HPROF_OBJECT);
    }

    begin_class(dump, NODE_ARRAY, 0);
    put(dump, 0, 2);

    begin_class(dump, UNSAFE, 2);
    put_field(dump, INDEX_SCALE, HPROF_INT);
    put(dump, 4, 4);
    put_field(dump, BASE_OFFSET, HPROF_INT);
    put(dump, 16, 4);
    put(dump, 0, 2);
}

static void put_object(struct written_dump *dump, const struct heap_graph *graph, uint32_t object,
                       uint32_t shuffle)
{
    if (object % 2 == 1) {
        begin_object(dump, HPROF_OBJECT_ARRAY, id_of(object, shuffle));
        put(dump, MAX_EDGES_PER_NODE, 4);
        put_id(dump, NODE_ARRAY);
    } else {
        begin_object(dump, HPROF_INSTANCE, id_of(object, shuffle));
        put_id(dump, NODE);
        put(dump, (uint64_t)MAX_EDGES_PER_NODE * dump->id_size, 4);
    }
    for (uint32_t field = 0; field < MAX_EDGES_PER_NODE; field++) {
        put_id(dump, target_of(graph, object, field, shuffle));
    }
}

void dump_write(struct written_dump *dump, const struct heap_graph *graph, unsigned seed)
{
    dump->size = 0;
    dump->id_size = random_below(&seed, 2) ? 8 : 4;
    uint32_t shuffle = 1 + random_below(&seed, ADDRESS_PRIME - 1);
    put_text(dump, HPROF_MAGIC "2");
    put(dump, 0, 1);
    put(dump, dump->id_size, 4);
    put(dump, 0, 8);
    put_names(dump);

    dump->last_segment = begin_record(dump, HPROF_HEAP_SEGMENT);
    put_classes(dump, graph, shuffle);
    for (uint32_t object = 0; object < graph->object_count; object++) {
        if (random_below(&seed, 8) == 0) {
            end_record(dump, dump->last_segment);
            dump->last_segment = begin_record(dump, HPROF_HEAP_SEGMENT);
        }
        put_object(dump, graph, object, shuffle);
    }
    end_record(dump, dump->last_segment);
    begin_record(dump, HPROF_HEAP_END);
}
