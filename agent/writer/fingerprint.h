/* Hashes a method's bytecode, whole and line by line, so that another build can find it again. What
 * the request hooks inserted is left out. docs/format.md says what the hashes ignore. */
#ifndef AGENT_WRITER_FINGERPRINT_H
#define AGENT_WRITER_FINGERPRINT_H

#include "agent/writer/constant_pool.h"
#include "agent/writer/memory.h"

#define MAX_CODE_SIZE 65535

/* An entry of a method's table of lines, which is in no order. */
struct line {
    int32_t first_bci;
    int32_t number;
};

struct bytecode {
    const uint8_t *bytes;
    size_t size;
    const struct line *lines;
    size_t line_count;
    struct constants constants;
};

/* The fields of a Function in profile.proto. */
struct fingerprint {
    uint32_t whole; /* 0 if there is none */
    size_t line_count;
    uint32_t *line_steps;
    uint8_t *line_hashes;
};

/* Gives none if the code is malformed, or uses a constant that `constants` lacks. */
struct fingerprint fingerprint_of(const struct bytecode *code, struct account *account);

void fingerprint_release(struct fingerprint *fingerprint, struct account *account);

#endif
