/* Translates the flags of Google's Cloud Profiler agent into our options. */
#ifndef AGENT_OPTIONS_CLOUD_FLAGS_H
#define AGENT_OPTIONS_CLOUD_FLAGS_H

#include <stdbool.h>

#include "agent/options/options.h"

/* What one flag means for those after it. Starts as zeros. */
struct cloud_flags {
    bool in_label_list;
    bool heap_sampling_off;
};

/*
 * Applies an item if it is a flag or continues a flag's list of labels, and else returns false.
 * `value` is NULL if the name came alone.
 */
bool cloud_flags_apply(struct cloud_flags *flags, struct options *options, const char *name,
                       const char *value);

/* Call after the last item. */
void cloud_flags_finish(const struct cloud_flags *flags, struct options *options);

#endif
