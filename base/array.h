/* A growing array of any type. It starts zeroed; free(array.items) releases it. */
#ifndef BASE_ARRAY_H
#define BASE_ARRAY_H

#include <stdbool.h>
#include <stddef.h>

#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                      \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

/* Makes room for `needed` items in all. False if memory ran out; the array is then unchanged. */
#define ARRAY_RESERVE(array, needed)                                                               \
    ((needed) <= (array)->capacity || array_grow(&(array)->items, &(array)->capacity, (needed),    \
                                                 sizeof(__typeof__(*(array)->items))))

/* Appends an item. False if memory ran out. */
#define ARRAY_APPEND(array, ...)                                                                   \
    (ARRAY_RESERVE((array), (array)->count + 1) &&                                                 \
     ((array)->items[(array)->count] = (__VA_ARGS__), ++(array)->count))

#define COUNT_OF(fixed_array) (sizeof(fixed_array) / sizeof((fixed_array)[0]))

/* Reallocates the block whose pointer is at `items_pointer` to hold at least `needed` items. */
bool array_grow(void *items_pointer, size_t *capacity, size_t needed, size_t item_size);

/* qsort that accepts an empty array with no memory. */
void array_sort(void *items, size_t count, size_t item_size,
                int (*compare)(const void *, const void *));

/* Compares items that start with an int64_t time. */
int compare_leading_times(const void *left, const void *right);

/* -1, 0 or 1, for a comparison function. */
#define COMPARE(left, right) (((left) > (right)) - ((left) < (right)))

#endif
