#include "analyzer/formats/collapsed/lines.h"

#include "analyzer/formats/foreign_names.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_NUMBER = 32
};

struct piece piece_trim(struct piece piece)
{
    while (piece.size > 0 && isspace((unsigned char)piece.start[piece.size - 1])) {
        piece.size--;
    }
    while (piece.size > 0 && isspace((unsigned char)*piece.start)) {
        piece = (struct piece){piece.start + 1, piece.size - 1};
    }
    return piece;
}

bool piece_next_line(struct piece *text, struct piece *line)
{
    while (text->size > 0) {
        size_t length = 0;
        while (length < text->size && text->start[length] != '\n' && text->start[length] != '\r') {
            length++;
        }
        *line = piece_trim((struct piece){text->start, length});
        length += length < text->size;
        *text = (struct piece){text->start + length, text->size - length};
        if (line->size > 0 && *line->start != '#') {
            return true;
        }
    }
    return false;
}

/* Beside what a person writes, awk and Python write 1e+06, and Perl accepts "5.". */
static bool parse_number(const char *text, double *value)
{
    if (quantity_parse(text, UNIT_NUMBER, value)) {
        return true;
    }
    char *end;
    *value = strtod(text, &end);
    return end > text && !*end && !text[strspn(text, "0123456789.eE+-")] && *value >= 0 &&
           *value <= MAX_VALUE;
}

bool piece_split_value(struct piece *line, double *value)
{
    size_t start = line->size;
    while (start > 0 && !isblank((unsigned char)line->start[start - 1])) {
        start--;
    }
    char number[MAX_NUMBER] = "";
    size_t length = line->size - start;
    if (length >= sizeof number) {
        return false;
    }
    memcpy(number, line->start + start, length);
    *line = piece_trim((struct piece){line->start, start});
    return strlen(number) == length && parse_number(number, value);
}

/* The size of the line's first frame. Older versions of async-profiler leave the ';' of a method's
 * descriptor as it is. */
static size_t frame_size(struct piece line)
{
    size_t size = 0;
    while (size < line.size && line.start[size] != ';') {
        size_t descriptor = line.start[size] == '('
                                ? foreign_descriptor_length(line.start + size, line.size - size)
                                : 0;
        size += descriptor ? descriptor : 1;
    }
    return size;
}

struct piece piece_take_frame(struct piece *line)
{
    struct piece frame = {line->start, frame_size(*line)};
    size_t taken = frame.size + (frame.size < line->size);
    *line = (struct piece){line->start + taken, line->size - taken};
    return frame;
}
