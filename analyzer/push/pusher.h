/* Pushes what is new in files and folders. */
#ifndef ANALYZER_PUSH_PUSHER_H
#define ANALYZER_PUSH_PUSHER_H

#include "analyzer/push/client.h"
#include "analyzer/push/interval.h"
#include "analyzer/push/ledger.h"

/* Summed over all passes so far, but for the last two fields. */
struct push_counts {
    struct client_counts client;
    uint64_t requests; /* that were accepted */
    uint64_t sent_bytes;
    uint64_t profile_bytes; /* before compression, as the server's limits count them */
    uint64_t refused;
    double totals[PUSH_TYPE_COUNT][MOST_PUSH_COLUMNS];
    uint64_t recordings;     /* that the last pass found */
    uint64_t refused_before; /* of those recordings, in earlier passes and runs */
};

/* Starts zeroed but for the first group. */
struct pusher {
    struct client *client;
    const char *destination;  /* tells one server and tenant from another */
    const char *state_folder; /* or NULL */
    int64_t interval_ns;
    bool waits_for_writers; /* leaves a short last interval of a file that is still being written */
    void (*report)(const char *sentence); /* of a loss or a fault; each is given once */

    struct push_counts counts;
    struct ledger ledger;
    struct interner reported;
};

/* One pass. It stops at the first request that is neither accepted nor refused, and gives that
 * outcome and its cause; else it gives DELIVERY_ACCEPTED. */
enum delivery pusher_run(struct pusher *pusher, const char *const *paths, size_t path_count,
                         struct error *error);

/* Pushes the rest of one recording, of which the pusher's ledger is open. */
enum delivery pusher_push_stream(struct pusher *pusher, struct recording_stream *stream,
                                 struct file_state file, struct error *error);

/* Whether the file is left for a later pass if it is incomplete. */
bool pusher_awaits(const struct pusher *pusher, struct file_state file);

void pusher_report(struct pusher *pusher, const char *format, ...) PRINTF_LIKE(2);

void pusher_release(struct pusher *pusher);

#endif
