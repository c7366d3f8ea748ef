/*
 * A command line, with a word on each line. Each line that is "%", or starts with "%@", gets the
 * path of a recording in place of the percent sign. Only commands that read and print are run, and
 * none that names any other file.
 */
#include <stdlib.h>
#include <string.h>

#include "analyzer/cli/command.h"
#include "base/arena.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum {
    MAX_WORDS = 16
};

static const char *const COMMANDS[] = {"top",      "tree",    "callers", "diff",   "check",
                                       "requests", "threads", "gc",      "memory", "summary",
                                       "phases",   "graph",   "history", "ls"};

static const struct command *find_command(const char *name)
{
    bool is_listed = false;
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++) {
        is_listed |= strcmp(name, COMMANDS[i]) == 0;
    }
    const struct command *const *command = all_commands;
    while (is_listed && strcmp((*command)->name, name) != 0) {
        command++;
    }
    return is_listed ? *command : NULL;
}

/* A word without a folder may be a method. scripts/fuzz runs this in an empty folder. */
static bool is_harmless(const char *word)
{
    bool is_recording = strncmp(word, RECORDING, strlen(RECORDING)) == 0;
    const char *rest = is_recording ? word + strlen(RECORDING) : word;
    size_t path_length = strcspn(rest, "@");
    return !strchr(rest, '/') && (is_recording || strspn(rest, ".") < path_length || *rest == '@');
}

static bool names_no_other_file(const struct command *command, int count, char **words)
{
    struct arguments arguments = {0};
    struct error error = {0};
    bool is_safe =
        arguments_parse(&arguments, command->flags, MAX_FLAG_LISTS, count, words, &error);
    for (size_t i = 0; is_safe && i < arguments.flags.count; i++) {
        const struct given_flag *given = &arguments.flags.items[i];
        const char *name = given->flag->name;
        for (size_t j = 0; j < given->values.count; j++) {
            is_safe &= strcmp(name, "output") != 0 && strcmp(name, "src") != 0 &&
                       strcmp(name, "svg") != 0 &&
                       (strcmp(name, "baseline") != 0 || is_harmless(given->values.items[j]));
        }
    }
    for (size_t i = 0; is_safe && i < arguments.operands.count; i++) {
        is_safe = is_harmless(arguments.operands.items[i]);
    }
    arguments_release(&arguments);
    return is_safe;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    char *rest = (char *)arena_format(&arena, "%.*s", (int)size, (const char *)data);
    char *words[MAX_WORDS + 1] = {0};
    char *copy[MAX_WORDS + 1]; /* parsing may reorder them */
    int count = 0;
    while (rest && count < MAX_WORDS) {
        char *word = strsep(&rest, "\n");
        bool is_recording = word[0] == '%' && (word[1] == '\0' || word[1] == '@');
        words[count++] =
            is_recording ? (char *)arena_format(&arena, RECORDING "%s", word + 1) : word;
    }
    memcpy(copy, words, sizeof copy);
    const struct command *command = count > 0 ? find_command(words[0]) : NULL;
    if (command && names_no_other_file(command, count, copy)) {
        command_main(count, words);
    }
    arena_release(&arena);
    return 0;
}
