/* What `push` keeps from one file and one pass to the next: its settings, counts and ledger. */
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
    double totals[MAX_PUSH_TYPES][MAX_PUSH_COLUMNS];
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

/* Whether the file is left for a later pass if it is incomplete. */
bool pusher_awaits(const struct pusher *pusher, struct file_state file);

void pusher_report(struct pusher *pusher, const char *format, ...) PRINTF_LIKE(2);

void pusher_release(struct pusher *pusher);

#endif
