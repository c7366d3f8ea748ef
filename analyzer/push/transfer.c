/* Pushing one recording. It is cut at batches and not at times, so that an event that is written
 * late is still sent, and none is sent twice. */
#include "analyzer/push/transfer.h"

#include "analyzer/push/part.h"
#include "profile/format.h"

#include <inttypes.h>

struct transfer {
    struct pusher *pusher;
    struct recording_stream *stream;
    const char *path;
    const char *recording;
    struct file_state file;
    struct series_labels labels;
    struct position position;
    int64_t batch_count; /* read so far */
    struct interval interval;
    uint64_t refused_count;
    struct error first_refusal;
    struct arena arena;
};

static bool save(struct transfer *transfer, bool is_drained, struct error *error)
{
    struct ledger *ledger = &transfer->pusher->ledger;
    ledger_save(ledger, transfer->recording, transfer->file, transfer->position, is_drained);
    return ledger_check(ledger, error);
}

static void count_accepted(struct push_counts *counts, const struct part *part)
{
    counts->requests++;
    counts->sent_bytes += part->body.size;
    counts->profile_bytes += part->profile_size;
    const struct stack_sum *sums = part->interval->types[part->type].sums.items;
    for (size_t i = part->first; i < part->end; i++) {
        for (size_t column = 0; column < MAX_PUSH_COLUMNS; column++) {
            counts->totals[part->type][column] += (double)sums[i].values[column];
        }
    }
}

/* A refusal is counted, and then gives DELIVERY_ACCEPTED too. */
static enum delivery send_part(struct transfer *transfer, const struct part *part,
                               struct error *error)
{
    struct push_counts *counts = &transfer->pusher->counts;
    enum delivery delivery = DELIVERY_REFUSED;
    if (part->profile_size > PROFILE_SIZE_LIMIT) {
        error_set(error, NULL, "the names of one stack pass Pyroscope's limit of 2 MB");
    } else {
        delivery = client_send(transfer->pusher->client, part->body, &counts->client, error);
    }
    if (delivery == DELIVERY_ACCEPTED) {
        count_accepted(counts, part);
    } else if (delivery == DELIVERY_REFUSED) {
        counts->refused++;
        transfer->position.refused_count++;
        if (transfer->refused_count++ == 0) {
            transfer->first_refusal = *error;
        }
    } else {
        return delivery;
    }
    transfer->position.end_batch = transfer->batch_count;
    transfer->position.request_count++;
    return save(transfer, false, error) ? DELIVERY_ACCEPTED : DELIVERY_FAILED;
}

static enum delivery send_interval(struct transfer *transfer, struct error *error)
{
    struct part part = {.interval = &transfer->interval,
                        .model = transfer->stream->recording.tables.model,
                        .labels = &transfer->labels};
    enum delivery delivery = DELIVERY_ACCEPTED;
    for (int64_t number = 0; delivery == DELIVERY_ACCEPTED && part_next(&part); number++) {
        if (number == transfer->position.request_count) {
            delivery = send_part(transfer, &part, error);
        }
    }
    if (part.arena.failed) {
        error_out_of_memory(error);
        delivery = DELIVERY_FAILED;
    }
    arena_release(&part.arena);
    if (delivery == DELIVERY_ACCEPTED) {
        transfer->position.first_batch = transfer->batch_count;
        transfer->position.request_count = 0;
    }
    int64_t end_ns = transfer->interval.span.end_ns;
    interval_release(&transfer->interval);
    transfer->interval.span = (struct span){end_ns, end_ns};
    return delivery;
}

/* An interval of which a part was sent keeps its batches, whatever its length is now set to. */
static bool is_interval_whole(const struct transfer *transfer)
{
    if (transfer->position.request_count > 0) {
        return transfer->batch_count == transfer->position.end_batch;
    }
    struct span span = transfer->interval.span;
    return span.end_ns - span.start_ns + NS_PER_SECOND / 2 >= transfer->pusher->interval_ns;
}

static enum delivery send_whole_intervals(struct transfer *transfer, struct error *error)
{
    struct recording_stream *stream = transfer->stream;
    struct span *span = &transfer->interval.span;
    span->start_ns = span->end_ns = model_clamp(stream->recording.layout.start_ns);
    enum delivery delivery = DELIVERY_ACCEPTED;
    do {
        span->end_ns = model_clamp(
            saturated_sum(stream->recording.layout.start_ns, stream->recording.duration_ns));
        if (transfer->batch_count++ < transfer->position.first_batch) {
            span->start_ns = span->end_ns;
        } else if (interval_add_batch(&transfer->interval, stream) && is_interval_whole(transfer)) {
            delivery = send_interval(transfer, error);
        }
    } while (delivery == DELIVERY_ACCEPTED && stream->status == BATCH_READ &&
             recording_stream_next(stream));
    return delivery;
}

static enum delivery send_rest(struct transfer *transfer, struct error *error)
{
    const struct recording_stream *stream = transfer->stream;
    if (stream->status == BATCH_NO_MEMORY) {
        error_out_of_memory(error);
        return DELIVERY_FAILED;
    }
    if (!stream->recording.is_closed && pusher_awaits(transfer->pusher, transfer->file)) {
        return DELIVERY_ACCEPTED;
    }
    bool has_rest = transfer->batch_count > transfer->position.first_batch &&
                    (transfer->position.request_count == 0 || is_interval_whole(transfer));
    enum delivery delivery = has_rest ? send_interval(transfer, error) : DELIVERY_ACCEPTED;
    if (delivery != DELIVERY_ACCEPTED) {
        return delivery;
    }
    if ((stream->status != BATCH_NONE_LEFT || source_damage(stream->source)) &&
        !source_has_grown(stream->source)) {
        pusher_report(transfer->pusher, "%s is damaged or cut off; only its first %s is pushed",
                      transfer->path,
                      quantity_format((double)stream->recording.duration_ns, UNIT_OFFSET).text);
    }
    return save(transfer, true, error) ? DELIVERY_ACCEPTED : DELIVERY_FAILED;
}

static void report_losses(const struct transfer *transfer)
{
    if (transfer->labels.dropped) {
        pusher_report(transfer->pusher,
                      "the label %s is left out, as Pyroscope takes 30, each under its own name",
                      transfer->labels.dropped);
    }
    if (transfer->refused_count > 0) {
        pusher_report(transfer->pusher,
                      "%" PRIu64 " profiles of %s were refused, and stay on disk: %s",
                      transfer->refused_count, transfer->path, transfer->first_refusal.cause);
    }
}

enum delivery pusher_push_stream(struct pusher *pusher, struct recording_stream *stream,
                                 struct file_state file, struct error *error)
{
    const struct model *model = stream->recording.tables.model;
    const char *run = model_fact(model, FACT_RECORDING_ID);
    struct transfer transfer = {
        .pusher = pusher, .stream = stream, .path = source_path(stream->source), .file = file};
    transfer.labels = series_labels_of(model, &transfer.arena);
    transfer.recording = arena_format(&transfer.arena, "%s %" PRId64, run ? run : file.name,
                                      stream->recording.layout.start_ns);
    transfer.position = ledger_find(&pusher->ledger, transfer.recording);
    pusher->counts.refused_before += (uint64_t)transfer.position.refused_count;
    /* Saving first shows that the ledger can be written, before anything is sent. */
    bool can_start =
        transfer.arena.failed ? error_out_of_memory(error) : save(&transfer, false, error);
    enum delivery delivery = can_start ? send_whole_intervals(&transfer, error) : DELIVERY_FAILED;
    if (delivery == DELIVERY_ACCEPTED) {
        delivery = send_rest(&transfer, error);
    }
    report_losses(&transfer);
    interval_release(&transfer.interval);
    arena_release(&transfer.arena);
    return delivery;
}
