/* One of our recordings, batch by batch, for callers that do not want its events in a model. */
#ifndef ANALYZER_FORMATS_PPROF_STREAM_H
#define ANALYZER_FORMATS_PPROF_STREAM_H

#include "analyzer/formats/pprof/recording.h"
#include "analyzer/input/source.h"

/* A reader whose `context` is the source, which must outlive it. */
struct batch_reader batch_reader_of(struct source *source);

struct recording_stream {
    struct source *source;
    struct batch_reader reader; /* its `fields` have the current batch's Samples */
    struct recording recording; /* its model, which the stream owns, has the facts and the names */
    enum batch_status status;   /* BATCH_READ until the stream has ended */
};

/* Opens the file and reads its first batch. Fails if it is no recording of ours. `path` must
 * outlive the stream, which the caller closes even after a failure. */
bool recording_stream_open(struct recording_stream *stream, const char *path, struct error *error);

/* Reads the next batch. False at the end, at damage, and where another recording is appended. */
bool recording_stream_next(struct recording_stream *stream);

void recording_stream_close(struct recording_stream *stream);

#endif
