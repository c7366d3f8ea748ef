/* Makes two views of different runs comparable, although the code was moved, edited or renumbered
 * between them. The earlier side gets the later one's names and lines, so that everything that
 * groups by name then works on both. */
#ifndef ANALYZER_ENGINE_STATS_BUILDS_BUILDS_H
#define ANALYZER_ENGINE_STATS_BUILDS_BUILDS_H

#include "analyzer/engine/stats/builds/libraries.h"

struct builds {
    struct paired_side sides[SIDE_COUNT];
    const struct model *renamed[SIDE_COUNT];
    const uint32_t *speakers[SIDE_COUNT]; /* by a shown name: the function that speaks for its
                                             overloads, + 1 */
    struct library_changes libraries;
    size_t whole_count; /* of the later functions that lost their lines */
    bool has_stars;     /* some numbered names were merged */
    bool has_reopened;  /* the earlier view was opened anew, as its selection names code */
};

/* Points the views to renamed models, which like the answer live in the arena. Returns NULL and
 * leaves them alone if both are of the same run, or if memory ran out. */
const struct builds *builds_match(struct view views[SIDE_COUNT], struct arena *arena);

/* How the code of a row differs between the builds. */
struct code_history {
    enum code_change method;
    enum code_change line;   /* CODE_UNKNOWN for a row that is no line */
    const char *before_name; /* NULL if it is not known to have had one */
};

/* `frame` is of a renamed model. Without `is_line`, it stands for all methods of its name. */
struct code_history builds_history(const struct builds *builds, struct frame_reference frame,
                                   bool is_line, struct arena *arena);

#endif
