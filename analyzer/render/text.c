#include "analyzer/render/display.h"
#include "analyzer/render/render.h"

#include <math.h>
#include <string.h>

#define BOLD "\033[1m"
#define DIM "\033[2m"
#define RED "\033[31m"
#define BLUE "\033[34m"
#define YELLOW "\033[33m"
#define RESET "\033[0m"

enum {
    GAP = 2,
    NARROWEST_TEXT = 12,   /* a text column never gets less */
    COMFORTABLE_TEXT = 36, /* optional columns give way before it gets less than this */
    OWN_LINE_INDENT = 4,
    MAX_SHORT_RECORD = 8,
    FIGURE_WIDTH = 10,
    USUAL_WIDTH = 80,
};

struct page {
    FILE *out;
    struct terminal terminal;
    struct arena arena;
    size_t pending_spaces; /* written only if something follows on the line */
};

struct layout {
    const struct table *table;
    size_t *widths; /* 0 for a column that is not in the grid */
};

static void put(struct page *page, const char *colour, const char *text)
{
    if (!*text) {
        return;
    }
    bool is_coloured = colour && page->terminal.has_colour;
    fprintf(page->out, "%*s%s%s%s", (int)page->pending_spaces, "", is_coloured ? colour : "", text,
            is_coloured ? RESET : "");
    page->pending_spaces = 0;
}

static void end_line(struct page *page)
{
    fputc('\n', page->out);
    page->pending_spaces = 0;
}

/* Writes from column `indent` to the end of the line, and breaks lines at spaces. */
static void put_wrapped(struct page *page, const char *colour, const char *text, size_t indent)
{
    size_t used = indent;
    while (*text) {
        size_t spaces = strspn(text, " ");
        size_t length = strcspn(text + spaces, " ");
        const char *word = arena_format(&page->arena, "%.*s", (int)length, text + spaces);
        size_t width = display_width(word);
        if (page->terminal.width && used > indent && used + spaces + width > page->terminal.width) {
            end_line(page);
            page->pending_spaces = used = indent;
        } else {
            page->pending_spaces += spaces;
            used += spaces;
        }
        put(page, colour, word);
        used += width;
        text += spaces + length;
    }
    end_line(page);
}

static bool is_unknown(struct cell cell)
{
    return !cell.text && isnan(cell.number);
}

static size_t natural_width(struct page *page, const struct layout *layout, size_t index)
{
    const struct column *column = &layout->table->columns.items[index];
    if (!display_shows_column(layout->table, index) || (column->style & COLUMN_OWN_LINE)) {
        return 0;
    }
    size_t widest = display_width(column->title);
    for (size_t row = 0; row < layout->table->depths.count; row++) {
        struct cell cell = table_cell(layout->table, row, index);
        size_t width = strlen(display_indent(&page->arena, layout->table, row, index)) +
                       display_width(display_cell(&page->arena, column, cell));
        widest = width > widest ? width : widest;
    }
    return widest;
}

static bool can_shrink(enum unit unit)
{
    return unit_is_text(unit) && unit != UNIT_DRAWING;
}

/* The width of the grid if no text column is wider than `text_limit`. */
static size_t grid_width(const struct layout *layout, size_t text_limit)
{
    size_t total = 0;
    for (size_t i = 0; i < layout->table->columns.count; i++) {
        size_t width = layout->widths[i];
        bool is_limited = can_shrink(layout->table->columns.items[i].unit) && width > text_limit;
        total += width ? (is_limited ? text_limit : width) + (total ? GAP : 0) : 0;
    }
    return total;
}

static void fit(struct layout *layout, size_t room)
{
    const struct column *columns = layout->table->columns.items;
    for (size_t i = layout->table->columns.count; i-- > 0;) {
        if ((columns[i].style & COLUMN_OPTIONAL) && grid_width(layout, COMFORTABLE_TEXT) > room) {
            layout->widths[i] = 0;
        }
    }
    size_t limit = room;
    while (limit > NARROWEST_TEXT && grid_width(layout, limit) > room) {
        limit--;
    }
    for (size_t i = 0; i < layout->table->columns.count; i++) {
        if (can_shrink(columns[i].unit) && layout->widths[i] > limit) {
            layout->widths[i] = limit;
        }
    }
}

static void put_aligned(struct page *page, const char *colour, const char *text, enum unit unit,
                        size_t width)
{
    size_t used = display_width(text);
    size_t padding = width > used ? width - used : 0;
    bool is_left = unit_is_text(unit) || unit == UNIT_BAR;
    page->pending_spaces += is_left ? 0 : padding;
    put(page, colour, text);
    page->pending_spaces += (is_left ? padding : 0) + GAP;
}

static void put_cell(struct page *page, const struct layout *layout, size_t row, size_t index)
{
    const struct column *column = &layout->table->columns.items[index];
    struct cell cell = table_cell(layout->table, row, index);
    const char *text = display_cell(&page->arena, column, cell);
    size_t width = layout->widths[index];
    const char *colour = NULL;
    if (unit_is_text(column->unit)) {
        const char *indent = display_indent(&page->arena, layout->table, row, index);
        size_t room = width > strlen(indent) + NARROWEST_TEXT ? width - strlen(indent)
                                                              : (size_t)NARROWEST_TEXT;
        text = column->unit == UNIT_NAME ? display_shorten(&page->arena, text, room)
                                         : display_cut(&page->arena, text, room);
        size_t indent_room = width > display_width(text) ? width - display_width(text) : 0;
        size_t excess = strlen(indent) > indent_room ? strlen(indent) - indent_room : 0;
        text = *text ? arena_format(&page->arena, "%s%s", indent + excess, text) : "";
    } else if ((column->style & COLUMN_SIGNED) && fabs(cell.number) > 0) {
        colour = cell.number > 0 ? RED : BLUE;
    }
    put_aligned(page, colour, text, column->unit, width);
}

static void put_row(struct page *page, const struct layout *layout, size_t row)
{
    const struct table *table = layout->table;
    bool has_grid = grid_width(layout, SIZE_MAX) > 0;
    for (size_t i = 0; i < table->columns.count; i++) {
        if (layout->widths[i]) {
            put_cell(page, layout, row, i);
        }
    }
    if (has_grid) {
        end_line(page);
    }
    for (size_t i = 0; i < table->columns.count; i++) {
        const struct column *column = &table->columns.items[i];
        struct cell cell = table_cell(table, row, i);
        if (column->title && (column->style & COLUMN_OWN_LINE) && !is_unknown(cell)) {
            const char *text = display_cell(&page->arena, column, cell);
            page->pending_spaces = OWN_LINE_INDENT;
            put(page, DIM, column->title);
            page->pending_spaces += *column->title != '\0';
            if (column->unit == UNIT_NAME) { /* stays on one line, to be copied */
                put(page, NULL, text);
                end_line(page);
            } else {
                size_t title_width = *column->title ? display_width(column->title) + 1 : 0;
                put_wrapped(page, NULL, text, OWN_LINE_INDENT + title_width);
            }
        }
    }
}

static void put_header(struct page *page, const struct layout *layout)
{
    bool has_titles = false;
    for (size_t i = 0; i < layout->table->columns.count; i++) {
        const struct column *column = &layout->table->columns.items[i];
        if (layout->widths[i]) {
            put_aligned(page, DIM, column->title, column->unit, layout->widths[i]);
            has_titles |= *column->title != '\0';
        }
    }
    if (has_titles) {
        end_line(page);
    }
    page->pending_spaces = 0;
}

static void put_grid(struct page *page, const struct table *table)
{
    struct layout layout = {table, ARENA_NEW(&page->arena, size_t, table->columns.count)};
    if (!layout.widths) {
        return;
    }
    for (size_t i = 0; i < table->columns.count; i++) {
        layout.widths[i] = natural_width(page, &layout, i);
    }
    if (page->terminal.width) {
        fit(&layout, page->terminal.width);
    }
    put_header(page, &layout);
    for (size_t row = 0; row < table->depths.count; row++) {
        put_row(page, &layout, row);
    }
}

/* A long record of numbers runs down several columns, so that it stays on one screen. */
static void put_figures(struct page *page, const struct table *record, const size_t *fields,
                        size_t count, size_t title_width)
{
    size_t room = page->terminal.width ? page->terminal.width : (size_t)USUAL_WIDTH;
    size_t across = (room + GAP) / (title_width + FIGURE_WIDTH + (size_t)3 * GAP);
    size_t lines = across > 1 ? (count + across - 1) / across : count;
    for (size_t line = 0; line < lines; line++) {
        for (size_t i = line; i < count; i += lines) {
            const struct column *column = &record->columns.items[fields[i]];
            put_aligned(page, DIM, column->title, UNIT_TEXT, title_width);
            put_aligned(page, NULL,
                        display_cell(&page->arena, column, table_cell(record, 0, fields[i])),
                        UNIT_TEXT, FIGURE_WIDTH + GAP);
        }
        end_line(page);
    }
}

static void put_record(struct page *page, const struct table *record)
{
    size_t *fields = ARENA_NEW(&page->arena, size_t, record->columns.count);
    size_t count = 0;
    size_t widest = 0;
    bool has_text = false;
    for (size_t i = 0; fields && i < record->columns.count; i++) {
        if (display_shows_column(record, i)) {
            size_t width = display_width(record->columns.items[i].title);
            widest = width > widest ? width : widest;
            has_text |= unit_is_text(record->columns.items[i].unit);
            fields[count++] = i;
        }
    }
    if (!has_text && count > MAX_SHORT_RECORD) {
        put_figures(page, record, fields, count, widest);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const struct column *column = &record->columns.items[fields[i]];
        put_aligned(page, DIM, column->title, UNIT_TEXT, widest);
        put_wrapped(page, NULL,
                    display_cell(&page->arena, column, table_cell(record, 0, fields[i])),
                    widest + GAP);
    }
}

static bool is_shown(const struct table *table)
{
    for (size_t i = 0; i < table->columns.count && table->depths.count > 0; i++) {
        if (table->shape == TABLE_RECORD ? display_shows_column(table, i)
                                         : table->columns.items[i].title != NULL) {
            return true;
        }
    }
    return table->shape == TABLE_PROSE;
}

static void put_table(struct page *page, const struct table *table)
{
    if (table->title) {
        put_wrapped(page, table->shape == TABLE_PROSE ? NULL : BOLD,
                    display_escape(&page->arena, table->title), 0);
    }
    if (table->shape == TABLE_RECORD) {
        put_record(page, table);
    } else if (table->shape != TABLE_PROSE) {
        put_grid(page, table);
    }
}

bool render_text(const struct result *result, struct terminal terminal, FILE *out)
{
    struct page page = {.out = out, .terminal = terminal};
    const struct table *previous = NULL;
    for (size_t i = 0; i < result->tables.count; i++) {
        const struct table *table = result->tables.items[i];
        if (is_shown(table)) {
            if (previous && (previous->shape != TABLE_PROSE || table->shape != TABLE_PROSE)) {
                end_line(&page);
            }
            put_table(&page, table);
            previous = table;
        }
    }
    if (previous && result->notes.count > 0) {
        end_line(&page);
    }
    for (size_t i = 0; i < result->notes.count; i++) {
        put(&page, YELLOW, "Note: ");
        put_wrapped(&page, NULL, display_escape(&page.arena, result->notes.items[i]),
                    strlen("Note: "));
    }
    bool has_memory = !page.arena.failed;
    arena_release(&page.arena);
    return has_memory;
}
