/* Reads a decompressed recording batch by batch. A pprof file from another tool is one batch. */
#ifndef PROFILE_BATCH_READER_H
#define PROFILE_BATCH_READER_H

#include "base/buffer.h"
#include "profile/profile.pb-c.h"
#include "profile/wire.h"

#define BATCH_SIZE_LIMIT ((size_t)1 << 30)
#define BATCH_ENTRY_LIMIT ((size_t)8000000) /* strings, functions, locations and so on */

enum batch_status {
    BATCH_READ,
    BATCH_NONE_LEFT,
    BATCH_CUT_OFF, /* the bytes end inside a batch */
    BATCH_INVALID,
    BATCH_TOO_NEW, /* see batch_reader.format_version */
    BATCH_TOO_LARGE,
    BATCH_NO_MEMORY,
};

/* Fills `buffer` with the next bytes, and returns less than `size` only at their end. */
typedef size_t batch_input(void *context, void *buffer, size_t size);

/* Starts zeroed but for `input` and `context`. */
struct batch_reader {
    batch_input *input;
    void *context;
    size_t read_size;        /* how much `input` is asked for at a time; 0 chooses */
    uint64_t format_version; /* 0 for a file from another tool */

    /* The last batch, valid until the next call. */
    struct wire fields;
    bool is_first;           /* of a recording */
    int64_t duration_ns;     /* of the recording, up to the batch's end */
    struct wire signpost;    /* its `next` is NULL if the batch has none */
    Pprof__Profile *profile; /* after batch_read: all but its Samples */

    ARRAY(uint8_t) buffer;
    struct buffer other_fields;
    size_t start; /* of the next batch in `buffer` */
    bool has_ended;
};

/* Whether these first bytes of a file can be the start of a Profile. */
bool batch_recognize(const uint8_t *bytes, size_t size);

/* Moves to the next batch, and decodes no more of it than the reader's own fields. */
enum batch_status batch_find(struct batch_reader *reader);

/* Replaces `*profile`, which may be NULL, by all of a batch but its Samples. */
enum batch_status batch_unpack(struct wire fields, struct buffer *scratch,
                               Pprof__Profile **profile);

/* Does both, into the reader's `profile`. */
enum batch_status batch_read(struct batch_reader *reader);

/* Takes from a batch's fields the next Sample, still encoded. False after the last. */
bool batch_next_sample(struct wire *fields, struct wire *sample);

void batch_reader_release(struct batch_reader *reader);

#endif
