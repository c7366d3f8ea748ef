#include "analyzer/web/follower.h"

#include "analyzer/fleet/filter.h"
#include "analyzer/page/words.h"

#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

enum {
    REST_PER_WORK = 4
};

static int64_t nanoseconds_of(struct timespec time)
{
    return time.tv_sec * NS_PER_SECOND + time.tv_nsec;
}

static int64_t now_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return nanoseconds_of(now);
}

/* When a file under the request's paths last changed; 0 if one of them is a pipe. */
static int64_t last_change_ns(const struct request *request)
{
    int64_t last_ns = 0;
    bool has_pipe = false;
    for (size_t i = 0; i < request->input_paths.count; i++) {
        char *const roots[] = {(char *)request->input_paths.items[i], NULL};
        FTS *walk = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, NULL);
        for (FTSENT *entry; walk && (entry = fts_read(walk));) {
            bool is_named = entry->fts_level == FTS_ROOTLEVEL;
            has_pipe |= is_named && entry->fts_info == FTS_DEFAULT;
            if (!is_named && entry->fts_name[0] == '.') {
                fts_set(walk, entry, FTS_SKIP);
            } else if (entry->fts_info == FTS_F) {
                int64_t change_ns = nanoseconds_of(entry->fts_statp->st_ctim);
                last_ns = change_ns > last_ns ? change_ns : last_ns;
            }
        }
        if (walk) {
            fts_close(walk);
        }
    }
    return has_pipe ? 0 : last_ns;
}

static void release(struct reading *reading)
{
    if (reading) {
        request_release(&reading->request);
        arguments_release(&reading->filter_arguments);
        buffer_release(&reading->filter);
        free(reading);
    }
}

static bool apply_filter(struct reading *reading, const struct buffer *filter, struct error *error)
{
    const struct flag *const lists[] = {FLEET_FLAGS};
    struct buffer *words = &reading->filter;
    buffer_add(words, filter->bytes.items, filter->bytes.count);
    reading->request.arguments = &reading->filter_arguments;
    return words_parse(&reading->filter_arguments, lists, COUNT_OF(lists),
                       (char *)words->bytes.items, words->bytes.count, error);
}

static bool fill(struct reading *reading, struct name_list operands, struct error *error)
{
    struct request *request = &reading->request;
    const char **copies = ARENA_NEW(&request->arena, const char *, operands.count);
    for (size_t i = 0; copies && i < operands.count; i++) {
        copies[i] = arena_format(&request->arena, "%s", operands.items[i]);
    }
    reading->operands = (struct name_list){copies, operands.count};
    return (!request->arena.failed || error_out_of_memory(error)) &&
           request_read_selection(request, error) &&
           dataset_open(request, copies, operands.count, &reading->view, error);
}

static bool read_again(struct follower *follower, struct name_list operands,
                       const struct buffer *filter, struct error *error)
{
    struct reading *reading = calloc(1, sizeof *reading);
    if (!reading) {
        return error_out_of_memory(error);
    }
    reading->request.arguments = follower->arguments;
    int64_t start_ns = now_ns(CLOCK_REALTIME_COARSE); /* the clock of files' times */
    if ((filter && !apply_filter(reading, filter, error)) || !fill(reading, operands, error)) {
        release(reading);
        return false;
    }
    release(follower->reading);
    follower->reading = reading;
    /* A change during the reading may have been missed. */
    int64_t change_ns = last_change_ns(&reading->request);
    follower->seen_change_ns = change_ns < start_ns ? change_ns : 0;
    return true;
}

static bool has_operands(const struct reading *reading, struct name_list operands)
{
    bool is_same = reading && reading->operands.count == operands.count;
    for (size_t i = 0; is_same && i < operands.count; i++) {
        is_same = strcmp(reading->operands.items[i], operands.items[i]) == 0;
    }
    return is_same;
}

bool follower_open(struct follower *follower, struct name_list operands, struct error *error)
{
    if (has_operands(follower->reading, operands)) {
        return true;
    }
    bool is_read = read_again(follower, operands, NULL, error);
    follower->generation += is_read;
    return is_read;
}

bool follower_select(struct follower *follower, const char *folder, const struct buffer *filter,
                     struct error *error)
{
    const struct buffer *had = follower->reading ? &follower->reading->filter : NULL;
    return (had && had->bytes.count == filter->bytes.count &&
            memcmp(had->bytes.items, filter->bytes.items, had->bytes.count) == 0) ||
           read_again(follower, (struct name_list){&folder, 1}, filter, error);
}

void follower_refresh(struct follower *follower)
{
    int64_t start_ns = now_ns(CLOCK_MONOTONIC);
    if (!follower->reading || start_ns < follower->next_look_ns) {
        return;
    }
    int64_t change_ns = last_change_ns(&follower->reading->request);
    if (change_ns != follower->seen_change_ns) {
        struct error ignored;
        follower->seen_change_ns = change_ns;
        const struct reading *old = follower->reading;
        follower->generation += read_again(follower, old->operands,
                                           old->filter.bytes.count ? &old->filter : NULL, &ignored);
    }
    int64_t end_ns = now_ns(CLOCK_MONOTONIC);
    follower->next_look_ns = end_ns + REST_PER_WORK * (end_ns - start_ns);
}

void follower_close(struct follower *follower)
{
    release(follower->reading);
    follower->reading = NULL;
}
