#include "analyzer/engine/model/spelling/spelling.h"

#include <string.h>

#define MAX_TEXT_PER_CODE sizeof "boolean, "

/* Writes one type's name without its dimensions. Returns what follows the type, or NULL. */
static const char *put_type(char **end, const char *type, bool is_qualified)
{
    static const char CODES[] = "ZBCSIJFD";
    static const char *const PRIMITIVES[] = {"boolean", "byte", "char",  "short",
                                             "int",     "long", "float", "double"};
    const char *code = *type ? strchr(CODES, *type) : NULL;
    if (code) {
        *end = stpcpy(*end, PRIMITIVES[code - CODES]);
        return type + 1;
    }
    const char *stop = *type == 'L' ? strchr(type, ';') : NULL;
    char *start = *end;
    while (stop && ++type < stop) {
        bool is_nested = *type == '$' && type[1] >= 'A' && type[1] <= 'Z' && *end > start;
        if (*type == '/' && !is_qualified) {
            *end = start;
        } else {
            *(*end)++ = (char)(*type == '/' || is_nested ? '.' : *type);
        }
    }
    return stop ? stop + 1 : NULL;
}

const char *spell_parameters(const char *descriptor, bool is_qualified, struct arena *arena)
{
    char *text =
        *descriptor == '(' ? arena_allocate(arena, strlen(descriptor), MAX_TEXT_PER_CODE) : NULL;
    if (!text) {
        return NULL;
    }
    char *end = stpcpy(text, "(");
    for (const char *next = descriptor + 1; *next != ')';) {
        size_t dimensions = strspn(next, "[");
        end = stpcpy(end, next > descriptor + 1 ? ", " : "");
        if (!(next = put_type(&end, next + dimensions, is_qualified))) {
            return NULL;
        }
        for (; dimensions > 0; dimensions--) {
            end = stpcpy(end, "[]");
        }
    }
    stpcpy(end, ")");
    return text;
}
