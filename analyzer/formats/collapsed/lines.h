/* The syntax of collapsed stacks: "root;caller;leaf 42" on each line. */
#ifndef ANALYZER_FORMATS_COLLAPSED_LINES_H
#define ANALYZER_FORMATS_COLLAPSED_LINES_H

#include <stdbool.h>
#include <stddef.h>

#define MAX_VALUE 1e18

/* A stack with the value 0, which every tool accepts and none draws. Our export writes it where
 * estimated counts would be taken for counts of samples. */
#define WEIGHTS_MARK "[estimates_not_samples]"

struct piece {
    const char *start;
    size_t size;
};

struct piece piece_trim(struct piece piece);

/* Takes the next line that is neither blank nor a comment off `text`. */
bool piece_next_line(struct piece *text, struct piece *line);

/* Takes the number, from 0 to MAX_VALUE, off the end of the line. What is left may be empty. */
bool piece_split_value(struct piece *line, double *value);

/* Takes the first frame, which may be empty, off the line. */
struct piece piece_take_frame(struct piece *line);

#endif
