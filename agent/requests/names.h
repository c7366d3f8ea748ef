/* The text of the names and labels that request_context.h gives by number. Any thread may call. */
#ifndef AGENT_REQUESTS_NAMES_H
#define AGENT_REQUESTS_NAMES_H

#include <stddef.h>
#include <stdint.h>

/* Of names, and of sets of labels. Each is numbered from 1. */
#define MAX_REQUEST_NAMES 1000
/* For Spelling.MAX_LENGTH chars in modified UTF-8. */
#define REQUEST_NAME_SIZE (3 * 160 + 1)

/* The set `outer` with one more label. */
struct label_set {
    uint32_t outer;
    const char *key;
    const char *value;
};

/* These copy their text. A number that is out of range, or taken, is ignored. */
void request_name_define(uint32_t number, const char *name);
void label_set_define(uint32_t number, struct label_set set);

/* These return NULL for an unknown number. The result is valid until request_names_clear. */
const char *request_name(uint32_t number);
const struct label_set *label_set_at(uint32_t number);

size_t request_names_memory_bytes(void);

/* Frees all. Only the thread that reads them may call it. */
void request_names_clear(void);

#endif
