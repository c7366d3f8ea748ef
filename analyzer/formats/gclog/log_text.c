#include "analyzer/formats/gclog/log_text.h"

#include <string.h>

#include "analyzer/formats/gclog/reversal.h"
#include "analyzer/formats/gclog/unwrap.h"
#include "analyzer/input/text.h"

#define MAX_UTF16_SIZE ((size_t)2000000000)
#define BLOCK_SIZE ((size_t)4 * GCLOG_MAX_LINE_SIZE)

static void feed_parser(void *parser, const char *text, size_t size)
{
    gclog_parser_feed(parser, text, size);
}

/* A log that was truncated while the JVM wrote to it starts with as many NULs as it had bytes. */
static size_t drop_nuls(char *text, size_t size)
{
    char *kept = memchr(text, '\0', size);

    for (const char *next = kept; next && next < text + size; next++) {
        if (*next != '\0') {
            *kept++ = *next;
        }
    }
    return kept ? (size_t)(kept - text) : size;
}

/* Some tools end a line with a carriage return alone. */
static void mend_line_breaks(char *text, size_t size)
{
    const char *end = text + size;

    for (char *next = text; (next = memchr(next, '\r', (size_t)(end - next))); next++) {
        *next = next + 1 < end && next[1] != '\n' ? '\n' : '\r';
    }
}

/* Feeds whole lines. Of a line that is longer than a block, only the start is kept. */
static bool feed_blocks(struct unwrapper *unwrapper, struct source *source, char *block,
                        struct error *error)
{
    size_t kept = 0;

    for (size_t count; (count = source_read(source, block + kept, BLOCK_SIZE - kept)) > 0;) {
        if (!source_check_expansion(source, error)) {
            return false;
        }
        count = drop_nuls(block + kept, count);
        /* The last block may have ended with a carriage return. */
        char *fresh = block + kept - (kept > 0);
        mend_line_breaks(fresh, (size_t)(block + kept + count - fresh));
        const char *newline = memrchr(block, '\n', kept + count);
        size_t whole = newline ? (size_t)(newline - block) + 1 : 0;
        unwrapper_feed(unwrapper, block, whole);
        kept += count - whole;
        kept = kept < GCLOG_MAX_LINE_SIZE ? kept : GCLOG_MAX_LINE_SIZE;
        memmove(block, block + whole, kept);
    }
    unwrapper_feed(unwrapper, block, kept);
    return true;
}

static bool feed_source(struct unwrapper *unwrapper, struct source *source, size_t mark_size,
                        struct arena *arena, struct error *error)
{
    struct bytes text;

    if (!text_is_utf16(source_head(source))) {
        char *block = ARENA_NEW(arena, char, BLOCK_SIZE);
        source_skip(source, mark_size);
        return block ? feed_blocks(unwrapper, source, block, error) : error_out_of_memory(error);
    }
    if (!source_contents(source, MAX_UTF16_SIZE, &text, error)) {
        return false;
    }
    text = text_decode(text, arena);
    unwrapper_feed(unwrapper, (const char *)text.data, text.size);
    return true;
}

/* Parses the start of a text only to sum it up. False if memory ran out. */
static bool survey(struct bytes text, struct gclog_summary *summary)
{
    struct gclog_parser *parser = gclog_parser_create(NULL, NULL);
    struct unwrapper unwrapper;

    *summary = (struct gclog_summary){0};
    if (!parser) {
        return false;
    }
    unwrapper_start(&unwrapper, text, feed_parser, parser);
    unwrapper_feed(&unwrapper, (const char *)text.data, text.size);
    unwrapper_finish(&unwrapper);
    gclog_parser_finish(parser, summary);
    return !unwrapper.failed;
}

/* As log services list them. In any other log, few stamps are earlier than the one before. */
static bool is_newest_first(const struct gclog_summary *summary)
{
    return summary->backward_step_count > 2 * summary->forward_step_count + 1;
}

bool log_text_feed(struct gclog_parser *parser, struct source *source, struct error *error)
{
    struct arena arena = {0};
    struct unwrapper unwrapper;
    struct reversal reversal = {0};
    struct gclog_summary start;
    struct bytes head = text_decode(source_head(source), &arena);
    bool failed = !survey(head, &start);

    if (is_newest_first(&start)) {
        unwrapper_start(&unwrapper, head, reversal_keep, &reversal);
        unwrapper.is_by_record = true;
    } else {
        unwrapper_start(&unwrapper, head, feed_parser, parser);
    }
    bool is_read =
        feed_source(&unwrapper, source, source_head(source).size - head.size, &arena, error);
    unwrapper_finish(&unwrapper);
    reversal_finish(&reversal, feed_parser, parser);
    failed |= arena.failed || unwrapper.failed || reversal.failed;
    arena_release(&arena);
    if (is_read && reversal.is_too_large) {
        return error_set(error, source_path(source),
                         "it lists its newest line first, and is over 2 GB; reverse it with tac");
    }
    return is_read && (!failed || error_out_of_memory(error));
}

bool log_text_recognizes(struct bytes head)
{
    struct arena arena = {0};
    struct gclog_summary summary;
    bool failed = !survey(text_decode(head, &arena), &summary) || arena.failed;

    arena_release(&arena);
    /* Without memory, reading it gives the true reason. */
    return summary.is_gc_log || failed;
}
