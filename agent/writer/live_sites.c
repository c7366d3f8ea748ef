#include "agent/writer/live_sites.h"

#include <string.h>

#include "agent/core/handler/clock.h"
#include "agent/hotspot/objects.h"
#include "agent/writer/thread_names.h"

#define SITES_PER_SECOND 100
#define MAX_SNAPSHOT_GAP_NS (10 * NS_PER_SECOND)

/* Only the used part is the key: the thread's name with its NUL, then the class's. */
struct site_key {
    struct stack *stack;
    char names[THREAD_NAME_SIZE + CLASS_NAME_SIZE];
};

struct snapshot {
    struct live_sites *sites;
    struct recording *recording;
    bool as_samples_too;
    size_t count;
    Pprof__LiveSnapshot out;
};

struct live_site *live_sites_get(struct live_sites *sites, struct stack *stack, const char *class,
                                 size_t class_length, const char *thread)
{
    struct site_key key;
    key.stack = stack;
    char *end = mempcpy(mempcpy(key.names, thread, strlen(thread) + 1), class, class_length);
    struct live_site *site =
        table_get(&sites->table, &key, (size_t)(end - (char *)&key), sizeof *site);
    if (site->stack == NULL) {
        site->stack = stack;
        sites->stack_bytes +=
            stack->site_holders[sites->kind == EVENT_NATIVE]++ == 0 ? stack_memory_bytes(stack) : 0;
        stack->holders++;
    }
    return site;
}

bool live_sites_hold(const struct live_sites *sites, const struct stack *stack)
{
    return stack->site_holders[sites->kind == EVENT_NATIVE] > 0;
}

void live_site_add(struct live_site *site, uint64_t size, uint64_t count, int64_t age_ns)
{
    site->samples++;
    site->variance += (double)size * (double)size * (double)count * ((double)count - 1);
    site->objects += count;
    site->bytes += size * count;
    site->byte_milliseconds += (double)(size * count) * (double)age_ns / (double)NS_PER_MILLISECOND;
}

static bool is_in_use(void *value, void *context)
{
    struct live_sites *sites = context;
    struct live_site *site = value;
    if (site->tracked == 0) {
        sites->stack_bytes -= --site->stack->site_holders[sites->kind == EVENT_NATIVE] == 0
                                  ? stack_memory_bytes(site->stack)
                                  : 0;
        site->stack->holders--;
    }
    return site->tracked > 0;
}

void live_sites_drop_unused(struct live_sites *sites)
{
    table_filter(&sites->table, is_in_use, sites);
}

/* Ids of strings in the dictionary. */
struct site_names {
    uint32_t thread;
    uint32_t class;
};

static struct site_names names_of(struct dictionary *dictionary, const struct live_site *site)
{
    size_t size = 0;
    const char *key = table_key(site, &size);
    const char *thread = key + offsetof(struct site_key, names);
    const char *class = thread + strlen(thread) + 1;
    return (struct site_names){
        .thread = dictionary_string(dictionary, thread),
        .class = dictionary_class(dictionary, class, size - (size_t)(class - key)),
    };
}

static void write_site(struct snapshot *snapshot, struct live_site *site)
{
    struct dictionary *dictionary = &snapshot->recording->dictionary;
    struct account *account = &snapshot->sites->account;
    site->file_number = dictionary->file_number;
    site->id = ++snapshot->recording->last_site_id;
    stacks_refresh(&snapshot->recording->stacks, site->stack);

    struct site_names names = names_of(dictionary, site);
    Pprof__LiveSite out = PPROF__LIVE_SITE__INIT;
    out.id = site->id;
    out.class_name = names.class;
    out.thread_name = names.thread;
    out.n_location_id = site->stack->depth;
    out.location_id = memory_allocate(account, out.n_location_id * sizeof *out.location_id);
    for (size_t i = 0; i < out.n_location_id; i++) {
        out.location_id[i] = site->stack->locations[i];
    }
    DICTIONARY_ADD(dictionary, BATCH_LASTING_STACKS, live_site, &out);
    memory_free(account, out.location_id);
}

/*
 * Readers take the error from the number of samples, as if all weighed alike. Those of native
 * memory weigh more the later they came, once its table fills. This is the number that gives the
 * true error.
 */
static uint32_t effective_samples(const struct live_site *site)
{
    double bytes = (double)site->bytes;
    double samples = 1 / (site->variance / (bytes * bytes) + 1 / (double)site->objects) + 0.5;
    return samples < 1 ? 1 : samples < site->samples ? (uint32_t)samples : site->samples;
}

static bool add_to_snapshot(void *value, void *context)
{
    struct live_site *site = value;
    struct snapshot *snapshot = context;
    struct recording *recording = snapshot->recording;
    if (site->samples == 0) {
        return true;
    }
    if (site->file_number != recording->dictionary.file_number) {
        write_site(snapshot, site);
    }
    size_t i = snapshot->count++;
    snapshot->out.site_id[i] = site->id;
    snapshot->out.samples[i] =
        snapshot->sites->kind == EVENT_NATIVE ? effective_samples(site) : site->samples;
    snapshot->out.objects[i] = site->objects;
    snapshot->out.bytes[i] = site->bytes;
    snapshot->out.mean_age_ms[i] = (uint64_t)(site->byte_milliseconds / (double)site->bytes);
    if (snapshot->as_samples_too) {
        struct site_names names = names_of(&recording->dictionary, site);
        struct sample_labels labels = {.kind = snapshot->sites->kind};
        sample_labels_add(&labels, recording->dictionary.label_keys[LABEL_THREAD], names.thread);
        sample_labels_add(&labels, recording->dictionary.label_keys[LABEL_CLASS], names.class);
        samples_add(&recording->samples, &labels, site->stack->locations, site->stack->depth,
                    (struct sample_event){.amount = site->bytes, .count = site->objects});
    }
    site->samples = 0;
    site->objects = 0;
    site->bytes = 0;
    site->byte_milliseconds = 0;
    site->variance = 0;
    return true;
}

void live_sites_write(struct live_sites *sites, struct recording *recording, int64_t time_ns,
                      bool as_samples_too)
{
    struct snapshot snapshot = {sites, recording, as_samples_too, 0, PPROF__LIVE_SNAPSHOT__INIT};
    Pprof__LiveSnapshot *out = &snapshot.out;
    size_t most = sites->table.count;
    out->objects = memory_allocate(&sites->account, most * 4 * sizeof(uint64_t));
    out->bytes = out->objects + most;
    out->mean_age_ms = out->bytes + most;
    out->site_id = (uint32_t *)(out->mean_age_ms + most);
    out->samples = out->site_id + most;
    table_filter(&sites->table, add_to_snapshot, &snapshot);

    out->time_ns = recording_ms(recording, time_ns) * NS_PER_MILLISECOND;
    out->kind = sites->kind != EVENT_LIVE ? EVENT_KINDS[sites->kind].file_number : 0;
    out->n_site_id = snapshot.count;
    out->n_samples = snapshot.count;
    out->n_objects = snapshot.count;
    out->n_bytes = snapshot.count;
    out->n_mean_age_ms = snapshot.count;
    DICTIONARY_ADD(&recording->dictionary, BATCH_REST, live_snapshot, out);
    memory_free(&sites->account, out->objects);
    int64_t gap_ns = (int64_t)snapshot.count * NS_PER_SECOND / SITES_PER_SECOND;
    sites->next_snapshot_ns =
        time_ns + (gap_ns < MAX_SNAPSHOT_GAP_NS ? gap_ns : MAX_SNAPSHOT_GAP_NS);
    sites->file_number = recording->dictionary.file_number;
}
