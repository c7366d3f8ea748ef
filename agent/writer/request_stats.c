#include "agent/writer/request_stats.h"

#include <stdlib.h>

#include "agent/requests/meter.h"
#include "agent/requests/names.h"

/* All names share this many of their slowest in a batch, though each keeps at least one. */
#define MAX_SLOWEST_IN_BATCH 100

static void write_sums(struct recording *recording, const char *name, const struct tally *tally,
                       int64_t from_ns, int64_t to_ns)
{
    uint32_t steps[LATENCY_BUCKET_COUNT];
    uint64_t counts[LATENCY_BUCKET_COUNT];
    size_t used = 0;
    for (uint32_t bucket = 0, last = 0; bucket < LATENCY_BUCKET_COUNT; bucket++) {
        if (tally->buckets[bucket] != 0) {
            steps[used] = bucket - last;
            counts[used++] = tally->buckets[bucket];
            last = bucket;
        }
    }
    Pprof__RequestStats out = PPROF__REQUEST_STATS__INIT;
    out.time_ns = to_ns - recording->start_ns;
    out.length_ns = to_ns - from_ns;
    out.name = dictionary_string(&recording->dictionary, name);
    out.count = tally->count;
    out.errors = tally->errors;
    out.latency_ns = tally->latency_ns;
    out.max_latency_ns = (uint64_t)tally->slowest[0].latency_ns;
    out.bucket = steps;
    out.bucket_count = counts;
    out.n_bucket = out.n_bucket_count = used;
    out.cpu_ns = (int64_t)tally->cpu_ns;
    out.alloc_bytes = meter_knows_bytes() ? (int64_t)tally->allocated_bytes : -1;
    out.cpu_squares = tally->cpu_squares;
    out.alloc_squares = tally->allocated_squares;
    out.async_count = tally->asynchronous_count;
    out.unfollowed_ns = tally->unfollowed_ns;
    DICTIONARY_ADD(&recording->dictionary, BATCH_REST, request_stats, &out);
}

void request_stats_write(struct timeline *timeline, struct request_records *records,
                         int64_t from_ns, int64_t to_ns)
{
    size_t name_count = tallies_count();
    if (name_count == 0) {
        return;
    }
    int max_slowest =
        name_count < MAX_SLOWEST_IN_BATCH ? MAX_SLOWEST_IN_BATCH / (int)name_count : 1;
    for (uint32_t number = 1; number <= MAX_REQUEST_NAMES; number++) {
        struct tally *tally = request_name(number) != NULL ? tally_take(number) : NULL;
        if (tally == NULL) {
            continue;
        }
        write_sums(timeline->recording, request_name(number), tally, from_ns, to_ns);
        for (int i = 0; i < tally->slowest_count && i < max_slowest; i++) {
            if (!tally->slowest[i].is_published) {
                request_records_keep(records, timeline, &tally->slowest[i]);
            }
        }
        free(tally);
    }
}

size_t request_stats_memory_bytes(void)
{
    return tallies_count() * sizeof(struct tally) + request_names_memory_bytes();
}

void request_stats_clear(void)
{
    tallies_clear();
    request_names_clear();
}
