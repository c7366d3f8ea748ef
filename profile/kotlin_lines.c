#include "profile/kotlin_lines.h"

#include <stdbool.h>
#include <string.h>

#define DECIMAL 10
#define MAX_NUMBER 1000000 /* a class file's lines end at 65,535 */

/* INPUT#FILE,REPEAT:OUTPUT,INCREMENT, where only the two lines are always there. */
struct line_range {
    int64_t input;
    int64_t output;
    int64_t count; /* of output lines */
};

static int64_t take_number(const char **text)
{
    int64_t number = 0;
    for (; **text >= '0' && **text <= '9'; (*text)++) {
        number = number < MAX_NUMBER ? number * DECIMAL + (**text - '0') : number;
    }
    return number;
}

static int64_t take_field(const char **text, char mark, int64_t fallback)
{
    if (**text != mark) {
        return fallback;
    }
    (*text)++;
    return take_number(text);
}

/* Leaves `*text` at the end of the range's line. False at the end of the section. */
static bool take_range(const char **text, struct line_range *range)
{
    *text = *text != NULL ? strchr(*text, '\n') : NULL;
    if (*text == NULL || (*text)[1] < '0' || (*text)[1] > '9') {
        return false;
    }
    (*text)++;
    range->input = take_number(text);
    take_field(text, '#', 0);
    range->count = take_field(text, ',', 1);
    range->output = take_field(text, ':', 0);
    range->count *= take_field(text, ',', 1);
    return true;
}

static const char *line_section(const char *source_map, const char *stratum)
{
    const char *start = strstr(source_map, stratum);
    const char *section = start != NULL ? strstr(start, "\n*L") : NULL;
    return section != NULL ? section + 1 : NULL;
}

int32_t kotlin_source_line(const char *source_map, int32_t line)
{
    struct line_range range;
    /* The first range is the file's own lines. */
    const char *text = line_section(source_map, "\n*S Kotlin\n");
    if (!take_range(&text, &range) || range.input != 1 || range.output != 1 ||
        line <= range.count) {
        return line;
    }
    for (text = line_section(source_map, "\n*S KotlinDebug\n"); take_range(&text, &range);) {
        if (line >= range.output && line - range.output < range.count) {
            return (int32_t)range.input;
        }
    }
    return 0;
}
