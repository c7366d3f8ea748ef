#include "base/suggestions.h"

#include "base/edit_distance.h"

#include <stdio.h>
#include <string.h>

enum {
    LETTERS_PER_TYPO = 4
};

void suggestions_offer(struct suggestions *suggestions, const char *name)
{
    size_t length = strnlen(suggestions->wanted, MAX_TYPED_LENGTH);
    size_t edits = edit_distance_to_part(suggestions->wanted, name);
    if (edits > (length + 1) / LETTERS_PER_TYPO) {
        return;
    }
    /* Of two names that need as many edits, the shorter is nearer. */
    size_t distance = edits * (MAX_TYPED_LENGTH + 1) + strnlen(name, MAX_TYPED_LENGTH);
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
    suggestions->count += suggestions->count < MAX_SUGGESTIONS;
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
