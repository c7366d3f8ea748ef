/* Finds the sources of the JDK that a recording ran on. */
#include "analyzer/engine/model/spelling/language.h"
#include "analyzer/engine/select/names.h"
#include "analyzer/sources/places.h"
#include "analyzer/sources/root.h"
#include "profile/format.h"

#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define VERSION_KEY "JAVA_VERSION=\""

enum {
    RELEASE_FILE_SIZE = 4096,
    DECIMAL = 10,
};

enum nearness {
    OTHER_RELEASE,
    SAME_FEATURE_RELEASE,
    PROBABLY_SAME, /* the recorded home, but its version is unknown */
    SAME_VERSION,
};

struct search {
    const char *wanted; /* the recorded version, or NULL */
    enum nearness nearness;
    const char *archive;
    const char *version;
    struct arena *arena;
};

/* "17.0.2" of "17.0.2+8-86". */
static const char *plain_version(const char *version, struct arena *arena)
{
    return text_before(version, version + strspn(version, "0123456789._"), arena);
}

static long feature_release(const char *version)
{
    return strtol(version + (text_starts_with(version, "1.") ? 2 : 0), NULL, DECIMAL);
}

static const char *installed_version(const char *home, struct arena *arena)
{
    char text[RELEASE_FILE_SIZE] = "";
    int descriptor = open_regular_file(arena_format(arena, "%s/release", home), false);
    if (descriptor < 0) {
        return NULL;
    }
    const char *key =
        read(descriptor, text, sizeof text - 1) > 0 ? strstr(text, VERSION_KEY) : NULL;
    close(descriptor);
    return key ? plain_version(key + strlen(VERSION_KEY), arena) : NULL;
}

/* Distributions link src.zip into the JDK, so a link may lead to another file of that name. */
static const char *archive_in(const char *home, struct arena *arena)
{
    static const char *const PLACES[] = {"lib/src.zip", "src.zip"};
    for (size_t i = 0; i < COUNT_OF(PLACES); i++) {
        const char *path = arena_format(arena, "%s/%s", home, PLACES[i]);
        char target[PATH_MAX];
        int descriptor = realpath(path, target) && strcmp(name_of_file(target), "src.zip") == 0
                             ? open_regular_file(target, false)
                             : -1;
        if (descriptor >= 0) {
            close(descriptor);
            return path;
        }
    }
    return NULL;
}

static void consider(struct search *search, const char *home, bool is_recorded)
{
    home = text_without_end(home, "/jre", search->arena); /* JDK 8 runs from there */
    const char *archive = archive_in(home, search->arena);
    const char *version = archive ? installed_version(home, search->arena) : NULL;
    enum nearness nearness = is_recorded && !version ? PROBABLY_SAME : OTHER_RELEASE;
    if (version && search->wanted && feature_release(version) == feature_release(search->wanted)) {
        nearness = strcmp(version, search->wanted) == 0 ? SAME_VERSION : SAME_FEATURE_RELEASE;
    }
    if (archive && nearness > search->nearness) {
        *search = (struct search){search->wanted, nearness, archive, version, search->arena};
    }
}

static void consider_all(struct search *search, const char *pattern)
{
    glob_t found = {0};
    search->arena->failed |= glob(pattern, 0, NULL, &found) == GLOB_NOSPACE;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        consider(search, found.gl_pathv[i], false);
    }
    globfree(&found);
}

static void consider_path(struct search *search)
{
    for (const char *rest = getenv("PATH"); rest && *rest; rest += *rest == ':') {
        int length = (int)strcspn(rest, ":");
        char java[PATH_MAX];
        if (realpath(arena_format(search->arena, "%.*s/java", length, rest), java)) {
            consider(search, text_without_end(java, "/bin/java", search->arena), false);
        }
        rest += length;
    }
}

const char *places_in_jdk(const struct model *model, path_list *paths, struct arena *arena)
{
    static const char *const AT_HOME[] = {".sdkman/candidates/java", ".jdks", ".gradle/jdks"};
    const char *version = model_fact(model, FACT_JVM_VERSION);
    const char *recorded_home = model_fact(model, FACT_JVM_HOME);
    const char *java_home = getenv("JAVA_HOME");
    const char *home = getenv("HOME");
    struct search search = {version ? plain_version(version, arena) : NULL, .arena = arena};
    if (recorded_home && *recorded_home == '/' && !strstr(recorded_home, "/..")) {
        consider(&search, recorded_home, true);
    }
    if (java_home && *java_home) {
        consider(&search, java_home, false);
    }
    consider_path(&search);
    consider_all(&search, "/usr/lib/jvm/*");
    for (size_t i = 0; home && i < COUNT_OF(AT_HOME); i++) {
        consider_all(&search, arena_format(arena, "%s/%s/*", home, AT_HOME[i]));
    }
    arena->failed |= search.archive && !ARRAY_APPEND(paths, search.archive);
    return search.nearness == SAME_FEATURE_RELEASE ? search.version : NULL;
}
