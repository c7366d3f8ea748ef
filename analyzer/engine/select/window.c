#include "analyzer/engine/select/window.h"

#include "analyzer/engine/model/builder.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum {
    MAX_WINDOW = 128,
    EPOCH_YEAR = 70, /* as struct tm counts */
    FIRST_DECIMAL_NS = 100000000
};

static const char *parse_fraction(const char *text, int64_t *nanoseconds)
{
    if ((*text == '.' || *text == ',') && isdigit((unsigned char)text[1])) {
        text++;
        for (int64_t factor = FIRST_DECIMAL_NS; isdigit((unsigned char)*text); factor /= 10) {
            *nanoseconds += (*text++ - '0') * factor;
        }
    }
    return text;
}

/* Reads Z, +HH, +HHMM or +HH:MM, as WebAssembly's strptime has no %z. NULL if it is none. */
static const char *parse_zone(const char *text, int64_t *offset_seconds)
{
    static const char *const FORMATS[] = {"%H:%M", "%H%M", "%H"};
    text += strspn(text, " ");
    if (*text == 'Z') {
        return text + 1;
    }
    bool has_hours = (*text == '+' || *text == '-') && isdigit((unsigned char)text[1]) &&
                     isdigit((unsigned char)text[2]);
    for (size_t i = 0; has_hours && i < COUNT_OF(FORMATS); i++) {
        struct tm zone = {.tm_year = EPOCH_YEAR, .tm_mday = 1};
        const char *rest = strptime(text + 1, FORMATS[i], &zone);
        if (rest) {
            *offset_seconds = (*text == '-' ? -1 : 1) * timegm(&zone);
            return rest;
        }
    }
    return NULL;
}

/* strptime takes the 31st of any month. */
static bool is_real_day(struct tm parts)
{
    struct tm day = {.tm_year = parts.tm_year, .tm_mon = parts.tm_mon, .tm_mday = parts.tm_mday};
    timegm(&day);
    return day.tm_mday == parts.tm_mday;
}

bool window_parse_date(const char *text, int64_t *time_ns)
{
    static const char *const FORMATS[] = {"%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M:%S",
                                          "%Y-%m-%dT%H:%M", "%Y-%m-%d %H:%M", "%Y-%m-%d"};
    struct tm parts;
    const char *rest = NULL;
    for (size_t i = 0; i < COUNT_OF(FORMATS) && !rest; i++) {
        parts = (struct tm){.tm_isdst = -1};
        rest = strptime(text, FORMATS[i], &parts);
    }
    if (!rest || !is_real_day(parts)) {
        return false;
    }
    int64_t nanoseconds = 0;
    rest = parse_fraction(rest, &nanoseconds);
    int64_t seconds;
    if (*rest) {
        int64_t offset = 0;
        rest = parse_zone(rest, &offset);
        seconds = timegm(&parts) - offset;
    } else {
        seconds = mktime(&parts);
    }
    *time_ns = saturated_sum(saturated_product(seconds, NS_PER_SECOND), nanoseconds);
    return rest && !*rest;
}

const char *window_date_text(int64_t time_ns, struct arena *arena)
{
    struct quantity_text whole = timestamp_format(time_ns);
    const char *fraction = arena_format(arena, ".%09ld", (long)(time_ns % NS_PER_SECOND));
    int length = (int)strlen(fraction);
    while (length > 0 && (fraction[length - 1] == '0' || fraction[length - 1] == '.')) {
        length--;
    }
    return arena_format(arena, "%.*s%.*sZ", (int)strcspn(whole.text, "Z"), whole.text, length,
                        fraction);
}

bool window_parse_moment(const char *text, const struct model *model, int64_t *time_ns,
                         struct error *error)
{
    double offset;
    bool is_from_end = *text == '-';
    if (quantity_parse(text + is_from_end, UNIT_NANOSECONDS, &offset)) {
        *time_ns = is_from_end ? model->extent.end_ns - llround(offset)
                               : model->extent.start_ns + llround(offset);
        return true;
    }
    if (!window_parse_date(text, time_ns)) {
        return error_usage(error, "'%s' is no time; write 30s, -10s or 2025-01-31T14:05:00Z", text);
    }
    return model->has_epoch ||
           error_set(error, NULL, "the input has no dates; give an offset such as 30s");
}

static bool parse_ends(char *text, const struct model *model, struct span *window,
                       struct error *error)
{
    *window = model->extent;
    char *dots = strstr(text, "..");
    if (dots) {
        *dots = '\0';
        const char *end = dots + strlen("..");
        return (!*text || window_parse_moment(text, model, &window->start_ns, error)) &&
               (!*end || window_parse_moment(end, model, &window->end_ns, error));
    }
    char *plus = strrchr(text, '+');
    double length;
    if (!plus || !quantity_parse(plus + 1, UNIT_NANOSECONDS, &length)) {
        return error_usage(error, "'@%s' is no window; write @10s..20s, @30s+1s or @-10s..", text);
    }
    *plus = '\0';
    if (*text && !window_parse_moment(text, model, &window->start_ns, error)) {
        return false;
    }
    window->end_ns = saturated_sum(window->start_ns, llround(length));
    return true;
}

bool window_parse_ends(const char *text, const struct model *model, struct span *window,
                       struct error *error)
{
    char copy[MAX_WINDOW];
    if (snprintf(copy, sizeof copy, "%s", text) >= MAX_WINDOW) {
        return error_usage(error, "a window has fewer than %d characters", MAX_WINDOW);
    }
    return parse_ends(copy, model, window, error);
}

bool window_parse(const char *text, const struct model *model, struct span *window,
                  struct error *error)
{
    if (!window_parse_ends(text, model, window, error)) {
        return false;
    }
    if (model->is_untimed) {
        return error_set(error, NULL, "the input has totals without times, so it has no windows");
    }
    struct span extent = model->extent;
    if (window->start_ns >= extent.end_ns || window->end_ns <= extent.start_ns) {
        double length = (double)(extent.end_ns - extent.start_ns);
        return error_set(error, NULL, "the window @%s is outside the input, which lasts %s%s%s",
                         text, quantity_format(length, UNIT_OFFSET).text,
                         model->has_epoch ? " from " : "",
                         model->has_epoch ? timestamp_format(extent.start_ns).text : "");
    }
    if (window->end_ns <= window->start_ns) {
        return error_usage(error, "the window @%s does not end after it starts", text);
    }
    return model_recorded_ns(model, *window) > 0 ||
           error_set(error, NULL, "nothing was recorded in the window @%s", text);
}
