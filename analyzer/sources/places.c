#include "analyzer/sources/places.h"

#include "analyzer/engine/model/spelling/language.h"
#include "analyzer/engine/select/names.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define SOURCES_ENDING "-sources.jar"
#define GRADLE_CACHE "/files-2.1/"

enum {
    MAX_MODULE_DEPTH = 4,
    MAX_VISITED_FOLDERS = 2000, /* so that a command that runs in / or at home stays quick */
};

static void add(path_list *paths, const char *path, struct arena *arena)
{
    arena->failed |= !ARRAY_APPEND(paths, path);
}

/* Symbolic links are of no kind but their own. */
static bool is_of_kind(const char *path, mode_t kind)
{
    struct stat status;
    return lstat(path, &status) == 0 && (status.st_mode & S_IFMT) == kind;
}

static const char *inside(const char *folder, const char *name, struct arena *arena)
{
    return arena_format(arena, "%s%s%s", folder, *folder ? "/" : "", name);
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && (entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN);
}

/* In the order of their names. "" is the current folder. */
static void add_subfolders(const char *folder, path_list *paths, struct arena *arena)
{
    struct dirent **entries = NULL;
    int count = scandir(*folder ? folder : ".", &entries, is_visible, alphasort);
    arena->failed |= count < 0 && errno == ENOMEM;
    for (int i = 0; i < count; i++) {
        const char *path = inside(folder, entries[i]->d_name, arena);
        if (entries[i]->d_type == DT_DIR || is_of_kind(path, S_IFDIR)) {
            add(paths, path, arena);
        }
        free(entries[i]);
    }
    free(entries);
}

static bool has_any(const char *folder, const char *const *names, size_t count, mode_t kind,
                    struct arena *arena)
{
    for (size_t i = 0; i < count; i++) {
        if (is_of_kind(inside(folder, names[i], arena), kind)) {
            return true;
        }
    }
    return false;
}

/* Maven's and Gradle's layout, or a build file beside a plain `src`. */
static bool is_module(const char *folder, struct arena *arena)
{
    static const char *const SOURCE_SETS[] = {"src/main", "src/test", "src/jvmMain",
                                              "src/commonMain"};
    static const char *const BUILD_FILES[] = {"pom.xml",   "build.gradle", "build.gradle.kts",
                                              "build.sbt", "build.xml",    "project.clj",
                                              "deps.edn"};
    return is_of_kind(inside(folder, "src", arena), S_IFDIR) &&
           (has_any(folder, SOURCE_SETS, COUNT_OF(SOURCE_SETS), S_IFDIR, arena) ||
            has_any(folder, BUILD_FILES, COUNT_OF(BUILD_FILES), S_IFREG, arena));
}

static void add_module(const char *folder, path_list *paths, struct arena *arena)
{
    static const char *const GENERATED[][2] = {{"target", "generated-sources"},
                                               {"build", "generated"}};
    add(paths, inside(folder, "src", arena), arena);
    for (size_t i = 0; i < COUNT_OF(GENERATED); i++) {
        const char *output = inside(folder, GENERATED[i][0], arena);
        const char *generated = inside(output, GENERATED[i][1], arena);
        if (is_of_kind(output, S_IFDIR) && is_of_kind(generated, S_IFDIR)) {
            add(paths, generated, arena);
        }
    }
}

static bool may_hold_modules(const char *folder, dev_t device)
{
    static const char *const OTHERS[] = {"target", "build", "node_modules"};
    struct stat status;
    for (size_t i = 0; i < COUNT_OF(OTHERS); i++) {
        if (strcmp(name_of_file(folder), OTHERS[i]) == 0) {
            return false;
        }
    }
    return lstat(*folder ? folder : ".", &status) == 0 && status.st_dev == device;
}

void places_in_project(path_list *paths, struct arena *arena)
{
    struct stat here;
    path_list folders = {0};
    if (stat(".", &here) == 0) {
        add(&folders, "", arena);
    }
    size_t level_end = folders.count;
    for (size_t i = 0, depth = 0; i < folders.count && i < MAX_VISITED_FOLDERS; i++) {
        if (i == level_end) {
            level_end = folders.count;
            depth++;
        }
        const char *folder = folders.items[i];
        bool is_listed = false;
        for (size_t j = 0; j < paths->count && strcmp(name_of_file(folder), "src") == 0; j++) {
            is_listed |= strcmp(paths->items[j], folder) == 0;
        }
        if (is_listed || !may_hold_modules(folder, here.st_dev)) {
            continue;
        }
        if (is_module(folder, arena)) {
            add_module(folder, paths, arena);
        }
        if (depth < MAX_MODULE_DEPTH) {
            add_subfolders(folder, &folders, arena);
        }
    }
    free(folders.items);
}

void places_beside_jar(const char *jar, path_list *paths, struct arena *arena)
{
    if (*jar != '/' || !text_ends_with(jar, ".jar") || strstr(jar, "/../")) {
        return;
    }
    const char *name = name_of_file(jar);
    const char *folder = text_before(jar, name - 1, arena);
    name = arena_format(arena, "%s" SOURCES_ENDING, text_without_end(name, ".jar", arena));
    path_list folders = {0};
    add(&folders, folder, arena);
    /* Gradle keeps each file of a version in a folder that is named after its checksum. */
    if (strstr(folder, GRADLE_CACHE)) {
        add_subfolders(text_before(folder, strrchr(folder, '/'), arena), &folders, arena);
    }
    for (size_t i = 0; i < folders.count; i++) {
        const char *path = arena_format(arena, "%s/%s", folders.items[i], name);
        if (is_of_kind(path, S_IFREG)) {
            add(paths, path, arena);
            break;
        }
    }
    free(folders.items);
}
