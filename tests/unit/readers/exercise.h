/* Puts any bytes through a reader, and whatever it makes of them through the queries. */
#ifndef TESTS_UNIT_READERS_EXERCISE_H
#define TESTS_UNIT_READERS_EXERCISE_H

#include "analyzer/input/reader.h"

extern const struct reader collapsed_reader;
extern const struct reader cpuprofile_reader;
extern const struct reader pprof_reader;

/* Returns the CPU total, or -1 if the bytes were refused. Aborts on a refusal without a cause. */
double exercise(const struct reader *reader, struct bytes bytes);

#endif
