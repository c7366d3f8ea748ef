#include "agent/writer/dictionary.h"

#include <string.h>

#include "profile/format.h"
#include "profile/java_names.h"

const char *const LABEL_KEY_NAMES[LABEL_KEY_COUNT] = {
    [LABEL_THREAD] = FORMAT_LABEL_THREAD,   [LABEL_STATE] = FORMAT_LABEL_STATE,
    [LABEL_CLASS] = FORMAT_LABEL_CLASS,     [LABEL_TLAB] = FORMAT_LABEL_TLAB,
    [LABEL_REQUEST] = FORMAT_LABEL_REQUEST, [LABEL_TIER] = FORMAT_LABEL_TIER,
};

/* Sets `id`, which counts from 1, and returns whether the key is new. */
static bool number(struct numbering *numbering, const void *key, size_t key_size, uint32_t *id)
{
    uint32_t *value = table_get(&numbering->table, key, key_size, sizeof *value);
    bool is_new = *value == 0;
    if (is_new) {
        *value = ++numbering->count;
    }
    *id = *value;
    return is_new;
}

static void add_string(struct dictionary *dictionary, const char *text, size_t length)
{
    ProtobufCBinaryData bytes = {length, (uint8_t *)text};
    DICTIONARY_ADD(dictionary, BATCH_STRINGS, string_table, bytes);
}

void dictionary_forget(struct dictionary *dictionary)
{
    table_clear(&dictionary->strings.table);
    table_clear(&dictionary->classes);
    table_clear(&dictionary->mappings.table);
    table_clear(&dictionary->functions.table);
    table_clear(&dictionary->locations.table);
}

void dictionary_begin_file(struct dictionary *dictionary)
{
    dictionary_forget(dictionary);
    batch_clear(&dictionary->batch);
    *dictionary = (struct dictionary){.file_number = dictionary->file_number + 1};
    add_string(dictionary, "", 0);
    for (int key = 0; key < LABEL_KEY_COUNT; key++) {
        dictionary->label_keys[key] = dictionary_string(dictionary, LABEL_KEY_NAMES[key]);
    }
}

size_t dictionary_memory_bytes(const struct dictionary *dictionary)
{
    return dictionary->strings.table.account.bytes + dictionary->mappings.table.account.bytes +
           dictionary->functions.table.account.bytes + dictionary->locations.table.account.bytes +
           dictionary->classes.account.bytes;
}

static uint32_t number_text(struct dictionary *dictionary, const char *text, size_t length)
{
    uint32_t id = 0;
    if (length > 0 && number(&dictionary->strings, text, length, &id)) {
        add_string(dictionary, text, length);
    }
    return id;
}

uint32_t dictionary_string(struct dictionary *dictionary, const char *text)
{
    char utf8[NAME_SIZE];
    return number_text(dictionary, utf8, java_text_to_utf8(utf8, sizeof utf8, text, strlen(text)));
}

uint32_t dictionary_class(struct dictionary *dictionary, const char *name, size_t length)
{
    uint32_t *id = table_get(&dictionary->classes, name, length, sizeof *id);
    if (*id == 0) {
        char utf8[NAME_SIZE];
        *id = number_text(dictionary, utf8, java_class_name(utf8, sizeof utf8, name, length));
    }
    return *id;
}

uint32_t dictionary_tlab_side(struct dictionary *dictionary, bool is_inside)
{
    uint32_t *id = &dictionary->tlab_sides[is_inside];
    if (*id == 0) {
        *id = dictionary_string(dictionary, is_inside ? "inside" : "outside");
    }
    return *id;
}

uint32_t dictionary_mapping(struct dictionary *dictionary, const char *path, const char *build_id)
{
    uint32_t key[] = {dictionary_string(dictionary, path), dictionary_string(dictionary, build_id)};
    uint32_t id = 0;
    if (number(&dictionary->mappings, key, sizeof key, &id)) {
        Pprof__Mapping mapping = PPROF__MAPPING__INIT;
        mapping.id = id;
        mapping.filename = key[0];
        mapping.build_id = key[1];
        /* Or pprof would look for a binary to fill these in from. */
        mapping.has_functions = true;
        mapping.has_filenames = true;
        mapping.has_line_numbers = true;
        DICTIONARY_ADD(dictionary, BATCH_MAPPINGS, mapping, &mapping);
    }
    return id;
}

struct function dictionary_java_function(struct dictionary *dictionary, struct function_key key,
                                         const struct fingerprint *fingerprint)
{
    struct {
        struct function_key key;
        uint32_t fingerprint;
    } whole_key = {key, fingerprint->whole};
    uint32_t id = 0;
    if (number(&dictionary->functions, &whole_key, sizeof whole_key, &id)) {
        Pprof__Function function = PPROF__FUNCTION__INIT;
        function.id = id;
        function.name = key.name;
        /* pprof demangles a name that is also the system name, and would shorten a Java one. */
        function.system_name =
            key.kind == PPROF__FUNCTION_KIND__FUNCTION_KIND_NATIVE ? key.name : 0;
        function.filename = key.file;
        function.start_line = key.first_line;
        function.signature = key.signature;
        function.fingerprint = fingerprint->whole;
        function.n_line_step = fingerprint->line_count;
        function.line_step = fingerprint->line_steps;
        function.line_hash = (ProtobufCBinaryData){fingerprint->line_count * LINE_HASH_SIZE,
                                                   fingerprint->line_hashes};
        function.kind = (Pprof__FunctionKind)key.kind;
        DICTIONARY_ADD(dictionary, BATCH_FUNCTIONS, function, &function);
    }
    return (struct function){id, key.mapping};
}

struct function dictionary_function(struct dictionary *dictionary, struct function_key key)
{
    return dictionary_java_function(dictionary, key, &(struct fingerprint){0});
}

uint32_t dictionary_location(struct dictionary *dictionary, struct function function, int line)
{
    uint32_t key[] = {function.id, (uint32_t)line};
    uint32_t id = 0;
    if (number(&dictionary->locations, key, sizeof key, &id)) {
        Pprof__Line only_line = PPROF__LINE__INIT;
        Pprof__Line *lines = &only_line;
        only_line.function_id = function.id;
        only_line.line = line;
        Pprof__Location location = PPROF__LOCATION__INIT;
        location.id = id;
        location.mapping_id = function.mapping;
        location.line = &lines;
        location.n_line = 1;
        DICTIONARY_ADD(dictionary, BATCH_LOCATIONS, location, &location);
    }
    return id;
}

uint32_t dictionary_label_frame(struct dictionary *dictionary, const char *name,
                                Pprof__FunctionKind kind)
{
    struct function_key key = {.name = dictionary_string(dictionary, name), .kind = kind};
    return dictionary_location(dictionary, dictionary_function(dictionary, key), 0);
}
