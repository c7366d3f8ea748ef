#include "analyzer/engine/model/spelling/language.h"

#include <string.h>

bool text_starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

bool text_ends_with(const char *text, const char *end)
{
    size_t length = strlen(text);
    return length >= strlen(end) && strcmp(text + length - strlen(end), end) == 0;
}

const char *text_before(const char *text, const char *end, struct arena *arena)
{
    return arena_format(arena, "%.*s", (int)(end - text), text);
}

/* Never leaves the text empty. */
const char *text_without_end(const char *text, const char *end, struct arena *arena)
{
    return text_ends_with(text, end) && strcmp(text, end) != 0
               ? text_before(text, text + strlen(text) - strlen(end), arena)
               : text;
}

const char *text_numbered_end(const char *text, const char *marker)
{
    const char *digits = text + strlen(text);
    while (digits > text && digits[-1] >= '0' && digits[-1] <= '9') {
        digits--;
    }
    size_t length = strlen(marker);
    bool has_room = *digits && (size_t)(digits - text) >= length;
    return has_room && text_starts_with(digits - length, marker) ? digits - length : NULL;
}

const char *text_replace(const char *text, const struct replacement *table, struct arena *arena)
{
    char *replaced = ARENA_NEW(arena, char, strlen(text) + 1);
    if (!replaced) {
        return "";
    }
    for (char *end = replaced; *text;) {
        const struct replacement *row = table;
        while (row->code && (*text != *row->code || !text_starts_with(text, row->code))) {
            row++;
        }
        if (row->code) {
            end = stpcpy(end, row->text);
            text += strlen(row->code);
        } else {
            *end++ = *text++;
        }
    }
    return replaced;
}
