#include "base/suggestions.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_COMPARED = 200,
    LETTERS_PER_TYPO = 4
};

static size_t least(size_t first, size_t second)
{
    return first < second ? first : second;
}

/* The fewest edits that turn `wanted` into some part of `name`, whatever the letter case. */
static size_t distance_within(const char *wanted, size_t length, const char *name)
{
    size_t edits[MAX_COMPARED + 1];
    for (size_t i = 0; i <= length; i++) {
        edits[i] = i;
    }
    size_t best = length;
    for (; *name; name++) {
        size_t diagonal = 0;
        for (size_t i = 1; i <= length; i++) {
            bool differs = tolower((unsigned char)*name) != tolower((unsigned char)wanted[i - 1]);
            size_t replaced = diagonal + differs;
            diagonal = edits[i];
            edits[i] = least(replaced, least(edits[i], edits[i - 1]) + 1);
        }
        best = least(best, edits[length]);
    }
    return best;
}

void suggestions_offer(struct suggestions *suggestions, const char *name)
{
    size_t length = strnlen(suggestions->wanted, MAX_COMPARED);
    size_t edits = distance_within(suggestions->wanted, length, name);
    if (edits > (length + 1) / LETTERS_PER_TYPO) {
        return;
    }
    /* Of two names that need as many edits, the shorter is nearer. */
    size_t distance = edits * (MAX_COMPARED + 1) + strnlen(name, MAX_COMPARED);
    size_t place = 0;
    for (size_t i = 0; i < suggestions->count; i++) {
        if (strcmp(suggestions->names[i], name) == 0) {
            return;
        }
        place += suggestions->distances[i] <= distance;
    }
    if (place == MAX_SUGGESTIONS) {
        return;
    }
    suggestions->count = least(suggestions->count + 1, MAX_SUGGESTIONS);
    for (size_t i = suggestions->count - 1; i > place; i--) {
        suggestions->names[i] = suggestions->names[i - 1];
        suggestions->distances[i] = suggestions->distances[i - 1];
    }
    suggestions->names[place] = name;
    suggestions->distances[place] = distance;
}

const char *suggestions_text(struct suggestions *suggestions)
{
    size_t used = 0;
    suggestions->text[0] = '\0';
    for (size_t i = 0; i < suggestions->count && used < sizeof suggestions->text; i++) {
        bool is_last = i + 1 == suggestions->count;
        const char *joint = is_last ? " or " : ", ";
        used += (size_t)snprintf(suggestions->text + used, sizeof suggestions->text - used,
                                 "%s%s%s%s", i == 0 ? "; did you mean " : joint,
                                 suggestions->prefix ? suggestions->prefix : "",
                                 suggestions->names[i], is_last ? "?" : "");
    }
    return suggestions->text;
}
