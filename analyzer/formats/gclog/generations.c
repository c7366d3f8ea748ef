/* The young and the old generation's share of a pause. */
#include "analyzer/formats/gclog/parser.h"

#define MEBIBYTE ((int64_t)1 << 20)
#define MAX_REGION_BYTES (512 * MEBIBYTE)
#define MAX_REGION_COUNT ((int64_t)1 << 24)

enum gclog_bracket gclog_read_generation_name(struct gclog_parser *parser, struct scan *text)
{
    const char *collector = NULL;
    enum gclog_bracket generation = GCLOG_BRACKET_OLD;

    scan_word(text, "AS"); /* CMS with adaptive sizes */
    if (scan_word(text, "PSYoungGen")) {
        collector = "Parallel";
        generation = GCLOG_BRACKET_YOUNG;
    } else if (scan_word(text, "DefNew")) {
        collector = "Serial";
        generation = GCLOG_BRACKET_YOUNG;
    } else if (scan_word(text, "ParNew")) {
        collector = "CMS";
        generation = GCLOG_BRACKET_YOUNG;
    } else if (scan_starts(*text, "CMS-") || scan_starts(*text, "CMS Perm") ||
               !(scan_word(text, "CMS") || scan_word(text, "Tenured") ||
                 scan_word(text, "ParOldGen") || scan_word(text, "PSOldGen"))) {
        return GCLOG_BRACKET_OTHER;
    }
    if (!parser->summary.collector) {
        parser->summary.collector = collector;
    }
    return generation;
}

static struct gclog_details *details_of(struct gclog_parser *parser, int64_t gc_id)
{
    if (parser->details.gc_id != gc_id) {
        parser->details = (struct gclog_details){gc_id, GCLOG_NO_SPACE, GCLOG_NO_SPACE, false};
    }
    return &parser->details;
}

static void add_count(int64_t *sum, int64_t count)
{
    int64_t total = (*sum == GCLOG_UNKNOWN ? 0 : *sum) + count;

    *sum = total < MAX_REGION_COUNT ? total : MAX_REGION_COUNT;
}

static bool read_regions(struct gclog_parser *parser, const struct gclog_message *message)
{
    struct scan text = message->text;
    bool is_young = scan_word(&text, "Eden") || scan_word(&text, "Survivor");
    int64_t before;
    int64_t after;

    if (!(is_young || scan_word(&text, "Old") || scan_word(&text, "Humongous") ||
          scan_word(&text, "Archive")) ||
        !scan_word(&text, " regions: ") || !scan_number(&text, 1, &before) ||
        !scan_word(&text, "->") || !scan_number(&text, 1, &after)) {
        return false;
    }
    struct gclog_details *details = details_of(parser, message->gc_id);
    struct gclog_space *space = is_young ? &details->young : &details->old;
    details->counts_regions = true;
    add_count(&space->before, before);
    add_count(&space->after, after);
    return true;
}

bool gclog_read_generation(struct gclog_parser *parser, const struct gclog_message *message)
{
    struct scan text = message->text;
    enum gclog_bracket generation = gclog_read_generation_name(parser, &text);

    if (generation == GCLOG_BRACKET_OTHER) {
        return read_regions(parser, message);
    }
    struct gclog_details *details = details_of(parser, message->gc_id);
    return scan_word(&text, ": ") &&
           scan_space(&text, generation == GCLOG_BRACKET_YOUNG ? &details->young : &details->old);
}

/* A region is a power of two, and those in use are more than half full on average. */
static int64_t region_bytes(const struct gclog_parser *parser, const struct gclog_event *pause)
{
    int64_t count = parser->details.young.before + parser->details.old.before;
    int64_t bytes = MEBIBYTE;

    if (parser->summary.region_bytes > 0 && parser->summary.region_bytes <= MAX_REGION_BYTES) {
        return parser->summary.region_bytes;
    }
    while (bytes < MAX_REGION_BYTES && bytes * count < pause->heap.before) {
        bytes *= 2;
    }
    return bytes;
}

/* Counts of regions include those that are partly full, so the old generation takes the rest. */
static void split_heap(int64_t heap, int64_t young_regions_bytes, int64_t *young, int64_t *old)
{
    *young = young_regions_bytes < heap ? young_regions_bytes : heap;
    *old = heap - *young;
}

/* The pause's own line gives the heap in whole mebibytes, and the generations' in kibibytes. */
static void refine(int64_t *heap, int64_t young, int64_t old)
{
    if (young + old >= *heap && young + old < *heap + MEBIBYTE) {
        *heap = young + old;
    }
}

void gclog_apply_generations(struct gclog_parser *parser, struct gclog_event *pause, int64_t gc_id)
{
    const struct gclog_details *details = details_of(parser, gc_id);
    struct gclog_space *heap = &pause->heap;

    if (details->young.before < 0 || details->old.before < 0 || heap->before == GCLOG_UNKNOWN) {
        return;
    }
    if (details->counts_regions && details->young.before <= MAX_REGION_COUNT &&
        details->young.after <= MAX_REGION_COUNT && details->old.before <= MAX_REGION_COUNT) {
        int64_t region = region_bytes(parser, pause);
        split_heap(heap->before, details->young.before * region, &pause->young.before,
                   &pause->old.before);
        split_heap(heap->after, details->young.after * region, &pause->young.after,
                   &pause->old.after);
    } else {
        pause->young = details->young;
        pause->old = details->old;
        refine(&heap->before, pause->young.before, pause->old.before);
        refine(&heap->after, pause->young.after, pause->old.after);
        refine(&heap->committed, pause->young.committed, pause->old.committed);
    }
    details_of(parser, GCLOG_UNKNOWN);
}
