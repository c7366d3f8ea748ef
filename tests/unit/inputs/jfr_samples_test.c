/* Planted stacks and samples read back exactly: from a small chunk and from one that is decoded on
 * several threads, with each sample kept and with repeats merged. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "jfr/jdk_types.h"
#include "tests/unit/inputs/loading.h"

#define START_NS INT64_C(1700000000000000000)

enum {
    METHOD_COUNT = 63,
    MAX_DEPTH = 150,
    THREAD_COUNT = 3,
    SAMPLES_PER_STACK = 8,
    UNUSED_STACK_STEP = 5,
    TRUNCATED_STACK_STEP = 7,
};

struct planted_frame {
    int64_t method;
    int64_t line;
    int64_t bytecode_index;
};

/* Keys and numbers take every length from one byte to nine. */
static int64_t key_of(int64_t method)
{
    return (int64_t)1 << method;
}

static size_t depth_of(size_t stack)
{
    return 1 + stack * 37 % MAX_DEPTH;
}

/* The leaf's line tells which stack it is. */
static struct planted_frame frame_of(size_t stack, size_t index)
{
    uint64_t random = stack * MAX_DEPTH + index;
    int64_t method = (int64_t)loading_random(&random, METHOD_COUNT);
    int64_t line = (int64_t)loading_random(&random, 40) * 9 - 1;

    return (struct planted_frame){method, index == 0 ? (int64_t)stack + 1 : line,
                                  (int64_t)loading_random(&random, 4) - 1};
}

static void add_constants(struct jfr_writer *writer, size_t stack_count)
{
    for (int64_t method = 0; method < METHOD_COUNT; method++) {
        jfr_writer_constant(writer, JFR_SYMBOL, (uint64_t)method + 1);
        jfr_writer_string(writer, (char[]){(char)('0' + method), '\0'});
        jfr_writer_constant(writer, JFR_METHOD, (uint64_t)key_of(method));
        JFR_WRITE(writer, 0, method + 1, 0, 0, 0);
    }
    for (int64_t thread = 1; thread <= THREAD_COUNT; thread++) {
        jfr_writer_constant(writer, JFR_THREAD, (uint64_t)thread);
        jfr_writer_string(writer, "worker");
        JFR_WRITE(writer, thread, 0 /* no Java name */, 0);
    }
    for (size_t stack = 0; stack < stack_count; stack++) {
        jfr_writer_constant(writer, JFR_STACK_TRACE, stack + 1);
        JFR_WRITE(writer, stack % TRUNCATED_STACK_STEP == 0, (int64_t)depth_of(stack));
        for (size_t i = 0; i < depth_of(stack); i++) {
            struct planted_frame frame = frame_of(stack, i);
            JFR_WRITE(writer, key_of(frame.method), frame.line, frame.bytecode_index, 0);
        }
    }
}

/* Adds each sample's bytes to `bytes`, which goes by stack and thread. */
static void add_samples(struct jfr_writer *writer, size_t stack_count, int64_t *bytes)
{
    uint64_t random = 1;

    for (size_t i = 0; i < stack_count * SAMPLES_PER_STACK; i++) {
        size_t stack = loading_random(&random, i % 2 ? stack_count : 20);
        size_t thread = loading_random(&random, THREAD_COUNT);
        /* With the last, an event is too long to be merged. */
        const int64_t sizes[] = {16, 1 << 20, (1 << 20) + (1 << 21), INT64_C(1) << 36};
        int64_t size = sizes[loading_random(&random, COUNT_OF(sizes))];
        int64_t class_key = size > INT32_MAX ? -1 : 0;
        if (stack % UNUSED_STACK_STEP != 1) {
            jfr_writer_event(writer, JFR_ALLOCATION_OUTSIDE_TLAB);
            JFR_WRITE(writer, (int64_t)(i * i), (int64_t)thread + 1, (int64_t)stack + 1, class_key,
                      size);
            bytes[stack * THREAD_COUNT + thread] += size;
        }
    }
}

/* Returns the number of the planted stack that this one is. */
static size_t check_stack(const struct model *model, struct stack stack)
{
    size_t number = model_frame_at(model, stack.frames[0])->line - 1;

    assert_int_equal(stack.depth, depth_of(number) + (number % TRUNCATED_STACK_STEP == 0));
    for (size_t i = 0; i < depth_of(number); i++) {
        struct planted_frame frame = frame_of(number, i);
        const char *name = model_text(model, model_function_of(model, stack.frames[i])->name);
        assert_int_equal(name[0], '0' + frame.method);
        assert_int_equal(model_frame_at(model, stack.frames[i])->line,
                         frame.line > 0 ? frame.line : 0);
    }
    return number;
}

/* Returns the number of events. */
static size_t check_reading(struct bytes file, unsigned wanted_events, const int64_t *planted,
                            size_t stack_count)
{
    struct model *model = model_create();
    struct error error = {0};

    model->wanted_events = wanted_events;
    assert_int_equal(loading_add(model, &jfr_reader, &file, 1, &error), 1);
    assert_true(model_finish(model));
    const struct events *events = &model->events[EVENT_ALLOC];
    size_t *numbers = calloc(model->stacks.keys.count, sizeof(*numbers));
    int64_t *bytes = calloc(stack_count * THREAD_COUNT, sizeof(*bytes));
    for (uint32_t id = 1; id < model->stacks.keys.count; id++) {
        numbers[id] = check_stack(model, model_stack_at(model, id));
        assert_int_not_equal(numbers[id] % UNUSED_STACK_STEP, 1);
    }
    for (size_t i = 0; i < events->length; i++) {
        uint32_t thread = model_context_at(model, events->context[i])->thread;
        size_t first = numbers[events->stack[i]] * THREAD_COUNT;
        bytes[first + model->threads.items[thread].os_id - 1] += events->value[i];
    }
    assert_memory_equal(bytes, planted, stack_count * THREAD_COUNT * sizeof(*bytes));
    size_t count = events->length;
    free(bytes);
    free(numbers);
    model_destroy(model);
    return count;
}

/* The name of one more type tells the reader which tool wrote the file. Returns the file's size. */
static size_t check_file(const char *mark, size_t stack_count)
{
    struct jfr_type_spec types[JFR_JDK_TYPE_COUNT];
    int64_t *planted = calloc(stack_count * THREAD_COUNT, sizeof(*planted));
    char *bytes;
    size_t size;
    FILE *out = open_memstream(&bytes, &size);

    memcpy(types, JFR_JDK_TYPES, sizeof(types));
    types[JFR_WEIGHT].name = mark;
    struct jfr_writer *writer = jfr_writer_create(types, JFR_JDK_TYPE_COUNT);
    add_constants(writer, stack_count);
    add_samples(writer, stack_count, planted);
    assert_true(jfr_writer_finish(writer, START_NS, 100 * NS_PER_SECOND, out));
    assert_int_equal(fclose(out), 0);

    struct bytes file = {(uint8_t *)bytes, size};
    size_t kept = check_reading(file, 1U << EVENT_ALLOC, planted, stack_count);
    size_t merged = check_reading(file, 1U << EVENT_ALLOC | TOTALS_ONLY, planted, stack_count);
    assert_true(merged < kept);
    free(bytes);
    free(planted);
    return size;
}

static void a_small_chunk_of_the_jdk_reads_back(void **state)
{
    (void)state;
    check_file("jdk.Unused", 200);
}

static void a_large_chunk_of_async_profiler_reads_back(void **state)
{
    (void)state;
    assert_true(check_file("profiler.types.LogLevel", 32000) > 24 << 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_small_chunk_of_the_jdk_reads_back),
        cmocka_unit_test(a_large_chunk_of_async_profiler_reads_back),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
