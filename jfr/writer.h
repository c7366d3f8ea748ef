/* Builds a Flight Recorder file of one chunk, in memory. Its ticks are nanoseconds. */
#ifndef JFR_WRITER_H
#define JFR_WRITER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "jfr/type_spec.h"

struct jfr_writer;

/* `types` must outlive the writer. Returns NULL if memory runs out. */
struct jfr_writer *jfr_writer_create(const struct jfr_type_spec *types, size_t type_count);

/*
 * Each of these starts a value of `types[type]`, and ends the one before. The value's fields must
 * follow, in their order. Running out of memory is reported by jfr_writer_finish.
 */
void jfr_writer_event(struct jfr_writer *writer, size_t type);
void jfr_writer_constant(struct jfr_writer *writer, size_t type, uint64_t key);

/* For integers, keys, counts and booleans. */
void jfr_writer_integers(struct jfr_writer *writer, const int64_t *values, size_t count);
void jfr_writer_float(struct jfr_writer *writer, float value);
/* `text` is UTF-8, or NULL. */
void jfr_writer_string(struct jfr_writer *writer, const char *text);

#define JFR_WRITE(writer, ...)                                                                     \
    jfr_writer_integers((writer), (const int64_t[]){__VA_ARGS__},                                  \
                        sizeof((const int64_t[]){__VA_ARGS__}) / sizeof(int64_t))

/* Writes the file and frees the writer. False if memory ran out; the caller checks `out`. */
bool jfr_writer_finish(struct jfr_writer *writer, int64_t start_ns, int64_t duration_ns, FILE *out);

#endif
