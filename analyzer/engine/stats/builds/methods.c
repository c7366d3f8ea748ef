#include "analyzer/engine/stats/builds/methods.h"

#include "analyzer/engine/stats/builds/lines.h"
#include "profile/compiler_numbers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MIN_SIMILARITY 0.25

enum {
    MAX_PAIRS = 1 << 18
};

/* The evidence that two are one method, by its weight. */
enum {
    SCORE_DECLARED = 4000, /* the same name in the source, and the same signature */
    SCORE_SAME_CODE = 2000,
    SCORE_SIMILARITY = 400,
    SCORE_IN_PLACE = 300,
    SCORE_SAME_SIGNATURE = 100,
    SCORE_BOTH_FREQUENT = 50,
    SCORE_SAME_NAME = 1,
};

struct candidate {
    double score;
    uint32_t from;
    uint32_t to;
    bool may_share;
};

static bool has_numbers(const char *name)
{
    size_t length = strlen(name);
    for (size_t at = 0; at < length; at++) {
        if (compiler_number_length(name, length, at) > 0) {
            return true;
        }
    }
    return false;
}

const char *name_without_numbers(const char *name, struct arena *arena)
{
    size_t length = strlen(name);
    char *plain = has_numbers(name) ? ARENA_NEW(arena, char, length + 1) : NULL;
    char *end = plain;
    for (size_t at = 0; plain && at < length;) {
        size_t skipped = compiler_number_length(name, length, at);
        *end++ = (char)(skipped > 0 ? '*' : name[at]);
        at += skipped > 0 ? skipped : 1;
    }
    return plain ? plain : name;
}

/* Whether two with different code may be one method. Without enough evidence they could be
 * neighbours, each of which had samples on one side only. Constructors even share their first
 * lines, which set the fields. */
static bool may_be_edited(const struct method_facts *before, const struct method_facts *after,
                          bool is_in_place, bool is_similar)
{
    bool is_same_name = strcmp(before->name, after->name) == 0;
    bool are_frequent = before->is_frequent && after->is_frequent;
    if (before->has_stayed && (!is_in_place || !is_same_name || strchr(before->name, '<'))) {
        return false;
    }
    if (is_in_place && has_numbers(before->name) && !strchr(before->name, '<')) {
        return is_same_name || before->is_frequent || after->is_frequent;
    }
    return are_frequent && is_similar;
}

/* Its score is 0 if the two cannot be one method. */
static struct candidate weigh(const struct method_facts *before, const struct method_facts *after)
{
    bool is_same_name = strcmp(before->name, after->name) == 0;
    bool is_same_signature = strcmp(before->signature, after->signature) == 0;
    bool is_same_code = is_same_signature && before->code->fingerprint == after->code->fingerprint;
    bool is_declared = is_same_signature && !has_numbers(before->name);
    bool are_frequent = before->is_frequent && after->is_frequent;
    double distance = fabs((double)after->code->lines[0].number - before->expected_line);
    double similarity =
        is_same_code || is_declared ? 1 : lines_similarity(before->code, after->code);
    bool is_in_place = distance == 0 && (is_same_signature || similarity >= MIN_SIMILARITY);
    bool is_possible =
        is_same_code ? is_in_place || !before->has_stayed
                     : may_be_edited(before, after, is_in_place, similarity >= MIN_SIMILARITY);
    if (!is_declared && !is_possible) {
        return (struct candidate){0};
    }
    return (struct candidate){
        .score = SCORE_DECLARED * is_declared + SCORE_SAME_CODE * is_same_code +
                 SCORE_SIMILARITY * similarity + SCORE_IN_PLACE / (1 + distance) +
                 SCORE_SAME_SIGNATURE * is_same_signature + SCORE_BOTH_FREQUENT * are_frequent +
                 SCORE_SAME_NAME * is_same_name,
        .may_share = is_declared || (is_same_code && (are_frequent || is_in_place)),
    };
}

static int compare_candidates(const void *left_pointer, const void *right_pointer)
{
    const struct candidate *left = left_pointer;
    const struct candidate *right = right_pointer;
    if (left->score != right->score) {
        return COMPARE(right->score, left->score);
    }
    return left->from != right->from ? COMPARE(left->from, right->from)
                                     : COMPARE(left->to, right->to);
}

bool methods_pair(struct method_list before, struct method_list after, struct arena *arena)
{
    for (size_t from = 0; from < before.count; from++) {
        before.items[from].partner = NO_ID;
    }
    if ((uint64_t)before.count * after.count > MAX_PAIRS) {
        return false;
    }
    ARRAY(struct candidate) candidates = {0};
    for (uint32_t from = 0; from < before.count; from++) {
        for (uint32_t to = 0; to < after.count; to++) {
            struct candidate candidate = weigh(&before.items[from], &after.items[to]);
            candidate.from = from;
            candidate.to = to;
            arena->failed |= candidate.score > 0 && !ARRAY_APPEND(&candidates, candidate);
        }
    }
    array_sort(candidates.items, candidates.count, sizeof *candidates.items, compare_candidates);
    bool *is_taken = ARENA_NEW(arena, bool, after.count + 1);
    for (int shares = 0; is_taken && shares <= 1; shares++) {
        for (size_t i = 0; i < candidates.count; i++) {
            struct candidate each = candidates.items[i];
            bool is_declared = each.score >= SCORE_DECLARED;
            if (before.items[each.from].partner == NO_ID &&
                (!is_taken[each.to] || (each.may_share && (shares || is_declared)))) {
                before.items[each.from].partner = each.to;
                is_taken[each.to] = true;
            }
        }
    }
    free(candidates.items);
    return true;
}
