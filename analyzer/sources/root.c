#include "analyzer/sources/root.h"

#include "analyzer/engine/model/spelling/language.h"
#include "analyzer/engine/select/names.h"
#include "analyzer/input/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zip.h>

enum {
    MAX_FILE_MB = 4,
    MAX_FILE_BYTES = MAX_FILE_MB * 1000 * 1000,
    MAX_WALKED_ENTRIES = 500 * 1000,
};

static bool is_source_file_name(const char *name)
{
    static const char *const ENDINGS[] = {".java", ".kt",  ".kts",  ".scala",
                                          ".sc",   ".clj", ".cljc", ".groovy"};
    for (size_t i = 0; i < COUNT_OF(ENDINGS); i++) {
        if (text_ends_with(name, ENDINGS[i])) {
            return true;
        }
    }
    return false;
}

/* Merely opening a device can act on it, so its kind is checked before as well as after. */
int open_regular_file(const char *path, bool follows_link)
{
    struct stat status;
    if ((follows_link ? stat : lstat)(path, &status) != 0) {
        return -1;
    }
    int flags = O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY | (follows_link ? 0 : O_NOFOLLOW);
    errno = EINVAL;
    int descriptor = S_ISREG(status.st_mode) ? open(path, flags) : -1;
    if (descriptor >= 0 && (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode))) {
        close(descriptor);
        errno = EINVAL;
        return -1;
    }
    return descriptor;
}

static void note_fault(struct source_root *root, const char *file, const char *cause)
{
    root->fault = arena_format(&root->arena, "%s%s%s", file, *file ? ": " : "", cause);
}

static void note_errno(struct source_root *root, const char *file)
{
    root->arena.failed |= errno == ENOMEM;
    note_fault(root, file, errno == EINVAL ? "it is no regular file" : strerror(errno));
}

/* libzip reports some failed allocations as damage, so its callers clear errno first. */
static void note_zip_error(struct source_root *root, const char *file, zip_error_t *error)
{
    root->arena.failed |= zip_error_code_zip(error) == ZIP_ER_MEMORY || errno == ENOMEM;
    const char *cause = zip_error_strerror(error);
    note_fault(root, file, cause ? cause : "it cannot be read");
}

static void add_file(struct source_root *root, const char *path, uint64_t entry)
{
    if (!is_source_file_name(path)) {
        return;
    }
    const char *name = name_of_file(path);
    uint32_t id = interner_add(&root->names, name, strlen(name));
    struct root_file file = {arena_format(&root->arena, "%s", path), entry, NO_ID};
    uint32_t index = (uint32_t)root->files.count;
    if (id == NO_ID || !ARRAY_APPEND(&root->files, file)) {
        root->arena.failed = true;
    } else if (id == root->namesakes.count) {
        root->arena.failed |= !ARRAY_APPEND(&root->namesakes, (struct namesakes){index, index});
    } else if (id < root->namesakes.count) {
        root->files.items[root->namesakes.items[id].last].next = index;
        root->namesakes.items[id].last = index;
    }
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && strcmp(entry->d_name, "node_modules") != 0;
}

static unsigned char kind_of(const struct dirent *entry, const char *folder, struct arena *arena)
{
    struct stat status;
    bool asks = entry->d_type == DT_UNKNOWN &&
                lstat(arena_format(arena, "%s/%s", folder, entry->d_name), &status) == 0;
    return asks ? IFTODT(status.st_mode) : entry->d_type;
}

/* Level by level, so that a file nearer to the top comes first. */
static void list_folder(struct source_root *root)
{
    struct arena *arena = &root->arena;
    ARRAY(const char *) folders = {0}; /* inside the root, each with its last slash */
    arena->failed |= !ARRAY_APPEND(&folders, "");
    size_t seen = 0;
    for (size_t i = 0; i < folders.count && !arena->failed; i++) {
        if (seen > MAX_WALKED_ENTRIES) {
            note_fault(root, "", "it has too many files, and only a part was searched");
            break;
        }
        const char *inside = folders.items[i];
        const char *folder = arena_format(arena, "%s/%s", root->path, inside);
        struct dirent **entries = NULL;
        int count = scandir(folder, &entries, is_visible, alphasort);
        if (count < 0) {
            note_errno(root, inside);
        }
        for (int j = 0; j < count; j++, seen++) {
            const char *name = entries[j]->d_name;
            unsigned char kind = kind_of(entries[j], folder, arena);
            if (kind == DT_DIR) {
                arena->failed |=
                    !ARRAY_APPEND(&folders, arena_format(arena, "%s%s/", inside, name));
            } else if (kind == DT_REG && is_source_file_name(name)) {
                add_file(root, arena_format(arena, "%s%s", inside, name), 0);
            }
            free(entries[j]);
        }
        free(entries);
    }
    free(folders.items);
}

static void list_archive(struct source_root *root)
{
    int descriptor = open_regular_file(root->path, true);
    if (descriptor < 0) {
        note_errno(root, "");
        return;
    }
    int code = 0;
    errno = 0;
    if (!(root->archive = zip_fdopen(descriptor, 0, &code))) {
        zip_error_t error;
        zip_error_init_with_code(&error, code);
        note_zip_error(root, "", &error);
        zip_error_fini(&error);
        close(descriptor);
        return;
    }
    zip_int64_t count = zip_get_num_entries(root->archive, 0);
    for (zip_int64_t entry = 0; entry < count && !root->arena.failed; entry++) {
        const char *path = zip_get_name(root->archive, (zip_uint64_t)entry, ZIP_FL_ENC_RAW);
        add_file(root, path ? path : "", (uint64_t)entry);
    }
}

void source_root_list(struct source_root *root)
{
    struct stat status;
    if (!root->is_listed) {
        root->is_listed = true;
        (stat(root->path, &status) == 0 && S_ISDIR(status.st_mode) ? list_folder
                                                                   : list_archive)(root);
    }
}

uint32_t source_root_find(struct source_root *root, const char *name)
{
    source_root_list(root);
    uint32_t id = interner_find(&root->names, name, strlen(name));
    return id < root->namesakes.count ? root->namesakes.items[id].first : NO_ID;
}

/* These two read up to one byte more than a file may have, and return how many, or -1. */
static int64_t read_entry(struct source_root *root, const struct root_file *file, uint8_t *bytes)
{
    errno = 0;
    zip_file_t *entry = zip_fopen_index(root->archive, file->entry, 0);
    int64_t size = 0;
    /* The checksum is compared by the read that finds the end. */
    for (int64_t count = 1; entry && count > 0 && size <= MAX_FILE_BYTES;) {
        count = zip_fread(entry, bytes + size, (zip_uint64_t)(MAX_FILE_BYTES + 1 - size));
        size = count < 0 ? -1 : size + count;
    }
    if (!entry || size < 0) {
        note_zip_error(root, file->path,
                       entry ? zip_file_get_error(entry) : zip_get_error(root->archive));
    }
    if (entry) {
        zip_fclose(entry);
    }
    return entry ? size : -1;
}

static int64_t read_file(struct source_root *root, const char *path, uint8_t *bytes)
{
    int descriptor = open_regular_file(path, false);
    int64_t size = descriptor < 0 ? -1 : 0;
    for (ssize_t count = 1; size >= 0 && count > 0 && size <= MAX_FILE_BYTES;) {
        count = read(descriptor, bytes + size, (size_t)(MAX_FILE_BYTES + 1 - size));
        size = count < 0 ? -1 : size + count;
    }
    if (size < 0) {
        note_errno(root, path);
    }
    if (descriptor >= 0) {
        close(descriptor);
    }
    return size;
}

const struct source_text *source_root_read(struct source_root *root, uint32_t index,
                                           struct arena *arena)
{
    const struct root_file *file = &root->files.items[index];
    const char *joint = text_ends_with(root->path, "/") ? "" : "/";
    const char *path =
        arena_format(arena, "%s%s%s", root->path, root->archive ? "!/" : joint, file->path);
    uint8_t *bytes = malloc(MAX_FILE_BYTES + 1);
    if (!bytes) {
        arena->failed = true;
        return NULL;
    }
    int64_t size = root->archive ? read_entry(root, file, bytes) : read_file(root, path, bytes);
    const struct source_text *text = NULL;
    if (size > MAX_FILE_BYTES) {
        note_fault(root, file->path, arena_format(arena, "it has more than %d MB", MAX_FILE_MB));
    } else if (size >= 0) {
        struct bytes decoded = text_decode((struct bytes){bytes, (size_t)size}, arena);
        text = source_text_of(path, (const char *)decoded.data, decoded.size, arena);
    }
    free(bytes);
    return text;
}

void source_root_release(struct source_root *root)
{
    if (root->archive) {
        zip_discard(root->archive);
    }
    interner_release(&root->names);
    free(root->namesakes.items);
    free(root->files.items);
    arena_release(&root->arena);
}
