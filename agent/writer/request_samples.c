#include "agent/writer/request_samples.h"

#include <stdio.h>
#include <string.h>

#include "agent/core/handler/request_context.h"
#include "agent/requests/names.h"

/* Put before a key of the program's that is also one of the agent's. */
#define PROGRAM_KEY_PREFIX "app."

struct latest_name {
    uint32_t number;
    bool has_ended;
    bool was_seen;
};

struct waiting_sample {
    struct waiting_sample *next;
    uint64_t context;
    struct stack *stack;
    struct sample_event event;
    struct sample_labels labels;
};

static struct latest_name *find_name(const struct request_samples *samples, uint64_t context)
{
    uint64_t id = context_request(context);
    return table_find(&samples->names, &id, sizeof id);
}

/* Past the limit of memory, a sample keeps the name that its request had when it was taken. */
void request_samples_note(struct request_samples *samples, uint64_t context, bool has_ended)
{
    struct table *names = &samples->names;
    uint64_t id = context_request(context);
    if (id == 0) {
        return;
    }
    size_t limit =
        (size_t)samples->recording->options->memory_limit_bytes / SHARE_OF_SAMPLED_REQUESTS;
    struct latest_name *name = names->account.bytes < limit
                                   ? table_get(names, &id, sizeof id, sizeof *name)
                                   : table_find(names, &id, sizeof id);
    if (name != NULL && !name->has_ended) {
        *name = (struct latest_name){context_name(context), has_ended, true};
    }
}

static uint32_t program_key(struct dictionary *dictionary, const char *key)
{
    for (int i = 0; i < LABEL_KEY_COUNT; i++) {
        if (strcmp(key, LABEL_KEY_NAMES[i]) == 0) {
            char prefixed[sizeof PROGRAM_KEY_PREFIX + REQUEST_NAME_SIZE];
            snprintf(prefixed, sizeof prefixed, PROGRAM_KEY_PREFIX "%s", key);
            return dictionary_string(dictionary, prefixed);
        }
    }
    return dictionary_string(dictionary, key);
}

static bool has_key(const struct sample_labels *labels, uint32_t key)
{
    for (uint32_t i = 0; i < labels->count; i++) {
        if (labels->items[i].key == key) {
            return true;
        }
    }
    return false;
}

/* From the innermost block outwards, so that an inner value hides an outer one. */
static void add_program_labels(struct dictionary *dictionary, struct sample_labels *labels,
                               uint32_t number)
{
    for (const struct label_set *set; (set = label_set_at(number)) != NULL; number = set->outer) {
        uint32_t key = program_key(dictionary, set->key);
        if (key != 0 && !has_key(labels, key)) {
            sample_labels_add(labels, key, dictionary_string(dictionary, set->value));
        }
    }
}

static void add_now(struct request_samples *samples, uint64_t context, struct sample_labels *labels,
                    struct stack *stack, struct sample_event event)
{
    struct dictionary *dictionary = &samples->recording->dictionary;
    struct latest_name *latest = find_name(samples, context);
    if (latest != NULL) {
        latest->was_seen = true;
    }
    const char *name = request_name(latest != NULL ? latest->number : context_name(context));
    if (name != NULL) {
        sample_labels_add(labels, dictionary->label_keys[LABEL_REQUEST],
                          dictionary_string(dictionary, name));
    }
    add_program_labels(dictionary, labels, context_labels(context));
    event.request = context_request(context);
    recording_add(samples->recording, labels, stack, event);
}

static bool may_be_renamed(const struct request_samples *samples, uint64_t context)
{
    const struct latest_name *latest = find_name(samples, context);
    return latest != NULL && !latest->has_ended;
}

void request_samples_add(struct request_samples *samples, uint64_t context,
                         struct sample_labels *labels, struct stack *stack,
                         struct sample_event event)
{
    if (context == 0) {
        recording_add(samples->recording, labels, stack, event);
    } else if (!may_be_renamed(samples, context)) {
        add_now(samples, context, labels, stack, event);
    } else {
        struct waiting_sample *waiting = memory_allocate(&samples->account, sizeof *waiting);
        *waiting = (struct waiting_sample){samples->waiting, context, stack, event, *labels};
        samples->waiting = waiting;
        stack->holders++;
    }
}

static struct waiting_sample *reversed(struct waiting_sample *list)
{
    struct waiting_sample *result = NULL;
    while (list != NULL) {
        struct waiting_sample *moved = list;
        list = moved->next;
        moved->next = result;
        result = moved;
    }
    return result;
}

/* The oldest goes first, as times and ids that rise take the fewest bytes. */
static void release(struct request_samples *samples, bool releases_all)
{
    samples->waiting = reversed(samples->waiting);
    for (struct waiting_sample **link = &samples->waiting; *link != NULL;) {
        struct waiting_sample *each = *link;
        if (!releases_all && may_be_renamed(samples, each->context)) {
            link = &each->next;
            continue;
        }
        add_now(samples, each->context, &each->labels, each->stack, each->event);
        each->stack->holders--;
        *link = each->next;
        memory_free(&samples->account, each);
    }
    samples->waiting = reversed(samples->waiting);
}

void request_samples_release_ended(struct request_samples *samples)
{
    release(samples, false);
}

static bool keep_if_seen(void *value, void *unused)
{
    (void)unused;
    struct latest_name *name = value;
    bool was_seen = name->was_seen;
    name->was_seen = false;
    return was_seen;
}

void request_samples_release_all(struct request_samples *samples)
{
    release(samples, true);
    table_filter(&samples->names, keep_if_seen, NULL);
}

size_t request_samples_memory_bytes(const struct request_samples *samples)
{
    return samples->account.bytes + samples->names.account.bytes;
}

void request_samples_clear(struct request_samples *samples)
{
    while (samples->waiting != NULL) {
        struct waiting_sample *first = samples->waiting;
        samples->waiting = first->next;
        memory_free(&samples->account, first);
    }
    table_clear(&samples->names);
}
