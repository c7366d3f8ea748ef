#include "analyzer/sources/library.h"

#include "analyzer/engine/model/builder.h"
#include "analyzer/engine/model/spelling/language.h"
#include "analyzer/engine/reports/source/outline.h"
#include "analyzer/engine/select/names.h"
#include "analyzer/engine/select/sites.h"
#include "analyzer/sources/root.h"
#include "profile/format.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    MAX_FILE_NAMES = 6,
    MAX_NAMED_PLACES = 6,
};

const struct flag SOURCE_FLAGS[] = {
    {"src", "DIR|JAR", "a folder or an archive with sources; repeatable", 0},
    {0},
};

struct search {
    struct source_library *library;
    const struct model *model;
    uint32_t function;
    const char *package;
    const char *folder;                /* the package as a path, between slashes */
    const char *names[MAX_FILE_NAMES]; /* that the file may have */
    size_t name_count;
    struct found_source found;
    const char *places; /* that were searched, in words */
    struct arena *arena;
};

static struct source_root *root_at(struct source_library *library, const char *path)
{
    for (size_t i = 0; i < library->roots.count; i++) {
        if (strcmp(library->roots.items[i]->path, path) == 0) {
            return library->roots.items[i];
        }
    }
    struct source_root *root = ARENA_NEW(&library->arena, struct source_root, 1);
    if (!root || !ARRAY_APPEND(&library->roots, root)) {
        library->arena.failed = true;
        return NULL;
    }
    root->path = arena_format(&library->arena, "%s", path);
    return root;
}

/* JFR and other formats have no file names, so the outermost class has to give one. */
static void name_files(struct search *search)
{
    static const char *const ENDINGS[] = {".java", ".scala", ".clj", ".cljc", ".groovy"};
    static const struct replacement SLASHES[] = {{".", "/"}, {0}};
    struct arena *arena = search->arena;
    const struct function *function = model_function_at(search->model, search->function);
    const char *method = model_text(search->model, function->name);
    size_t length = name_package_length(method);
    search->package = text_before(method, method + length, arena);
    search->folder = arena_format(arena, "/%s/", text_replace(search->package, SLASHES, arena));
    if (function->file) {
        search->names[search->name_count++] =
            name_of_file(model_text(search->model, function->file));
        return;
    }
    const char *outer = method + length + (length > 0);
    outer = text_before(outer, outer + strcspn(outer, "$."), arena);
    for (size_t i = 0; i < COUNT_OF(ENDINGS); i++) {
        search->names[search->name_count++] = arena_format(arena, "%s%s", outer, ENDINGS[i]);
    }
    search->names[search->name_count++] =
        arena_format(arena, "%s.kt", text_without_end(outer, "Kt", arena));
}

static bool is_settled(const struct search *search)
{
    return search->found.text && !search->found.misfit;
}

/* A file belongs to a package by its folder or by its text. The first that fits wins. */
static void try_file(struct search *search, struct source_root *root, uint32_t file,
                     bool wants_folder)
{
    const char *path = arena_format(search->arena, "/%s", root->files.items[file].path);
    bool is_in_folder =
        *search->package &&
        text_ends_with(text_before(path, name_of_file(path), search->arena), search->folder);
    const struct source_text *text =
        is_in_folder == wants_folder ? source_root_read(root, file, search->arena) : NULL;
    if (text && (is_in_folder || source_has_package(text, search->package))) {
        const char *misfit = source_misfit(text, search->model, search->function, search->arena);
        if (!search->found.text || !misfit) {
            search->found = (struct found_source){text, misfit, ""};
        }
    }
}

static void search_root(struct search *search, struct source_root *root)
{
    for (size_t turn = 0; turn < 2 * search->name_count; turn++) {
        for (uint32_t file = source_root_find(root, search->names[turn % search->name_count]);
             file != NO_ID && !is_settled(search); file = root->files.items[file].next) {
            try_file(search, root, file, turn < search->name_count);
        }
    }
    search->arena->failed |= root->arena.failed;
}

static void add_place(struct search *search, const char *words)
{
    search->places =
        arena_format(search->arena, "%s%s%s", search->places, *search->places ? "; " : "", words);
}

/* `none` says what there is not, if there are no paths. */
static void search_paths(struct search *search, const path_list *paths, const char *none)
{
    struct arena *arena = search->arena;
    for (size_t i = 0; i < paths->count && !is_settled(search); i++) {
        struct source_root *root = root_at(search->library, paths->items[i]);
        if (!root) {
            return;
        }
        search_root(search, root);
        if (root->fault) {
            add_place(search, arena_format(arena, "%s (%s)", root->path, root->fault));
        } else if (i < MAX_NAMED_PLACES) {
            add_place(search, root->path);
        }
    }
    if (paths->count > MAX_NAMED_PLACES) {
        add_place(search, arena_format(arena, "%zu more folders", paths->count - MAX_NAMED_PLACES));
    } else if (paths->count == 0 && none) {
        add_place(search, none);
    }
}

static void search_jdk(struct search *search)
{
    struct arena *arena = search->arena;
    path_list paths = {0};
    const char *wanted = model_fact(search->model, FACT_JVM_VERSION);
    const char *other = places_in_jdk(search->model, &paths, arena);
    bool had_text = search->found.text != NULL;
    search_paths(
        search, &paths,
        wanted ? arena_format(arena, "the installed JDKs, where none like %s has a src.zip", wanted)
               : "no JDK, as the input does not say which one ran");
    if (other && !had_text && search->found.misfit) {
        search->found.misfit = arena_format(arena, "it is of JDK %s, not %s, and %s", other, wanted,
                                            search->found.misfit);
    }
    free(paths.items);
}

static void search_application(struct search *search)
{
    struct source_library *library = search->library;
    const char *binary =
        model_text(search->model, model_function_at(search->model, search->function)->binary);
    path_list paths = {0};
    places_beside_jar(binary, &paths, search->arena);
    search_paths(search, &paths,
                 text_ends_with(binary, ".jar")
                     ? arena_format(search->arena, "beside %s, which has no -sources.jar", binary)
                     : NULL);
    free(paths.items);
    if (!is_settled(search) && !library->knows_project) {
        library->knows_project = true;
        places_in_project(&library->project, &library->arena);
    }
    search_paths(search, &library->project,
                 "the current folder, which has no Maven or Gradle layout");
}

static struct found_source find(struct source_finder *finder, const struct model *model,
                                uint32_t function, struct arena *arena)
{
    struct source_library *library = (struct source_library *)finder;
    const struct function *recorded = model_function_at(model, function);
    if (recorded->kind != FUNCTION_JAVA && recorded->kind != FUNCTION_PLAIN) {
        return (struct found_source){.search = "It is no method of a JVM language."};
    }
    struct search search = {library, model, function, .places = "", .arena = arena};
    name_files(&search);
    search_paths(&search, &library->given, NULL);
    /* A jar's class may have a package like the JDK's, such as javax.servlet. */
    bool is_in_jdk = site_is_in_jdk(model_text(model, recorded->name));
    if (!library->uses_only_given && is_in_jdk && !is_settled(&search)) {
        search_jdk(&search);
    }
    if (!library->uses_only_given && !is_settled(&search) &&
        !name_is_within(search.package, "java") && !(is_in_jdk && search.found.text)) {
        search_application(&search);
    }
    arena->failed |= library->arena.failed;
    search.found.search =
        arena_format(arena, "Looked for %s%s in: %s. Name a folder or a jar with --src.",
                     *search.package ? search.folder + 1 : "", search.names[0], search.places);
    return search.found;
}

bool source_library_open(struct source_library *library, const struct arguments *arguments,
                         struct error *error)
{
    *library = (struct source_library){.finder = {find}};
    size_t count;
    const char *const *paths = arguments_values(arguments, "src", &count);
    for (size_t i = 0; i < count; i++) {
        struct stat status;
        if (stat(paths[i], &status) != 0) {
            return error_from_errno(error, paths[i], "open the sources");
        }
        struct source_root *root = root_at(library, paths[i]);
        if (!root || !ARRAY_APPEND(&library->given, root->path)) {
            return error_out_of_memory(error);
        }
        if (!S_ISDIR(status.st_mode)) {
            source_root_list(root);
        }
        if (root->arena.failed) {
            return error_out_of_memory(error);
        }
        if (root->fault) {
            return error_set(error, paths[i], "--src takes a folder or a jar: %s", root->fault);
        }
    }
    return true;
}

void source_library_close(struct source_library *library)
{
    for (size_t i = 0; i < library->roots.count; i++) {
        source_root_release(library->roots.items[i]);
    }
    free(library->roots.items);
    free(library->given.items);
    free(library->project.items);
    arena_release(&library->arena);
}

static bool is_kept(const struct model *model, uint32_t function)
{
    for (size_t i = model->sources.count; i-- > 0;) {
        if (source_is_shared(model, model->sources.items[i].function, function)) {
            return true;
        }
    }
    return false;
}

size_t source_library_keep(struct source_library *library, struct model *model)
{
    library->uses_only_given = true;
    bool *is_tried = ARENA_NEW(&library->arena, bool, model->functions.keys.count);
    model->failed |= !is_tried;
    for (uint32_t frame = 0; is_tried && frame < model->frames.keys.count; frame++) {
        uint32_t id = model_frame_at(model, frame)->function;
        if (is_tried[id] || !site_is_source_code(model, frame)) {
            continue;
        }
        is_tried[id] = true;
        struct arena arena = {0};
        const struct source_text *text =
            is_kept(model, id) ? NULL : find(&library->finder, model, id, &arena).text;
        if (text) {
            struct kept_source kept = {id, model_string(model, text->path),
                                       model_string(model, text->whole)};
            model->failed |= !ARRAY_APPEND(&model->sources, kept);
        }
        model->failed |= arena.failed;
        arena_release(&arena);
    }
    library->uses_only_given = false;
    return model->sources.count;
}
