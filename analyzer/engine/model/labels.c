#include "analyzer/engine/model/labels.h"

#include "profile/format.h"

const char *const KNOWN_STRINGS[KNOWN_STRING_COUNT] = {
    [STRING_EMPTY] = "",
    [KEY_THREAD] = FORMAT_LABEL_THREAD,
    [KEY_CLASS] = FORMAT_LABEL_CLASS,
    [KEY_STATE] = FORMAT_LABEL_STATE,
    [KEY_TLAB] = FORMAT_LABEL_TLAB,
    [KEY_REQUEST] = FORMAT_LABEL_REQUEST,
    [KEY_ERROR] = FORMAT_LABEL_ERROR,
    [KEY_OPERATION] = FORMAT_LABEL_OPERATION,
    [KEY_TIER] = FORMAT_LABEL_TIER,
    [FIRST_STATE_STRING] = "running",
    "blocked",
    "waiting",
    "parked",
    "sleeping",
    "io",
    [FIRST_TLAB_STRING] = "inside",
    "outside",
};

bool label_list_add(struct label_list *list, struct label label)
{
    if (label.value == STRING_EMPTY) {
        return true;
    }
    if (list->count == MAX_LABELS) {
        return false;
    }
    uint32_t place = list->count++;
    for (; place > 0 && list->items[place - 1].key > label.key; place--) {
        list->items[place] = list->items[place - 1];
    }
    list->items[place] = label;
    return true;
}
