/* Reads the batches of a recording: it inflates and decodes several at once, and adds them to the
 * model in their order. It skips the details of those whose time the model does not want. */
#ifndef ANALYZER_FORMATS_PPROF_BATCHES_H
#define ANALYZER_FORMATS_PPROF_BATCHES_H

#include "analyzer/formats/pprof/recording.h"
#include "analyzer/formats/pprof/signposts.h"

/* A file, which may hold several recordings in a row. Starts zeroed but for `reader`, whose context
 * is the source. */
struct batches {
    struct batch_reader reader;
    detail_list details;
    bool knows_details;
    bool may_be_joined;
    bool has_stopped_early; /* at the model's `wanted_time.stop_ns` */
};

/* At a recording's first batch: if that has a signpost, lists the file's details, which the reader
 * then does not see. False if memory ran out. */
bool batches_leave_out_details(struct batches *batches);

/* Adds the batch that the reader has found, which is a recording's first, and those that follow.
 * Returns BATCH_READ if the reader has then found another recording's first batch. For a
 * recording that has batches already, the source starts at its next one. */
enum batch_status batches_read_recording(struct batches *batches, struct recording *recording);

void batches_release(struct batches *batches);

#endif
