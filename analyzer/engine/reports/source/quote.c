#include "analyzer/engine/reports/source/quote.h"

#include "analyzer/engine/select/sites.h"

#include <math.h>
#include <string.h>

enum {
    MAX_QUOTE_BYTES = 200,
    UTF8_TAIL_MASK = 0xc0,
    UTF8_TAIL = 0x80,
};

static struct cell first_cell(const struct table *table, const char *key)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        if (table->columns.items[i].key && strcmp(table->columns.items[i].key, key) == 0) {
            return table_cell(table, 0, i);
        }
    }
    return (struct cell){NAN, NULL};
}

/* A row for a whole method carries a frame too, whose line means nothing. A line that only the
 * earlier side of a comparison has may not be in the source at hand. */
static bool names_its_line(const struct table *table, struct frame_reference frame)
{
    const char *name = first_cell(table, "name").text;
    return name && first_cell(table, "after").number != 0 &&
           strcmp(name, site_frame_name(frame.model, frame.frame, &table->result->arena)) == 0;
}

static const char *quote_of(struct frame_reference frame, struct source_finder *finder,
                            struct result *result)
{
    struct arena *arena = &result->arena;
    const struct frame *place = model_frame_at(frame.model, frame.frame);
    struct found_source found = finder->find(finder, frame.model, place->function, arena);
    if (found.text && found.misfit) {
        result_note(result, "%s is not quoted, as it does not fit the recording: %s.",
                    found.text->path, found.misfit);
    }
    const char *line =
        found.text && !found.misfit ? source_line(found.text, place->line, arena) : NULL;
    if (!line) {
        return NULL;
    }
    line = source_expand_tabs(line + strspn(line, " \t"), arena);
    size_t length = strnlen(line, MAX_QUOTE_BYTES);
    while ((line[length] & UTF8_TAIL_MASK) == UTF8_TAIL) {
        length--;
    }
    return arena_format(arena, "%.*s%s", (int)length, line, line[length] ? "..." : "");
}

/* Adds a last column to a table that already has its rows, with a text in the first. */
static void append_column(struct table *table, struct column column, const char *first_text)
{
    size_t width = table->columns.count;
    size_t count = table->depths.count * (width + 1);
    if (!ARRAY_RESERVE(&table->cells, count) || !ARRAY_RESERVE(&table->columns, width + 1)) {
        table->result->arena.failed = true;
        return;
    }
    for (size_t index = count; index-- > 0;) {
        size_t row = index / (width + 1);
        size_t place = index % (width + 1);
        table->cells.items[index] = place < width ? table_cell(table, row, place)
                                                  : (struct cell){NAN, row ? NULL : first_text};
    }
    table->cells.count = count;
    table->columns.items[table->columns.count++] = column;
}

void source_quote_leaders(struct result *result, struct source_finder *finder)
{
    for (size_t i = 0; i < result->tables.count && !result_failed(result); i++) {
        struct table *table = result->tables.items[i];
        struct frame_reference frame = table_frame(table, 0);
        bool has_line = frame.model && model_frame_at(frame.model, frame.frame)->line > 0 &&
                        table->shape == TABLE_ROWS && names_its_line(table, frame);
        const char *quote = has_line ? quote_of(frame, finder, result) : NULL;
        if (quote) {
            append_column(table, (struct column){"source", ">", UNIT_NAME, COLUMN_OWN_LINE}, quote);
        }
    }
}
