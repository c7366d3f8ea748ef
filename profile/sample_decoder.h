/* Decodes one Sample after another into the same memory. */
#ifndef PROFILE_SAMPLE_DECODER_H
#define PROFILE_SAMPLE_DECODER_H

#include "profile/batch_reader.h"

#define SAMPLE_SIZE_LIMIT ((size_t)16 << 20)

/* Varints as they are written: a sint64 still needs wire_unzigzag. */
struct number_list {
    uint64_t *items;
    size_t count;
    size_t capacity;
};

/* Starts zeroed. */
struct decoded_sample {
    uint64_t thread_id;
    struct number_list location_ids;
    struct number_list values;
    struct number_list label_keys; /* parallel to label_texts */
    struct number_list label_texts;
    struct number_list event_times_ms;
    struct number_list event_amounts;
    struct number_list event_counts;
};

/* The Sample's Pprof__SampleKind, found without decoding the rest. */
uint64_t sample_kind(struct wire encoded);

/* Returns BATCH_READ, BATCH_INVALID, BATCH_TOO_LARGE or BATCH_NO_MEMORY. */
enum batch_status sample_decode(struct decoded_sample *sample, struct wire encoded);

void sample_release(struct decoded_sample *sample);

#endif
