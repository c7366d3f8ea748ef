#include "analyzer/input/archive.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <zip.h>

#define MAGIC "PK\3\4"

enum {
    MAX_ENTRIES = 10000
};

struct archive {
    zip_t *zip;
};

struct entry {
    zip_file_t *file;
    uint64_t left; /* of the size that the archive gives, which was checked */
};

bool archive_recognizes(struct bytes head)
{
    return head.size >= strlen(MAGIC) && memcmp(head.data, MAGIC, strlen(MAGIC)) == 0;
}

static bool fail(struct error *error, const char *path, zip_error_t *cause)
{
    return zip_error_code_zip(cause) == ZIP_ER_MEMORY
               ? error_out_of_memory(error)
               : error_set(error, path, "cannot unzip it: %s", zip_error_strerror(cause));
}

static zip_stat_t status_of(struct archive *archive, size_t index)
{
    zip_stat_t status = {0};
    zip_stat_index(archive->zip, index, 0, &status);
    return status;
}

static bool check_limits(struct archive *archive, uint64_t size, const char *path,
                         struct error *error)
{
    if (archive_count(archive) > MAX_ENTRIES) {
        return error_set(error, path, "it holds more than %d files; unzip those that you need",
                         MAX_ENTRIES);
    }
    double expanded = 0;
    for (size_t i = 0; i < archive_count(archive); i++) {
        expanded += (double)status_of(archive, i).size;
    }
    return source_check_ratio(path, expanded, size, error);
}

struct archive *archive_open(const char *path, struct error *error)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
        error_set(error, path,
                  "it is a zip archive, which cannot be read from here; unzip it first");
        return NULL;
    }
    struct archive *archive = malloc(sizeof *archive);
    if (!archive) {
        error_out_of_memory(error);
        return NULL;
    }
    int code = 0;
    *archive = (struct archive){zip_open(path, ZIP_RDONLY, &code)};
    if (!archive->zip) {
        zip_error_t cause;
        zip_error_init_with_code(&cause, code);
        fail(error, path, &cause);
        zip_error_fini(&cause);
    }
    if (!archive->zip || !check_limits(archive, (uint64_t)status.st_size, path, error)) {
        archive_close(archive);
        return NULL;
    }
    return archive;
}

void archive_close(struct archive *archive)
{
    if (archive) {
        zip_discard(archive->zip);
    }
    free(archive);
}

size_t archive_count(const struct archive *archive)
{
    return (size_t)zip_get_num_entries(archive->zip, 0);
}

const char *archive_name(struct archive *archive, size_t index)
{
    const char *name = zip_get_name(archive->zip, index, 0);
    const char *base = name ? basename(name) : "";
    return base[0] != '\0' && base[0] != '.' ? name : NULL;
}

static size_t read_entry(void *context, void *buffer, size_t size, const char **damage)
{
    struct entry *entry = context;
    zip_int64_t count = zip_fread(entry->file, buffer, size);
    if (count < 0 || (uint64_t)count > entry->left) {
        *damage = "its zip archive is damaged";
        return 0;
    }
    entry->left -= (uint64_t)count;
    return (size_t)count;
}

static void close_entry(void *context)
{
    struct entry *entry = context;
    zip_fclose(entry->file);
    free(entry);
}

struct source *archive_source(struct archive *archive, size_t index, const char *path,
                              struct error *error)
{
    struct entry *entry = malloc(sizeof *entry);
    if (!entry) {
        error_out_of_memory(error);
        return NULL;
    }
    *entry =
        (struct entry){zip_fopen_index(archive->zip, index, 0), status_of(archive, index).size};
    if (!entry->file) {
        free(entry);
        fail(error, path, zip_get_error(archive->zip));
        return NULL;
    }
    return source_from_stream(
        path,
        (struct source_stream){entry, read_entry, close_entry, status_of(archive, index).comp_size},
        error);
}
