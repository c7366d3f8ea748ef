/* The "[0.512s][info][gc,heap ] " before a unified log's message, in any combination. */
#include "analyzer/formats/gclog/parser.h"

/* A larger count of milliseconds is a date after 2001, since no JVM has an uptime of 31 years. */
#define FIRST_EPOCH_MS 1000000000000
#define LAST_EPOCH_MS 4000000000000

static bool is_time(struct scan decorator)
{
    int64_t ns;

    return (scan_duration(&decorator, &ns) || scan_date(&decorator, &ns)) &&
           scan_peek(decorator) == ']';
}

/* Decorators are padded with spaces, but have none inside, as JDK 8's "[GC (" and "[Times: " do. */
static bool is_one_word(struct scan text)
{
    const char *space = memchr(text.next, ' ', scan_left(text));

    text.next = space ? space : text.end;
    scan_spaces(&text);
    return text.next == text.end;
}

static bool split_at(struct scan line, struct gclog_message *message)
{
    struct scan rest = line;

    while (scan_peek(rest) == '[') {
        const char *close = memchr(rest.next, ']', scan_left(rest));
        if (!close || (rest.next == line.next && !is_one_word((struct scan){rest.next, close}))) {
            return false;
        }
        rest.next = close + 1;
    }
    message->decorators = (struct scan){line.next, rest.next};
    message->text = rest;
    return scan_word(&message->text, " ");
}

bool gclog_split_decorators(struct scan line, struct gclog_message *message)
{
    if (scan_peek(line) == '[' && split_at(line, message) && scan_peek(message->text) != '[') {
        return true;
    }
    /* A container's prefix, a colour code or the application's unfinished line can come first. */
    for (const char *open; (open = memchr(line.next, '[', scan_left(line)));) {
        line.next = open + 1;
        if (is_time(line) && !split_at((struct scan){open, line.end}, message)) {
            return false;
        }
        if (is_time(line) && scan_peek(message->text) != '[') {
            return true;
        }
        line.next = is_time(line) ? message->text.next : line.next;
    }
    return false;
}

bool gclog_split_at_number(struct scan line, struct gclog_message *message)
{
    struct scan text = line;
    int64_t number;

    if (!scan_past(&text, " GC(")) {
        return false;
    }
    const char *space = text.next - strlen(" GC(");
    if (!scan_number(&text, 1, &number) || !scan_starts(text, ") ")) {
        return false;
    }
    const char *start = space;
    for (const char *open; start > line.next && start[-1] == ']' &&
                           (open = memrchr(line.next, '[', (size_t)(start - line.next)));) {
        start = open;
    }
    *message =
        (struct gclog_message){{space + 1, line.end}, {start, space}, .gc_id = GCLOG_UNKNOWN};
    return true;
}

/* Of two uptimes the later decorator wins: it is finer, and uptimenanos follows timenanos. */
static void read_time(struct scan decorator, struct gclog_stamp *stamp)
{
    struct scan rest = decorator;
    int64_t value;

    if (scan_date(&rest, &stamp->epoch_ns) || !scan_number(&rest, 1, &value)) {
        return;
    }
    if (scan_starts(rest, "ms") && value >= FIRST_EPOCH_MS) {
        stamp->epoch_ns = value < LAST_EPOCH_MS ? value * NS_PER_MILLISECOND : GCLOG_UNKNOWN;
    } else if (scan_duration(&decorator, &value) &&
               (scan_peek(decorator) == ']' || scan_peek(decorator) == ' ')) {
        bool is_nano_time =
            stamp->uptime_ns != GCLOG_UNKNOWN && value > stamp->uptime_ns + NS_PER_SECOND;
        stamp->uptime_ns = is_nano_time ? stamp->uptime_ns : value;
    }
}

struct gclog_stamp gclog_message_stamp(const struct gclog_parser *parser,
                                       const struct gclog_message *message)
{
    struct gclog_stamp stamp = {GCLOG_UNKNOWN, GCLOG_UNKNOWN};
    struct scan rest = message->decorators;

    if (message->is_legacy) {
        return parser->stamp;
    }
    /* Times come before all other decorators. */
    while (scan_word(&rest, "[") && scan_is_digit(scan_peek(rest))) {
        read_time(rest, &stamp);
        const char *close = memchr(rest.next, ']', scan_left(rest));
        rest.next = close ? close + 1 : rest.end;
    }
    return stamp;
}
