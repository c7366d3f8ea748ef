/* Reads the elements of primitive arrays from the file again, as a dump does not keep them. */
#ifndef ANALYZER_HEAP_HPROF_CONTENTS_H
#define ANALYZER_HEAP_HPROF_CONTENTS_H

#include "analyzer/heap/dump.h"
#include "analyzer/heap/hprof/scanner.h"

/* A dump has the position of every object whose number is a multiple of this. */
#define HPROF_BOOKMARK_STRIDE 4096

struct hprof_contents {
    const struct heap_dump *dump;
    struct hprof_scanner scanner; /* gives the elements of the array that was found last */
    uint32_t next_object;
};

/* False if the source is a pipe, or memory ran out. Close `contents` in either case. */
bool hprof_contents_open(struct hprof_contents *contents, const struct heap_dump *dump,
                         struct source *source);
void hprof_contents_close(struct hprof_contents *contents);

/* Moves to a primitive array that comes after the last one. False if it cannot be read. */
bool hprof_contents_find(struct hprof_contents *contents, uint32_t array,
                         struct hprof_record *record);

/* The start of an array, for people. */
struct hprof_excerpt {
    uint32_t array;   /* may be NO_ID */
    uint32_t string;  /* the String whose value it is, or NO_ID to have numbers */
    const char *text; /* filled in; NULL if it cannot be read */
};

/* Fills in each `text`, in `arena`. The order of `excerpts` stays as it is. */
void hprof_contents_excerpts(const struct heap_dump *dump, struct source *source,
                             struct hprof_excerpt *excerpts, size_t count, struct arena *arena);

#endif
