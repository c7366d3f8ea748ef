#include "agent/hotspot/native_tracking.h"

#include <string.h>

#include "agent/core/handler/fault.h"
#include "agent/hotspot/vm_tables.h"

#define LAST_CATEGORY "Unknown"
#define CHUNK_CATEGORY "Arena Chunk"

/*
 * A MallocMemorySnapshot has two counters for each category, of blocks and of arenas, and then one
 * of all blocks. A counter is a count and a size, which newer builds follow with the peak of each.
 */
enum {
    COUNT_WORD,
    SIZE_WORD,
    MIN_COUNTER_WORDS,
    MAX_COUNTER_WORDS = 4,
    MAX_SNAPSHOT_WORDS = (2 * MAX_TRACKED_CATEGORIES + 1) * MAX_COUNTER_WORDS,
};

enum {
    SNAPSHOT,
    NAMES,
    NAME_PAIRS, /* each the enum's name, and then the one that is printed */
    SYMBOL_COUNT
};

static uintptr_t snapshot;
static char names[MAX_TRACKED_CATEGORIES][CATEGORY_NAME_SIZE];
static size_t category_count;

static size_t copy_names(uintptr_t first, size_t stride)
{
    for (size_t i = 0; i < MAX_TRACKED_CATEGORIES; i++) {
        uintptr_t name = 0;
        if (!fault_copy(&name, first + i * stride, sizeof name) ||
            !fault_copy(names[i], name, CATEGORY_NAME_SIZE - 1)) {
            return 0;
        }
        if (strcmp(names[i], LAST_CATEGORY) == 0) {
            return i + 1;
        }
    }
    return 0;
}

void native_tracking_open(void)
{
    static const char *const SYMBOLS[SYMBOL_COUNT] = {"_ZN19MallocMemorySummary9_snapshotE",
                                                      "_ZN7NMTUtil18_memory_type_namesE",
                                                      "_ZN7NMTUtil8_stringsE"};
    const char *const *level = vm_flag("NativeMemoryTracking");
    if (snapshot != 0 || level == NULL || *level == NULL || strcmp(*level, "off") == 0) {
        return;
    }
    uintptr_t addresses[SYMBOL_COUNT];
    vm_symbols_find(SYMBOLS, addresses, SYMBOL_COUNT);
    snapshot = addresses[SNAPSHOT];
    if (snapshot != 0 && addresses[NAME_PAIRS] != 0) {
        category_count = copy_names(addresses[NAME_PAIRS] + sizeof(char *), 2 * sizeof(char *));
    } else if (snapshot != 0 && addresses[NAMES] != 0) {
        category_count = copy_names(addresses[NAMES], sizeof(char *));
    }
}

/* Whether counters of this size make the categories' counts add up to that of all blocks. */
static bool adds_up(const int64_t *words, size_t counter_words)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < category_count; i++) {
        sum += (uint64_t)words[2 * i * counter_words + COUNT_WORD];
    }
    uint64_t all = (uint64_t)words[2 * category_count * counter_words + COUNT_WORD];
    return all > 0 && (sum > all ? sum - all : all - sum) <= all / 16;
}

static void take_counters(const int64_t *words, size_t counter_words,
                          struct native_tracking *tracking)
{
    int64_t in_arenas = 0;
    for (size_t i = 0; i < category_count; i++) {
        int64_t blocks = words[2 * i * counter_words + SIZE_WORD];
        int64_t arenas = words[(2 * i + 1) * counter_words + SIZE_WORD];
        tracking->categories[i].name = names[i];
        tracking->categories[i].bytes = blocks + arenas;
        in_arenas += arenas;
    }
    /* Arenas are made of chunks, which are counted as blocks too. */
    for (size_t i = 0; i < category_count; i++) {
        int64_t *bytes = &tracking->categories[i].bytes;
        if (strcmp(names[i], CHUNK_CATEGORY) == 0) {
            *bytes = *bytes > in_arenas ? *bytes - in_arenas : 0;
        }
    }
    tracking->count = (int)category_count;
}

void native_tracking_read(struct native_tracking *tracking)
{
    tracking->count = 0;
    for (size_t size = MIN_COUNTER_WORDS; category_count > 0 && size <= MAX_COUNTER_WORDS;
         size *= 2) {
        int64_t words[MAX_SNAPSHOT_WORDS];
        if (fault_copy(words, snapshot, (2 * category_count + 1) * size * sizeof words[0]) &&
            adds_up(words, size)) {
            take_counters(words, size, tracking);
            return;
        }
    }
}
