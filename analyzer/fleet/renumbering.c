#include "analyzer/fleet/renumbering.h"

#include "analyzer/engine/stats/builds/methods.h"
#include "analyzer/fleet/amounts.h"

#include <stdlib.h>
#include <string.h>

/* One build's form of a numbered method: a row of the table `methods`. */
struct form {
    struct method_facts facts; /* `name` is NULL until it has been read */
    uint32_t name;             /* in the cache */
    uint32_t family;
    uint32_t method;   /* + 1, once it is known which it is a form of */
    uint32_t last_run; /* + 1 */
};

struct followed {
    uint32_t series;
    struct method_facts oldest;  /* of the forms so far, as the walk goes back in time */
    uint32_t last_run;           /* + 1 */
    uint32_t previous_in_family; /* + 1 */
};

struct follower {
    struct renumbering *renumbering;
    struct catalog *catalog;
    struct form *forms; /* by id */
    size_t form_count;
    struct interner families;
    uint32_t *name_uses;            /* by name: how many methods had it last */
    ARRAY(uint32_t) last_in_family; /* a method + 1 */
    ARRAY(struct followed) methods;
    ARRAY(struct form *) of_run;
};

static int64_t store_form(struct database *cache, const struct model *model, uint32_t id)
{
    const struct function *function = model_function_at(model, id);
    const struct code *code = model_code_at(model, function->code);
    struct bytes blob = {(const uint8_t *)code, code_size(code->line_count)};
    int64_t name = amounts_name_id(cache, model_text(model, amounts_name_of(model, id)));
    const char *signature = model_text(model, function->signature);
    bool is_known =
        DATABASE_RUN(cache, "SELECT id FROM methods WHERE name = ? AND signature = ? AND code = ?",
                     {.number = name}, {.text = signature}, {.blob = &blob}) ||
        DATABASE_RUN(cache, "INSERT INTO methods VALUES (NULL, ?, ?, ?) RETURNING id",
                     {.number = name}, {.text = signature}, {.blob = &blob});
    return is_known ? database_number(cache, 0) : 0;
}

void renumbering_store(struct database *cache, int64_t file, const struct model *model)
{
    struct arena arena = {0};
    uint32_t *ids = ARENA_NEW(&arena, uint32_t, model->functions.keys.count);
    size_t count = 0;
    DATABASE_RUN(cache, "DELETE FROM file_methods WHERE file = ?", {.number = file});
    for (uint32_t id = 0; ids && id < model->functions.keys.count; id++) {
        const struct function *function = model_function_at(model, id);
        const char *name = model_text(model, function->name);
        if (function->code && name_without_numbers(name, &arena) != name) {
            ids[count++] = (uint32_t)store_form(cache, model, id);
        }
    }
    struct bytes list = {(const uint8_t *)ids, count * sizeof *ids};
    if (arena.failed) {
        cache->failure = SQLITE_NOMEM;
    } else if (model->codes.keys.count > 1) {
        DATABASE_RUN(cache, "INSERT INTO file_methods VALUES (?, ?)", {.number = file},
                     {.blob = &list});
    }
    arena_release(&arena);
}

/* NULL if the blob is no code. */
static const struct code *copy_code(struct bytes blob, struct arena *arena)
{
    struct code *code = blob.size >= code_size(1) ? arena_allocate(arena, 1, blob.size) : NULL;
    if (code) {
        memcpy(code, blob.data, blob.size);
    }
    return code && code_size(code->line_count) == blob.size ? code : NULL;
}

static bool read_form(struct follower *follower, struct form *form)
{
    struct database *cache = &follower->catalog->cache;
    struct arena *arena = &follower->catalog->arena;
    if (!form->facts.name &&
        DATABASE_RUN(cache,
                     "SELECT names.id, names.name, signature, code FROM methods "
                     "JOIN names ON names.id = methods.name WHERE methods.id = ?",
                     {.number = form - follower->forms})) {
        form->name = (uint32_t)database_number(cache, 0);
        form->facts = (struct method_facts){
            .name = arena_format(arena, "%s", database_text(cache, 1)),
            .signature =
                name_without_numbers(arena_format(arena, "%s", database_text(cache, 2)), arena),
            .code = copy_code(database_blob(cache, 3), arena),
            .is_frequent = true,
        };
        const char *family = name_without_numbers(form->facts.name, arena);
        form->family = interner_add(&follower->families, family, strlen(family));
        arena->failed |= form->family == NO_ID || (form->family == follower->last_in_family.count &&
                                                   !ARRAY_APPEND(&follower->last_in_family, 0));
    }
    return form->facts.code && form->name < follower->renumbering->name_count && !arena->failed;
}

static void gather_forms(struct follower *follower, const struct entry *entry, uint32_t run)
{
    struct database *cache = &follower->catalog->cache;
    if (!DATABASE_RUN(cache, "SELECT list FROM file_methods WHERE file = ?",
                      {.number = entry->id})) {
        follower->renumbering->is_incomplete = true;
        return;
    }
    struct bytes list = database_blob(cache, 0);
    for (size_t at = 0; at + sizeof(uint32_t) <= list.size; at += sizeof(uint32_t)) {
        uint32_t id;
        memcpy(&id, list.data + at, sizeof id);
        if (id < follower->form_count && follower->forms[id].last_run != run + 1) {
            follower->forms[id].last_run = run + 1;
            follower->catalog->arena.failed |=
                !ARRAY_APPEND(&follower->of_run, &follower->forms[id]);
        }
    }
}

/* Its name gets a suffix if a later method has taken it. */
static void add_method(struct follower *follower, struct form *form)
{
    struct arena *arena = &follower->catalog->arena;
    uint32_t *last = &follower->last_in_family.items[form->family];
    struct followed method = {.series = form->name, .previous_in_family = *last};
    struct renumbering *renumbering = follower->renumbering;
    if (follower->name_uses[form->name]++ > 0) {
        uint32_t uses = follower->name_uses[form->name];
        const char *name =
            uses == 2 ? arena_format(arena, "%s" EARLIER_SUFFIX, form->facts.name)
                      : arena_format(arena, "%s (earlier, %u)", form->facts.name, uses - 1);
        method.series = (uint32_t)(renumbering->name_count + renumbering->earlier_names.count);
        arena->failed |= !ARRAY_APPEND(&renumbering->earlier_names, name);
    }
    arena->failed |= !ARRAY_APPEND(&follower->methods, method);
    form->method = *last = (uint32_t)follower->methods.count;
}

/* Pairs the new forms of one family with the methods that this run does not have yet. */
static void follow_family(struct follower *follower, struct form **forms, size_t count,
                          uint32_t run)
{
    struct arena scratch = {0};
    const struct followed *methods = follower->methods.items;
    uint32_t last = follower->last_in_family.items[forms[0]->family];
    size_t room = 1;
    for (uint32_t id = last; id; id = methods[id - 1].previous_in_family) {
        room++;
    }
    struct method_list earlier = {ARENA_NEW(&scratch, struct method_facts, count), count};
    struct method_list later = {ARENA_NEW(&scratch, struct method_facts, room), 0};
    uint32_t *ids = ARENA_NEW(&scratch, uint32_t, room);
    for (uint32_t id = last; id && !scratch.failed; id = methods[id - 1].previous_in_family) {
        if (methods[id - 1].last_run != run + 1) {
            ids[later.count] = id;
            later.items[later.count++] = methods[id - 1].oldest;
        }
    }
    for (size_t i = 0; i < count && !scratch.failed; i++) {
        earlier.items[i] = forms[i]->facts;
        earlier.items[i].expected_line = forms[i]->facts.code->lines[0].number;
    }
    if (!scratch.failed) {
        methods_pair(earlier, later, &scratch);
    }
    for (size_t i = 0; i < count && !scratch.failed; i++) {
        if (earlier.items[i].partner != NO_ID) {
            forms[i]->method = ids[earlier.items[i].partner];
        } else {
            add_method(follower, forms[i]);
        }
    }
    follower->catalog->arena.failed |= scratch.failed;
    arena_release(&scratch);
}

/* Known forms come first. */
static int compare_forms(const void *left_pointer, const void *right_pointer)
{
    const struct form *left = *(struct form *const *)left_pointer;
    const struct form *right = *(struct form *const *)right_pointer;
    int order = COMPARE(!left->method, !right->method);
    order = order ? order : COMPARE(left->family, right->family);
    return order ? order
                 : COMPARE(left->facts.code->lines[0].number, right->facts.code->lines[0].number);
}

static void settle(struct follower *follower, const struct form *form, uint32_t run)
{
    struct renumbering *renumbering = follower->renumbering;
    struct followed *method = &follower->methods.items[form->method - 1];
    method->last_run = run + 1;
    method->oldest = form->facts;
    uint32_t position = key_index_add(&renumbering->keys, key_of_pair(run, form->name));
    follower->catalog->arena.failed |=
        position == NO_POSITION || (position == renumbering->series.count &&
                                    !ARRAY_APPEND(&renumbering->series, method->series));
}

static void follow_run(struct follower *follower, uint32_t run)
{
    const struct arena *arena = &follower->catalog->arena;
    struct form **forms = follower->of_run.items;
    size_t count = 0;
    for (size_t i = 0; i < follower->of_run.count; i++) {
        forms[count] = forms[i];
        count += read_form(follower, forms[i]);
    }
    array_sort(forms, count, sizeof(struct form *), compare_forms);
    for (size_t first = 0; first < count && !arena->failed; first++) {
        size_t end = first + 1;
        if (!forms[first]->method) {
            while (end < count && forms[end]->family == forms[first]->family) {
                end++;
            }
            follow_family(follower, forms + first, end - first, run);
        }
        if (!arena->failed) {
            settle(follower, forms[first], run);
        }
    }
    follower->of_run.count = 0;
}

/* Numbers the runs from the latest back, and links the entries of each: `heads` goes by run, and
 * the answer by entry. Both hold an entry + 1. */
static const uint32_t *number_runs(struct follower *follower, uint32_t *heads, size_t *count)
{
    struct catalog *catalog = follower->catalog;
    struct interner runs = {0};
    uint32_t *links = ARENA_NEW(&catalog->arena, uint32_t, catalog->entries.count);
    for (size_t i = catalog->entries.count; i-- > 0 && !catalog->arena.failed;) {
        const char *recording = catalog->entries.items[i].recording;
        recording = *recording ? recording : catalog->entries.items[i].path;
        uint32_t run = interner_add(&runs, recording, strlen(recording));
        catalog->arena.failed |= run == NO_ID;
        if (run != NO_ID) {
            follower->renumbering->runs[i] = run;
            links[i] = heads[run];
            heads[run] = (uint32_t)i + 1;
        }
    }
    *count = runs.keys.count;
    interner_release(&runs);
    return links;
}

void renumbering_find(struct renumbering *renumbering, struct catalog *catalog, size_t name_count)
{
    struct arena *arena = &catalog->arena;
    *renumbering = (struct renumbering){.name_count = name_count,
                                        .runs = ARENA_NEW(arena, uint32_t, catalog->entries.count)};
    struct follower follower = {.renumbering = renumbering, .catalog = catalog};
    bool has_forms = database_execute(&catalog->cache, "SELECT max(id) FROM methods");
    follower.form_count = has_forms ? (size_t)database_number(&catalog->cache, 0) + 1 : 1;
    follower.forms = ARENA_NEW(arena, struct form, follower.form_count);
    follower.name_uses = ARENA_NEW(arena, uint32_t, name_count);
    uint32_t *heads = ARENA_NEW(arena, uint32_t, catalog->entries.count);
    size_t run_count = 0;
    const uint32_t *links = number_runs(&follower, heads, &run_count);
    for (uint32_t run = 0; run < run_count && !arena->failed; run++) {
        for (uint32_t entry = heads[run]; entry; entry = links[entry - 1]) {
            gather_forms(&follower, &catalog->entries.items[entry - 1], run);
        }
        follow_run(&follower, run);
    }
    renumbering->is_incomplete &= run_count > 1;
    interner_release(&follower.families);
    free(follower.last_in_family.items);
    free(follower.methods.items);
    free(follower.of_run.items);
}

void renumbering_release(struct renumbering *renumbering)
{
    key_index_release(&renumbering->keys);
    free(renumbering->series.items);
    free(renumbering->earlier_names.items);
}
