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

void sample_release(struct decoded_sample *sample);

#endif
