#include "analyzer/formats/demangle.h"

#include <libiberty/demangle.h>
#include <string.h>

#define OPERATOR "operator"

enum {
    OPERATOR_LENGTH = sizeof OPERATOR - 1,
    MAX_NAME = 4096
};

struct name {
    char text[MAX_NAME];
    size_t length;
    size_t depth; /* of template arguments */
    bool is_in_operator;
};

/* Takes the demangler's output piece by piece. The angles of operator<< are not brackets. */
static void append(const char *piece, size_t size, void *context)
{
    struct name *name = context;
    for (size_t i = 0; i < size && name->length < MAX_NAME; i++) {
        char letter = piece[i];
        name->is_in_operator &= strchr("<>=-", letter) != NULL;
        if (letter == '<' && !name->is_in_operator) {
            name->depth++;
        } else if (letter == '>' && name->depth > 0) {
            name->depth--;
        } else if (name->depth == 0) {
            name->text[name->length++] = letter;
            name->is_in_operator |=
                name->length >= OPERATOR_LENGTH &&
                memcmp(name->text + name->length - OPERATOR_LENGTH, OPERATOR, OPERATOR_LENGTH) == 0;
        }
    }
}

uint32_t demangle(struct model *model, uint32_t name)
{
    const char *symbol = model_text(model, name);
    if (strncmp(symbol, "_Z", strlen("_Z")) != 0) {
        return name;
    }
    struct name plain = {0};
    if (!cplus_demangle_v3_callback(symbol, DMGL_ANSI, append, &plain)) {
        return name;
    }
    return model_string_sized(model, plain.text, plain.length);
}
