#include "analyzer/serve/follower.h"

#include "analyzer/engine/reports/questions/words.h"
#include "analyzer/fleet/filter.h"
#include "analyzer/serve/survey.h"
#include "base/clock.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    REST_PER_WORK = 4
};

/* Surveys the files that were read, which may be a selection from a folder. */
static struct survey survey_read(const struct reading *reading)
{
    return survey_files(reading->query.input_paths.items, reading->query.input_paths.count);
}

/* Covers every file under the operands, since a new file may belong to the selection. */
static uint64_t listing_of(const struct reading *reading)
{
    return survey_files(reading->named.paths, reading->named.count).listing;
}

static void release(struct reading *reading)
{
    if (reading) {
        query_release(&reading->query);
        arguments_release(&reading->filter_arguments);
        buffer_release(&reading->filter);
        free(reading);
    }
}

static bool apply_filter(struct reading *reading, const struct buffer *filter, struct error *error)
{
    const struct flag *const lists[] = {FLEET_FLAGS, RELATIVE_TIME_FLAGS};
    struct buffer *words = &reading->filter;
    buffer_add(words, filter->bytes.items, filter->bytes.count);
    reading->query.arguments = &reading->filter_arguments;
    return words_parse(&reading->filter_arguments, lists, COUNT_OF(lists),
                       (char *)words->bytes.items, words->bytes.count, error);
}

static bool fill(struct reading *reading, struct name_list operands, struct error *error)
{
    struct query *query = &reading->query;
    const char **copies = ARENA_NEW(&query->arena, const char *, operands.count);
    for (size_t i = 0; copies && i < operands.count; i++) {
        copies[i] = arena_format(&query->arena, "%s", operands.items[i]);
    }
    reading->operands = (struct name_list){copies, operands.count};
    reading->named.count = operands.count;
    if (query->arena.failed) {
        return error_out_of_memory(error);
    }
    if (!operands_split(&reading->named, copies, &query->arena, error)) {
        return false;
    }
    reading->seen_listing = listing_of(reading);
    return query_read_selection(query, error) &&
           dataset_open(query, copies, operands.count, 0, &reading->view, error);
}

/* Two readings have one model if the second only added to it. Then one of them must let go. */
static void release_but_for_model(struct reading *reading, const struct reading *other)
{
    if (reading && other && reading->query.inputs.count > 0 &&
        reading->query.inputs.items[0].model == other->view.model) {
        reading->query.inputs.count = 0;
    }
    release(reading);
}

static void give_up(struct follower *follower, struct reading *failed)
{
    const struct reading *old = follower->reading;
    if (!old || follower->kept.model != old->view.model) {
        kept_input_release(&follower->kept);
    }
    release_but_for_model(failed, old);
    if (old && old->view.model->failed) {
        follower_close(follower);
    }
}

static bool read_again(struct follower *follower, struct name_list operands,
                       const struct buffer *filter, struct error *error)
{
    struct reading *reading = calloc(1, sizeof *reading);
    if (!reading) {
        return error_out_of_memory(error);
    }
    reading->query.arguments = follower->arguments;
    reading->query.kept = &follower->kept;
    int64_t start_ns = clock_read(CLOCK_REALTIME_COARSE); /* the clock of files' times */
    if ((filter && !apply_filter(reading, filter, error)) || !fill(reading, operands, error)) {
        give_up(follower, reading);
        return false;
    }
    release_but_for_model(follower->reading, reading);
    follower->reading = reading;
    follower->failure = (struct error){0};
    /* A change during the reading may have been missed. */
    int64_t change_ns = survey_read(reading).last_change_ns;
    reading->seen_change_ns = change_ns < start_ns ? change_ns : 0;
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
    kept_input_release(&follower->kept);
    bool is_read = read_again(follower, operands, NULL, error);
    follower->generation += is_read;
    return is_read;
}

bool follower_select(struct follower *follower, const char *folder, const struct buffer *filter,
                     struct error *error)
{
    const struct buffer *had = follower->reading ? &follower->reading->filter : NULL;
    if (had && had->bytes.count == filter->bytes.count &&
        memcmp(had->bytes.items, filter->bytes.items, had->bytes.count) == 0) {
        return true;
    }
    kept_input_release(&follower->kept);
    return read_again(follower, (struct name_list){&folder, 1}, filter, error);
}

/* Reports each change only once, so that a failed read is not retried until the next change. */
static bool take_change(struct reading *reading)
{
    struct survey read = survey_read(reading);
    uint64_t listing = listing_of(reading);
    bool has_changed =
        read.last_change_ns != reading->seen_change_ns || listing != reading->seen_listing;
    reading->seen_change_ns = read.last_change_ns;
    reading->seen_listing = listing;
    return has_changed && !read.has_pipe;
}

void follower_refresh(struct follower *follower)
{
    int64_t start_ns = clock_read(CLOCK_MONOTONIC);
    struct reading *old = follower->reading;
    if (!old || start_ns < follower->next_look_ns) {
        return;
    }
    if (take_change(old)) {
        struct error error = {0};
        if (read_again(follower, old->operands, old->filter.bytes.count ? &old->filter : NULL,
                       &error)) {
            follower->generation++;
        } else {
            follower->failure = error;
        }
    }
    int64_t end_ns = clock_read(CLOCK_MONOTONIC);
    follower->next_look_ns = end_ns + REST_PER_WORK * (end_ns - start_ns);
}

void follower_close(struct follower *follower)
{
    kept_input_release(&follower->kept);
    release(follower->reading);
    follower->reading = NULL;
}
