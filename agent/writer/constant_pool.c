#include "agent/writer/constant_pool.h"

#include <classfile_constants.h>
#include <string.h>

#include "profile/compiler_numbers.h"

#define HOOKS_CLASS "java/lang/JvmprofHooks"
#define NO_ENTRY UINT32_MAX

/* Not in the headers of every JDK. */
enum {
    TAG_UNUSED = 0,
    TAG_DYNAMIC = 17,
    TAG_MODULE = 19,
    TAG_PACKAGE = 20,
};

/* `size` is without the tag and a text's bytes. An entry refers only to those of a lower level. */
static const struct {
    uint8_t size;
    uint8_t level;
} KINDS[] = {
    [JVM_CONSTANT_Utf8] = {2, 0},
    [JVM_CONSTANT_Integer] = {4, 0},
    [JVM_CONSTANT_Float] = {4, 0},
    [JVM_CONSTANT_Long] = {8, 0},
    [JVM_CONSTANT_Double] = {8, 0},
    [JVM_CONSTANT_Class] = {2, 1},
    [JVM_CONSTANT_String] = {2, 1},
    [JVM_CONSTANT_Fieldref] = {4, 2},
    [JVM_CONSTANT_Methodref] = {4, 2},
    [JVM_CONSTANT_InterfaceMethodref] = {4, 2},
    [JVM_CONSTANT_NameAndType] = {4, 1},
    [JVM_CONSTANT_MethodHandle] = {3, 3},
    [JVM_CONSTANT_MethodType] = {2, 1},
    [TAG_DYNAMIC] = {4, 2},
    [JVM_CONSTANT_InvokeDynamic] = {4, 2},
    [TAG_MODULE] = {2, 1},
    [TAG_PACKAGE] = {2, 1},
};

enum {
    LEVEL_COUNT = 4,
    TEXT_START = 3,
};

struct pool {
    const uint8_t *bytes;
    uint32_t *offsets; /* by index, or NO_ENTRY */
    uint32_t *hashes;
    size_t count;
};

struct text {
    const char *start;
    size_t length;
};

static size_t read_u16(const uint8_t *bytes)
{
    return (size_t)bytes[0] << 8 | bytes[1];
}

static bool find_entries(struct pool *pool, size_t size)
{
    memset(pool->offsets, 0xFF, pool->count * sizeof *pool->offsets);
    size_t at = 0;
    for (size_t index = 1; index < pool->count; index++) {
        if (at >= size || pool->bytes[at] >= sizeof KINDS / sizeof KINDS[0]) {
            return false;
        }
        uint8_t tag = pool->bytes[at];
        size_t end = at + 1 + KINDS[tag].size;
        end += tag == JVM_CONSTANT_Utf8 && end <= size ? read_u16(pool->bytes + at + 1) : 0;
        if (end > size || (KINDS[tag].size == 0 && tag != TAG_UNUSED)) {
            return false;
        }
        pool->offsets[index] = (uint32_t)at;
        index += tag == JVM_CONSTANT_Long || tag == JVM_CONSTANT_Double;
        at = end;
    }
    return true;
}

/* The entry whose index is at `reference`, if it has this tag; otherwise NULL. */
static const uint8_t *follow(const struct pool *pool, const uint8_t *reference, uint8_t tag)
{
    size_t index = read_u16(reference);
    uint32_t offset = index < pool->count ? pool->offsets[index] : NO_ENTRY;
    return offset != NO_ENTRY && pool->bytes[offset] == tag ? pool->bytes + offset : NULL;
}

/* The text that an entry starts with: a string's, or the name of a class or a member. */
static struct text text_of(const struct pool *pool, const uint8_t *entry)
{
    const uint8_t *text = entry != NULL ? follow(pool, entry + 1, JVM_CONSTANT_Utf8) : NULL;
    return text != NULL ? (struct text){(const char *)text + TEXT_START, read_u16(text + 1)}
                        : (struct text){"", 0};
}

static bool text_is(struct text text, const char *wanted)
{
    return text.length == strlen(wanted) && memcmp(text.start, wanted, text.length) == 0;
}

static uint32_t hash_bytes(uint32_t hash, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        hash = hash_step(hash, ((const uint8_t *)bytes)[i]);
    }
    return hash;
}

static uint32_t hash_name(struct text name)
{
    uint32_t hash = 0;
    for (size_t at = 0; at < name.length;) {
        bool is_digit = name.start[at] >= '0' && name.start[at] <= '9';
        size_t skipped = is_digit ? compiler_number_length(name.start, name.length, at) : 0;
        hash = hash_step(hash, skipped > 0 ? '0' : (uint8_t)name.start[at]);
        at += skipped > 0 ? skipped : 1;
    }
    return hash;
}

/* A text is hashed when an entry first needs it, as many only serve debuggers and reflection. */
static uint32_t hash_at(const struct pool *pool, const uint8_t *reference)
{
    size_t index = read_u16(reference);
    const uint8_t *text = follow(pool, reference, JVM_CONSTANT_Utf8);
    if (text != NULL && pool->hashes[index] == 0) {
        pool->hashes[index] =
            hash_name((struct text){(const char *)text + TEXT_START, read_u16(text + 1)});
    }
    return index < pool->count ? pool->hashes[index] : 0;
}

static uint32_t hash_member(const struct pool *pool, const uint8_t *entry)
{
    if (text_is(text_of(pool, follow(pool, entry + 1, JVM_CONSTANT_Class)), HOOKS_CLASS)) {
        struct text name = text_of(pool, follow(pool, entry + 3, JVM_CONSTANT_NameAndType));
        if (text_is(name, "enter") || text_is(name, "exit")) {
            return text_is(name, "enter") ? CONSTANT_HOOK_ENTER : CONSTANT_HOOK_EXIT;
        }
    }
    return hash_step(hash_at(pool, entry + 1), hash_at(pool, entry + 3));
}

static uint32_t hash_entry(const struct pool *pool, const uint8_t *entry)
{
    uint8_t tag = entry[0];
    switch (tag) {
    case JVM_CONSTANT_Utf8:
        return 0;
    case JVM_CONSTANT_String: {
        struct text text = text_of(pool, entry);
        return hash_bytes(tag, text.start, text.length);
    }
    case JVM_CONSTANT_Class:
    case JVM_CONSTANT_MethodType:
        return hash_step(tag, hash_at(pool, entry + 1));
    case JVM_CONSTANT_NameAndType:
        return hash_step(hash_step(tag, hash_at(pool, entry + 1)), hash_at(pool, entry + 3));
    case JVM_CONSTANT_Fieldref:
    case JVM_CONSTANT_Methodref:
    case JVM_CONSTANT_InterfaceMethodref:
        return hash_member(pool, entry);
    case JVM_CONSTANT_MethodHandle:
        return hash_step(entry[1], hash_at(pool, entry + 2));
    case TAG_DYNAMIC:
    case JVM_CONSTANT_InvokeDynamic: /* JVMTI does not show bootstrap methods, only their numbers */
        return hash_step(tag, hash_at(pool, entry + 3));
    default:
        return hash_bytes(tag, entry + 1, KINDS[tag].size);
    }
}

bool constant_pool_hash(const uint8_t *bytes, size_t size, size_t count, uint32_t *hashes,
                        uint32_t *scratch)
{
    struct pool pool = {.bytes = bytes, .hashes = hashes, .count = count};
    pool.offsets = scratch;
    memset(hashes, 0, count * sizeof *hashes);
    if (!find_entries(&pool, size)) {
        return false;
    }
    for (int level = 0; level < LEVEL_COUNT; level++) {
        for (size_t index = 1; index < count; index++) {
            uint32_t offset = pool.offsets[index];
            if (offset != NO_ENTRY && KINDS[bytes[offset]].level == level) {
                hashes[index] = hash_entry(&pool, bytes + offset);
            }
        }
    }
    return true;
}
