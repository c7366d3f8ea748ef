/* Which frame of a stack a Java developer wants to see. */
#ifndef ANALYZER_ENGINE_SELECT_SITES_H
#define ANALYZER_ENGINE_SELECT_SITES_H

#include "analyzer/engine/select/view.h"

/* How likely code is to be the user's own. */
enum ownership {
    OWNED_BY_JVM, /* native code, stubs, markers, generated lambda classes and our hooks */
    OWNED_BY_JDK,
    OWNED_BY_LIBRARY,
    OWNED_BY_USER,       /* in no package that is known to be someone else's */
    OWNED_BY_MAIN_CLASS, /* in the same organisation's packages as the main class */
};

/* The ownership of each frame, by id, in the arena; NULL if memory ran out. */
const uint8_t *site_ownerships(const struct model *model, struct arena *arena);

/* By its package. */
bool site_is_in_jdk(const char *method);

/* Whether the frame is a method that someone wrote, and not native or generated code. */
bool site_is_source_code(const struct model *model, uint32_t frame);

/* The stack's site: the Java frame nearest to its leaf, or else the leaf. */
uint32_t site_frame(const struct model *model, struct stack stack);

/* The nearest of the frames that are most likely the user's own. */
uint32_t site_own_frame(struct stack stack, const uint8_t *ownerships);

/* "java.util.HashMap.put:612", or the name alone if the line is unknown. */
const char *site_frame_name(const struct model *model, uint32_t frame, struct arena *arena);

/* The name of the site of one of the view's stacks. */
const char *site_name(const struct view *view, uint32_t stack, struct arena *arena);

/* Whether the root end of the recorded stack is missing. */
bool stack_is_incomplete(const struct model *model, uint32_t stack);

#endif
