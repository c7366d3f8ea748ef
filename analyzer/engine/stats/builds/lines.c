#include "analyzer/engine/stats/builds/lines.h"

#include "profile/format.h"

#include <stdlib.h>

/* A pair of a better kind outweighs many of the next. */
enum {
    SCORE_EQUAL = 1000,
    SCORE_SAME_SHAPE = 30,
    SCORE_BOTH_SAMPLED = 40,
    SCORE_SAME_PLACE = 1,
};

enum {
    MAX_CELLS = 1 << 22,
    MAX_COMPARED_LINES = 64,
};

uint32_t lines_find(const struct code *code, uint32_t number)
{
    uint32_t low = 0;
    for (uint32_t high = code->line_count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (code->lines[middle].number < number) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < code->line_count && code->lines[low].number == number ? low : NO_ID;
}

static bool is_same_shape(uint32_t first, uint32_t second)
{
    return ((first ^ second) & LINE_SHAPE_MASK) == 0;
}

static bool has_same_lines(const struct code *before, const struct code *after)
{
    bool is_same = before->line_count == after->line_count;
    for (uint32_t i = 0; is_same && i < before->line_count; i++) {
        is_same = before->lines[i].hash == after->lines[i].hash;
    }
    return is_same;
}

/* The position of the only line with this hash, or NO_ID. */
static uint32_t only_line_with(const struct code *code, uint32_t hash)
{
    uint32_t found = NO_ID;
    for (uint32_t i = 0; i < code->line_count; i++) {
        if (code->lines[i].hash == hash) {
            if (found != NO_ID) {
                return NO_ID;
            }
            found = i;
        }
    }
    return found;
}

static void join(const struct method_lines *before, uint32_t from, const struct method_lines *after,
                 uint32_t to)
{
    before->partners[from] = to;
    after->partners[to] = from;
}

/* These may have changed their order. */
static void pair_unique_lines(const struct method_lines *before, const struct method_lines *after)
{
    for (uint32_t from = 0; from < before->code->line_count; from++) {
        uint32_t hash = before->code->lines[from].hash;
        uint32_t to = only_line_with(after->code, hash);
        if (to != NO_ID && only_line_with(before->code, hash) == from) {
            join(before, from, after, to);
        }
    }
}

static uint32_t score_of(const struct method_lines *before, uint32_t from,
                         const struct method_lines *after, uint32_t to)
{
    if (before->partners[from] != NO_ID || after->partners[to] != NO_ID) {
        return before->partners[from] == to ? SCORE_EQUAL : 0;
    }
    uint32_t first = before->code->lines[from].hash;
    uint32_t second = after->code->lines[to].hash;
    bool are_sampled = before->has_samples && before->has_samples[from] && after->has_samples &&
                       after->has_samples[to];
    return SCORE_SAME_PLACE + (first == second ? SCORE_EQUAL : 0) +
           (is_same_shape(first, second) ? SCORE_SAME_SHAPE : 0) +
           (are_sampled ? SCORE_BOTH_SAMPLED : 0);
}

static uint32_t larger(uint32_t first, uint32_t second)
{
    return first > second ? first : second;
}

/* Needleman and Wunsch's alignment. A cell of `best` has the best score of the lines from there on.
 */
static void pair_in_order(const struct method_lines *before, const struct method_lines *after,
                          uint32_t *best)
{
    uint32_t rows = before->code->line_count;
    uint32_t columns = after->code->line_count;
    size_t down = (size_t)columns + 1;
    for (uint32_t from = rows; from-- > 0;) {
        for (uint32_t to = columns; to-- > 0;) {
            uint32_t *cell = &best[from * down + to];
            *cell = larger(cell[down + 1] + score_of(before, from, after, to),
                           larger(cell[1], cell[down]));
        }
    }
    for (uint32_t from = 0, to = 0; from < rows && to < columns;) {
        const uint32_t *cell = &best[from * down + to];
        uint32_t score = score_of(before, from, after, to);
        if (score > 0 && *cell == cell[down + 1] + score) {
            join(before, from++, after, to++);
        } else if (*cell == cell[down]) {
            from++;
        } else {
            to++;
        }
    }
}

/* Repeated lines that changed their order. */
static void pair_equal_rest(const struct method_lines *before, const struct method_lines *after)
{
    for (uint32_t from = 0; from < before->code->line_count; from++) {
        for (uint32_t to = 0; before->partners[from] == NO_ID && to < after->code->line_count;
             to++) {
            if (after->partners[to] == NO_ID &&
                before->code->lines[from].hash == after->code->lines[to].hash) {
                join(before, from, after, to);
            }
        }
    }
}

bool lines_pair(const struct method_lines *before, const struct method_lines *after,
                struct arena *arena)
{
    bool is_same = has_same_lines(before->code, after->code);
    for (uint32_t i = 0; i < before->code->line_count; i++) {
        before->partners[i] = is_same ? i : NO_ID;
    }
    for (uint32_t i = 0; i < after->code->line_count; i++) {
        after->partners[i] = is_same ? i : NO_ID;
    }
    uint64_t cells = ((uint64_t)before->code->line_count + 1) * (after->code->line_count + 1);
    if (is_same || cells > MAX_CELLS) {
        return is_same;
    }
    uint32_t *best = calloc((size_t)cells, sizeof *best);
    if (!best) {
        arena->failed = true;
        return false;
    }
    pair_unique_lines(before, after);
    pair_in_order(before, after, best);
    pair_equal_rest(before, after);
    free(best);
    return true;
}

static uint32_t compared_count(const struct code *code)
{
    return code->line_count < MAX_COMPARED_LINES ? code->line_count : MAX_COMPARED_LINES;
}

double lines_similarity(const struct code *before, const struct code *after)
{
    double common = 0;
    for (uint32_t from = 0; from < compared_count(before); from++) {
        double best = 0;
        for (uint32_t to = 0; to < compared_count(after) && best < 1; to++) {
            uint32_t first = before->lines[from].hash;
            uint32_t second = after->lines[to].hash;
            best = first == second ? 1 : is_same_shape(first, second) ? 0.5 : best;
        }
        common += best;
    }
    return common > 0 ? common / larger(compared_count(before), compared_count(after)) : 0;
}
