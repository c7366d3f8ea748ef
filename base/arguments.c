#include "base/arguments.h"

#include "base/arena.h"
#include "base/suggestions.h"

#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    OPERAND_CODE = 1,      /* what getopt_long returns for an operand */
    FIRST_FLAG_CODE = 256, /* plus the flag's index, for a flag without a letter */
};

static const struct flag HELP_FLAG = {"help", NULL, NULL, 'h'};

static int code_of(const struct arguments *arguments, size_t index)
{
    char letter = arguments->flags.items[index].flag->letter;
    return letter ? letter : FIRST_FLAG_CODE + (int)index;
}

static struct given_flag *flag_with_code(const struct arguments *arguments, int code)
{
    for (size_t i = 0; i < arguments->flags.count; i++) {
        if (code_of(arguments, i) == code) {
            return &arguments->flags.items[i];
        }
    }
    return NULL;
}

static bool refuse(const struct arguments *arguments, const char *word, struct error *error)
{
    const struct given_flag *given = flag_with_code(arguments, optopt);
    if (given) {
        return error_usage(error, "--%s %s", given->flag->name,
                           given->flag->value_name ? "needs a value" : "takes no value");
    }
    if (optopt) {
        return error_usage(error, "there is no flag -%c; long flags start with two dashes", optopt);
    }
    struct suggestions near = {.wanted = word + strspn(word, "-"), .prefix = "--"};
    for (size_t i = 0; i < arguments->flags.count; i++) {
        suggestions_offer(&near, arguments->flags.items[i].flag->name);
    }
    return error_usage(error, "there is no flag %s%s", word, suggestions_text(&near));
}

static bool scan(struct arguments *arguments, const char *letters, const struct option *options,
                 int word_count, char **words, struct error *error)
{
    optind = 0; /* starts afresh */
    opterr = 0;
    int consumed = 1;
    bool has_memory = true;
    for (int code; (code = getopt_long(word_count, words, letters, options, NULL)) != -1;) {
        struct given_flag *given = flag_with_code(arguments, code);
        if (code == OPERAND_CODE) {
            has_memory &= ARRAY_APPEND(&arguments->operands, optarg);
        } else if (given) {
            has_memory &= ARRAY_APPEND(&given->values, optarg);
        } else {
            return refuse(arguments, words[optind - 1], error);
        }
        consumed = optind;
    }
    arguments->after_dashes = optind > consumed ? words + optind : NULL;
    for (int i = optind; i < word_count; i++) {
        has_memory &= ARRAY_APPEND(&arguments->operands, words[i]);
    }
    return has_memory || error_out_of_memory(error);
}

bool arguments_parse(struct arguments *arguments, const struct flag *const *lists,
                     size_t list_count, int word_count, char **words, struct error *error)
{
    bool has_memory = ARRAY_APPEND(&arguments->flags, (struct given_flag){.flag = &HELP_FLAG});
    for (size_t i = 0; i < list_count && lists[i]; i++) {
        for (const struct flag *flag = lists[i]; flag->name; flag++) {
            has_memory &= ARRAY_APPEND(&arguments->flags, (struct given_flag){.flag = flag});
        }
    }
    struct arena arena = {0};
    struct option *options = ARENA_NEW(&arena, struct option, arguments->flags.count + 1);
    const char *letters = "-"; /* operands are returned in place */
    for (size_t i = 0; options && i < arguments->flags.count; i++) {
        const struct flag *flag = arguments->flags.items[i].flag;
        options[i] = (struct option){flag->name, flag->value_name ? required_argument : no_argument,
                                     NULL, code_of(arguments, i)};
        if (flag->letter) {
            letters =
                arena_format(&arena, "%s%c%s", letters, flag->letter, flag->value_name ? ":" : "");
        }
    }
    bool is_parsed = has_memory && !arena.failed
                         ? scan(arguments, letters, options, word_count, words, error)
                         : error_out_of_memory(error);
    arena_release(&arena);
    return is_parsed;
}

void arguments_release(struct arguments *arguments)
{
    for (size_t i = 0; i < arguments->flags.count; i++) {
        free(arguments->flags.items[i].values.items);
    }
    free(arguments->flags.items);
    free(arguments->operands.items);
    *arguments = (struct arguments){0};
}

const char *const *arguments_values(const struct arguments *arguments, const char *name,
                                    size_t *count)
{
    for (size_t i = 0; i < arguments->flags.count; i++) {
        const struct given_flag *given = &arguments->flags.items[i];
        if (strcmp(given->flag->name, name) == 0) {
            *count = given->values.count;
            return given->values.items;
        }
    }
    *count = 0;
    return NULL;
}

bool arguments_has(const struct arguments *arguments, const char *name)
{
    size_t count;
    arguments_values(arguments, name, &count);
    return count > 0;
}

const char *arguments_value(const struct arguments *arguments, const char *name)
{
    size_t count;
    const char *const *values = arguments_values(arguments, name, &count);
    return count > 0 ? values[count - 1] : NULL;
}

bool arguments_quantity(const struct arguments *arguments, const char *name, enum unit unit,
                        double *value, struct error *error)
{
    const char *text = arguments_value(arguments, name);
    if (!text || quantity_parse(text, unit, value)) {
        return true;
    }
    const char *expected = "a number such as 2500, without separators";
    if (unit == UNIT_NANOSECONDS) {
        expected = "a time such as 500ms, 30s or 5m";
    } else if (unit == UNIT_BYTES) {
        expected = "a size such as 100kB or 2GB";
    } else if (unit == UNIT_PERCENT) {
        expected = "a share such as 0.5%";
    }
    return error_usage(error, "--%s takes %s, not '%s'", name, expected, text);
}

bool arguments_count(const struct arguments *arguments, const char *name, size_t *value,
                     struct error *error)
{
    double number = 0;
    if (!arguments_has(arguments, name)) {
        return true;
    }
    if (!arguments_quantity(arguments, name, UNIT_COUNT, &number, error)) {
        return false;
    }
    *value = (size_t)number;
    return number == floor(number) || error_usage(error, "--%s takes a whole number, not '%s'",
                                                  name, arguments_value(arguments, name));
}

bool arguments_choose(const char *name, const char *word, const char *const *choices,
                      size_t choice_count, size_t *value, struct error *error)
{
    for (size_t i = 0; i < choice_count; i++) {
        if (strcasecmp(word, choices[i]) == 0) {
            *value = i;
            return true;
        }
    }
    struct arena arena = {0};
    const char *list = choices[0];
    for (size_t i = 1; i < choice_count; i++) {
        list =
            arena_format(&arena, "%s%s%s", list, i + 1 < choice_count ? ", " : " or ", choices[i]);
    }
    error_usage(error, "--%s takes %s, not '%s'", name, list, word);
    arena_release(&arena);
    return false;
}

bool arguments_choice(const struct arguments *arguments, const char *name,
                      const char *const *choices, size_t choice_count, size_t *value,
                      struct error *error)
{
    const char *word = arguments_value(arguments, name);
    return !word || arguments_choose(name, word, choices, choice_count, value, error);
}
