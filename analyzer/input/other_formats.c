#include "analyzer/input/other_formats.h"

#include "base/array.h"

#include <string.h>

#define MARK(text) text, sizeof(text) - 1
#define UNREAD ", which jvmprof does not read"
#define LEGACY_PPROF "it is a legacy pprof profile" UNREAD "; convert it with go tool pprof -proto"
#define COMPRESSED(name) "it is compressed with " name "; decompress it first"

enum {
    NEAR_START = 512
};

static const struct {
    const char *mark;
    size_t size;
    size_t reach; /* how far into the file the mark may start */
    const char *description;
} OTHER_FORMATS[] = {
    {MARK("<verbosegc"), NEAR_START, "it is a GC log of OpenJ9 or IBM's JVM" UNREAD},
    {MARK("<exclusive-start id="), NEAR_START, "it is a GC log of OpenJ9 or IBM's JVM" UNREAD},
    {MARK("<AF"), NEAR_START, "it is a GC log of IBM's JVM" UNREAD},
    {MARK("[memory ]"), NEAR_START, "it is a GC log of JRockit" UNREAD},
    {MARK("0SECTION "), NEAR_START, "it is a javacore file of OpenJ9" UNREAD},
    {MARK("portable heap dump"), 2, "it is a portable heap dump (PHD) of OpenJ9" UNREAD},
    {MARK("heap profile:"), 0, LEGACY_PPROF},
    {MARK("--- heapz"), 0, LEGACY_PPROF},
    {MARK("--- contention"), 0, LEGACY_PPROF},
    {MARK("--- mutex:"), 0, LEGACY_PPROF},
    {MARK("--- threadz"), 0, LEGACY_PPROF},
    {MARK("goroutine profile:"), 0, LEGACY_PPROF},
    {MARK("threadcreate profile:"), 0, LEGACY_PPROF},
    {MARK("\0\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0"), 0, LEGACY_PPROF},
    {MARK("\0\0\0\0\3\0\0\0"), 0, LEGACY_PPROF},
    {MARK("heap_v2/"), 0,
     "it is a heap profile of jemalloc" UNREAD "; convert it with jeprof --collapsed"},
    {MARK("PERFILE2"), 0, "it is a recording of perf" UNREAD "; turn it into collapsed stacks"},
    {MARK("nBpRoFiLeR"), 0, "it is a snapshot of VisualVM or NetBeans" UNREAD},
    {MARK("PK\3\4"), 0, "it is a zip archive; unzip it first"},
    {MARK("\xfd"
          "7zXZ\0"),
     0, COMPRESSED("xz")},
    {MARK("\x28\xb5\x2f\xfd"), 0, COMPRESSED("zstd")},
    {MARK("\x04\x22\x4d\x18"), 0, COMPRESSED("lz4")},
    {MARK("1AY&SY"), 4, COMPRESSED("bzip2")},
    {MARK("7z\xbc\xaf\x27\x1c"), 0, COMPRESSED("7-Zip")},
};

/* The head is followed by a zero byte. */
static bool is_json_array(struct bytes head)
{
    const char *text = (const char *)head.data;
    return text[0] == '[' && text[1 + strspn(text + 1, " \t\r\n")] == '{';
}

const char *other_format_of(struct bytes head)
{
    if (is_json_array(head)) {
        return "it is a JSON array; if that holds the lines of a GC log, give them one to a line, "
               "as jq -c '.[]' does";
    }
    for (size_t i = 0; i < COUNT_OF(OTHER_FORMATS); i++) {
        size_t reach = OTHER_FORMATS[i].reach + OTHER_FORMATS[i].size;
        if (memmem(head.data, reach < head.size ? reach : head.size, OTHER_FORMATS[i].mark,
                   OTHER_FORMATS[i].size)) {
            return OTHER_FORMATS[i].description;
        }
    }
    return NULL;
}
