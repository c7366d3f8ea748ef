/* A parsed command line. Flags and operands may come in any order. */
#ifndef BASE_ARGUMENTS_H
#define BASE_ARGUMENTS_H

#include "base/array.h"
#include "base/error.h"
#include "base/units.h"

/* A list of flags ends with {0}. */
struct flag {
    const char *name;       /* without the dashes */
    const char *value_name; /* NULL if it takes no value */
    const char *help;       /* lines of at most 54 columns */
    char letter;            /* its short form, or 0 */
};

struct given_flag {
    const struct flag *flag;
    ARRAY(const char *) values; /* one for each time that it was given */
};

/* Starts zeroed. Its strings are those of the command line. */
struct arguments {
    ARRAY(struct given_flag) flags;
    ARRAY(const char *) operands; /* with the words after "--" at the end */
    char **after_dashes;          /* the words after "--", NULL-terminated; NULL without "--" */
};

/* words[0] is the command's name. `lists` ends early at a NULL. --help is always taken. */
bool arguments_parse(struct arguments *arguments, const struct flag *const *lists,
                     size_t list_count, int word_count, char **words, struct error *error);
void arguments_release(struct arguments *arguments);

bool arguments_has(const struct arguments *arguments, const char *name);

/* The flag's last value, or NULL. */
const char *arguments_value(const struct arguments *arguments, const char *name);

/* All of the flag's values. */
const char *const *arguments_values(const struct arguments *arguments, const char *name,
                                    size_t *count);

/* These leave `*value` alone if the flag was not given, and fail with a usage error if its value
 * is bad. A quantity is read by quantity_parse; a choice gives its index, in any letter case. */
bool arguments_quantity(const struct arguments *arguments, const char *name, enum unit unit,
                        double *value, struct error *error);
bool arguments_count(const struct arguments *arguments, const char *name, size_t *value,
                     struct error *error);
bool arguments_choice(const struct arguments *arguments, const char *name,
                      const char *const *choices, size_t choice_count, size_t *value,
                      struct error *error);

/* arguments_choice for one word of a flag's value. */
bool arguments_choose(const char *name, const char *word, const char *const *choices,
                      size_t choice_count, size_t *value, struct error *error);

#endif
