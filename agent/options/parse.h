/* Reads the text after the agent's path. */
#ifndef AGENT_OPTIONS_PARSE_H
#define AGENT_OPTIONS_PARSE_H

#include "agent/options/options.h"

/*
 * Fills `options` from the defaults and `text`, which may be NULL. On a bad option it returns false
 * with `error` set; `log` is then still filled in, so that the message can reach its reader.
 */
bool options_parse(struct options *options, const char *text);

#endif
