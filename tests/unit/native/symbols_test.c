#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <unistd.h>

#include "agent/native/handler/unwind.h"
#include "agent/native/modules.h"
#include "agent/native/native.h"
#include "tests/unit/native/support.h"

#ifdef __aarch64__
#define VDSO_FUNCTION "__kernel_clock_gettime"
#else
#define VDSO_FUNCTION "time"
#endif

#define MAX_PLUGIN_BYTES (1 << 18)
#define COPY_TEMPLATE "/tmp/jvmprof-plugin-XXXXXX"

struct plugin {
    char path[sizeof COPY_TEMPLATE];
    void *handle;
    uintptr_t exported;
    uintptr_t hidden;
    uint32_t id;
};

static uint8_t image[MAX_PLUGIN_BYTES];
int symbols_test_variable = 1;

static size_t read_image(const char *path)
{
    int file = open(path, O_RDONLY);
    ssize_t size = read(file, image, sizeof image);
    close(file);
    assert_in_range(size, 1, sizeof image - 1);
    return (size_t)size;
}

static void write_copy(int file, const char *original)
{
    size_t size = read_image(original);
    assert_int_equal(write(file, image, size), size);
    close(file);
}

static struct plugin load_copy(const char *original)
{
    support_guard_faults();
    struct plugin plugin = {.path = COPY_TEMPLATE};
    write_copy(mkstemp(plugin.path), original);
    plugin.handle = dlopen(plugin.path, RTLD_NOW);
    uintptr_t (*hidden_function)(void) = dlsym(plugin.handle, "plugin_hidden_function");
    plugin.exported = (uintptr_t)dlsym(plugin.handle, "plugin_call");
    plugin.hidden = hidden_function();
    native_modules_refresh();
    plugin.id = unwind_module_at(plugin.exported);
    return plugin;
}

static void discard(struct plugin *plugin)
{
    dlclose(plugin->handle);
    unlink(plugin->path);
}

static const char *name_at(uint32_t module, uintptr_t pc)
{
    struct native_frame frame;
    assert_true(native_frame_describe(module, pc, &frame));
    return frame.function != NULL ? frame.function : "(none)";
}

static void an_unloaded_library_is_still_named(void **state)
{
    (void)state;
    struct plugin plugin = load_copy(SMALL_PLUGIN);
    dlclose(plugin.handle);
    assert_int_equal(unwind_module_at(plugin.exported), 0);
    native_modules_refresh();
    struct native_frame frame;
    assert_true(native_frame_describe(plugin.id, plugin.hidden + 3, &frame));
    assert_string_equal(frame.function, "plugin_small_part");
    assert_string_equal(frame.path, plugin.path);
    assert_int_equal(strspn(frame.build_id, "0123456789abcdef"), 40);
    assert_string_equal(name_at(plugin.id, plugin.exported), "plugin_call");
    assert_string_equal(name_at(plugin.id, plugin.exported + 0x100000), "(none)");
    unlink(plugin.path);
}

static void a_module_ends_with_its_code(void **state)
{
    (void)state;
    static char data = 1;
    native_modules_refresh();
    assert_int_not_equal(unwind_module_at((uintptr_t)name_at), 0);
    assert_int_equal(unwind_module_at((uintptr_t)&data), 0);
}

static void a_deleted_library_keeps_its_exported_names(void **state)
{
    (void)state;
    struct plugin plugin = load_copy(SMALL_PLUGIN);
    assert_string_equal(name_at(plugin.id, plugin.hidden), "plugin_small_part");
    unlink(plugin.path);
    assert_string_equal(name_at(plugin.id, plugin.exported), "plugin_call");
    discard(&plugin);
}

static void a_replaced_file_lends_no_names(void **state)
{
    (void)state;
    struct plugin plugin = load_copy(SMALL_PLUGIN);
    unlink(plugin.path);
    write_copy(open(plugin.path, O_WRONLY | O_CREAT | O_EXCL, 0600), LARGE_PLUGIN);
    assert_string_equal(name_at(plugin.id, plugin.hidden), "(none)");
    assert_string_equal(name_at(plugin.id, plugin.exported), "plugin_call");
    discard(&plugin);
}

static void names_come_back_with_free_descriptors(void **state)
{
    (void)state;
    struct plugin plugin = load_copy(LARGE_PLUGIN);
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, limit.rlim_max});
    const char *name = name_at(plugin.id, plugin.hidden);
    setrlimit(RLIMIT_NOFILE, &limit);
    assert_string_equal(name, "(none)");
    assert_string_equal(name_at(plugin.id, plugin.hidden), "plugin_large_part");
    discard(&plugin);
}

static void libc_and_the_vdso_have_their_public_names(void **state)
{
    (void)state;
    support_guard_faults();
    native_modules_refresh();
    uintptr_t in_libc = (uintptr_t)dlsym(dlopen("libc.so.6", RTLD_NOW), "malloc");
    assert_string_equal(name_at(unwind_module_at(in_libc), in_libc + 1), "malloc");
    if (getauxval(AT_SYSINFO_EHDR) == 0) {
        skip(); /* qemu may give no vDSO */
    }
    uintptr_t in_vdso = (uintptr_t)dlsym(dlopen("linux-vdso.so.1", RTLD_NOW), VDSO_FUNCTION);
    struct native_frame frame;
    assert_true(native_frame_describe(unwind_module_at(in_vdso), in_vdso, &frame));
    assert_string_equal(frame.path, "[vdso]");
    assert_string_equal(frame.function, VDSO_FUNCTION);
}

static void symbols_are_found_by_prefix(void **state)
{
    (void)state;
    support_guard_faults();
    const char *prefixes[] = {"symbols_are_found_by", "symbols_test_var", "are_found", "absent_"};
    uintptr_t addresses[] = {1, 1, 1, 1};
    native_symbols_find((uintptr_t)name_at, prefixes, addresses, 4);
    assert_int_equal(addresses[0], (uintptr_t)symbols_are_found_by_prefix);
    assert_int_equal(addresses[1], (uintptr_t)&symbols_test_variable);
    assert_int_equal(addresses[2], 0);
    assert_int_equal(addresses[3], 0);
}

static void endless_loading_keeps_a_bounded_list(void **state)
{
    (void)state;
    uint32_t first_id = 0;
    for (int round = 0; round < 3 * MODULES_MAX_UNLOADED; round++) {
        struct plugin plugin = load_copy(SMALL_PLUGIN);
        assert_true(plugin.id > first_id);
        first_id = first_id != 0 ? first_id : plugin.id;
        assert_string_equal(name_at(plugin.id, plugin.hidden), "plugin_small_part");
        discard(&plugin);
    }
    size_t count = 0;
    for (const struct module *module = modules_first(); module != NULL; module = module->next) {
        count++;
    }
    struct native_frame frame;
    assert_in_range(count, MODULES_MAX_UNLOADED, MODULES_MAX_UNLOADED + 32);
    assert_false(native_frame_describe(first_id, 0, &frame));
    assert_in_range(native_memory_bytes(), 1, 8 << 20);
}

static void damaged_files_are_survived(void **state)
{
    (void)state;
    size_t size = read_image(SMALL_PLUGIN);
    size_t names = support_read_elf(image, size);
    assert_true(names >= 5);
    unsigned seed = 1;
    for (int round = 0; round < 2000; round++) {
        read_image(SMALL_PLUGIN);
        /* The headers are at the start, and the tables at the end. */
        for (int change = 0; change < 20; change++) {
            size_t distance = (size_t)rand_r(&seed) % 4000;
            image[change % 8 == 0 ? distance % 1000 : size - 1 - distance] = (uint8_t)rand_r(&seed);
        }
        support_read_elf(image, round % 10 == 0 ? (size_t)rand_r(&seed) % size : size);
    }
    assert_int_equal(support_read_elf(image, 0), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_unloaded_library_is_still_named),
        cmocka_unit_test(a_module_ends_with_its_code),
        cmocka_unit_test(a_deleted_library_keeps_its_exported_names),
        cmocka_unit_test(a_replaced_file_lends_no_names),
        cmocka_unit_test(names_come_back_with_free_descriptors),
        cmocka_unit_test(libc_and_the_vdso_have_their_public_names),
        cmocka_unit_test(symbols_are_found_by_prefix),
        cmocka_unit_test(endless_loading_keeps_a_bounded_list),
        cmocka_unit_test(damaged_files_are_survived),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
