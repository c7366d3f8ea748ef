#include "base/edit_distance.h"

#include <stdbool.h>
#include <string.h>

enum {
    KEPT_ROWS = 3 /* a swap looks two letters back */
};

static size_t smaller(size_t first, size_t second)
{
    return first < second ? first : second;
}

static int lower_case(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

static bool is_same(char first, char second)
{
    return lower_case(first) == lower_case(second);
}

/* Row n, column i holds the edits that turn i letters of `typed` into n letters of `name`. */
static size_t count_edits(const char *typed, const char *name, bool takes_any_part)
{
    size_t length = strnlen(typed, MAX_TYPED_LENGTH);
    size_t rows[KEPT_ROWS][MAX_TYPED_LENGTH + 1];
    for (size_t i = 0; i <= length; i++) {
        rows[0][i] = i;
    }
    size_t edits = length;
    for (size_t n = 1; name[n - 1] != '\0'; n++) {
        size_t *row = rows[n % KEPT_ROWS];
        const size_t *above = rows[(n - 1) % KEPT_ROWS];
        row[0] = takes_any_part ? 0 : n;
        for (size_t i = 1; i <= length; i++) {
            size_t changed = above[i - 1] + !is_same(typed[i - 1], name[n - 1]);
            row[i] = smaller(changed, smaller(above[i], row[i - 1]) + 1);
            if (n > 1 && i > 1 && is_same(typed[i - 1], name[n - 2]) &&
                is_same(typed[i - 2], name[n - 1])) {
                row[i] = smaller(row[i], rows[(n - 2) % KEPT_ROWS][i - 2] + 1);
            }
        }
        edits = takes_any_part ? smaller(edits, row[length]) : row[length];
    }
    return edits;
}

size_t edit_distance(const char *typed, const char *name)
{
    return count_edits(typed, name, false);
}

size_t edit_distance_to_part(const char *typed, const char *name)
{
    return count_edits(typed, name, true);
}
