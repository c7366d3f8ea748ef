/* Finds the signposts of a recording's file, and with them the details that can be read apart. */
#ifndef ANALYZER_FORMATS_PPROF_SIGNPOSTS_H
#define ANALYZER_FORMATS_PPROF_SIGNPOSTS_H

#include "analyzer/input/source.h"
#include "base/buffer.h"
#include "profile/batch_reader.h"
#include "profile/signpost.h"

/* A batch's details, which the source leaves out. */
struct detail {
    uint64_t offset;
    struct signpost signpost;
};

/* Starts zeroed; free(details.items) releases it. The file's last come first. */
typedef ARRAY(struct detail) detail_list;

/* Lists the details that lie beyond what was read of the source, and has it leave them out. False
 * if memory ran out. */
bool details_leave_out(detail_list *details, struct source *source);

/* Takes from the list the details of a batch that has this signpost. False if they were not left
 * out. */
bool details_take(detail_list *details, struct wire signpost, struct detail *detail);

/* Inflates them onto the end of `bytes`. Any thread may call it. */
enum batch_status detail_read(const struct detail *detail, const struct source *source,
                              struct buffer *bytes);

/* Finds the signpost with which a closed file ends. False if it has none. */
bool signpost_at_end(const char *path, struct signpost *signpost);

#endif
