/* Decodes one Sample after another into the same memory. */
#ifndef PROFILE_SAMPLE_DECODER_H
#define PROFILE_SAMPLE_DECODER_H

#include "base/array.h"
#include "profile/batch_reader.h"

#define SAMPLE_SIZE_LIMIT ((size_t)16 << 20)

/* Varints as they are written: a sint64 still needs wire_unzigzag. */
typedef ARRAY(uint64_t) number_list;

/* Starts zeroed. */
struct decoded_sample {
    uint64_t thread_id;
    number_list location_ids;
    number_list values;
    ARRAY(Pprof__Label) labels;
    number_list event_times_ms;
    number_list event_amounts;
    number_list event_counts;
    number_list event_requests;
};

/* The Sample's `kind`, found without decoding the rest. */
uint64_t sample_kind(struct wire encoded);

/* Returns BATCH_READ, BATCH_INVALID, BATCH_TOO_LARGE or BATCH_NO_MEMORY. */
enum batch_status sample_decode(struct decoded_sample *sample, struct wire encoded);

/* The same, but it leaves the locations and the labels encoded. `stack` and `labels` then cover
 * their fields, and sample_decode takes either as a Sample. */
enum batch_status sample_decode_events(struct decoded_sample *sample, struct wire encoded,
                                       struct wire *stack, struct wire *labels);

/* The number in this column of the values, or 0 if there is no such column. */
static inline uint64_t sample_value(const struct decoded_sample *sample, size_t column)
{
    return column < sample->values.count ? sample->values.items[column] : 0;
}

void sample_release(struct decoded_sample *sample);

#endif
