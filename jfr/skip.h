/* Steps over values without decoding them. Time is linear in the bytes passed. */
#ifndef JFR_SKIP_H
#define JFR_SKIP_H

#include "jfr/metadata.h"

/* The cursor fails on a value that is cut off, or nested more than JFR_MAX_NESTING deep. */
void jfr_skip_value(struct jfr_cursor *cursor, const struct jfr_type *type);
void jfr_skip_field(struct jfr_cursor *cursor, const struct jfr_field *field);

#endif
