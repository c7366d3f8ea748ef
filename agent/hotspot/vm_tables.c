#include "agent/hotspot/vm_tables.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "agent/native/native.h"

/* An array that ends at an entry with no name. libjvm also exports the shape of its entries. */
struct table {
    uintptr_t entries;
    uintptr_t stride;
    int name, member, value;
};

static void *libjvm;
static struct table fields, types, constants;
static int static_address;

void *vm_export(const char *name)
{
    return dlsym(libjvm, name);
}

void vm_symbols_find(const char *const *prefixes, uintptr_t *addresses, size_t count)
{
    native_symbols_find((uintptr_t)vm_export("JNI_CreateJavaVM"), prefixes, addresses, count);
}

static uintptr_t exported_word(const char *table, const char *suffix)
{
    char name[64];
    snprintf(name, sizeof name, "gHotSpotVM%s%s", table, suffix);
    const uintptr_t *word = vm_export(name);
    return word != NULL ? *word : 0;
}

static struct table table_open(const char *table, const char *name, const char *value)
{
    return (struct table){
        .entries = exported_word(table, "s"),
        .stride = exported_word(table, "EntryArrayStride"),
        .name = (int)exported_word(table, name),
        .member = ABSENT,
        .value = (int)exported_word(table, value),
    };
}

bool vm_tables_open(JavaVM *vm)
{
    /* The launcher may have loaded libjvm privately, so it is found from one of its functions. */
    Dl_info library;
    if (dladdr((void *)(*vm)->DestroyJavaVM, &library) == 0) {
        return false;
    }
    libjvm = dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    if (libjvm == NULL) {
        return false;
    }
    fields = table_open("Struct", "EntryTypeNameOffset", "EntryOffsetOffset");
    fields.member = (int)exported_word("Struct", "EntryFieldNameOffset");
    static_address = (int)exported_word("Struct", "EntryAddressOffset");
    types = table_open("Type", "EntryTypeNameOffset", "EntrySizeOffset");
    constants = table_open("IntConstant", "EntryNameOffset", "EntryValueOffset");
    return fields.stride != 0 && types.stride != 0 && constants.stride != 0;
}

/* Returns what follows `part` in `name`, or NULL if `name` does not start with it. */
static const char *skip(const char *name, const char *part)
{
    while (name != NULL && *part != '\0') {
        name = *name == *part++ ? name + 1 : NULL;
    }
    return name;
}

static uintptr_t table_find(const struct table *table, const char *names)
{
    for (const char *name = names; *name != '\0'; name += strspn(name, "|")) {
        for (uintptr_t entry = table->entries; load_word(entry, table->name) != 0;
             entry += table->stride) {
            const char *rest = skip(name, (const char *)load_word(entry, table->name));
            if (rest != NULL && table->member != ABSENT) {
                rest = skip(skip(rest, "::"), (const char *)load_word(entry, table->member));
            }
            if (rest != NULL && (*rest == '\0' || *rest == '|')) {
                return entry;
            }
        }
        name += strcspn(name, "|");
    }
    return 0;
}

static int table_value(const struct table *table, const char *names)
{
    uintptr_t entry = table_find(table, names);
    return entry != 0 ? load_int(entry, table->value) : ABSENT;
}

int vm_field_offset(const char *names)
{
    return table_value(&fields, names);
}

int vm_type_size(const char *names)
{
    return table_value(&types, names);
}

int vm_constant(const char *name)
{
    return table_value(&constants, name);
}

uintptr_t vm_static_address(const char *names)
{
    uintptr_t entry = table_find(&fields, names);
    return entry != 0 ? load_word(entry, static_address) : 0;
}

uintptr_t vm_static_word(const char *names)
{
    uintptr_t address = vm_static_address(names);
    return address != 0 ? load_word(address, 0) : 0;
}

void *vm_flag(const char *name)
{
    uintptr_t flag = vm_static_word("JVMFlag::flags|Flag::flags");
    uintptr_t count = vm_static_word("JVMFlag::numFlags|Flag::numFlags");
    int size = vm_type_size("JVMFlag|Flag");
    int name_field = vm_field_offset("JVMFlag::_name|Flag::_name");
    int value_field = vm_field_offset("JVMFlag::_addr|Flag::_addr");
    if (flag == 0 || size == ABSENT || name_field == ABSENT || value_field == ABSENT) {
        return NULL;
    }
    for (; count > 0; count--, flag += (uintptr_t)size) {
        const char *flag_name = (const char *)load_word(flag, name_field);
        if (flag_name != NULL && strcmp(flag_name, name) == 0) {
            return (void *)load_word(flag, value_field);
        }
    }
    return NULL;
}

bool vm_flag_is_on(const char *name)
{
    const bool *value = vm_flag(name);
    return value != NULL && *value;
}
