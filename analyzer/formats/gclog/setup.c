/* The lines at the top of a log, which describe the JVM and its collector. */
#include "analyzer/formats/gclog/parser.h"

static const struct {
    const char *name;
    const char *banner; /* after "Using " */
    const char *flag;
} collectors[] = {
    {"Serial", "Serial", "+UseSerialGC"},
    {"Parallel", "Parallel", "+UseParallelGC"},
    {"CMS", "Concurrent Mark Sweep", "+UseConcMarkSweepGC"},
    {"G1", "G1", "+UseG1GC"},
    {"ZGC", "The Z Garbage Collector", "+UseZGC"},
    {"Shenandoah", "Shenandoah", "+UseShenandoahGC"},
    {"Epsilon", "Epsilon", "+UseEpsilonGC"},
};

static bool read_collector(struct gclog_parser *parser, struct scan text, bool has_flags)
{
    for (size_t i = 0; i < sizeof(collectors) / sizeof(collectors[0]); i++) {
        if (has_flags ? scan_contains(text, collectors[i].flag)
                      : scan_equals(text, collectors[i].banner)) {
            parser->summary.collector = collectors[i].name;
            parser->saw_jvm_start = true;
            return true;
        }
    }
    return false;
}

static void read_flag(struct scan flags, const char *name, int64_t *value)
{
    if (scan_past(&flags, name)) {
        scan_number(&flags, 1, value);
    }
}

static void copy_up_to(struct scan text, char last, char *out, size_t capacity)
{
    const char *end = memchr(text.next, last, scan_left(text));

    text.end = end ? end : text.end;
    scan_copy(text, out, capacity);
}

bool gclog_read_setup(struct gclog_parser *parser, struct scan text)
{
    struct gclog_summary *summary = &parser->summary;

    if (scan_word(&text, "Using ")) {
        return read_collector(parser, text, false);
    }
    if (scan_word(&text, "CommandLine flags: ")) {
        read_collector(parser, text, true);
        read_flag(text, ":MaxHeapSize=", &summary->max_heap_bytes);
        read_flag(text, ":G1HeapRegionSize=", &summary->region_bytes);
        return true;
    }
    if ((scan_word(&text, "OpenJDK ") || scan_word(&text, "Java HotSpot")) &&
        scan_past(&text, " JRE (")) {
        copy_up_to(text, ')', summary->jvm_version, sizeof(summary->jvm_version));
        return true;
    }
    if (scan_starts(text, "Version: ") && scan_ends(text, "release)")) {
        scan_word(&text, "Version: ");
        copy_up_to(text, ' ', summary->jvm_version, sizeof(summary->jvm_version));
        return true;
    }
    if (scan_word(&text, "CPUs: ")) {
        return scan_past(&text, " total, ") && scan_number(&text, 1, &summary->cpu_count);
    }
    if (scan_word(&text, "Heap Region Size: ") || scan_word(&text, "Heap region size: ")) {
        return scan_size(&text, &summary->region_bytes);
    }
    scan_word(&text, "Heap ");
    return scan_word(&text, "Max Capacity: ") && scan_size(&text, &summary->max_heap_bytes);
}

bool gclog_find_setup(struct gclog_parser *parser, struct scan line)
{
    static const char *const starts[] = {"CommandLine flags: ", "OpenJDK ", "Java HotSpot"};
    const size_t shortest = strlen("x CommandLine flags: -XX:+UseG1GC");

    for (size_t i = 0; scan_left(line) >= shortest && i < sizeof(starts) / sizeof(starts[0]); i++) {
        struct scan text = line;
        if (scan_past(&text, starts[i])) {
            text.next -= strlen(starts[i]);
            return gclog_read_setup(parser, text);
        }
    }
    return false;
}

/* "... GC log file created gc.log.1", and "... reached the maximum size. Saved as gc.log.1" */
bool gclog_read_rotation(struct gclog_parser *parser, struct scan line)
{
    struct gclog_summary *summary = &parser->summary;

    if (!scan_past(&line, " GC log file ")) {
        return false;
    }
    bool is_created = scan_starts(line, "created ");
    line.end -= scan_ends(line, ".current") ? strlen(".current") : 0;
    const char *dot = memrchr(line.next, '.', scan_left(line));
    struct scan number = {dot ? dot + 1 : line.end, line.end};
    if (!is_created || summary->event_count == 0) {
        scan_number(&number, 1,
                    is_created ? &summary->created_file_number : &summary->saved_file_number);
    }
    return true;
}
