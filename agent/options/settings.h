/* The table of the agent's own options: names, forms, ranges and defaults. */
#ifndef AGENT_OPTIONS_SETTINGS_H
#define AGENT_OPTIONS_SETTINGS_H

#include <stdbool.h>

#include "agent/options/options.h"

void settings_apply_defaults(struct options *options);

/* Sets one option. `value` is NULL if the name came alone. A failure goes to settings_reject. */
void settings_apply(struct options *options, const char *name, const char *value);

bool settings_has(const char *name);

/* Sets `error`, unless an earlier one is there. */
void settings_reject(struct options *options, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
