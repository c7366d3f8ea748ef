#include "agent/native/symbol_index.h"

#include <stdlib.h>
#include <string.h>

#define FUNCTIONS_PER_BUCKET 8
#define MAX_ALIASES 16
#define NAME_IS_CACHED (UINT32_C(1) << 31)

struct function {
    uint32_t start; /* from the lowest function */
    uint32_t size;
    uint32_t name; /* an offset in the table's names, or with NAME_IS_CACHED in ours */
};

/* Functions are grouped by the high bits of their address, which is quicker than to sort them. */
struct symbol_index {
    uint64_t lowest;
    uint64_t highest;
    unsigned shift;
    size_t bucket_count;
    uint32_t *bucket_starts; /* one more than there are buckets */
    size_t function_count;
    struct function *functions;
    char *names;
    size_t names_size;
    size_t names_capacity;
};

struct filling {
    struct symbol_index *index;
    const struct elf_symbols *table;
};

static bool is_function(const Elf64_Sym *symbol)
{
    unsigned type = ELF64_ST_TYPE(symbol->st_info);
    return type == STT_FUNC || type == STT_GNU_IFUNC;
}

static size_t bucket_of(const struct symbol_index *index, uint64_t address)
{
    uint64_t clamped = address < index->lowest    ? index->lowest
                       : address > index->highest ? index->highest
                                                  : address;
    return (clamped - index->lowest) >> index->shift;
}

static void measure(const Elf64_Sym *symbol, void *argument)
{
    struct symbol_index *index = argument;
    if (is_function(symbol)) {
        index->lowest = symbol->st_value < index->lowest ? symbol->st_value : index->lowest;
        index->highest = symbol->st_value > index->highest ? symbol->st_value : index->highest;
        index->function_count++;
    }
}

static void count_in_bucket(const Elf64_Sym *symbol, void *argument)
{
    struct symbol_index *index = argument;
    index->bucket_starts[bucket_of(index, symbol->st_value)] += is_function(symbol);
}

/* Fills each bucket from its end, which leaves its counter at its start. */
static void place_in_bucket(const Elf64_Sym *symbol, void *argument)
{
    const struct filling *filling = argument;
    struct symbol_index *index = filling->index;
    uint32_t *next = &index->bucket_starts[bucket_of(index, symbol->st_value)];
    if (is_function(symbol) && *next > 0) {
        index->functions[--*next] = (struct function){
            .start = (uint32_t)(symbol->st_value - index->lowest),
            .size = (uint32_t)elf_symbol_extent(filling->table, symbol),
            .name = symbol->st_name,
        };
    }
}

static bool fill(struct symbol_index *index, const struct elf_symbols *table)
{
    uint64_t span = index->highest - index->lowest;
    while (span >> index->shift > index->function_count / FUNCTIONS_PER_BUCKET) {
        index->shift++;
    }
    index->bucket_count = (span >> index->shift) + 1;
    if (symbol_index_bytes(index) > SYMBOL_INDEX_MAX_BYTES / 4 * 3) {
        return false;
    }
    index->bucket_starts = calloc(index->bucket_count + 1, sizeof *index->bucket_starts);
    index->functions = calloc(index->function_count, sizeof *index->functions);
    if (index->bucket_starts == NULL || index->functions == NULL ||
        !elf_symbols_each(table, count_in_bucket, index)) {
        return false;
    }
    for (size_t i = 1; i <= index->bucket_count; i++) {
        index->bucket_starts[i] += index->bucket_starts[i - 1];
    }
    struct filling filling = {index, table};
    return index->bucket_starts[index->bucket_count] == index->function_count &&
           elf_symbols_each(table, place_in_bucket, &filling);
}

struct symbol_index *symbol_index_create(const struct elf_symbols *table)
{
    struct symbol_index *index = calloc(1, sizeof *index);
    if (index == NULL) {
        return NULL;
    }
    index->lowest = UINT64_MAX;
    if (!elf_symbols_each(table, measure, index) || index->function_count == 0 ||
        index->highest - index->lowest > UINT32_MAX || !fill(index, table)) {
        symbol_index_destroy(index);
        return NULL;
    }
    return index;
}

/* The function in the bucket that starts last at or before `offset`; the longest wins a tie. */
static struct function *nearest_in_bucket(struct symbol_index *index, size_t bucket,
                                          uint64_t offset)
{
    struct function *nearest = NULL;
    for (size_t i = index->bucket_starts[bucket]; i < index->bucket_starts[bucket + 1]; i++) {
        struct function *function = &index->functions[i];
        if (function->start <= offset &&
            (nearest == NULL || function->start > nearest->start ||
             (function->start == nearest->start && function->size > nearest->size))) {
            nearest = function;
        }
    }
    return nearest;
}

/* Leaves the shortest name of the functions that start with `function` after the cached names. */
static size_t read_shortest_name(struct symbol_index *index, const struct elf_symbols *table,
                                 const struct function *function)
{
    size_t bucket = bucket_of(index, index->lowest + function->start);
    size_t shortest = 0;
    int aliases = 0;
    char name[ELF_NAME_SIZE];
    for (size_t i = index->bucket_starts[bucket]; i < index->bucket_starts[bucket + 1]; i++) {
        const struct function *alias = &index->functions[i];
        if (alias->start == function->start && aliases++ < MAX_ALIASES &&
            elf_symbol_name(table, alias->name, name) &&
            (shortest == 0 || strlen(name) < shortest)) {
            shortest = strlen(name);
            memcpy(index->names + index->names_size, name, shortest + 1);
        }
    }
    return shortest;
}

static bool make_room_for_a_name(struct symbol_index *index)
{
    if (index->names_capacity - index->names_size >= ELF_NAME_SIZE) {
        return true;
    }
    size_t capacity = index->names_size + index->names_size / 4 + (size_t)2 * ELF_NAME_SIZE;
    char *names = realloc(index->names, capacity);
    if (names != NULL) {
        index->names = names;
        index->names_capacity = capacity;
    }
    return names != NULL;
}

static const char *name_of(struct symbol_index *index, struct function *function,
                           symbol_table_opener *open_table, void *argument)
{
    if ((function->name & NAME_IS_CACHED) != 0) {
        return index->names + (function->name & ~NAME_IS_CACHED);
    }
    struct elf_symbols table;
    if (!make_room_for_a_name(index) || !open_table(argument, &table)) {
        return NULL;
    }
    size_t length = read_shortest_name(index, &table, function);
    elf_symbols_close(&table);
    const char *name = length > 0 ? index->names + index->names_size : NULL;
    if (length > 0 && symbol_index_bytes(index) < SYMBOL_INDEX_MAX_BYTES) {
        function->name = (uint32_t)index->names_size | NAME_IS_CACHED;
        index->names_size += length + 1;
    }
    return name;
}

const char *symbol_index_find(struct symbol_index *index, uint64_t address,
                              symbol_table_opener *open_table, void *argument)
{
    if (address < index->lowest) {
        return NULL;
    }
    uint64_t offset = address - index->lowest;
    struct function *function = NULL;
    for (size_t after = bucket_of(index, address) + 1; after > 0 && function == NULL; after--) {
        function = nearest_in_bucket(index, after - 1, offset);
    }
    bool inside = function != NULL && offset - function->start < function->size;
    return inside ? name_of(index, function, open_table, argument) : NULL;
}

size_t symbol_index_bytes(const struct symbol_index *index)
{
    return index->function_count * sizeof *index->functions +
           index->bucket_count * sizeof *index->bucket_starts + index->names_capacity;
}

void symbol_index_destroy(struct symbol_index *index)
{
    if (index != NULL) {
        free(index->bucket_starts);
        free(index->functions);
        free(index->names);
        free(index);
    }
}
