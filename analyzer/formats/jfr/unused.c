/* Counts the events that nothing reads, by type, so that a summary can name them. */
#include <stdio.h>
#include <string.h>

#include "analyzer/formats/jfr/merge.h"
#include "profile/format.h"

void merge_count_unused(struct merge *merge)
{
    const struct jfr_metadata *metadata = &merge->decoded->chunk.metadata;

    for (size_t i = 0; i < metadata->type_count; i++) {
        const char *name = metadata->types[i].name;
        size_t count = merge->decoded->unused_counts[i];
        if (count == 0) {
            continue;
        }
        uint32_t id = interner_add(&merge->unused_names, name, strlen(name));
        struct unused_type first = {model_string(merge->model, name), 0};
        if (id == NO_ID || (id >= merge->unused.count && !ARRAY_APPEND(&merge->unused, first))) {
            merge->model->failed = true;
            return;
        }
        merge->unused.items[id].count += (int64_t)count;
    }
}

static int compare_unused(const void *left_item, const void *right_item)
{
    const struct unused_type *left = left_item;
    const struct unused_type *right = right_item;

    return left->count != right->count ? COMPARE(right->count, left->count)
                                       : COMPARE(left->name, right->name);
}

void merge_finish_unused(struct merge *merge)
{
    char key[JFR_TEXT_SIZE];

    array_sort(merge->unused.items, merge->unused.count, sizeof(struct unused_type),
               compare_unused);
    for (size_t i = 0; i < merge->unused.count; i++) {
        const struct unused_type *type = &merge->unused.items[i];
        snprintf(key, sizeof(key), FACT_UNUSED_PREFIX "%s", model_text(merge->model, type->name));
        model_offer_number(merge->model, key, type->count);
    }
}
