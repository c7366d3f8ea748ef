#include "analyzer/cli/output.h"

#include "analyzer/render/render.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    MIN_TERMINAL_WIDTH = 40,
    MAX_TERMINAL_WIDTH = 10000
};

const struct flag OUTPUT_FLAGS[] = {
    {"json", NULL, "write JSON, in nanoseconds and bytes", 0},
    {"csv", NULL, "write the main table as CSV, in the same units", 0},
    {"table", "KEY", "with --csv: the table that has this key in JSON", 0},
    {"markdown", NULL, "write Markdown", 0},
    {0},
};

static struct terminal terminal_of(int descriptor)
{
    struct terminal terminal = {0};
    struct winsize size;
    int write_error = errno; /* of earlier output, which is reported at the end */
    if (ioctl(descriptor, TIOCGWINSZ, &size) == 0) {
        const char *no_colour = getenv("NO_COLOR");
        const char *type = getenv("TERM");
        terminal.width = size.ws_col;
        terminal.has_colour = !(no_colour && *no_colour) && !(type && strcmp(type, "dumb") == 0);
    }
    errno = write_error;
    const char *columns = getenv("COLUMNS");
    long width = columns ? strtol(columns, NULL, 10) : 0;
    if (width > 0 && width <= MAX_TERMINAL_WIDTH) {
        terminal.width = (size_t)width;
    }
    if (terminal.width > 0 && terminal.width < MIN_TERMINAL_WIDTH) {
        terminal.width = MIN_TERMINAL_WIDTH;
    }
    return terminal;
}

static const struct table *main_table(const struct result *result)
{
    const struct table *record = NULL;
    for (size_t i = 0; i < result->tables.count && !result->main_table; i++) {
        const struct table *table = result->tables.items[i];
        if (table->shape == TABLE_RECORD) {
            record = record ? record : table;
        } else if (table->key) {
            return table;
        }
    }
    return result->main_table ? result->main_table : record;
}

static bool output_csv(const char *key, const struct result *result, struct error *error)
{
    const struct table *chosen = key ? NULL : main_table(result);
    struct arena arena = {0};
    const char *keys = "";
    for (size_t i = 0; key && i < result->tables.count; i++) {
        const struct table *table = result->tables.items[i];
        if (table->key) {
            chosen = strcmp(table->key, key) == 0 ? table : chosen;
            keys = arena_format(&arena, "%s%s%s", keys, *keys ? ", " : "", table->key);
        }
    }
    if (chosen) {
        render_csv(chosen, stdout);
        output_notes(result);
    } else {
        error_usage(error, "the result has no such table; it has: %s", keys);
    }
    arena_release(&arena);
    return chosen != NULL;
}

int output_form_count(const struct arguments *arguments)
{
    return arguments_has(arguments, "json") + arguments_has(arguments, "csv") +
           arguments_has(arguments, "markdown");
}

bool output_check_flags(const struct arguments *arguments, struct error *error)
{
    if (output_form_count(arguments) > 1) {
        return error_usage(error, "give only one of --json, --csv and --markdown");
    }
    return arguments_has(arguments, "csv") || !arguments_has(arguments, "table") ||
           error_usage(error, "--table goes with --csv");
}

bool output_result(const struct arguments *arguments, const struct result *result,
                   struct error *error)
{
    if (result_failed(result)) {
        return error_out_of_memory(error);
    }
    if (arguments_has(arguments, "csv")) {
        return output_csv(arguments_value(arguments, "table"), result, error);
    }
    bool has_memory;
    if (arguments_has(arguments, "json")) {
        if (render_depth(result) > JSON_MAX_LEVELS) {
            return error_set(error, NULL,
                             "JSON takes a tree of up to %d levels; give --depth, or use --csv",
                             JSON_MAX_LEVELS);
        }
        has_memory = render_json(result, stdout);
    } else if (arguments_has(arguments, "markdown")) {
        has_memory = render_markdown(result, stdout);
    } else {
        has_memory = render_text(result, terminal_of(STDOUT_FILENO), stdout);
    }
    return has_memory || error_out_of_memory(error);
}

void output_notes(const struct result *result)
{
    struct result notes_alone = {.notes = result->notes};
    render_text(&notes_alone, terminal_of(STDERR_FILENO), stderr);
}
