#include "analyzer/open/operands.h"

#include "analyzer/engine/select/names.h"

#include <string.h>
#include <unistd.h>

const char *operand_find_suffix(const char *operand)
{
    const char *at = strrchr(operand, '@');
    return at && at[strcspn(at, "/=")] != '/' && access(operand, F_OK) != 0 ? at : NULL;
}

bool operands_split(struct operands *split, const char *const *operands, struct arena *arena,
                    struct error *error)
{
    const char **paths = ARENA_NEW(arena, const char *, split->count + 1);
    const char *suffix = NULL;
    split->paths = paths;
    split->name = "";
    for (size_t i = 0; paths && i < split->count; i++) {
        const char *at = operand_find_suffix(operands[i]);
        if (at && suffix && strcmp(suffix, at + 1) != 0) {
            return error_usage(error, "the inputs are read as one, so they take one window; "
                                      "'jvmprof diff' compares two");
        }
        suffix = at ? at + 1 : suffix;
        paths[i] =
            at ? arena_format(arena, "%.*s", (int)(at - operands[i]), operands[i]) : operands[i];
        if (!*paths[i]) {
            return error_usage(error, "'%s' names no file", operands[i]);
        }
        split->name = arena_format(arena, "%s%s%s", split->name, i ? " " : "",
                                   name_shell_quote(arena, paths[i]));
    }
    *(suffix && strchr(suffix, '=') ? &split->selector : &split->window) = suffix;
    return !arena->failed || error_out_of_memory(error);
}
