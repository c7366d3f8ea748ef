#include "analyzer/formats/gclog/unwrap.h"

#include <jansson.h>
#include <stdlib.h>
#include <strings.h>

#include "analyzer/formats/gclog/scan.h"
#include "base/array.h"

enum {
    MAX_COLUMNS = 64,
    MAX_JSON_DEPTH = 4,
};

/* What log services call the text of a line, the likeliest first. */
static const char *const MESSAGE_KEYS[] = {"log",  "message", "msg",  "textPayload", "@message",
                                           "_raw", "line",    "body", "content",     "text"};

/* The place of a key among those, or their count. */
static size_t rank_of_key(const char *key, size_t length)
{
    size_t rank = 0;
    while (rank < COUNT_OF(MESSAGE_KEYS) && (strlen(MESSAGE_KEYS[rank]) != length ||
                                             strncasecmp(key, MESSAGE_KEYS[rank], length) != 0)) {
        rank++;
    }
    return rank;
}

struct message {
    json_t *text;
    size_t rank;
};

/* Under keys that we do not know, the longest text is taken for the message. */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_JSON_DEPTH
static void find_message(json_t *object, int depth, struct message *best)
{
    const char *key;
    json_t *value;

    json_object_foreach(object, key, value)
    {
        size_t rank = rank_of_key(key, strlen(key));
        bool is_longer = json_string_length(value) > json_string_length(best->text);
        if (json_is_object(value) && depth < MAX_JSON_DEPTH) {
            find_message(value, depth + 1, best);
        } else if (json_is_string(value) &&
                   (rank < best->rank || (rank == best->rank && is_longer))) {
            *best = (struct message){value, rank};
        }
    }
}

/* A service may wrap what another has wrapped already. */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_JSON_DEPTH
static void feed_line(struct unwrapper *unwrapper, struct scan line, int depth)
{
    json_error_t error = {0};
    bool may_be_json =
        scan_peek(line) == '{' && scan_contains(line, "\"") && depth < MAX_JSON_DEPTH;
    size_t flags = JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL | JSON_DISABLE_EOF_CHECK;
    json_t *object = may_be_json ? json_loadb(line.next, scan_left(line), flags, &error) : NULL;
    struct message message = {NULL, COUNT_OF(MESSAGE_KEYS)};

    unwrapper->failed |= json_error_code(&error) == json_error_out_of_memory;
    if (object) {
        find_message(object, 0, &message);
    }
    if (message.text) {
        const char *text = json_string_value(message.text);
        feed_line(unwrapper, (struct scan){text, text + json_string_length(message.text)},
                  depth + 1);
    } else {
        unwrapper->sink(unwrapper->context, line.next, scan_left(line));
    }
    json_decref(object);
}

static void feed_lines(struct unwrapper *unwrapper, struct scan text)
{
    while (text.next < text.end) {
        const char *brace = memchr(text.next, '{', scan_left(text));
        const char *newline = brace ? memchr(brace, '\n', (size_t)(text.end - brace)) : NULL;
        const char *end = newline ? newline + 1 : text.end;
        bool starts_line = brace && (brace == text.next || brace[-1] == '\n');
        const char *plain_end = starts_line ? brace : end;

        if (plain_end > text.next) {
            unwrapper->sink(unwrapper->context, text.next, (size_t)(plain_end - text.next));
        }
        if (starts_line) {
            feed_line(unwrapper, (struct scan){brace, end}, 0);
        }
        text.next = end;
    }
}

static void on_field(void *field, size_t size, void *context)
{
    struct unwrapper *unwrapper = context;

    if (unwrapper->column++ == unwrapper->message_column && size > 0) {
        feed_line(unwrapper, (struct scan){field, (const char *)field + size}, 0);
    }
}

static void on_record_end(int terminator, void *context)
{
    (void)terminator;
    ((struct unwrapper *)context)->column = 0;
}

static int is_never_space(unsigned char character)
{
    (void)character;
    return 0;
}

static void start_csv(struct csv_parser *csv, char separator)
{
    csv_init(csv, 0);
    csv_set_delim(csv, (unsigned char)separator);
    csv_set_space_func(csv, is_never_space);
    csv_set_blk_size(csv, GCLOG_MAX_LINE_SIZE);
}

/* The text of each column in the start of a file, if that is read as CSV. */
struct columns {
    ARRAY(char) texts[MAX_COLUMNS];
    size_t column;
    size_t record;
    size_t titled_column; /* the one whose title is a message's key */
    size_t title_rank;
    bool failed;
};

static void keep_field(void *field, size_t size, void *context)
{
    struct columns *columns = context;
    size_t column = columns->column++;

    if (column >= MAX_COLUMNS || size == 0) {
        return;
    }
    if (columns->record == 0 && rank_of_key(field, size) < columns->title_rank) {
        columns->titled_column = column;
        columns->title_rank = rank_of_key(field, size);
    }
    size_t count = columns->texts[column].count;
    if (!ARRAY_RESERVE(&columns->texts[column], count + size + 1)) {
        columns->failed = true;
        return;
    }
    *(char *)mempcpy(columns->texts[column].items + count, field, size) = '\n';
    columns->texts[column].count += size + 1;
}

static void count_record(int terminator, void *context)
{
    struct columns *columns = context;

    (void)terminator;
    /* One column's title is no sign of CSV, as any text may start with such a word. */
    if (columns->record++ == 0 && columns->column < 2) {
        columns->title_rank = COUNT_OF(MESSAGE_KEYS);
    }
    columns->column = 0;
}

/* Takes the file for CSV if a column has more of a GC log than `*most_events`, or a known title. */
static bool try_separator(struct unwrapper *unwrapper, struct bytes head, char separator,
                          size_t *most_events)
{
    struct columns columns = {.title_rank = COUNT_OF(MESSAGE_KEYS)};
    struct csv_parser csv;

    start_csv(&csv, separator);
    unwrapper->failed |=
        csv_parse(&csv, head.data, head.size, keep_field, count_record, &columns) != head.size;
    csv_fini(&csv, keep_field, count_record, &columns);
    csv_free(&csv);
    bool is_better = *most_events == 0 && columns.title_rank < COUNT_OF(MESSAGE_KEYS);
    unwrapper->message_column = is_better ? columns.titled_column : unwrapper->message_column;
    for (size_t i = 0; i < MAX_COLUMNS; i++) {
        const char *text = columns.texts[i].items;
        size_t events = text ? gclog_survey(text, columns.texts[i].count).event_count : 0;
        bool is_titled = columns.title_rank < COUNT_OF(MESSAGE_KEYS) && i == columns.titled_column;
        if (events > *most_events || (is_titled && events == *most_events)) {
            *most_events = events;
            unwrapper->message_column = i;
            is_better = true;
        }
    }
    for (size_t i = 0; i < MAX_COLUMNS; i++) {
        free(columns.texts[i].items);
    }
    unwrapper->failed |= columns.failed;
    return is_better;
}

static bool may_have_titles(struct bytes head)
{
    const uint8_t *newline = memchr(head.data, '\n', head.size);
    struct scan line = {(const char *)head.data, (const char *)(newline ? newline : head.data)};

    return scan_contains(line, ",") || scan_contains(line, ";") || scan_contains(line, "\t");
}

void unwrapper_start(struct unwrapper *unwrapper, struct bytes head, line_sink *sink, void *context)
{
    struct gclog_summary plain = gclog_survey((const char *)head.data, head.size);
    bool is_plain = plain.event_count > 0 && plain.unparsed_count == 0 && !may_have_titles(head);
    char separator = '\0';

    *unwrapper = (struct unwrapper){.sink = sink, .context = context};
    for (const char *each = ",;\t"; !is_plain && head.size > 0 && head.data[0] != '{' && *each;
         each++) {
        if (try_separator(unwrapper, head, *each, &plain.event_count)) {
            separator = *each;
        }
    }
    unwrapper->is_csv = separator != '\0';
    if (unwrapper->is_csv) {
        start_csv(&unwrapper->csv, separator);
    }
}

void unwrapper_feed(struct unwrapper *unwrapper, const char *text, size_t size)
{
    if (unwrapper->is_csv) {
        unwrapper->failed |=
            csv_parse(&unwrapper->csv, text, size, on_field, on_record_end, unwrapper) != size;
        return;
    }
    for (const char *end = text + size; text < end;) {
        const char *newline =
            unwrapper->is_by_record ? memchr(text, '\n', (size_t)(end - text)) : NULL;
        struct scan piece = {text, newline ? newline + 1 : end};
        feed_lines(unwrapper, piece);
        text = piece.end;
    }
}

void unwrapper_finish(struct unwrapper *unwrapper)
{
    if (unwrapper->is_csv) {
        csv_fini(&unwrapper->csv, on_field, on_record_end, unwrapper);
        csv_free(&unwrapper->csv);
    }
}
