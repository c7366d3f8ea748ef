/*
 * Gives strings, mappings, functions and locations their ids, and adds each new one to the batch.
 * It is only a cache: what it forgets is written again under a new id, which pprof allows.
 */
#ifndef AGENT_WRITER_DICTIONARY_H
#define AGENT_WRITER_DICTIONARY_H

#include <stddef.h>
#include <stdint.h>

#include "agent/writer/fingerprint.h"
#include "agent/writer/table.h"
#include "profile/batch.h"

#define NAME_SIZE 2048

struct numbering {
    struct table table;
    uint32_t count;
};

/* The keys of labels that many samples have. */
enum label_key {
    LABEL_THREAD,
    LABEL_STATE,
    LABEL_CLASS,
    LABEL_TLAB,
    LABEL_REQUEST,
    LABEL_TIER,
    LABEL_KEY_COUNT,
};

extern const char *const LABEL_KEY_NAMES[LABEL_KEY_COUNT];

/* Starts as all zeroes. */
struct dictionary {
    struct batch batch;
    struct numbering strings, mappings, functions, locations;
    struct table classes;                 /* from a name as the JVM spells it to its string */
    uint32_t label_keys[LABEL_KEY_COUNT]; /* their strings */
    uint32_t tlab_sides[2];               /* 0 until they are needed */
    uint32_t file_number;                 /* ids that were given out are good until this changes */
};

/* All but `kind` and `first_line` are ids. */
struct function_key {
    uint32_t name;
    uint32_t file;
    uint32_t mapping;
    uint32_t kind;
    uint32_t signature;
    uint32_t first_line;
};

struct function {
    uint32_t id;
    uint32_t mapping;
};

/* Forgets everything, the unwritten batch too, and numbers from the start. */
void dictionary_begin_file(struct dictionary *dictionary);

void dictionary_forget(struct dictionary *dictionary);

size_t dictionary_memory_bytes(const struct dictionary *dictionary);

/* Takes modified or plain UTF-8, and cuts it to fit NAME_SIZE. */
uint32_t dictionary_string(struct dictionary *dictionary, const char *text);

/* The string for a class's name as the JVM spells it. */
uint32_t dictionary_class(struct dictionary *dictionary, const char *name, size_t length);

/* The string for a value of the label `tlab`. */
uint32_t dictionary_tlab_side(struct dictionary *dictionary, bool is_inside);

uint32_t dictionary_mapping(struct dictionary *dictionary, const char *path, const char *build_id);

struct function dictionary_function(struct dictionary *dictionary, struct function_key key);

struct function dictionary_java_function(struct dictionary *dictionary, struct function_key key,
                                         const struct fingerprint *fingerprint);

uint32_t dictionary_location(struct dictionary *dictionary, struct function function, int line);

/* The location of a frame that is no code, and so has only a name. */
uint32_t dictionary_label_frame(struct dictionary *dictionary, const char *name,
                                Pprof__FunctionKind kind);

/* Adds one record of a repeated field, such as `thread`, to the batch. */
#define DICTIONARY_ADD(dictionary, section, field, record)                                         \
    do {                                                                                           \
        Pprof__Profile part = PPROF__PROFILE__INIT;                                                \
        __typeof__(*part.field) only = record;                                                     \
        part.field = &only;                                                                        \
        part.n_##field = 1;                                                                        \
        batch_add_field(&(dictionary)->batch, section, part, offsetof(Pprof__Profile, field));     \
    } while (0)

#endif
