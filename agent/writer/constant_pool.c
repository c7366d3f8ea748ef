#include "agent/writer/constant_pool.h"

#include <classfile_constants.h>
#include <string.h>

#include "agent/core/handler/fault.h"
#include "agent/hotspot/constants.h"
#include "profile/compiler_numbers.h"

#define HOOKS_CLASS "java/lang/JvmprofHooks"
#define TEXT_START 3
#define NO_ENTRY UINT32_MAX

/* Not in the headers of every JDK. */
enum {
    TAG_UNUSED = 0,
    TAG_DYNAMIC = 17,
    TAG_MODULE = 19,
    TAG_PACKAGE = 20,
};

/* Without the tag and a text's bytes. */
static const uint8_t SIZES[] = {
    [JVM_CONSTANT_Utf8] = 2,
    [JVM_CONSTANT_Integer] = 4,
    [JVM_CONSTANT_Float] = 4,
    [JVM_CONSTANT_Long] = 8,
    [JVM_CONSTANT_Double] = 8,
    [JVM_CONSTANT_Class] = 2,
    [JVM_CONSTANT_String] = 2,
    [JVM_CONSTANT_Fieldref] = 4,
    [JVM_CONSTANT_Methodref] = 4,
    [JVM_CONSTANT_InterfaceMethodref] = 4,
    [JVM_CONSTANT_NameAndType] = 4,
    [JVM_CONSTANT_MethodHandle] = 3,
    [JVM_CONSTANT_MethodType] = 2,
    [TAG_DYNAMIC] = 4,
    [JVM_CONSTANT_InvokeDynamic] = 4,
    [TAG_MODULE] = 2,
    [TAG_PACKAGE] = 2,
};

/* The entries are either in `bytes`, as in a class file, or in `loaded`. */
struct pool {
    const uint8_t *bytes;
    uint32_t *offsets; /* by index, or NO_ENTRY */
    struct loaded_pool loaded;
    uint32_t *hashes; /* 0 until an entry is first needed */
    size_t count;
};

struct lookup {
    struct pool pool;
    size_t index;
};

static uint16_t read_u16(const uint8_t *bytes)
{
    return (uint16_t)(bytes[0] << 8 | bytes[1]);
}

static bool find_entries(struct pool *pool, size_t size)
{
    memset(pool->offsets, 0xFF, pool->count * sizeof *pool->offsets);
    size_t at = 0;
    for (size_t index = 1; index < pool->count; index++) {
        if (at >= size || pool->bytes[at] >= sizeof SIZES) {
            return false;
        }
        uint8_t tag = pool->bytes[at];
        size_t end = at + 1 + SIZES[tag];
        end += tag == JVM_CONSTANT_Utf8 && end <= size ? read_u16(pool->bytes + at + 1) : 0;
        if (end > size || (SIZES[tag] == 0 && tag != TAG_UNUSED)) {
            return false;
        }
        pool->offsets[index] = (uint32_t)at;
        index += tag == JVM_CONSTANT_Long || tag == JVM_CONSTANT_Double;
        at = end;
    }
    return true;
}

static const uint8_t *bytes_at(const struct pool *pool, size_t index)
{
    uint32_t offset = index < pool->count ? pool->offsets[index] : NO_ENTRY;
    return offset != NO_ENTRY ? pool->bytes + offset : NULL;
}

static struct constant parse_entry(const struct pool *pool, const uint8_t *bytes)
{
    struct constant entry = {.tag = bytes[0]};
    size_t size = SIZES[entry.tag];
    for (size_t i = 1; i <= size; i++) {
        entry.bits = entry.bits << 8 | bytes[i];
    }
    entry.first = (uint16_t)(size > 2 ? entry.bits >> 16 : entry.bits);
    entry.second = (uint16_t)entry.bits;
    const uint8_t *text = entry.tag == JVM_CONSTANT_String ? bytes_at(pool, entry.first) : bytes;
    if (text != NULL && text[0] == JVM_CONSTANT_Utf8) {
        entry.text = (struct constant_text){(const char *)text + TEXT_START, read_u16(text + 1)};
    }
    return entry;
}

static struct constant entry_at(const struct pool *pool, size_t index)
{
    if (pool->loaded.address != 0) {
        return constants_read(pool->loaded, index);
    }
    const uint8_t *bytes = bytes_at(pool, index);
    return bytes != NULL ? parse_entry(pool, bytes) : (struct constant){0};
}

static bool text_is(struct constant_text text, const char *wanted)
{
    return text.length == strlen(wanted) && memcmp(text.start, wanted, text.length) == 0;
}

static uint32_t hash_string(struct constant_text text)
{
    uint32_t hash = JVM_CONSTANT_String;
    for (size_t i = 0; i < text.length; i++) {
        hash = hash_step(hash, (uint8_t)text.start[i]);
    }
    return hash;
}

static uint32_t hash_number(struct constant entry)
{
    uint32_t hash = entry.tag;
    for (size_t i = SIZES[entry.tag]; i-- > 0;) {
        hash = hash_step(hash, (uint8_t)(entry.bits >> 8 * i));
    }
    return hash;
}

static uint32_t hash_name(struct constant_text name)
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
static uint32_t hash_text_at(const struct pool *pool, size_t index)
{
    if (index < pool->count && pool->hashes[index] == 0) {
        pool->hashes[index] = hash_name(entry_at(pool, index).text);
    }
    return index < pool->count ? pool->hashes[index] : 0;
}

/* Of a class, a method's type, or a name with its type. */
static uint32_t hash_named(const struct pool *pool, struct constant entry)
{
    uint32_t hash = hash_step(entry.tag, hash_text_at(pool, entry.first));
    bool has_type = entry.tag == JVM_CONSTANT_NameAndType;
    return has_type ? hash_step(hash, hash_text_at(pool, entry.second)) : hash;
}

static uint32_t hash_member(const struct pool *pool, struct constant entry)
{
    struct constant class = entry_at(pool, entry.first);
    struct constant member = entry_at(pool, entry.second);
    if (text_is(entry_at(pool, class.first).text, HOOKS_CLASS)) {
        struct constant_text name = entry_at(pool, member.first).text;
        if (text_is(name, "enter") || text_is(name, "exit")) {
            return text_is(name, "enter") ? CONSTANT_HOOK_ENTER : CONSTANT_HOOK_EXIT;
        }
    }
    return hash_step(hash_named(pool, class), hash_named(pool, member));
}

static uint32_t hash_entry(const struct pool *pool, struct constant entry)
{
    switch (entry.tag) {
    case JVM_CONSTANT_String:
        return hash_string(entry.text);
    case JVM_CONSTANT_Class:
    case JVM_CONSTANT_MethodType:
    case JVM_CONSTANT_NameAndType:
        return hash_named(pool, entry);
    case JVM_CONSTANT_Fieldref:
    case JVM_CONSTANT_Methodref:
    case JVM_CONSTANT_InterfaceMethodref:
        return hash_member(pool, entry);
    case JVM_CONSTANT_MethodHandle:
        return hash_step(entry.first, hash_member(pool, entry_at(pool, entry.second)));
    case TAG_DYNAMIC:
    case JVM_CONSTANT_InvokeDynamic: /* JVMTI does not show bootstrap methods, only their numbers */
        return hash_step(entry.tag, hash_named(pool, entry_at(pool, entry.second)));
    default:
        return entry.tag < sizeof SIZES ? hash_number(entry) : 0;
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
    for (size_t index = 1; index < count; index++) {
        const uint8_t *entry = bytes_at(&pool, index);
        if (entry != NULL && entry[0] != JVM_CONSTANT_Utf8) {
            hashes[index] = hash_entry(&pool, parse_entry(&pool, entry));
        }
    }
    return true;
}

static void look_up(void *argument)
{
    const struct lookup *lookup = argument;
    const struct pool *pool = &lookup->pool;
    pool->hashes[lookup->index] = hash_entry(pool, entry_at(pool, lookup->index));
}

bool constants_have(const struct constants *constants, size_t index)
{
    if (index >= constants->count) {
        return false;
    }
    if (constants->loaded == 0 || constants->hashes[index] != 0) {
        return true;
    }
    struct pool pool = {.loaded = {constants->loaded, constants->count},
                        .hashes = constants->hashes,
                        .count = constants->count};
    return fault_guard(look_up, &(struct lookup){pool, index});
}
