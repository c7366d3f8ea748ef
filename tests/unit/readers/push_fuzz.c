/* A recording as `push` reads it, batch by batch, up to the bodies of its requests. Nothing is
 * sent. */
#include <stdlib.h>
#include <unistd.h>

#include "analyzer/push/part.h"
#include "tests/unit/readers/exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void make_requests(struct recording_stream *stream)
{
    struct interval interval = {0};
    struct arena arena = {0};
    while (interval_add_batch(&interval, stream) && recording_stream_next(stream)) {
    }
    struct series_labels labels = series_labels_of(stream->recording.tables.model, &arena);
    struct part part = {&interval, stream->recording.tables.model, .labels = &labels};
    while (part_next(&part)) {
    }
    arena_release(&part.arena);
    arena_release(&arena);
    interval_release(&interval);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct memory_file file = exercise_file((struct bytes){data, size});
    struct recording_stream stream;
    struct error error = {0};
    if (recording_stream_open(&stream, file.path, &error)) {
        make_requests(&stream);
    }
    recording_stream_close(&stream);
    close(file.descriptor);
    return 0;
}
