#include "analyzer/cli/command.h"

#include <string.h>

enum {
    HELP_COLUMN = 26
};

static void print_overview(FILE *out)
{
    fputs("Usage: jvmprof COMMAND [ARGUMENTS]\n\nCommands:\n", out);
    for (const struct command *const *command = all_commands; *command; command++) {
        fprintf(out, "  %-11s %s\n", (*command)->name, (*command)->summary);
    }
    fputs("\nAn INPUT is a file or a folder. INPUT@10s..20s, INPUT@30s+1s and INPUT@-10s..\n"
          "select a window of time, and FOLDER@version=1.4 selects recordings.\n"
          "'jvmprof COMMAND --help' has flags and examples.\n",
          out);
}

static void print_flag(const struct flag *flag, FILE *out)
{
    int used = flag->letter ? fprintf(out, "  -%c, ", flag->letter) : fprintf(out, "  ");
    used += fprintf(out, "--%s %s", flag->name, flag->value_name ? flag->value_name : "");
    for (const char *line = flag->help; *line; used = 0) {
        int length = (int)strcspn(line, "\n");
        fprintf(out, "%*s%.*s\n", used < HELP_COLUMN ? HELP_COLUMN - used : 1, "", length, line);
        line += length + (line[length] == '\n');
    }
}

void command_print_help(const struct command *command, FILE *out)
{
    if (!command) {
        print_overview(out);
        return;
    }
    fprintf(out, "Usage: jvmprof %s %s\n\n%s.\n", command->name, command->usage, command->summary);
    if (command->description) {
        fprintf(out, "\n%s", command->description);
    }
    fputs(command->flags[0] ? "\nFlags:\n" : "", out);
    for (size_t i = 0; i < MAX_FLAG_LISTS && command->flags[i]; i++) {
        for (const struct flag *flag = command->flags[i]; flag->name; flag++) {
            print_flag(flag, out);
        }
    }
    fprintf(out, "\nExamples:\n%s", command->examples);
}
