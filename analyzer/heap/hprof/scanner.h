/* Splits an HPROF file into records, and checks that each is whole and well formed. */
#ifndef ANALYZER_HEAP_HPROF_SCANNER_H
#define ANALYZER_HEAP_HPROF_SCANNER_H

#include "analyzer/heap/hprof/format.h"
#include "analyzer/heap/hprof/stream.h"

enum hprof_state {
    HPROF_READING,
    HPROF_COMPLETE,
    HPROF_CUT_OFF,
    HPROF_DAMAGED,
};

/* A place between two records, from which a new scanner can go on. */
struct hprof_position {
    uint64_t offset;
    uint64_t segment_end; /* heap records run up to here */
};

struct hprof_scanner {
    struct hprof_stream stream;
    enum hprof_state state;
    unsigned id_size;
    uint64_t time_ms; /* when the dump was taken, since the epoch */
    uint64_t record_offset;
    uint64_t segment_end;
    uint64_t unread; /* bytes of the current array's elements */
    bool heap_closed;
};

struct hprof_record {
    bool in_heap;
    uint8_t tag; /* an hprof_heap_tag if `in_heap`, else an hprof_record_tag */
    /*
     * For an instance, its field values. For a class or a root, what follows the id. For a record
     * outside the heap, all of it. Valid until the scanner's next call.
     */
    const uint8_t *body;
    uint32_t size;
    uint64_t id;          /* heap records */
    uint64_t class_id;    /* instances and object arrays */
    uint32_t length;      /* arrays */
    uint8_t element_type; /* arrays */
};

/*
 * Reads the header of `source`, which stays the caller's. False if memory ran out; if the header is
 * bad, `state` is not HPROF_READING. Close the scanner in every case.
 */
bool hprof_scanner_open(struct hprof_scanner *scanner, struct source *source);
void hprof_scanner_close(struct hprof_scanner *scanner);

/* Reads the next record. Returns false when there is none, and `state` then says why. */
bool hprof_scanner_next(struct hprof_scanner *scanner, struct hprof_record *record);

/*
 * Gives the next piece, of whole elements, of the array that was read last, and returns its size in
 * bytes: 0 after the last piece, or where the file ends. Elements need not be read.
 */
size_t hprof_scanner_elements(struct hprof_scanner *scanner, const uint8_t **bytes);

/* Where the record that was read last starts. */
struct hprof_position hprof_scanner_position(const struct hprof_scanner *scanner);

/* Moves to a position that is not behind the scanner's. */
void hprof_scanner_seek(struct hprof_scanner *scanner, struct hprof_position position);

/* Whether the record is a class, an instance or an array. */
static inline bool hprof_record_is_object(const struct hprof_record *record)
{
    return record->in_heap && record->tag >= HPROF_CLASS && record->tag <= HPROF_PRIMITIVE_ARRAY;
}

#endif
