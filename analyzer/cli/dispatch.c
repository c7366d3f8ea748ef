/* Finds the command, runs it, and shows its error. */
#include "analyzer/cli/command.h"

#include "analyzer/cli/answer.h"
#include "analyzer/render/display.h"
#include "base/suggestions.h"

#include <ctype.h>
#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

static const struct command *find_command(const char *name, struct error *error)
{
    struct suggestions near = {.wanted = name};
    for (const struct command *const *command = all_commands; *command; command++) {
        if (strcmp((*command)->name, name) == 0) {
            return *command;
        }
        suggestions_offer(&near, (*command)->name);
    }
    error_usage(error, "there is no command '%s'%s", name, suggestions_text(&near));
    return NULL;
}

/* It allocates nothing, so the path is not escaped in the usual way. */
static void report_out_of_memory(const struct error *error)
{
    char path[sizeof error->path] = "";
    for (size_t i = 0; error->path[i]; i++) {
        path[i] = (char)(iscntrl((unsigned char)error->path[i]) ? '?' : error->path[i]);
    }
    fprintf(stderr,
            "jvmprof: %s%s%s\nRaise the limit (ulimit -v, or the container's), or use a machine "
            "with more memory.%s\n",
            path, *path ? ": " : "", error->cause,
            *path ? " It also helps to read fewer or smaller files at a time." : "");
}

static int report(const struct command *command, const struct error *error, int exit_code)
{
    if (error->is_out_of_memory) {
        report_out_of_memory(error);
        return EXIT_FAILED;
    }
    struct arena arena = {0};
    fprintf(stderr, "jvmprof: %s%s%s\n", display_escape(&arena, error->path),
            *error->path ? ": " : "", display_escape(&arena, error->cause));
    arena_release(&arena);
    if (error->is_usage) {
        fprintf(stderr, "Try 'jvmprof %s%s--help'.\n", command ? command->name : "",
                command ? " " : "");
    }
    return error->is_usage ? EXIT_USAGE : exit_code;
}

static int run_parsed(const struct command *command, const struct arguments *arguments,
                      struct error *error)
{
    if (arguments_has(arguments, "help")) {
        command_print_help(command, stdout);
        return EXIT_OK;
    }
    if (!output_check_flags(arguments, error)) {
        return EXIT_USAGE;
    }
    return command->answer ? query_run(arguments, command->answer, error)
                           : command->run(arguments, error);
}

static int run(const struct command *command, int word_count, char **words, struct error *error)
{
    struct arguments arguments = {0};
    bool is_parsed =
        arguments_parse(&arguments, command->flags, MAX_FLAG_LISTS, word_count, words, error);
    int exit_code = is_parsed ? run_parsed(command, &arguments, error) : EXIT_FAILED;
    if (command->answer && arguments.operands.count > 0) {
        error_name_file(error, arguments.operands.items[0]);
    }
    arguments_release(&arguments);
    return exit_code;
}

/* Where SIGPIPE is ignored, a reader that has had enough, such as `head`, shows only as a failed
 * write. That may lie long before, so errno does not tell. */
static bool has_reader_left(void)
{
    int cause = errno;
    struct pollfd output = {.fd = STDOUT_FILENO};
    bool has_left = poll(&output, 1, 0) == 1 && (output.revents & (POLLERR | POLLHUP));
    errno = cause;
    return has_left;
}

int command_main(int word_count, char **words)
{
    if (word_count == 0) {
        command_print_help(NULL, stderr);
        return EXIT_USAGE;
    }
    struct error error = {0};
    const struct command *command = NULL;
    int exit_code = EXIT_OK;
    if (strcmp(words[0], "--version") == 0) {
        puts("jvmprof " JVMPROF_VERSION);
    } else if (!strcmp(words[0], "help") || !strcmp(words[0], "--help") ||
               !strcmp(words[0], "-h")) {
        if (word_count > 1 && !(command = find_command(words[1], &error))) {
            return report(NULL, &error, EXIT_USAGE);
        }
        command_print_help(command, stdout);
    } else {
        command = find_command(words[0], &error);
        exit_code = command ? run(command, word_count, words, &error) : EXIT_USAGE;
    }
    if ((fflush(stdout) != 0 || ferror(stdout)) && !has_reader_left()) {
        error_from_errno(&error, NULL, "write the output");
        exit_code = EXIT_FAILED;
    }
    return exit_code != EXIT_OK && *error.cause ? report(command, &error, exit_code) : exit_code;
}
