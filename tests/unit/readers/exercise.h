/* Puts any bytes through a reader, and whatever it makes of them through the queries. */
#ifndef TESTS_UNIT_READERS_EXERCISE_H
#define TESTS_UNIT_READERS_EXERCISE_H

#include "analyzer/input/reader.h"

extern const struct reader collapsed_reader;
extern const struct reader cpuprofile_reader;
extern const struct reader pprof_reader;

/* Returns the CPU total, or -1 if the bytes were refused. Aborts on a refusal without a cause. */
double exercise(const struct reader *reader, struct bytes bytes);

/* Runs the reports, one of the exports or one of the page's questions, as `choice` has it. */
void exercise_one_use(const struct model *model, size_t choice);

struct memory_file {
    int descriptor; /* the caller closes it */
    char path[sizeof "/proc/self/fd/2147483647"];
};

/* A file with these bytes, for code that opens a path. */
struct memory_file exercise_file(struct bytes bytes);

#endif
