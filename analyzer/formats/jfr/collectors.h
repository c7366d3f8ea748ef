/* The names that JFR gives the collectors, for reading and for the export. */
#ifndef ANALYZER_FORMATS_JFR_COLLECTORS_H
#define ANALYZER_FORMATS_JFR_COLLECTORS_H

#include "analyzer/engine/model/gc.h"

struct collector {
    const char *name;   /* JFR's, or the start of several */
    const char *family; /* as the gc.collector fact has it */
    enum pause_kind kind;
    bool frees_between_pauses;
};

/* For an unknown name, returns a collector whose texts are empty. */
const struct collector *collector_named(const char *name);

/* The collector of that family that makes such pauses, or else the first that makes them.
 * `kind` is not PAUSE_MIXED. */
const struct collector *collector_for(const char *family, enum pause_kind kind);

#endif
