#include "agent/writer/idle_spans.h"

#include "agent/core/handler/clock.h"

struct group_key {
    struct stack *stack;
    const char *state;
};

/* The threads that share a key, in the order of adding. */
struct group {
    struct idle_thread *first, *last;
};

struct writing {
    struct recording *recording;
    struct account *account;
    int64_t length_ms;
};

static Pprof__Label label_of(const struct dictionary *dictionary, enum label_key key,
                             uint32_t value)
{
    Pprof__Label label = PPROF__LABEL__INIT;
    label.key = dictionary->label_keys[key];
    label.str = value;
    return label;
}

void idle_thread_encode(struct idle_thread *thread, const struct dictionary *dictionary,
                        uint32_t id, uint32_t name_string)
{
    Pprof__Label name = label_of(dictionary, LABEL_THREAD, name_string);
    Pprof__Sample part = PPROF__SAMPLE__INIT;
    part.label = (Pprof__Label *[]){&name};
    part.n_label = 1;
    part.thread_id = id;
    thread->size = (uint8_t)pprof__sample__pack(&part, thread->fields);
}

void idle_spans_add(struct idle_spans *spans, struct idle_thread *thread, struct stack *stack,
                    const char *state)
{
    struct group_key key = {stack, state};
    struct group *group = table_get(&spans->groups, &key, sizeof key, sizeof *group);
    thread->next = NULL;
    *(group->first == NULL ? &group->first : &group->last->next) = thread;
    group->last = thread;
}

/* The caller frees the data. */
static ProtobufCBinaryData pack_shared_fields(struct writing *writing, struct group_key key)
{
    struct dictionary *dictionary = &writing->recording->dictionary;
    struct sample_columns columns = sample_columns();
    int64_t values[MAX_EVENT_COLUMNS] = {0};
    values[columns.of_value[EVENT_WALL]] = writing->length_ms * NS_PER_MILLISECOND;
    uint64_t *locations = memory_allocate(writing->account, key.stack->depth * sizeof *locations);
    for (size_t i = 0; i < key.stack->depth; i++) {
        locations[i] = key.stack->locations[i];
    }
    Pprof__Label state =
        label_of(dictionary, LABEL_STATE, dictionary_string(dictionary, key.state));

    Pprof__Sample part = PPROF__SAMPLE__INIT;
    part.kind = EVENT_KINDS[EVENT_WALL].file_number;
    part.location_id = locations;
    part.n_location_id = key.stack->depth;
    part.value = values;
    part.n_value = columns.count;
    part.label = (Pprof__Label *[]){&state};
    part.n_label = 1;
    part.event_time_ms = &writing->length_ms;
    part.n_event_time_ms = 1;
    uint8_t *data = memory_allocate(writing->account, pprof__sample__get_packed_size(&part));
    size_t size = pprof__sample__pack(&part, data);
    memory_free(writing->account, locations);
    return (ProtobufCBinaryData){size, data};
}

static bool write_group(void *value, void *context)
{
    const struct group *group = value;
    struct writing *writing = context;
    struct recording *recording = writing->recording;
    size_t key_size = 0;
    const struct group_key *key = table_key(group, &key_size);
    stacks_refresh(&recording->stacks, key->stack);
    ProtobufCBinaryData shared = pack_shared_fields(writing, *key);
    for (struct idle_thread *thread = group->first; thread != NULL; thread = thread->next) {
        batch_add_packed_sample(&recording->dictionary.batch, BATCH_IDLE_SAMPLES,
                                (ProtobufCBinaryData){thread->size, thread->fields}, shared);
        recording_count_loss(recording, key->stack);
    }
    memory_free(writing->account, shared.data);
    return true;
}

void idle_spans_write(struct idle_spans *spans, struct recording *recording, int64_t start_ns,
                      int64_t end_ns)
{
    int64_t length_ms = recording_ms(recording, end_ns) - recording_ms(recording, start_ns);
    if (length_ms > 0) {
        table_filter(&spans->groups, write_group,
                     &(struct writing){recording, &spans->account, length_ms});
    }
    idle_spans_clear(spans);
}

void idle_spans_clear(struct idle_spans *spans)
{
    table_clear(&spans->groups);
}
