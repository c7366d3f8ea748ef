#include "analyzer/engine/stats/builds/anchors.h"

#include "analyzer/engine/select/names.h"

#include <stdlib.h>
#include <string.h>

static size_t top_class_length(const char *method)
{
    size_t class_length = name_class_length(method);
    size_t outer_length = strcspn(method, "$");
    return outer_length < class_length ? outer_length : class_length;
}

bool anchors_add(struct anchors *anchors, const char *method, const struct code *before,
                 const struct code *after, const uint32_t *partners)
{
    uint32_t top_class = interner_add(&anchors->top_classes, method, top_class_length(method));
    bool has_memory = top_class != NO_ID;
    for (uint32_t i = 0; has_memory && i < before->line_count; i++) {
        if (partners[i] != NO_ID) {
            struct anchor anchor = {top_class, before->lines[i].number,
                                    after->lines[partners[i]].number,
                                    before->fingerprint != after->fingerprint};
            has_memory = ARRAY_APPEND(&anchors->lines, anchor);
        }
    }
    return has_memory;
}

static uint64_t order_of(const struct anchor *anchor)
{
    return (uint64_t)anchor->top_class << 32 | anchor->before;
}

static int compare_anchors(const void *left_pointer, const void *right_pointer)
{
    const struct anchor *left = left_pointer;
    const struct anchor *right = right_pointer;
    return order_of(left) != order_of(right) ? COMPARE(order_of(left), order_of(right))
                                             : COMPARE(left->after, right->after);
}

void anchors_sort(struct anchors *anchors)
{
    array_sort(anchors->lines.items, anchors->lines.count, sizeof(struct anchor), compare_anchors);
}

/* NULL if that position has no anchor of this class. */
static const struct anchor *anchor_at(const struct anchors *anchors, size_t position,
                                      uint32_t top_class)
{
    const struct anchor *anchor =
        position < anchors->lines.count ? &anchors->lines.items[position] : NULL;
    return anchor && anchor->top_class == top_class ? anchor : NULL;
}

static bool has_stayed(const struct anchor *anchor)
{
    return anchor->before == anchor->after && !anchor->is_edited;
}

void anchors_place(const struct anchors *anchors, struct method_facts *method)
{
    struct anchor start = {.top_class = interner_find(&anchors->top_classes, method->name,
                                                      top_class_length(method->name)),
                           .before = method->code->lines[0].number};
    size_t low = 0;
    for (size_t high = anchors->lines.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (order_of(&anchors->lines.items[middle]) <= order_of(&start)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    const struct anchor *above = anchor_at(anchors, low - 1, start.top_class);
    const struct anchor *below = anchor_at(anchors, low, start.top_class);
    const struct anchor *nearest = above ? above : below;
    method->expected_line = start.before + (nearest ? nearest->after - nearest->before : 0);
    method->has_stayed = above && below && has_stayed(above) && has_stayed(below);
}

void anchors_release(struct anchors *anchors)
{
    interner_release(&anchors->top_classes);
    free(anchors->lines.items);
}
