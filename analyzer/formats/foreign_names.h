/* The ways in which other profilers write a frame's name. */
#ifndef ANALYZER_FORMATS_FOREIGN_NAMES_H
#define ANALYZER_FORMATS_FOREIGN_NAMES_H

#include "analyzer/engine/model/builder.h"

/* Takes a FUNCTION_PLAIN, and spells its name as our recordings do. A signature or a library in the
 * name moves to its own field, and the kind is set where the name shows it. */
struct function foreign_function(struct model *model, struct function function);

/* The frame for a name that may also end in a line, a bytecode index or a kind of code, as in
 * "java/util/HashMap.put:612_[j]". Changes `text`. */
uint32_t foreign_frame(struct model *model, char *text);

/* The line, or 0 for none. Some tools write JFR's -1 as an unsigned number. */
static inline uint32_t foreign_line(int64_t number)
{
    return number > 0 && number <= INT32_MAX ? (uint32_t)number : 0;
}

/* The length of the method descriptor that starts `text`, or 0. '|' may stand for ';'. */
size_t foreign_descriptor_length(const char *text, size_t size);

#endif
