#include "analyzer/formats/jfr/collectors.h"

#include <string.h>

#include "base/array.h"

/* The last row matches every name. */
static const struct collector COLLECTORS[] = {
    {"DefNew", "Serial", PAUSE_YOUNG, false},
    {"SerialOld", "Serial", PAUSE_FULL, false},
    {"G1New", "G1", PAUSE_YOUNG, false},
    {"G1Full", "G1", PAUSE_FULL, false},
    {"G1Old", "G1", PAUSE_CYCLE, false},
    {"ParallelScavenge", "Parallel", PAUSE_YOUNG, false},
    {"ParallelOld", "Parallel", PAUSE_FULL, false},
    {"ParNew", "CMS", PAUSE_YOUNG, false},
    {"ConcurrentMarkSweep", "CMS", PAUSE_CYCLE, false},
    {"Z", "ZGC", PAUSE_CYCLE, true},
    {"Shenandoah", "Shenandoah", PAUSE_CYCLE, true},
    {"", "", PAUSE_UNKNOWN, false},
};

const struct collector *collector_named(const char *name)
{
    const struct collector *collector = COLLECTORS;

    while (strncmp(name, collector->name, strlen(collector->name)) != 0) {
        collector++;
    }
    return collector;
}

const struct collector *collector_for(const char *family, enum pause_kind kind)
{
    const struct collector *first_of_kind = NULL;
    const struct collector *of_family = NULL;

    for (size_t i = 0; i < COUNT_OF(COLLECTORS); i++) {
        const struct collector *collector = &COLLECTORS[i];
        if (strcmp(collector->family, family) == 0 && family[0] != '\0' &&
            (collector->kind == kind || collector->frees_between_pauses)) {
            of_family = collector;
        }
        if (!first_of_kind && collector->kind == kind) {
            first_of_kind = collector;
        }
    }
    return of_family ? of_family : first_of_kind;
}
