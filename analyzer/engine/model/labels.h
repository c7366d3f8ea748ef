/* An event's thread and labels. Each distinct combination is kept once, as a context. */
#ifndef ANALYZER_ENGINE_MODEL_LABELS_H
#define ANALYZER_ENGINE_MODEL_LABELS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum thread_state {
    STATE_UNKNOWN,
    STATE_RUNNING,
    STATE_BLOCKED,
    STATE_WAITING,
    STATE_PARKED,
    STATE_SLEEPING,
    STATE_IO,
    STATE_COUNT,
};

enum tlab {
    TLAB_UNKNOWN,
    TLAB_INSIDE,
    TLAB_OUTSIDE,
    TLAB_COUNT,
};

/* The strings that every model starts with, so that code can know them by their ids. */
enum known_string {
    STRING_EMPTY,
    KEY_THREAD,
    KEY_CLASS, /* what was allocated, or the lock */
    KEY_STATE,
    KEY_TLAB,
    KEY_REQUEST,
    KEY_ERROR,
    KEY_OPERATION,
    KEY_TIER,
    FIRST_STATE_STRING,
    FIRST_TLAB_STRING = FIRST_STATE_STRING + STATE_COUNT - 1,
    KNOWN_STRING_COUNT = FIRST_TLAB_STRING + TLAB_COUNT - 1,
};

extern const char *const KNOWN_STRINGS[KNOWN_STRING_COUNT];

/* All three are strings. */
struct label {
    uint32_t key;
    uint32_t value;       /* never empty; a number is in decimal */
    uint32_t number_unit; /* 0 unless the value is a number */
};

struct context {
    uint32_t thread;
    uint32_t label_count;
    struct label labels[]; /* sorted by key; a key may occur more than once */
};

enum {
    MAX_LABELS = 64
};

/* A context that is being put together for model_context. Set `thread` and a `count` of 0. */
struct label_list {
    uint32_t thread;
    uint32_t count;
    struct label items[MAX_LABELS];
};

/* Adds the label at its sorted place, unless its value is empty. False if the list is full. */
bool label_list_add(struct label_list *list, struct label label);

/* The string of the key's first value, or 0. */
static inline uint32_t context_label(const struct context *context, uint32_t key)
{
    for (uint32_t i = 0; i < context->label_count; i++) {
        if (context->labels[i].key == key) {
            return context->labels[i].value;
        }
    }
    return 0;
}

/* The string of a state or a side, which is empty for an unknown one. */
static inline uint32_t state_string(enum thread_state state)
{
    return state == STATE_UNKNOWN ? STRING_EMPTY : FIRST_STATE_STRING + state - 1;
}

static inline uint32_t tlab_string(enum tlab tlab)
{
    return tlab == TLAB_UNKNOWN ? STRING_EMPTY : FIRST_TLAB_STRING + tlab - 1;
}

/* For code that treats each state or each side in a way of its own. */
static inline enum thread_state context_state(const struct context *context)
{
    uint32_t position = context_label(context, KEY_STATE) - FIRST_STATE_STRING;
    return position < STATE_COUNT - 1 ? (enum thread_state)(position + 1) : STATE_UNKNOWN;
}

static inline enum tlab context_tlab(const struct context *context)
{
    uint32_t position = context_label(context, KEY_TLAB) - FIRST_TLAB_STRING;
    return position < TLAB_COUNT - 1 ? (enum tlab)(position + 1) : TLAB_UNKNOWN;
}

#endif
