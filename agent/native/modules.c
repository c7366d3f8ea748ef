#include "agent/native/modules.h"

#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "agent/native/native.h"

static struct module *modules;
static uint32_t last_id;
static uint64_t scan_number;
static unsigned long long changes_seen; /* the dynamic linker's count of loads and unloads */

struct module *modules_first(void)
{
    return modules;
}

struct module *modules_find(uint32_t id)
{
    struct module *module = modules;
    while (module != NULL && module->range.id != id) {
        module = module->next;
    }
    return module;
}

/*
 * The range ends with the code. Older linkers leave 2 MiB before the data, and in a file that the
 * kernel has loaded, such as the dynamic linker, other libraries come to lie in that gap.
 */
static void read_layout(const struct dl_phdr_info *info, struct module *module)
{
    struct module_range *range = &module->range;
    range->start = UINTPTR_MAX;
    module->bias = info->dlpi_addr;
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &info->dlpi_phdr[i];
        uintptr_t start = info->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD) {
            range->start = start < range->start ? start : range->start;
            range->end = (segment->p_flags & PF_X) != 0 ? start + segment->p_memsz : range->end;
        } else if (segment->p_type == PT_GNU_EH_FRAME) {
            range->eh_frame_header = start;
        } else if (segment->p_type == PT_DYNAMIC) {
            module->dynamic = start;
        }
    }
}

static bool is_permanent(const char *name)
{
    static const char *const permanent[] = {"", "libjvm.so", "libc.so.6", "linux-vdso.so.1"};
    bool found = false;
    for (size_t i = 0; i < sizeof permanent / sizeof permanent[0]; i++) {
        found = found || strcmp(basename(name), permanent[i]) == 0;
    }
    return found;
}

/* The mark is the start of the build id, or else the place and size of the unwind table. */
static void read_identity(const struct dl_phdr_info *info, struct module *module)
{
    struct module_range *range = &module->range;
    uintptr_t mark_address = elf_identify(ELF_IN_MEMORY, info->dlpi_addr, info->dlpi_phdr,
                                          info->dlpi_phnum, &module->identity);
    if (mark_address == 0) {
        mark_address = range->eh_frame_header != 0 ? range->eh_frame_header + 4 : range->start;
    }
    if (!is_permanent(info->dlpi_name) &&
        elf_read(ELF_IN_MEMORY, mark_address, &range->mark, sizeof range->mark)) {
        range->mark_address = mark_address;
    }
}

static const char *path_of(const char *name, const struct module *module, char buffer[PATH_MAX])
{
    if (module->range.start == getauxval(AT_SYSINFO_EHDR)) {
        return "[vdso]";
    }
    ssize_t length = name[0] == '\0' ? readlink("/proc/self/exe", buffer, PATH_MAX - 1) : -1;
    buffer[length > 0 ? length : 0] = '\0';
    return length > 0 ? buffer : name;
}

/* A library that comes back to the same place is the same module, and keeps its cached rules. */
static struct module *find_same(const struct module *seen, const char *path)
{
    struct module *module = modules;
    while (module != NULL &&
           !(module->range.start == seen->range.start && module->range.mark == seen->range.mark &&
             module->identity.layout_checksum == seen->identity.layout_checksum &&
             strcmp(module->path, path) == 0)) {
        module = module->next;
    }
    return module;
}

static int note_loaded(struct dl_phdr_info *info, size_t size, void *argument)
{
    (void)size;
    (void)argument;
    struct module seen = {0};
    char buffer[PATH_MAX];
    read_layout(info, &seen);
    if (seen.range.start >= seen.range.end) {
        return 0;
    }
    read_identity(info, &seen);
    const char *path = path_of(info->dlpi_name, &seen, buffer);
    struct module *module = find_same(&seen, path);
    if (module == NULL && last_id < UINT32_MAX &&
        (module = malloc(sizeof *module + strlen(path) + 1)) != NULL) {
        *module = seen;
        memcpy(module->path, path, strlen(path) + 1);
        module->range.id = ++last_id;
        module->next = modules;
        modules = module;
    }
    if (module != NULL) {
        module->last_seen = scan_number;
    }
    return 0;
}

static int compare_ranges(const void *first, const void *second)
{
    uintptr_t first_start = ((const struct module_range *)first)->start;
    uintptr_t second_start = ((const struct module_range *)second)->start;
    return (first_start > second_start) - (first_start < second_start);
}

static void publish(void)
{
    struct module_range *ranges = module_table_draft();
    size_t count = 0;
    for (const struct module *module = modules; module != NULL; module = module->next) {
        if (module->last_seen == scan_number && count < MODULE_TABLE_CAPACITY) {
            ranges[count++] = module->range;
        }
    }
    qsort(ranges, count, sizeof *ranges, compare_ranges);
    module_table_publish(count);
}

/* Forgets the module that was unloaded longest ago, if too many are kept. */
static bool forget_one(void)
{
    struct module **oldest = NULL;
    size_t unloaded = 0;
    for (struct module **link = &modules; *link != NULL; link = &(*link)->next) {
        if ((*link)->last_seen != scan_number) {
            unloaded++;
            oldest = oldest == NULL || (*link)->last_seen < (*oldest)->last_seen ? link : oldest;
        }
    }
    if (unloaded <= MODULES_MAX_UNLOADED) {
        return false;
    }
    struct module *module = *oldest;
    *oldest = module->next;
    symbol_index_destroy(module->index);
    free(module);
    return true;
}

static int count_changes(struct dl_phdr_info *info, size_t size, void *changes)
{
    (void)size;
    *(unsigned long long *)changes = info->dlpi_adds + info->dlpi_subs;
    return 1;
}

void native_modules_refresh(void)
{
    unsigned long long changes = 0;
    dl_iterate_phdr(count_changes, &changes);
    if (changes == changes_seen && scan_number > 0) {
        return;
    }
    changes_seen = changes;
    scan_number++;
    dl_iterate_phdr(note_loaded, NULL);
    publish();
    while (forget_one()) {
    }
}
