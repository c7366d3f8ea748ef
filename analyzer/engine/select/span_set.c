#include "analyzer/engine/select/span_set.h"

struct span_set span_set_of(struct span *spans, size_t count, struct arena *arena)
{
    int64_t *before_ns = ARENA_NEW(arena, int64_t, count);
    if (!spans || !before_ns) {
        return (struct span_set){0};
    }
    array_sort(spans, count, sizeof *spans, compare_leading_times);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (kept == 0 || spans[i].start_ns > spans[kept - 1].end_ns) {
            spans[kept++] = spans[i];
        } else if (spans[i].end_ns > spans[kept - 1].end_ns) {
            spans[kept - 1].end_ns = spans[i].end_ns;
        }
    }
    for (size_t i = 1; i < kept; i++) {
        before_ns[i] = before_ns[i - 1] + (spans[i - 1].end_ns - spans[i - 1].start_ns);
    }
    return (struct span_set){spans, before_ns, kept};
}

static int64_t length_before(const struct span_set *set, int64_t time_ns)
{
    size_t low = 0;
    for (size_t high = set->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (set->spans[middle].start_ns < time_ns) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    if (low == 0) {
        return 0;
    }
    struct span last = set->spans[low - 1];
    return set->before_ns[low - 1] +
           ((time_ns < last.end_ns ? time_ns : last.end_ns) - last.start_ns);
}

int64_t span_set_overlap(const struct span_set *set, struct span span)
{
    return span.end_ns > span.start_ns
               ? length_before(set, span.end_ns) - length_before(set, span.start_ns)
               : 0;
}
