/* Properties of the reader and the holders, on random graphs written as HPROF. */
#include "analyzer/heap/views/holdings.h"
#include "tests/unit/heap/dump_writer.h"
#include "tests/unit/heap/exercise.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

enum {
    GRAPH_COUNT = 500,
    DAMAGE_COUNT = 2000,
    CLASS_COUNT = 4, /* their mirrors come before the graph's objects */
    END_RECORD_SIZE = 9,
};

struct sample {
    struct random_graph random;
    struct written_dump file;
    struct heap heap;
};

static struct sample sample;

static void write_sample(unsigned seed)
{
    random_graph_make(&sample.random, seed);
    dump_write(&sample.file, &sample.random.graph, seed);
}

static bool load_sample(size_t size)
{
    struct error error = {0};
    return heap_from_bytes(&sample.heap, (struct bytes){sample.file.bytes, size}, &error);
}

static void load_whole_sample(unsigned seed)
{
    write_sample(seed);
    assert_true(load_sample(sample.file.size));
}

static uint64_t bytes_of(const bool *is_member)
{
    uint64_t bytes = 0;
    for (uint32_t object = 0; object < sample.random.graph.object_count; object++) {
        bytes += is_member[object] ? WRITTEN_NODE_SIZE : 0;
    }
    return bytes;
}

static void retained_sizes_survive_the_file(void **state)
{
    (void)state;
    for (unsigned seed = 0; seed < GRAPH_COUNT; seed++) {
        load_whole_sample(seed);
        assert_true(sample.heap.dump.is_complete);
        assert_int_equal(sample.heap.dump.warnings.count, 0);
        for (uint32_t object = 0; object < sample.random.graph.object_count; object++) {
            bool is_lost[MAX_NODES];
            naive_dominated(&sample.random.graph, object, is_lost);
            assert_int_equal(sample.heap.tree.retained[CLASS_COUNT + object], bytes_of(is_lost));
        }
        heap_release(&sample.heap);
    }
}

static uint64_t bytes_held_by(const struct heap_holdings *holdings, uint32_t field)
{
    char name[sizeof "Roots.f4294967295"];
    snprintf(name, sizeof name, "Roots.f%u", field);
    for (size_t i = 0; i < holdings->parts.count; i++) {
        if (strcmp(holdings->parts.items[i].name, name) == 0) {
            return holdings->parts.items[i].bytes;
        }
    }
    return 0;
}

/* Of several fields with the same object, the first has it. */
static void a_static_field_holds_what_its_object_dominates(void **state)
{
    (void)state;
    for (unsigned seed = 0; seed < GRAPH_COUNT; seed++) {
        load_whole_sample(seed);
        struct heap_holdings holdings;
        assert_true(heap_holdings_find(&holdings, &sample.heap));

        const struct heap_graph *graph = &sample.random.graph;
        uint32_t first = graph->first_edge[graph->object_count];
        bool is_taken[MAX_NODES] = {0};
        for (uint32_t edge = first; edge < graph->first_edge[graph->object_count + 1]; edge++) {
            uint32_t object = graph->targets[edge];
            bool is_lost[MAX_NODES];
            naive_dominated(graph, object, is_lost);
            assert_int_equal(bytes_held_by(&holdings, edge - first),
                             is_taken[object] ? 0 : bytes_of(is_lost));
            is_taken[object] = true;
        }
        heap_holdings_release(&holdings);
        heap_release(&sample.heap);
    }
}

static uint32_t count_holders(uint32_t object)
{
    const struct heap_graph *graph = &sample.random.graph;
    bool is_start[MAX_NODES] = {0};
    for (uint32_t edge = graph->first_edge[graph->object_count];
         edge < graph->first_edge[graph->object_count + 1]; edge++) {
        is_start[graph->targets[edge]] = true;
    }
    uint32_t count = 0;
    for (uint32_t start = 0; start < graph->object_count; start++) {
        bool is_reached[MAX_NODES];
        if (is_start[start]) {
            naive_reach(graph, start, is_start, is_reached);
            count += is_reached[object];
        }
    }
    return count;
}

static void a_name_says_how_many_holders_share_an_object(void **state)
{
    (void)state;
    for (unsigned seed = 0; seed < GRAPH_COUNT; seed++) {
        load_whole_sample(seed);
        struct heap_holdings holdings;
        assert_true(heap_holdings_find(&holdings, &sample.heap));
        for (size_t i = 0; i < holdings.parts.count; i++) {
            const struct heap_holding *part = &holdings.parts.items[i];
            for (uint32_t object = 0; object < sample.random.graph.object_count; object++) {
                if (holdings.id_of[CLASS_COUNT + object] == part->id) {
                    assert_int_equal(strstr(part->name, "shared by") != NULL,
                                     count_holders(object) > 1);
                    assert_int_equal(strstr(part->name, "and others") != NULL,
                                     count_holders(object) > 2);
                }
            }
        }
        heap_holdings_release(&holdings);
        heap_release(&sample.heap);
    }
}

static void a_longer_piece_of_a_file_gives_no_fewer_objects(void **state)
{
    (void)state;
    write_sample(1);
    uint32_t objects = 0;
    for (size_t size = 0; size < sample.file.size; size++) {
        if (load_sample(size)) {
            assert_false(sample.heap.dump.is_complete);
            assert_non_null(strstr(sample.heap.dump.warnings.items[0], "cut off"));
        }
        assert_true(sample.heap.dump.graph.object_count >= objects);
        objects = sample.heap.dump.graph.object_count;
        heap_release(&sample.heap);
    }
    assert_int_equal(objects, CLASS_COUNT + sample.random.graph.object_count);
}

static void reads_a_segment_whose_length_was_never_written(void **state)
{
    (void)state;
    write_sample(1);
    memset(sample.file.bytes + sample.file.last_segment, 0, 4);
    assert_true(load_sample(sample.file.size - END_RECORD_SIZE));
    assert_false(sample.heap.dump.is_complete);
    assert_int_equal(sample.heap.dump.graph.object_count,
                     CLASS_COUNT + sample.random.graph.object_count);
    heap_release(&sample.heap);
}

static void damage_gives_a_sound_answer_or_a_cause(void **state)
{
    (void)state;
    for (unsigned round = 0; round < DAMAGE_COUNT; round++) {
        unsigned seed = round;
        write_sample(seed);
        for (uint32_t left = random_below(&seed, 6); left > 0; left--) {
            uint32_t offset = random_below(&seed, (uint32_t)sample.file.size);
            sample.file.bytes[offset] ^= (uint8_t)(1U << random_below(&seed, 8));
        }
        assert_true(heap_exercise((struct bytes){sample.file.bytes, sample.file.size}));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(retained_sizes_survive_the_file),
        cmocka_unit_test(a_static_field_holds_what_its_object_dominates),
        cmocka_unit_test(a_name_says_how_many_holders_share_an_object),
        cmocka_unit_test(a_longer_piece_of_a_file_gives_no_fewer_objects),
        cmocka_unit_test(reads_a_segment_whose_length_was_never_written),
        cmocka_unit_test(damage_gives_a_sound_answer_or_a_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
