/* Counts, by class, the frames that a walk could not name, as their method has no id. */
#ifndef AGENT_HOTSPOT_HANDLER_UNNAMED_CLASSES_H
#define AGENT_HOTSPOT_HANDLER_UNNAMED_CLASSES_H

#include <stdint.h>

#define MAX_UNNAMED_CLASSES 256

/* The class may have been unloaded since, so `klass` is only for comparing. */
struct unnamed_class {
    uintptr_t klass;
    uint32_t frames;
};

/* Counts one frame. Where two classes share an entry, the more frequent one keeps it. */
void unnamed_classes_note(uintptr_t klass);

/* Moves the counts to `out`, and returns how many classes there are. */
int unnamed_classes_take(struct unnamed_class out[MAX_UNNAMED_CLASSES]);

#endif
