#include "agent/requests/tally.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "agent/core/handler/request_context.h"
#include "agent/core/log.h"
#include "agent/requests/names.h"

#define CACHE_LINE_BYTES 64

/* One lock costs less than an atomic addition for each sum, and keeps the sums in step. */
static struct {
    _Alignas(CACHE_LINE_BYTES) pthread_mutex_t lock; /* all zeroes is an unlocked one */
    struct tally *tally;
} entries[MAX_REQUEST_NAMES + 1];

static atomic_bool is_counting;
static atomic_size_t tally_count;

void tallies_set_open(bool is_open)
{
    atomic_store(&is_counting, is_open);
}

static void keep_if_slow(struct tally *tally, const struct finished_request *request)
{
    int place = tally->slowest_count;
    for (; place > 0 && tally->slowest[place - 1].latency_ns < request->latency_ns; place--) {
        if (place < MAX_SLOWEST_REQUESTS) {
            tally->slowest[place] = tally->slowest[place - 1];
        }
    }
    if (place < MAX_SLOWEST_REQUESTS) {
        tally->slowest[place] = *request;
        tally->slowest_count += tally->slowest_count < MAX_SLOWEST_REQUESTS;
    }
}

static void add(struct tally *tally, const struct finished_request *request)
{
    tally->count++;
    tally->errors += request->is_error;
    tally->asynchronous_count += request->is_asynchronous;
    tally->latency_ns += (uint64_t)request->latency_ns;
    tally->unfollowed_ns += (uint64_t)request->unfollowed_ns;
    tally->cpu_ns += (uint64_t)request->cpu_ns;
    tally->allocated_bytes += (uint64_t)request->allocated_bytes;
    tally->cpu_squares += (double)request->cpu_ns * (double)request->cpu_ns;
    tally->allocated_squares += (double)request->allocated_bytes * (double)request->allocated_bytes;
    tally->buckets[latency_bucket((uint64_t)request->latency_ns)]++;
    keep_if_slow(tally, request);
}

void tally_add(const struct finished_request *request)
{
    uint32_t name = context_name(request->context);
    if (name > MAX_REQUEST_NAMES) {
        return;
    }
    pthread_mutex_lock(&entries[name].lock);
    if (entries[name].tally == NULL && atomic_load(&is_counting)) {
        entries[name].tally = calloc(1, sizeof(struct tally));
        if (entries[name].tally != NULL) {
            atomic_fetch_add(&tally_count, 1);
        } else {
            log_warning("some requests were not counted, as the process is out of memory");
        }
    }
    if (entries[name].tally != NULL) {
        add(entries[name].tally, request);
    }
    pthread_mutex_unlock(&entries[name].lock);
}

struct tally *tally_take(uint32_t name)
{
    pthread_mutex_lock(&entries[name].lock);
    struct tally *tally = entries[name].tally;
    entries[name].tally = NULL;
    atomic_fetch_sub(&tally_count, tally != NULL);
    pthread_mutex_unlock(&entries[name].lock);
    return tally;
}

size_t tallies_count(void)
{
    return atomic_load(&tally_count);
}

void tallies_clear(void)
{
    for (uint32_t name = 0; name <= MAX_REQUEST_NAMES && tallies_count() > 0; name++) {
        free(tally_take(name));
    }
}
