/* What the parts of the JFR export share. */
#ifndef ANALYZER_FORMATS_JFR_EXPORT_H
#define ANALYZER_FORMATS_JFR_EXPORT_H

#include "analyzer/engine/select/view.h"
#include "jfr/jdk_types.h"

#define EXPORT_NAME_SIZE 2048 /* a longer name is cut */

struct jfr_output {
    const struct view *view;
    const struct model *model;
    struct jfr_writer *writer;
    struct interner written[JFR_JDK_TYPE_COUNT]; /* what each pool has; a key is an id plus 1 */
    bool failed;                                 /* memory ran out */
};

/* A time as the file has it. */
static inline int64_t export_ticks(const struct jfr_output *output, int64_t time_ns)
{
    return time_ns - output->view->window.start_ns;
}

/*
 * export_constants.c: each returns a key, after writing the constant if it is new. A constant
 * cannot be written in the middle of an event, so get an event's keys before starting it. Nothing,
 * or "", is key 0.
 */
int64_t export_text(struct jfr_output *output, enum jfr_jdk_type type, const char *text);
int64_t export_class(struct jfr_output *output, uint32_t name);
int64_t export_stack(struct jfr_output *output, uint32_t stack_id);
int64_t export_thread(struct jfr_output *output, uint32_t id);

/* export_samples.c: writes the samples of the view's metric, and the settings that weigh them. */
void export_samples(struct jfr_output *output, const struct view *view);
bool export_has_event_for(enum event_kind kind);

/* export_requests.c: writes the kept requests, and the figures of all. */
void export_requests(struct jfr_output *output);

/* export_jvm.c: writes the collections, the gauges and the facts. */
void export_jvm(struct jfr_output *output);

/* export_memory.c: writes the resident size and its parts. */
void export_memory(struct jfr_output *output);

#endif
